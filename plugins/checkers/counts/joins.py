"""Finds where two good halves are badly joined.

That a run of words never occurred says little, as most don't. It says much if both its halves are
so common that it should have occurred many times.
"""

import math
from collections.abc import Iterator, Sequence

import attrs
import numpy as np

from il_nlg.core import Array
from il_nlg.plugins.checkers.counts.preferences import hashed
from il_nlg.plugins.checkers.counts.reading import ASKS, COMMA, STOP, Reading

LONGEST = 5
"""Longer runs are too rare for their absence to tell."""
PROOF = 12
"""Each time that a run did occur makes up for so many times that it should have."""


def sentence_words(reading: Reading) -> tuple[list[str], list[int]]:
    """Between two stops and without commas, which writers put as they like; and their places."""
    words, places = [STOP], [0]
    for place, word in enumerate([*reading.words, STOP]):
        word = STOP if word == ASKS else word
        if word != COMMA and (word != STOP or words[-1] != STOP):
            words.append(word)
            places.append(place)
    return words, places


def _runs(words: Sequence[str]) -> Iterator[Array]:
    """A key for each run of one word, then for each run of two, and so on."""
    keys = single = hashed(words).astype(np.uint32)
    for size in range(1, LONGEST + 1):
        yield keys
        keys = keys[:-1] * np.uint32(0x9E3779B1) + single[size:]


@attrs.frozen(eq=False)
class Joins:
    keys: Array
    """Sorted. The first stands for the empty run, and the last ends every search."""
    counts: Array

    @staticmethod
    def learn(readings: Sequence[Reading]) -> "Joins":
        # A text that many rows share is still one writer's choice.
        texts = dict.fromkeys(tuple(sentence_words(one)[0][:-1]) for one in readings)
        words = [word for text in texts for word in text] + [STOP]
        keys, counts = np.unique(np.concatenate(list(_runs(words))), return_counts=True)
        keys, counts = np.r_[0, keys, 2**32 - 1], np.r_[len(words), counts, 0]
        return Joins(keys.astype(np.uint32), counts.astype(np.int32))

    def counted(self, words: Sequence[str]) -> list[Array]:
        """How often training had each run of no words, of one word, and so on."""
        counts = [np.full(len(words) + 1, self.counts[0], float)]
        for keys in _runs(words):
            at = self.keys.searchsorted(keys)
            counts.append((self.keys[at] == keys) * self.counts[at].astype(float))
        return counts


def surprises(counts: Sequence[Array]) -> list[Array]:
    """For runs of two words and up: the log of how much rarer each is than its halves imply."""
    return [
        np.log1p(halves[:-1] * halves[1:] / np.maximum(middles[1:-1], 1) / (1 + PROOF * seen))
        for middles, halves, seen in zip(counts, counts[1:], counts[2:], strict=False)
    ]


def surprises_at_stop(counts: Sequence[Array], stop: int) -> list[float]:
    """The same for a stop after its last word, its last two and its last three."""
    rate = counts[1][stop] / max(counts[0][0], 1)
    return [
        math.log1p(rate * counts[size][stop - size] / (1 + PROOF * counts[size + 1][stop - size]))
        if size <= stop
        else 0
        for size in (1, 2, 3)
    ]
