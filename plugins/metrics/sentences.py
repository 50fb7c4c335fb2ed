"""What the metrics of the generation task have in common."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence

import numpy as np

from il_nlg.core import Array, Corpus, InputError, Metric
from il_nlg.plugins.systems.generation import MR, pool_keys, protocol_of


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
        if not all(isinstance(row.input, MR) for row in corpus.splits[split][:1]):
            raise InputError(f"the metric {type(self).__name__.lower()} needs a corpus of MRs")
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
