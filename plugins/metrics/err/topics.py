"""Learns from people's texts, in any language, which words show that something has been said."""

import itertools
from collections import Counter
from collections.abc import Collection, Hashable, Mapping, Sequence

import numpy as np
from scipy import sparse

from il_nlg.core import Array
from il_nlg.plugins.metrics.err.negation import Polarity
from il_nlg.plugins.nlg import NO

PHRASES = 1200
"""The regression sees this many phrases: for each topic in turn, the next most telling one."""
RIDGE = 6.0
"""Weights are shrunk as if by this many texts in which a phrase meant nothing."""


def phrases(words: Sequence[str], marks: Sequence[Polarity]) -> set[str]:
    """The words and word pairs of a text. A negated word differs from the plain one."""
    marked = [f"¬{word}" if mark == NO else word for word, mark in zip(words, marks, strict=True)]
    return {*marked, *map(" ".join, itertools.pairwise(marked))}


class TopicRegression:
    """A ridge regression from a text's phrases to its topics: acts, questions, reworded values.

    Texts with a topic are fitted to score 1, and others 0. Least squares gives each studied
    text's score without that text in closed form, so it can be judged as if it were held out.
    """

    def __init__(
        self, texts: Sequence[Collection[str]], topics: Sequence[Collection[Hashable]]
    ) -> None:
        self._columns = {t: n for n, t in enumerate(sorted(set().union(*topics), key=repr))}
        counts = Counter(phrase for text in texts for phrase in text)
        recurring = sorted(phrase for phrase, n in counts.items() if n > 1 and self._columns)
        has_phrase = _incidence(texts, {phrase: n for n, phrase in enumerate(recurring)})
        has_topic = _incidence(topics, self._columns)
        chosen = _most_telling(has_phrase, has_topic)
        self._rows = {recurring[number]: row for row, number in enumerate(chosen)}
        x, y = (
            sparse.hstack([has_phrase[:, chosen], np.ones((len(texts), 1))], "csr"),
            has_topic.toarray(),
        )
        penalty = np.diag([*[RIDGE] * len(chosen), 1e-6])  # the intercept is all but free
        inverse = np.linalg.inv((x.T @ x).toarray() + penalty)
        self._weights = inverse @ (x.T @ y)
        blocks = (x[start : start + 500] for start in range(0, len(texts), 500))
        leverage = np.concatenate([one.multiply(one @ inverse).sum(1) for one in blocks])[:, None]
        self._held_out = (x @ self._weights - leverage * y) / (1 - leverage)
        self._shares = y.mean(0)
        self._usual = (self._held_out * y).sum(0) / y.sum(0)

    def usual(self, topic: Hashable) -> float:
        """About what texts with this topic score. Shrinkage makes that less for a rare topic."""
        return float(self._usual[self._columns[topic]])

    def score(self, topic: Hashable, text: Collection[str] | int) -> float:
        """1 if the text surely has the topic, and 0 if it is no likelier to than any other text.

        A text is given as its phrases, or as the number of a studied one.
        """
        if (column := self._columns.get(topic)) is None or (share := self._shares[column]) == 1:
            return 0.0
        if isinstance(text, int):
            fitted = self._held_out[text, column]
        else:
            rows = sorted(self._rows[phrase] for phrase in text if phrase in self._rows)
            fitted = self._weights[[*rows, -1], column].sum()
        return float((fitted - share) / (1 - share))


def _incidence(
    sets: Sequence[Collection[Hashable]], columns: Mapping[Hashable, int] | Mapping[str, int]
) -> sparse.csr_array:
    """A row of noughts and ones for each set."""
    rows = [sorted(columns[key] for key in keys if key in columns) for keys in sets]  # type: ignore[index]
    ends = np.cumsum([0, *map(len, rows)])
    indices = np.fromiter(itertools.chain.from_iterable(rows), np.intp)
    return sparse.csr_array((np.ones(len(indices)), indices, ends), (len(sets), len(columns)))


def _most_telling(has_phrase: sparse.csr_array, has_topic: sparse.csr_array) -> Array:
    """The numbers of the phrases to use, by their rank in correlation with any one topic."""
    together = (has_phrase.T @ has_topic).toarray()
    frequency = has_phrase.sum(0)[:, None]
    excess = (together - frequency * has_topic.mean(0)) / np.sqrt(frequency)
    ranks = np.argsort(np.argsort(-excess, axis=0, kind="stable"), axis=0)
    ranks[together < 2] = len(ranks)
    best = ranks.min(1, initial=len(ranks))
    return np.argsort(best, kind="stable")[: min(PHRASES, int((best < len(ranks)).sum()))]
