"""How oddly a word follows those before it, by the training texts' n-grams.

The policy words one attribute at a time, so it is weakest where two phrases meet in a way that
training never showed. These n-grams run across phrases.
"""

from typing import NamedTuple

import numpy as np

from il_nlg.core import Array, Ragged, combine

CONTEXT = 3
"""How many earlier words count. A state remembers no more."""
BORDER = 0
"""Stands before the first word and after the last, as no word has this number."""
DISCOUNT = 0.9
USUAL_LIFT = 1.0
"""A word is odd unless its context raises its log probability by this much."""


class _Counts(NamedTuple):
    keys: Array
    counts: Array

    @staticmethod
    def of(keys: Array) -> "_Counts":
        return _Counts(*np.unique(keys, return_counts=True))

    def at(self, keys: Array) -> Array:
        places = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
        return self.counts[places] * (self.keys[places] == keys)


class Fluency:
    """An n-gram model with interpolated absolute discounting."""

    def __init__(self, texts: Ragged, action_count: int) -> None:
        stream = np.insert(texts.values, np.repeat(texts.offsets, CONTEXT), BORDER)
        # Each word, and the first border after each text.
        places = 1 + np.flatnonzero((stream[1:] != BORDER) | (stream[:-1] != BORDER))
        words, context = stream[places], np.zeros(len(places), np.int64)
        self._shares = (np.bincount(words, minlength=action_count) + 0.5) / len(words)
        self._orders = []
        for back in range(1, CONTEXT + 1):
            context = combine(context, stream[places - back] + 1)
            ngrams, firsts, counts = np.unique(
                combine(context, words), return_index=True, return_counts=True
            )
            kinds = _Counts.of(context[firsts])
            self._orders.append((_Counts(ngrams, counts), _Counts.of(context), kinds))

    def oddness(self, earlier: Array, words: Array) -> Array:
        """0 or more for each word. Its line of `earlier` has the words before it, last first."""
        chance, context = self._shares[words], np.zeros(len(words), np.int64)
        for back, (ngrams, totals, kinds) in enumerate(self._orders):
            context = combine(context, earlier[:, back] + 1)
            seen, total = ngrams.at(combine(context, words)), totals.at(context)
            mass = np.maximum(seen - DISCOUNT, 0) + DISCOUNT * kinds.at(context) * chance
            chance = np.where(total > 0, mass / np.maximum(total, 1), chance)
        return np.maximum(USUAL_LIFT - np.log(chance / self._shares[words]), 0)
