"""How much of the input ERR is blind to."""

from collections.abc import Sequence
from typing import ClassVar

from il_nlg.core import Corpus
from il_nlg.plugins.metrics.err.slot_errors import SlotErrors
from il_nlg.plugins.metrics.sentences import SentenceMetric


class Unjudged(SentenceMetric):
    """Items of the inputs that ERR could not judge, in percent. It is the same for any outputs."""

    bounds = (0, 100)
    lower_is_better = True
    judges_outputs: ClassVar[bool] = False

    def lines(self, corpus: Corpus, split: str, outputs: Sequence[str]) -> list[Sequence[float]]:
        coverage = SlotErrors.of(corpus).coverage
        pairs = (coverage(row.input) for row in corpus.splits[split])
        return [(len(judged) - sum(judged), len(judged)) for judged in pairs]
