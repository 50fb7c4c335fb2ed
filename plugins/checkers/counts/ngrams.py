"""Counts of words, bigrams and trigrams, which show where two good halves are badly joined.

That an n-gram never occurred says little, as most don't. It says much if its parts are so
common that it should have occurred many times.
"""

import functools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import attrs
import numpy as np

from il_nlg.core import Array
from il_nlg.plugins.checkers.counts.ranker import hashed
from il_nlg.plugins.checkers.counts.reading import COMMA, QUESTION_MARK, STOP, Reading

LAST_KEY = 2**32 - 1
MOST_REGULAR = 3.5
"""About that of a template, which never brings a new n-gram."""


class Sentences(NamedTuple):
    """A text's words between two stops, and without commas, which writers put as they like."""

    words: list[str]
    places: list[int]
    """Where each word is in the reading."""

    @staticmethod
    def of(reading: Reading) -> "Sentences":
        words, places = [STOP], [0]
        for place, written in enumerate([*reading.words, STOP]):
            word = STOP if written == QUESTION_MARK else written
            if word != COMMA and (word, words[-1]) != (STOP, STOP):
                words.append(word)
                places.append(place)
        return Sentences(words, places)


@attrs.frozen(eq=False, slots=False)
class Ngrams:
    keys: Array
    """Sorted hashes. The first stands for all words together, and LAST_KEY ends every search."""
    counts: Array

    def __attrs_post_init__(self) -> None:
        fitting = len(self.keys) == len(self.counts) and self.keys[-1] == LAST_KEY
        if not fitting or (self.keys[1:] < self.keys[:-1]).any() or (self.counts < 0).any():
            raise ValueError("the tables of n-grams don't fit together")

    @functools.cached_property
    def regularity(self) -> float:
        """Minus the log of how often a word brings a new n-gram, by Good-Turing's estimate."""
        seen_once = np.count_nonzero(self.counts == 1)
        return min(math.log((self.counts[0] + 1) / (seen_once + 1)), MOST_REGULAR)

    def surprises(self, words: Sequence[str], size: int, proof: float) -> Array:
        """For the n-gram that starts at each word, the log of how much rarer it is than expected.

        It is expected as often as its last word would follow the others by chance.
        """
        counts = [self._counted(keys) for keys in _keys(words)]
        rate_of_last = counts[0][size - 1 :] / max(self.counts[0], 1)
        expected, seen = counts[size - 2][:-1] * rate_of_last, counts[size - 1]
        return np.log1p(expected / (1 + proof * seen))

    def _counted(self, keys: Array) -> Array:
        found = self.keys.searchsorted(keys)
        return np.where(self.keys[found] == keys, self.counts[found], 0).astype(float)


def learn_ngrams(readings: Sequence[Reading]) -> Ngrams:
    # A text that many rows share is still one writer's choice.
    texts = dict.fromkeys(tuple(Sentences.of(reading).words[:-1]) for reading in readings)
    words = [word for text in texts for word in text] + [STOP]
    keys, counts = np.unique(np.concatenate(list(_keys(words))), return_counts=True)
    keys, counts = np.r_[0, keys, LAST_KEY], np.r_[len(words), counts, 0]
    return Ngrams(keys.astype(np.uint32), counts.astype(np.int32))


def _keys(words: Sequence[str]) -> Iterator[Array]:
    """The hashes of the words, then those of the bigrams, then those of the trigrams."""
    keys = unigrams = hashed(words).astype(np.uint32)
    yield keys
    for last_word in (1, 2):
        keys = keys[:-1] * np.uint32(0x9E3779B1) + unigrams[last_word:]
        yield keys
