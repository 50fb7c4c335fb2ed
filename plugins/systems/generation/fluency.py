"""How oddly a word follows those before it, by the training texts' n-grams.

The policy words one attribute at a time, so it is weakest where two phrases meet in a way that
training never showed. These n-grams run across phrases.
"""

from typing import NamedTuple

import numpy as np

from il_nlg.core import Array, Ragged, combine
from il_nlg.plugins.systems.generation.layout import (
    AFTER_SUBJECT,
    LAST_WORD,
    SECOND_LAST_WORD,
    THIRD_LAST_WORD,
)

CONTEXT = [LAST_WORD, AFTER_SUBJECT, SECOND_LAST_WORD, THIRD_LAST_WORD]
"""The fields of a state that count, the most telling first."""
BORDER = 0
"""Stands before the first word and after the last, as no word has this number."""
DISCOUNT = 0.9
USUAL_LIFT = 1.0
"""A word is odd unless its context raises its log probability by this much."""


class _Counts(NamedTuple):
    keys: Array
    counts: Array
    """For each key, a count or a line of them."""

    def at(self, keys: Array) -> Array:
        """The counts of these keys, which are 0 for unknown ones; lines come as columns."""
        places = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
        return self.counts[places].T * (self.keys[places] == keys)


def _openings(words: Array, follow_values: Array) -> Array:
    """AFTER_SUBJECT before each word of some texts, each of which ends with BORDER."""
    texts = np.cumsum(words == BORDER) - (words == BORDER)
    firsts = np.full(texts[-1] + 1, len(words) - 1)
    np.minimum.at(firsts, texts[follow_values], np.flatnonzero(follow_values))
    return np.where(np.arange(len(words)) > firsts[texts], words[firsts[texts]], BORDER)


class Fluency:
    """An n-gram model with interpolated absolute discounting."""

    def __init__(self, texts: Ragged, action_count: int, first_placeholder: int) -> None:
        stream = np.insert(texts.values, np.repeat(texts.offsets, 3), BORDER)
        # Each word, and the first border after each text.
        places = 1 + np.flatnonzero((stream[1:] != BORDER) | (stream[:-1] != BORDER))
        words, context = stream[places], np.zeros(len(places), np.int64)
        last, second_last, third_last = (stream[places - back] for back in (1, 2, 3))
        openings = _openings(words, (words < first_placeholder) & (last >= first_placeholder))
        self._shares = (np.bincount(words, minlength=action_count) + 0.5) / len(words)
        self._orders = []
        for earlier in (last, openings, second_last, third_last):
            context = combine(context, earlier + 1)
            ngrams, firsts, counts = np.unique(
                combine(context, words), return_index=True, return_counts=True
            )
            contexts, owners, kinds = np.unique(
                context[firsts], return_inverse=True, return_counts=True
            )
            followers = np.column_stack([np.bincount(owners, counts), kinds])
            self._orders.append((_Counts(ngrams, counts), _Counts(contexts, followers)))

    def oddness(self, earlier: Array, words: Array) -> Array:
        """0 or more for each word. Its line of `earlier` has the CONTEXT before it."""
        chance, context = self._shares[words], np.zeros(len(words), np.int64)
        for back, (ngrams, contexts) in enumerate(self._orders):
            context = combine(context, earlier[:, back] + 1)
            seen, (total, kinds) = ngrams.at(combine(context, words)), contexts.at(context)
            mass = np.maximum(seen - DISCOUNT, 0) + DISCOUNT * kinds * chance
            chance = np.where(total > 0, mass / np.maximum(total, 1), chance)
        return np.maximum(USUAL_LIFT - np.log(chance / self._shares[words]), 0)
