"""A detector is a function from an analysis to suspects. Each file has those of a kind of fault."""

from collections.abc import Iterator

from il_nlg.core import Fault
from il_nlg.plugins.checkers.counts.analysis import Analysis
from il_nlg.plugins.checkers.counts.detectors import broken, invented, misattached, missing, turned

DETECTORS = {
    "lost value": ("missing", missing.unsaid_values),
    "lost wording": ("missing", missing.unworded),
    "polarity": ("turned", turned.wrong_polarities),
    "negation": ("turned", turned.extra_negators),
    "swap": ("misattached", misattached.likeliest_swap),
    "relation": ("misattached", misattached.unrelated_values),
    "stray": ("invented", invented.stray_values),
    "claim": ("invented", invented.likeliest_claim),
    "join": ("broken", broken.worst_join),
    "end": ("broken", broken.worst_end),
    "repetition": ("broken", broken.worst_repetition),
}
"""By the name of its weights: the kind of fault that a detector reports, and the detector."""


def weighed(name: str, analysis: Analysis, excusing: bool = True) -> Iterator[tuple[Fault, float]]:
    """Each fault that a detector suspects, with the log odds that it deserves a doubt.

    If `excusing`, wording that training lacked makes some detectors more lenient.
    """
    kind, detector = DETECTORS[name]
    weights = analysis.tuning.weights[name]
    of_text = {"novelty": analysis.alignment.novelty if excusing else 0, "bias": 1}
    for message, own in detector(analysis):
        features = own | of_text
        odds = sum(weight * features[feature] for feature, weight in weights.items())
        yield Fault(kind, message), float(odds)
