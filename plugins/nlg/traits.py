"""Learns which traits of an attribute's values change the words around them.

Values with such a trait get a slot and a placeholder of their own, so the policy sees what kind of
value comes: "1 hotel" but "3 hotels", "d'Arles" but "de Lyon", "tomorrow" but "on Monday".
"""

import functools
import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

import attrs
import numpy as np

from il_nlg.core import Array
from il_nlg.plugins.nlg.frames import Frame
from il_nlg.plugins.nlg.words import fold

WINDOW = 2
"""The words on each side of a value that are watched. The policy may then change any word."""
MOST_TRAITS = 4
"""For one attribute. Each leaves fewer rows to learn the others' wording from."""
USUAL, CONTRAST = 0.3, 8
"""A trait must make a word that is in this share of the texts so many times rarer."""
SURPRISE = 12
"""Minus the log probability that chance would give such a contrast."""
SURPRISE_OF_A_RULE = 2
"""This will do for a word that is always there on one side of the trait, and never on the other."""
GRAMMATICAL_DISCOUNT = 0.5
"""A trait that grammars are known to heed needs only this share of the surprise."""
FITTED_DISCOUNT = 0.8
"""A list of values is chosen to fit, so against other traits its surprise counts only this much."""
RARE_WORD = 0.02
"""A word that is near a smaller share of an attribute's values is not watched."""
SURPRISE_OF_A_VALUE = 6
"""The surprise needed of one value that shuns a word, to be listed as itself."""
FEWEST_VALUES = 3
"""A shape or an ending that fewer values share is a coincidence."""
MOST_SINGLES = 2
"""More values that were each seen once, and lack a word, show only that writers vary."""

_COUNT = re.compile(r"-?(\d{1,3}(?:[\s'’]\d{3}){1,4}|\d{1,15})(?![\d:]|[-.,/\s]\d)")
"""A whole number at the start of a value, perhaps in groups of three digits."""
_VOWELS = frozenset("aeiouyæøœıαεηιουωаеиоуыэюяіїє") | set(map(chr, range(0x1161, 0x1176)))
"""Latin, Greek, Cyrillic and Hangul, once accents and syllables are decomposed."""


class Value(NamedTuple):
    text: str
    """As it is written."""
    given: tuple[str, ...]
    """As the MR has it; a list has several."""

    @property
    def letters(self) -> str:
        decomposed = unicodedata.normalize("NFD", fold(self.text))
        return "".join(filter(str.isalnum, decomposed)) or " "

    @property
    def has_unit(self) -> bool:
        """Whether it is a number and more, as `1 hour` and `1 million` are."""
        count = _COUNT.match(self.given[0]) if len(self.given) == 1 else None
        return bool(count and count[0] != self.given[0])

    def counts(self, test: Callable[[int], bool]) -> bool:
        """Whether it starts with a whole number that passes the test."""
        count = _COUNT.match(self.given[0]) if len(self.given) == 1 else None
        return bool(count and test(int(re.sub(r"\D", "", count[1]))))


