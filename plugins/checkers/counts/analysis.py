"""What a detector is given, and what it gives back."""

import functools
import math
from typing import NamedTuple

import attrs

from il_nlg.plugins.checkers.counts.ngrams import Ngrams
from il_nlg.plugins.checkers.counts.ranker import Ranker
from il_nlg.plugins.checkers.counts.reader import Reader
from il_nlg.plugins.checkers.counts.reading import Reading
from il_nlg.plugins.checkers.counts.tuning import Tuning
from il_nlg.plugins.checkers.counts.word_counts import WordCounts
from il_nlg.plugins.checkers.counts.word_rates import Alignment, WordRates


@attrs.frozen
class Statistics:
    """The four models of how the training texts are worded."""

    word_counts: WordCounts
    word_rates: WordRates
    ngrams: Ngrams
    ranker: Ranker


@attrs.frozen
class Learned:
    """All that a model file holds of the checker."""

    reader: Reader
    statistics: Statistics
    tuning: Tuning


@attrs.frozen(slots=False)
class Analysis:
    """One text as the detectors see it. What several of them need is worked out once."""

    reading: Reading
    statistics: Statistics
    tuning: Tuning

    @functools.cached_property
    def alignment(self) -> Alignment:
        return Alignment(self.statistics.word_rates, self.reading)

    @functools.cached_property
    def negators(self) -> list[int]:
        """The places of the words that turn a yes into a no."""
        known = self.statistics.word_counts.negators
        return [place for place, word in enumerate(self.reading.words) if word in known]


class Suspect(NamedTuple):
    """Something in a text that may be a fault."""

    message: str
    features: dict[str, float]
    """By name. Their weights are in `tuning.py`."""


def damped(score: float) -> float:
    """Neighbouring phrases tell the same story, so a sum over them overstates the evidence."""
    return math.copysign(math.log1p(abs(score)), score)
