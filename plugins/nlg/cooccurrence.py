"""Counts which words come with which labels, such as attributes, to find those that signal one."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from typing import Generic, TypeVar

Label = TypeVar("Label", bound=Hashable)


class Cooccurrence(Generic[Label]):
    """A row counts once for each of its labels and words, however often it has them."""

    def __init__(self, rows: Iterable[tuple[Iterable[Label], Iterable[str]]]) -> None:
        self.rows = 0
        self.rows_with: Counter[Label] = Counter()
        self.texts_with: Counter[str] = Counter()
        self.together: dict[Label, Counter[str]] = defaultdict(Counter)
        for labels, words in rows:
            distinct = list(dict.fromkeys(words))
            self.rows += 1
            self.texts_with.update(distinct)
            for label in dict.fromkeys(labels):
                self.rows_with[label] += 1
                self.together[label].update(distinct)

    def share(self, label: Label) -> float:
        """The share of all rows that have the label."""
        return self.rows_with[label] / self.rows

    def precision(self, label: Label, word: str) -> float:
        """The share of the word's rows that have the label."""
        return self.together[label][word] / max(self.texts_with[word], 1)

    def recall(self, label: Label, word: str) -> float:
        """The share of the label's rows that have the word."""
        return self.together[label][word] / max(self.rows_with[label], 1)

    def surprise(self, label: Label, word: str) -> float:
        """Minus the log probability that so many rows would all have the label by chance."""
        return self.together[label][word] * -math.log(self.share(label))

    def signals(self, label: Label, precision: float, recall: float) -> set[str]:
        """The words that have at least this precision and this recall for the label."""
        return {
            word
            for word in self.together[label]
            if self.precision(label, word) >= precision and self.recall(label, word) >= recall
        }
