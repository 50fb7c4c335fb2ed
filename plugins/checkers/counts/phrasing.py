"""How often each piece of an MR brings each word and pair of words into a text.

The pieces' rates add up, and are fitted by EM, as in IBM's Model 1. So a piece gets credit only for
what the MR's other pieces don't explain.
"""

import functools
import itertools
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import attrs
import numpy as np

from il_nlg.core import Array, Ragged
from il_nlg.plugins.checkers.counts.reading import STOP, Fact, Reading

STEM = 6
"""The letters of a word that count, so that its inflected forms share their rates."""
PASSES = 8
"""Of EM. Later ones only let rare pieces take rare words for themselves."""
DISCOUNT = 0.4
"""Taken off each expected count, as a phrase may meet a piece once by chance."""
CHANCE = 0.03
"""Any text may have any phrase, at this share of its rate in the whole corpus."""
TELLING = 0.4
"""A word tells of a piece that accounts for this share of its uses."""
LEAST_RATE = 0.003
"""Lower rates are not kept, which keeps model files small."""
MOST_PHRASES, MOST_PIECES = 8000, 1000
"""The commonest are kept. Their table is dense in memory."""
USUALLY_NEW = 2
"""About so many phrases of a person's text are new."""
ANY_MR = ""


def pieces_of(fact: Fact) -> list[str]:
    """Its attribute, and the value if that is put in other words."""
    name = fact.item.attribute
    if fact.special is not None:
        return [name, f"{name}\t={fact.special}", f"\t={fact.special}"]
    value = " ".join(fact.value)
    return [name] if fact.whole else [name, f"{name}\t~{value}", f"\t~{value}"]


def act_pieces(act: str, bare: bool) -> list[str]:
    return [f"\t({act})" if bare else f"\t({act}"] if act else []


def all_pieces(reading: Reading) -> list[str]:
    acts = (piece for act, items in reading.parts for piece in act_pieces(act, not items))
    return [ANY_MR, *acts, *(piece for fact in reading.facts for piece in pieces_of(fact))]


def phrases_of(words: Sequence[str]) -> list[str]:
    """A stem for each word, and then each pair of neighbours."""
    stems = [word[:STEM] for word in words]
    return stems + [f"{a} {b}" for a, b in itertools.pairwise([STOP, *stems]) if b != STOP]


