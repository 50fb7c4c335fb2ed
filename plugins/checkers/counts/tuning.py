"""The numbers that decide what a trained checker doubts. Each model stores its own."""

import math
from typing import Any

import attrs
from attrs.validators import and_, ge, le

VERSION = 1
"""Of the features. Stored weights fit one version only, so a change needs an upgrade."""

WEIGHTS: dict[str, dict[str, float]] = {
    "lost value": {"seldom unsaid": 1.2, "share lacking": 2.2, "no paraphrase": 1.4, "bias": -3.2},
    "lost wording": {"no gain": 1.4, "silence": 0.7, "named": -2.8, "novelty": -0.6, "bias": -0.4},
    "polarity": {"margin": 2.6, "no negator": 3, "novelty": -0.3, "bias": -1.2},
    "negation": {"surprise": 1.6, "bias": -3.6},
    "swap": {"gain": 3, "bias": -3.2},
    "relation": {
        "misfit": 1.5,
        "no gain": 1.6,
        "silence": 1.1,
        "named": -1.3,
        "novelty": -0.9,
        "bias": -1,
    },
    "stray": {"value odds": 0.6, "number": 3.2, "capital": 2.2, "unexplained": 0.7, "bias": -1.7},
    "claim": {
        "gain": 1.8,
        "too long": 1.2,
        "regular corpus": 0.3,
        "new attribute": -2.5,
        "novelty": -1.2,
        "bias": -4.1,
    },
    "join": {"surprise": 1.7, "regular corpus": 1.7, "bias": -6.8},
    "end": {"last word": 3.5, "last two words": 2.3, "bias": -3.4},
    "repetition": {"surprise": 2.2, "share of text": 5.6, "doubled word": 2.5, "bias": -6.7},
}
"""By detector and feature. A suspect gets a doubt if its weighted features and the bias add up to
more than 0. `novelty` is a feature of the whole text, by which new wording is doubted less.

They were tuned on validation texts of several corpora. Fitting them to each caught no more.
"""


def _within(low: float, high: float) -> Any:
    """A model file may come from a stranger, so every number has a range."""
    return and_(ge(low), le(high))


@attrs.frozen
class Tuning:
    weights: dict[str, dict[str, float]] = WEIGHTS
    window: int = attrs.field(default=6, validator=_within(1, 100))
    """The words on each side of a place that are its context."""
    ngram_proof: float = attrs.field(default=12, validator=_within(0, 1000))
    """Each time that an n-gram did occur makes up for so many times that it should have."""
    sharpness: float = attrs.field(default=1.5, validator=_within(0.1, 100))
    """Multiplies log odds in the risk, so that faint suspicions of a right text add little."""
    repetition_risk: float = attrs.field(default=0.05, validator=_within(0, 100))
    """Added to the risk for each word of a long repetition."""
    long_text: float = attrs.field(default=1.6, validator=_within(1, 100))
    """A text that is this many times as long as its MR calls for is too long."""
    length_risk: float = attrs.field(default=2.0, validator=_within(0, 100))
    """Added to the risk for each unit of log length by which a text is too long."""

    def __attrs_post_init__(self) -> None:
        for detector, usual in WEIGHTS.items():
            own = self.weights[detector]
            if own.keys() != usual.keys() or not all(map(math.isfinite, own.values())):
                raise ValueError(f"the weights of the detector {detector!r} are unsound")
