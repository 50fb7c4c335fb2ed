"""Features of an input that its wording may depend on. Each gives the input a label.

An input is then a mask with a bit for each of its labels, so "was this wording seen with every
label that the input has?" is one operation on integers.
"""

import functools
import itertools
import operator
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Protocol

import attrs

from il_nlg.plugins.nlg.approved.facts import Facts, Name, Value, number_in
from il_nlg.plugins.nlg.approved.reading import Codes
from il_nlg.plugins.nlg.mr.types import Item
from il_nlg.plugins.nlg.renderings import moment_of

ABSENT, COPIED, SEVERAL = "absent", "copied", "several"
CONJUNCTIONS = {"and", "und", "et", "y", "e", "i", "en", "och", "og", "ja", "ve", "és", "și", "и"}
"""A value with one of these inside may be a list: "mug and bowl"."""


class Feature(Hashable, Protocol):
    @property
    def parts(self) -> tuple[str, ...]:
        """The feature concerns only inputs that have all these parts."""

    def label(self, facts: Facts) -> Hashable: ...


@attrs.frozen
class Presence:
    part: str
    parts: tuple[str, ...] = ()

    def label(self, facts: Facts) -> Hashable:
        return self.part in facts.parts or ABSENT


@attrs.frozen
class Order:
    parts: tuple[str, ...]

    def label(self, facts: Facts) -> Hashable:
        first, second = map(facts.parts.index, self.parts)
        return first < second


@attrs.frozen
class Joint:
    """Features together, for wording that follows "this or that"."""

    features: frozenset[Feature]

    @property
    def parts(self) -> tuple[str, ...]:
        return tuple(part for feature in self.features for part in feature.parts)

    def label(self, facts: Facts) -> Hashable:
        return frozenset((feature, feature.label(facts)) for feature in self.features)


@attrs.frozen
class _OfValue:
    name: Name

    @property
    def parts(self) -> tuple[str, ...]:
        return (self.name.part,)


@attrs.frozen
class Category(_OfValue):
    """What any wording may heed: absent, which code, a list, and a number's 0, 1 or minus."""

    codes: Codes = attrs.field(eq=False)

    def label(self, facts: Facts) -> Hashable:
        if (value := facts.values.get(self.name)) is None:
            return ABSENT
        label = _category(self.codes, self.name, value, self.name in facts.split)
        return (label, facts.repeats[self.name]) if self.name in facts.repeats else label


@functools.lru_cache(maxsize=2**14)
def _category(codes: Codes, name: Name, value: Value, is_split: bool) -> Hashable:
    if codes.holds(name, value):
        return tuple(Item("", element).special or element for element in value)
    if name in codes.unjoined:
        return (*map(grammatical_class, value), is_split)
    return (SEVERAL, is_split) if value[1:] else grammatical_class(*value)


def grammatical_class(element: str) -> str:
    """A number counts also with a unit after it: "1 hour"."""
    number = number_in(element.partition(" ")[0])
    if number in (0, 1):
        return "one" if number else "zero"
    if number and number < 0:
        return "negative"
    if not CONJUNCTIONS.isdisjoint(element.split()[1:-1]):
        return "coordinated"
    return "ends in a stop" if element[-1] in ".!?" else COPIED


@attrs.frozen
class Trait(_OfValue):
    trait: Callable[[str], Hashable]
    element: int | None = None
    """None for a value that is no list."""

    def label(self, facts: Facts) -> Hashable:
        value = facts.values.get(self.name, ())
        if self.element is None:
            return self.trait(*value) if len(value) == 1 else None
        return self.trait(value[self.element]) if len(value) > max(self.element, 0) else None


@attrs.frozen
class Among(_OfValue):
    """Whether a trait of the value is one of a few exceptions."""

    trait: Trait
    exceptions: frozenset[Hashable]

    def label(self, facts: Facts) -> Hashable:
        return self.trait.label(facts) in self.exceptions


@attrs.frozen
class Length(_OfValue):
    def label(self, facts: Facts) -> Hashable:
        return len(facts.values.get(self.name, ()))


def magnitude(value: Value) -> float | None:
    """A number, or the minutes of a time of day."""
    if len(value) != 1:
        return None
    time = moment_of(value[0]).time
    return 60 * time.hour + time.minute if time else number_in(value[0])