@attrs.frozen(eq=False, slots=False)
class Phrasing:
    phrases: Mapping[str, int]
    pieces: Mapping[str, int]
    rates: Array
    """By phrase and piece. The last line, all zeros, is for unknown phrases."""
    chance: Array
    rows: Array
    """How many training rows had each piece."""

    @functools.cached_property
    def totals(self) -> Array:
        """For each piece, the phrases that it is expected to bring."""
        return self.rates.sum(0)

    @functools.cached_property
    def lengths(self) -> Array:
        """And the words."""
        return self.rates[self._single].sum(0)

    @functools.cached_property
    def telling(self) -> Array:
        """By phrase and piece: whether it is a word that texts mostly owe to that piece."""
        brought = self.rates * self.rows.astype(np.float32)
        return (brought > TELLING * brought.sum(1, keepdims=True)) & self._single[:, None]

    @functools.cached_property
    def telling_totals(self) -> Array:
        return (self.rates * self.telling).sum(0)

    @property
    def _single(self) -> Array:
        return np.array([*(" " not in phrase for phrase in self.phrases), False])

    @staticmethod
    def learn(readings: Sequence[Reading]) -> "Phrasing":
        phrases, texts = _numbered([phrases_of(one.words) for one in readings], MOST_PHRASES)
        pieces, mrs = _numbered([all_pieces(one) for one in readings], MOST_PIECES)
        # Each phrase of each text meets each piece of its MR.
        meetings = mrs.take(texts.owners)
        owners = meetings.owners
        keys = texts.values[owners].astype(np.int64) * len(pieces) + meetings.values
        cells, cell_of = np.unique(keys, return_inverse=True)
        phrase, piece = np.divmod(cells, max(len(pieces), 1))
        rows = np.bincount(mrs.values, minlength=len(pieces))
        seen = np.bincount(texts.values, minlength=len(phrases) + 1)
        chance = (CHANCE * seen + 0.3) / len(readings)
        rate, floor = np.ones(len(cells)), chance[texts.values]
        for number in range(PASSES):
            own = rate[cell_of]
            shares = own / (np.bincount(owners, own, len(floor)) + floor)[owners]
            counts = np.bincount(cell_of, shares, len(cells))
            rate = np.maximum(counts - DISCOUNT * (number >= PASSES // 2), 0) / (rows[piece] + 1)
        rates = np.zeros((len(phrases) + 1, len(pieces)), np.float32)
        rates[phrase, piece] = np.where(rate < LEAST_RATE, 0, rate).astype(np.float16)
        return Phrasing(phrases, pieces, rates, chance.astype(np.float32), rows)

    def numbers(self, pieces: Iterable[str]) -> list[int]:
        return [self.pieces[piece] for piece in pieces if piece in self.pieces]


def _numbered(lists: Sequence[list[str]], most: int) -> tuple[dict[str, int], Ragged]:
    """What at least two lists have."""
    counts = Counter(key for own in lists for key in dict.fromkeys(own))
    kept = (key for key, count in counts.most_common(most) if count > 1)
    number = {key: n for n, key in enumerate(kept)}
    return number, Ragged.of([[number[key] for key in own if key in number] for own in lists])


class Account:
    """How far an MR's pieces account for the phrases of one text."""

    def __init__(self, phrasing: Phrasing, reading: Reading, borrowed: Sequence[str] = ()) -> None:
        self._phrasing, self._words = phrasing, len(reading.words)
        lines = [phrasing.phrases.get(phrase, -1) for phrase in phrases_of(reading.words)]
        self._rates, self._chance = phrasing.rates[lines], phrasing.chance[lines]
        self._telling = phrasing.telling[lines[: self._words]]
        self.familiarity = -math.log((1 + lines.count(-1)) / (1 + USUALLY_NEW))
        """Positive if the text has few phrases that training lacked."""
        self.pieces = phrasing.numbers([*all_pieces(reading), *borrowed])
        self._expected = self._rates[:, self.pieces].sum(1) + self._chance

    def support(self, pieces: Iterable[str]) -> tuple[float, float]:
        """What the likelihood owes to these pieces of the MR, and their silence.

        That is how many telling words they should have brought, if the text has none.
        """
        if not (numbers := self._phrasing.numbers(pieces)):
            return 0.0, 0.0
        own, phrasing = self._rates[:, numbers].sum(1), self._phrasing
        gains = np.log(self._expected / np.maximum(self._expected - own, self._chance))
        silence = 0 if self._telling[:, numbers].any() else phrasing.telling_totals[numbers].sum()
        return float(gains.sum() - phrasing.totals[numbers].sum()), min(float(silence), 2.0)

    def shares(self, pieces: Iterable[str]) -> Array:
        """For each word, how surely and how often these pieces bring it."""
        own = self._rates[: self._words, self._phrasing.numbers(pieces)].sum(1)
        return (own / self._expected[: self._words]) ** 2 * np.sqrt(own)

    def additions(self) -> Array:
        """By phrase and piece, the gain in likelihood if the MR had that piece too."""
        return np.log1p(self._rates / self._expected[:, None])

    def expected(self, phrases: Iterable[str]) -> float:
        """How many of these phrases the MR calls for, whether or not the text has them."""
        lines = [self._phrasing.phrases.get(phrase[:STEM], -1) for phrase in phrases]
        rates = self._phrasing.rates[lines][:, self.pieces]
        return float(rates.sum() + self._phrasing.chance[lines].sum())

    def explained(self) -> Array:
        """For each word, the log of how much likelier the MR makes it than chance."""
        return np.log(self._expected / self._chance)[: self._words]
