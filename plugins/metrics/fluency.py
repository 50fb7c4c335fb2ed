"""Two faults that BLEU does not punish."""

import re
from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from il_nlg.core import Corpus
from il_nlg.plugins.metrics.sentences import SentenceMetric, ngrams
from il_nlg.plugins.metrics.spelling import Spelling

_DANGLING = frozenset(("a", "an", "the", "and", "or", "but", "nor", "with", "its", "which", ","))


class _Flaw(SentenceMetric):
    """The share of outputs that have some flaw."""

    lower_is_better = True
    label: ClassVar[str]

    @abstractmethod
    def find(self, tokens: Sequence[str], values: Sequence[str]) -> str:
        """The words at fault, if any."""

    def faults(self, corpus: Corpus, split: str, outputs: Sequence[str]) -> list[list[str]]:
        tokenize, faults = Spelling.of(corpus).tokenize, []
        for row, output in zip(corpus.splits[split], outputs, strict=True):
            values = [item.value.lower() for item in row.input.items]
            words = self.find(re.sub(r"[ .!?]+$", "", tokenize(output)).split(), values)
            faults.append([f"{self.label}: {words}"] if words else [])
        return faults

    def lines(self, corpus: Corpus, split: str, outputs: Sequence[str]) -> list[Sequence[float]]:
        return [(len(found), 1) for found in self.faults(corpus, split, outputs)]


class Dangling(_Flaw):
    """Outputs that end on an English article or conjunction, "with", "its", "which" or a comma."""

    label = "dangling end"

    def find(self, tokens: Sequence[str], values: Sequence[str]) -> str:
        # "an eco rating of a" ends on a value.
        return tokens[-1] if tokens and tokens[-1] in _DANGLING.difference(values) else ""


class Loops(_Flaw):
    """Outputs in which three tokens in a row occur twice, in percent."""

    label = "loop"

    def find(self, tokens: Sequence[str], values: Sequence[str]) -> str:
        trigrams = list(ngrams(tokens, 3))
        return next((" ".join(one) for n, one in enumerate(trigrams) if one in trigrams[:n]), "")
