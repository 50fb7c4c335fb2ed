"""A metric as the mean of a function of one output and its row."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np

from il_nlg.core import Array, Corpus, Metric, Row


class PlainMetric(Metric):
    """Write `measure`. The score is its mean over the rows."""

    @abstractmethod
    def measure(self, output: str, row: Row) -> float:
        """`output` is the text that a user would see."""

    def statistics(self, corpus: Corpus, split: str, outputs: Sequence[str]) -> Array:
        pairs = zip(outputs, corpus.splits[split], strict=True)
        return np.array([(float(self.measure(*pair)), 1) for pair in pairs]).reshape(-1, 2)

    def total(self, sums: Array) -> float:
        return float(sums[0] / sums[1])
