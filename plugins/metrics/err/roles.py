"""Learns which words stand around each attribute's values, to see when two have changed places."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

from il_nlg.plugins.metrics.err.plain_words import name_words
from il_nlg.plugins.metrics.err.verbatim import Mentions, Place
from il_nlg.plugins.nlg import Item

SMOOTHING = 8.0
"""An attribute's neighbours are pulled towards those of all values as if by this many mentions."""
NAME_BONUS = 2.0
"""What it adds to the log odds that a word of the attribute's own name stands beside a value."""
LEAST_GAIN = 2.0
"""Two values are swapped only if trading them back raises the log odds by at least this much."""
DOUBTED_SHARE = 0.003
"""The gain must also be more than all but this share of people's texts show."""
REACH = 4

Neighbour = tuple[str, ...]
"""A side, and the words there."""


class Roles:
    """A naive Bayes model of a value's neighbours, given its attribute."""

    def __init__(
        self, texts: Sequence[tuple[Sequence[Item], Mentions]], is_judged: Callable[[Item], bool]
    ) -> None:
        self._is_judged = is_judged
        self._counts: defaultdict[Neighbour, Counter[str]] = defaultdict(Counter)
        self._sizes: Counter[str] = Counter()
        for items, mentions in texts:
            for number, places in mentions.places.items():
                if len(places) == 1:
                    self._sizes[items[number].attribute] += 1
                    for neighbour in _neighbours(mentions.words, places[0]):
                        self._counts[neighbour][items[number].attribute] += 1
        self._totals = {neighbour: some.total() for neighbour, some in self._counts.items()}
        self._size = self._sizes.total()
        gains = sorted(max(self._gains(*text, studied=True), default=(0,))[0] for text in texts)
        self._least = max([LEAST_GAIN, *gains[-1 - int(DOUBTED_SHARE * len(gains)) :][:1]])

    def swapped(self, items: Sequence[Item], mentions: Mentions) -> tuple[int, ...]:
        """The numbers of two items that stand in each other's places, if there are any."""
        gain, *pair = max(self._gains(items, mentions), default=(0.0, 0, 0))
        return tuple(map(int, pair)) if gain > self._least else ()

    def _gains(
        self, items: Sequence[Item], mentions: Mentions, studied: bool = False
    ) -> Iterator[tuple[float, int, int]]:
        """For each pair of values, how much better each would fit the other's place."""
        placed = {
            n: some
            for n, some in mentions.places.items()
            if n not in mentions.missing and self._is_judged(items[n])
        }
        attributes = {items[number].attribute for number in placed}
        if len(attributes) < 2:
            return
        fits = {}
        for number, places in placed.items():
            # A studied text must not vouch for itself.
            counted = items[number].attribute if studied and len(places) == 1 else None
            around = [_neighbours(mentions.words, place) for place in places]
            for name in attributes:
                fits[number, name] = max(self._fit(name, one, counted) for one in around)
        for one, two in itertools.combinations(sorted(placed), 2):
            first, second = items[one].attribute, items[two].attribute
            if first != second and _are_apart(placed[one], placed[two]):
                as_written = fits[one, first] + fits[two, second]
                yield fits[one, second] + fits[two, first] - as_written, one, two

    def _fit(self, attribute: str, neighbours: Sequence[Neighbour], counted: str | None) -> float:
        """The log odds of these neighbours for this attribute, against those for any."""
        own, spare = int(attribute == counted), int(counted is not None)
        size, odds = self._sizes[attribute] - own + SMOOTHING, 0.0
        for neighbour in neighbours:
            if total := self._totals.get(neighbour, spare) - spare:
                count = self._counts[neighbour].get(attribute, 0) - own
                odds += math.log((count * self._size / total + SMOOTHING) / size)
            if neighbour[0] in ("left", "right") and neighbour[1] in name_words(attribute):
                odds += NAME_BONUS if len(neighbour) == 2 else 0
        return odds


def _are_apart(some: Sequence[Place], others: Sequence[Place]) -> bool:
    """Neighbours can't be swapped: "a Thai cheap place" says the same as "a cheap Thai place"."""
    return some != others and any(a[1] < b[0] or b[1] < a[0] for a in some for b in others)


def _neighbours(words: Sequence[str], place: Place) -> list[Neighbour]:
    start, stop = place
    left = [*reversed(words[max(start - REACH, 0) : start]), "", ""]
    right = [*words[stop : stop + REACH], "", ""]
    return [
        ("left", left[0]),
        ("left", *left[:2]),
        ("right", right[0]),
        ("right", *right[:2]),
        ("between", left[0], right[0]),
        *(("before", word) for word in dict.fromkeys(left[1:REACH]) if word),
        *(("after", word) for word in dict.fromkeys(right[1:2]) if word),
    ]
