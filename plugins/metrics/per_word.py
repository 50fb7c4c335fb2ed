"""What the metrics of tagging and parsing have in common."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import ClassVar

import numpy as np

from il_nlg.core import Array, Corpus, InputError, Metric, Row


class WordMetric(Metric):
    """The percentage of words that are labelled rightly. An output has one token for each word."""

    bounds = (0, 100)
    tokens: ClassVar[str]
    """What the tokens of an output are called, for messages."""

    @abstractmethod
    def gold(self, row: Row) -> list[tuple[str, str]] | None:
        """Each word with its right token, or None if the row is of another task."""

    def compared(self, token: str) -> str:
        """The part of a token that must be right."""
        return token

    def statistics(self, corpus: Corpus, split: str, outputs: Sequence[str]) -> Array:
        marked = self._mistakes(corpus, split, outputs)
        return np.array([(words - len(wrong), words) for wrong, words in marked], float)

    def total(self, sums: Array) -> float:
        return 100 * sums[0] / sums[1] if sums[1] else 0.0

    def faults(self, corpus: Corpus, split: str, outputs: Sequence[str]) -> list[list[str]]:
        return [list(wrong.values()) for wrong, _ in self._mistakes(corpus, split, outputs)]

    def wrong_words(self, corpus: Corpus, split: str, outputs: Sequence[str]) -> list[list[int]]:
        return [list(wrong) for wrong, _ in self._mistakes(corpus, split, outputs)]

    def _mistakes(
        self, corpus: Corpus, split: str, outputs: Sequence[str]
    ) -> Iterator[tuple[dict[int, str], int]]:
        """For each row, what is wrong at which place of its output, and how many words it has."""
        name = type(self).__name__.lower()
        for number, (row, output) in enumerate(zip(corpus.splits[split], outputs, strict=True), 1):
            if (gold := self.gold(row)) is None:
                raise InputError(f"the metric {name} needs a corpus of words with {self.tokens}")
            try:
                said = [self.compared(token) for token in output.split()]
            except ValueError as error:
                raise InputError(f"output {number}: {error}") from None
            if len(said) != len(gold):
                counts = f"{len(said)} {self.tokens} for {len(gold)} words"
                raise InputError(f"output {number} has {counts}")
            wrong = {
                place: f"{name}: word {place + 1} ({word}) has {found}, not {wanted}"
                for place, (found, (word, token)) in enumerate(zip(said, gold, strict=True))
                if found != (wanted := self.compared(token))
            }
            yield wrong, len(gold)