_NUMBERS: dict[str, Callable[[Value], bool]] = {
    "one": lambda value: value.counts(lambda n: n == 1),
    "few": lambda value: value.counts(lambda n: 2 <= n <= 4),
    "zero": lambda value: value.counts(lambda n: n == 0),
    "two": lambda value: value.counts(lambda n: n == 2),
    "zero or one": lambda value: value.counts(lambda n: n < 2),
    "like one": lambda value: value.counts(lambda n: n % 10 == 1 and n % 100 != 11),
    "like few": lambda value: value.counts(lambda n: 2 <= n % 10 <= 4 and n % 100 // 10 != 1),
}
"""The plural categories of Unicode's CLDR, for most of its languages."""
_GRAMMATICAL: dict[str, Callable[[Value], bool]] = {
    "several": lambda value: len(value.given) > 1,
    **_NUMBERS,
    "vowel": lambda value: value.letters[0] in _VOWELS,
    "vowel or h": lambda value: value.letters[0] in _VOWELS or value.letters[0] == "h",
}
"""Traits that grammars are known to heed, so that one value is proof enough. Ties go by order."""
_SHAPES: dict[str, Callable[[Value], bool]] = {
    "digit": lambda value: value.text[0].isdigit(),
    "lower case": lambda value: value.text[0].islower(),
    "final vowel": lambda value: value.letters[-1] in _VOWELS,
    "phrase": lambda value: " " in value.text,
}


@attrs.frozen
class Trait:
    name: str
    """A key of the tables above; `starts X` or `ends X` for a word or letter; or, with `values`,
    any name."""
    values: set[str] = attrs.field(factory=set)
    """If there are any: the folded values that have the trait."""
    with_units: bool = True
    """Whether a number with a unit can have it. If not, `1 million` is not like `1`."""

    def holds(self, value: Value) -> bool:
        if self.values:
            return fold(value.text) in self.values
        return self.name in _names_of_traits(value) and (self.with_units or not value.has_unit)


@functools.lru_cache(maxsize=2**14)
def _names_of_traits(value: Value) -> list[str]:
    named = [name for name, test in (_GRAMMATICAL | _SHAPES).items() if test(value)]
    first = fold(value.text).partition(" ")[0]
    return [*named, f"starts {first}", f"starts {value.letters[0]}", f"ends {value.letters[-1]}"]


class Use(NamedTuple):
    """A value in a training text."""

    frame: Frame
    words: tuple[str, ...]
    """The whole text, with placeholders."""
    value: Value
    spelling: str
    """The value as this text has it."""
    before: str
    """The word before it, if there is one."""
    around: frozenset[tuple[bool, str]]
    """The plain words near it, each with whether it comes after."""


def trait_named(name: str, values: Iterable[Value]) -> Trait:
    """The trait, for an attribute that has these values in training."""
    is_of_numbers = name in _NUMBERS
    return Trait(name, with_units=not is_of_numbers or any(value.has_unit for value in values))


def grouped(uses: Iterable[Use], key: Callable[[Use], Hashable]) -> list[list[Use]]:
    groups = defaultdict(list)
    for use in uses:
        groups[key(use)].append(use)
    return list(groups.values())


def learn_traits(uses: Sequence[Use]) -> list[Trait]:
    """A decision list for one attribute: a value's trait is the first that it has."""
    traits: list[Trait] = []
    while len(traits) < MOST_TRAITS:
        # Only the uses of one act are compared, as each act has words of its own.
        acts = grouped(uses, lambda use: use.frame.act)
        rated = [one for own in acts for one in _significant_traits(own, len(acts))]
        if not rated:
            break
        best = max(rated, key=lambda one: round(one.surprise, 6)).trait
        traits.append(best)
        uses = [use for use in uses if not best.holds(use.value)]
    return traits


class _Rated(NamedTuple):
    trait: Trait
    surprise: float


def _significant_traits(uses: Sequence[Use], acts: int) -> Iterator[_Rated]:
    """A trait is given once for each word whose frequency it changes."""
    rows = Counter(use.value for use in uses)
    words = Counter(word for use in uses for word in use.around)
    watched = sorted(word for word, count in words.items() if count >= RARE_WORD * len(uses))
    together = Counter((use.value, word) for use in uses for word in use.around)
    hits = np.array([[together[value, word] for word in watched] for value in rows], int)
    sizes, all_hits = np.array(list(rows.values())), hits.sum(0).tolist()
    for trait, holders in _candidates(list(rows), hits, sizes):
        size = int(sizes[holders].sum())
        if size == len(uses):
            continue
        for own, total in zip(hits[holders].sum(0).tolist(), all_hits, strict=True):
            surprise, needed = _contrast(_Sample(own, size), _Sample(total - own, len(uses) - size))
            if trait.name in _GRAMMATICAL:
                needed = max(GRAMMATICAL_DISCOUNT * needed, SURPRISE_OF_A_RULE)
            # Each act is one more chance of a coincidence.
            if surprise >= needed + math.log(acts):
                yield _Rated(trait, FITTED_DISCOUNT * surprise if trait.values else surprise)


def _candidates(
    values: Sequence[Value], hits: Array, sizes: Array
) -> Iterator[tuple[Trait, list[int]]]:
    """Traits, each with the places in `values` of those that have it.

    `sizes` counts each value's uses, and `hits` those with each watched word.
    """
    holders: dict[str, list[int]] = {name: [] for name in _GRAMMATICAL | _SHAPES}
    for number, value in enumerate(values):
        for name in dict.fromkeys(_names_of_traits(value)):
            holders.setdefault(name, []).append(number)
    for name, numbers in holders.items():
        if len(numbers) >= (1 if name in _GRAMMATICAL else FEWEST_VALUES):
            yield trait_named(name, values), numbers
    for column in hits.T:
        if numbers := _shunning(column, sizes):
            listed = {fold(values[number].text) for number in numbers}
            yield Trait(f"as {min(listed)}", listed), numbers


def _shunning(hits: Array, sizes: Array) -> list[int]:
    """The values that hardly have some word, which `hits` counts, though the others do."""
    rate, lacking = hits.sum() / sizes.sum(), np.flatnonzero(hits == 0)
    decides = ((hits == 0) | (hits == sizes)).all() and 2 * len(lacking) <= len(sizes)
    if decides and (sizes[lacking] == 1).sum() <= MOST_SINGLES:
        return lacking.tolist()
    surprising = sizes * -math.log(max(1 - rate, 1e-9)) >= SURPRISE_OF_A_VALUE
    return np.flatnonzero(surprising & (CONTRAST * hits <= rate * sizes)).tolist()


class _Sample(NamedTuple):
    """Some uses of an attribute, and how many of them have a word."""

    hits: int
    size: int

    @property
    def rate(self) -> float:
        return self.hits / self.size


def _contrast(one: _Sample, other: _Sample) -> tuple[float, float]:
    """The surprise of the difference, by the hypergeometric law, and the surprise that it needs."""
    low, high = sorted((one, other), key=lambda sample: sample.rate)
    if high.rate < USUAL or CONTRAST * low.rate > high.rate:
        return 0, SURPRISE
    hits, total = low.hits + high.hits, low.size + high.size
    ways = _log_choose(hits, low.hits) + _log_choose(total - hits, low.size - low.hits)
    surprise = _log_choose(total, low.size) - ways
    if low.hits or high.size < min(low.size, FEWEST_VALUES):
        return surprise, SURPRISE
    # The nearer the contrast comes to a rule without exception, the less is asked of it.
    return surprise, SURPRISE - (SURPRISE - SURPRISE_OF_A_RULE) * high.rate**2


def _log_choose(total: int, chosen: int) -> float:
    return math.lgamma(total + 1) - math.lgamma(chosen + 1) - math.lgamma(total - chosen + 1)