@attrs.frozen
class Threshold(_OfValue):
    """The wording changes somewhere between two magnitudes. Each one between them is unknown."""

    below: float
    above: float

    def label(self, facts: Facts) -> Hashable:
        size = magnitude(facts.values.get(self.name, ()))
        if size is None or self.below < size < self.above:
            return size
        return "below" if size <= self.below else "above"


@attrs.frozen
class Comparison(_OfValue):
    """Which of two numbers or times is larger, or whether two dates share a month or a day."""

    other: Name

    def label(self, facts: Facts) -> Hashable:
        values = [facts.values.get(name, ("",)) for name in (self.name, self.other)]
        first, second = (moment_of(value[0]).date for value in values)
        if first and second:
            return first == second, first.replace(day=1) == second.replace(day=1)
        size, other_size = map(magnitude, values)
        if size is None or other_size is None:
            return None
        return size < other_size, size > other_size


@attrs.frozen
class WordClass(_OfValue):
    """Values that take the same wording, as those of one gender do."""

    classes: dict[str, int] = attrs.field(eq=False)
    of_lists: bool = False

    def label(self, facts: Facts) -> Hashable:
        value = facts.values.get(self.name, ())
        if self.of_lists != (len(value) > 1):
            return None
        return frozenset(self.classes.get(element, element) for element in value)


def basic_features(rows: Sequence[Facts], codes: Codes) -> list[Feature]:
    """Those with which every wording must have been seen."""
    parts = dict.fromkeys(part for facts in rows for part in facts.parts)
    names = dict.fromkeys(name for facts in rows for name in facts.values)
    orders = dict.fromkeys(orders_of(rows))
    return [
        *map(Presence, parts),
        *(Order(pair) for pair in orders if pair[0] < pair[1] and pair[::-1] in orders),
        *(Category(name, codes) for name in names),
    ]


def orders_of(rows: Iterable[Facts]) -> Iterator[tuple[str, str]]:
    return (pair for facts in rows for pair in itertools.combinations(facts.parts, 2))


class Bits:
    """Gives each label of each feature a bit. All labels that no row has share one more."""

    def __init__(self, features: Iterable[Feature], rows: Sequence[Facts]) -> None:
        self._by_parts: dict[tuple[str, ...], list[tuple[Feature, dict[Hashable, int], int]]] = {}
        self._labels: dict[Feature, dict[Hashable, int]] = {}
        self._unseen: dict[Feature, int] = {}
        self.unseen = 0
        self.siblings: dict[int, int] = {}
        """For a bit, all the bits of its feature."""
        self.share: dict[int, float] = defaultdict(float)
        """For a bit, its share of the rows that its feature concerns."""
        by_parts = defaultdict(list)
        for facts in rows:
            by_parts[facts.parts].append(facts)
        for feature in dict.fromkeys(features):
            groups = (own for own in by_parts.values() if concerns(feature, own[0]))
            self._add(feature, Counter(map(feature.label, itertools.chain.from_iterable(groups))))

    def _add(self, feature: Feature, counts: Counter[Hashable]) -> None:
        unseen, *bits = (1 << (len(self.siblings) + n) for n in range(len(counts) + 1))
        self._labels[feature], self._unseen[feature] = dict(zip(counts, bits, strict=True)), unseen
        self.unseen |= unseen
        self.siblings |= dict.fromkeys((unseen, *bits), unseen + sum(bits))
        self.share |= {
            bit: counts[one] / counts.total() for one, bit in self._labels[feature].items()
        }

    def mask(self, facts: Facts) -> int:
        if facts.parts not in self._by_parts:
            self._by_parts[facts.parts] = [
                (feature, labels, self._unseen[feature])
                for feature, labels in self._labels.items()
                if concerns(feature, facts)
            ]
        own = self._by_parts[facts.parts]
        return sum(labels.get(feature.label(facts), unseen) for feature, labels, unseen in own)

    def of(self, feature: Feature, labels: Iterable[Hashable]) -> int:
        return union(self._labels[feature].get(label, 0) for label in labels)

    def all_of(self, features: Iterable[Feature]) -> int:
        return union(self.siblings[self._unseen[feature]] for feature in features)


def concerns(feature: Feature, facts: Facts) -> bool:
    return all(part in facts.parts for part in feature.parts)


def bits_in(mask: int) -> Iterator[int]:
    while mask:
        yield (bit := mask & -mask)
        mask ^= bit


def union(masks: Iterable[int]) -> int:
    return functools.reduce(operator.or_, masks, 0)
