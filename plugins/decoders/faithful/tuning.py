"""The numbers that decide what a trained model says. Each model stores its own."""

import attrs
from attrs.validators import and_, ge, le


def _within(default: float, low: float, high: float) -> float:
    """A model file may come from a stranger, so every number has a range."""
    return attrs.field(default=default, validator=and_(ge(low), le(high)))


@attrs.frozen
class Tuning:
    length_power: float = _within(0.8, 0, 2)
    """Log probabilities are divided by the length to this power, or short sentences always win."""
    margin: float = _within(1.5, 0, 100)
    """An extension this far below its frame's best, in log probability, hardly ever recovers."""
    margin_growth: float = _within(2.0, 0, 100)
    """Times the log of the width, added to that: a wide beam is for when likely sentences fail."""
    waits_for_likelier: bool = True
    """Whether a hypothesis that is likelier than every finished one goes on, even when the beam
    has enough sentences. Otherwise many short ones can crowd out the commonest."""
    widening: float = _within(8, 1, 16)
    """How many times wider the beam gets for a frame that the first search left with nothing."""
    width_per_variant: float = _within(12, 1, 24)
    """Most of a beam's sentences are near copies, so each variant needs this many."""
    variant_margin: float = _within(0.7, 0, 100)
    """A variant that scores this far below the best is seldom a good sentence."""
    most_alike: float = _within(0.8, 0, 1)
    """Variants that share more of their words, in order, than this are not worth listing."""

    neighbours: float = _within(60, 1, 200)
    """The training texts that a sentence should agree with. Farther ones count for too little."""
    other_act: float = _within(3, 0, 100)
    """The distance between frames of different acts. Each slot that only one has adds 1."""
    fewest_references: float = _within(2.0, 1, 100)
    """Agreement is BLEU's precision against this many references drawn from the neighbours."""
    references_per_row: float = _within(0.1, 0, 1)
    """Or against more: a frame that many people wrote for has many right wordings."""
    smoothing: float = _within(0.2, 1e-3, 100)
    """Added to the n-gram counts, so that one order without a match is not fatal."""
    brevity: float = _within(0.8, 0, 100)
    """How much being shorter than the neighbours counts, compared with BLEU's penalty."""
    precedent: float = _within(0.15, 0, 100)
    """The credit for being a training text of this very frame, and so no splice of two. More
    brings back the slips of single writers."""
    precedent_rows: float = _within(5, 1, 1000)
    """A frame with fewer rows, whose texts differ, gives no credit: a splice is often better."""

    discount: float = _within(0.9, 1e-3, 1)
    """Taken off each n-gram's count. It is high because an n-gram seen once may be a slip."""
    usual_lift: float = _within(1.0, 0, 100)
    """A word is penalised unless its context raises its log probability by this much."""
