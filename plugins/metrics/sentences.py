"""What the metrics of the generation task have in common."""

import re
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import ClassVar

import numpy as np

from il_nlg.core import Array, Corpus, InputError, Metric
from il_nlg.plugins.metrics.spelling import Spelling
from il_nlg.plugins.nlg import AnyMR, items_of, pool_keys, protocol_of


def ngrams(tokens: Sequence[str], order: int) -> Iterator[tuple[str, ...]]:
    return zip(*(tokens[start:] for start in range(order)), strict=False)


class SentenceMetric(Metric):
    """A metric of sentences. By default, its first number as a percentage of its second."""

    @abstractmethod
    def lines(
        self, corpus: Corpus, split: str, outputs: Sequence[str]
    ) -> Sequence[Sequence[float]]:
        """The statistics of each row's own output."""

    def statistics(self, corpus: Corpus, split: str, outputs: Sequence[str]) -> Array:
        if not all(isinstance(row.input, AnyMR) for row in corpus.splits[split][:1]):
            name = re.findall("[A-Z][a-z]*", type(self).__name__)[-1].lower()
            raise InputError(f"the metric {name} needs a corpus of MRs")
        lines = np.array(self.lines(corpus, split, outputs), float)
        if protocol_of(corpus).name != "exact" or not len(lines):
            return lines
        # One row stands for each MR, so it gets the mean: no output goes unscored.
        if (key := ("MR of each row", split)) not in corpus.cache:
            corpus.cache[key] = np.unique(pool_keys(corpus, split), return_inverse=True)[1]
        mrs, sums = corpus.cache[key], np.zeros_like(lines)
        np.add.at(sums, mrs, lines)
        return sums[mrs] / np.bincount(mrs)[mrs, None]

    def total(self, sums: Array) -> float:
        return 100 * sums[0] / max(sums[1], 1)


class FlawRate(SentenceMetric):
    """The share of outputs that have some flaw."""

    bounds = (0, 100)
    lower_is_better = True
    label: ClassVar[str]

    @abstractmethod
    def find(self, tokens: Sequence[str], values: Sequence[str]) -> str:
        """The words at fault, if any."""

    def faults(self, corpus: Corpus, split: str, outputs: Sequence[str]) -> list[list[str]]:
        tokenize, faults = Spelling.of(corpus).tokenize, []
        for row, output in zip(corpus.splits[split], outputs, strict=True):
            values = [item.value.lower() for item in items_of(row.input)]
            words = self.find(re.sub(r"[ .!?]+$", "", tokenize(output)).split(), values)
            faults.append([f"{self.label}: {words}"] if words else [])
        return faults

    def lines(self, corpus: Corpus, split: str, outputs: Sequence[str]) -> list[Sequence[float]]:
        return [(len(found), 1) for found in self.faults(corpus, split, outputs)]
