"""Learns which traits of an attribute's values change the words around them.

Values with such a trait get a slot and a placeholder of their own, so the policy sees what kind of
value comes: "1 hotel" but "3 hotels", "d'Arles" but "de Lyon", "tomorrow" but "on Monday".
"""

import functools
import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import attrs
import numpy as np

from il_nlg.core import Array
from il_nlg.plugins.nlg.words import fold

WINDOW = 2
"""The words on each side of a value that are watched. The policy may then change any word."""
MOST_TRAITS = 4
"""For one attribute. Each leaves fewer rows to learn the others' wording from."""
USUAL, CONTRAST = 0.3, 8
"""A trait must make a word that is in this share of the texts so many times rarer."""
SURPRISE, SURPRISE_OF_A_RULE = 12, 2
"""Minus the log probability that chance did that. Less will do for a word that is never there
with the trait, down to the second figure if it is always there without."""
EXPECTED = 0.5
"""The share of that which is asked of a trait that grammars are known to heed."""
FITTED = 0.8
"""A list of values is chosen to fit, so against other traits its surprise counts only this much."""
SURPRISE_OF_A_VALUE = 6
"""The surprise needed of one value that shuns a word, to be listed as itself."""
FEWEST_VALUES = 3
"""A shape or an ending that fewer values share is a coincidence."""
MOST_SINGLES = 2
"""More values that were each seen once, and lack a word, show only that writers vary."""

_NUMBER = re.compile(r"-?\d{1,15}(?![\d:]|[.,]\d|-\d)")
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

    def counts(self, test: Callable[[int], bool]) -> bool:
        number = len(self.given) == 1 and _NUMBER.match(self.given[0])
        return bool(number and test(abs(int(number[0]))))


_CERTAIN: dict[str, Callable[[Value], bool]] = {
    "several": lambda value: len(value.given) > 1,
    # The plural categories of Unicode's CLDR, for most of its languages.
    "one": lambda value: value.counts(lambda n: n == 1),
    "few": lambda value: value.counts(lambda n: 2 <= n <= 4),
    "zero": lambda value: value.counts(lambda n: n == 0),
    "two": lambda value: value.counts(lambda n: n == 2),
    "zero or one": lambda value: value.counts(lambda n: n < 2),
    "like one": lambda value: value.counts(lambda n: n % 10 == 1 and n % 100 != 11),
    "like few": lambda value: value.counts(lambda n: 2 <= n % 10 <= 4 and n % 100 // 10 != 1),
    "vowel": lambda value: value.letters[0] in _VOWELS,
    "vowel or h": lambda value: value.letters[0] in _VOWELS or value.letters[0] == "h",
}
"""Traits that grammars are known to heed, so that one value is proof enough. Ties go by order."""
_LIKELY: dict[str, Callable[[Value], bool]] = {
    "digit": lambda value: value.text[0].isdigit(),
    "lower case": lambda value: value.text[0].islower(),
    "final vowel": lambda value: value.letters[-1] in _VOWELS,
    "phrase": lambda value: " " in value.text,
}


@attrs.frozen
class Trait:
    name: str
    """One of those above, `starts X` or `ends X` for a word or letter, or else any name."""
    values: set[str] = attrs.field(factory=set)
    """If there are any: the folded values that have it."""

    def holds(self, value: Value) -> bool:
        return fold(value.text) in self.values if self.values else self.name in _traits_of(value)


@functools.lru_cache(maxsize=2**14)
def _traits_of(value: Value) -> list[str]:
    named = [name for name, test in (_CERTAIN | _LIKELY).items() if test(value)]
    first = fold(value.text).partition(" ")[0]
    return [*named, f"starts {first}", f"starts {value.letters[0]}", f"ends {value.letters[-1]}"]


class Use(NamedTuple):
    """A value in a training text."""

    act: str
    """Only the uses of one act are compared, as each act has words of its own."""
    value: Value
    around: set[tuple[bool, str]]
    """The plain words near it, each with whether it comes after."""


def learn_traits(uses: Sequence[Use]) -> list[Trait]:
    """A decision list for one attribute: a value's trait is the first that it has."""
    traits: list[Trait] = []
    while len(traits) < MOST_TRAITS:
        by_act = defaultdict(list)
        for use in uses:
            by_act[use.act].append(use)
        rated = [one for listed in by_act.values() for one in _rated_traits(listed, len(by_act))]
        if not rated:
            break
        traits.append(max(rated, key=lambda one: round(one[0], 6))[1])
        has = {value: traits[-1].holds(value) for value in {use.value for use in uses}}
        uses = [use for use in uses if not has[use.value]]
    return traits


def _rated_traits(uses: Sequence[Use], acts: int) -> Iterator[tuple[float, Trait]]:
    rows = Counter(use.value for use in uses)
    words = Counter(word for use in uses for word in use.around)
    watched = sorted(word for word, count in words.items() if count >= len(uses) / 50)
    together = Counter((use.value, word) for use in uses for word in use.around)
    hits = np.array([[together[value, word] for word in watched] for value in rows], int)
    sizes, values = np.array(list(rows.values())), list(rows)
    holders: dict[str, list[int]] = {name: [] for name in _CERTAIN | _LIKELY}
    for number, value in enumerate(values):
        for name in dict.fromkeys(_traits_of(value)):
            holders.setdefault(name, []).append(number)
    candidates = [
        (Trait(name), inside)
        for name, inside in holders.items()
        if len(inside) >= (1 if name in _CERTAIN else FEWEST_VALUES)
    ]
    for column in hits.T:
        if inside := _shunning(column, sizes):
            listed = {fold(values[number].text) for number in inside}
            candidates.append((Trait(f"as {min(listed)}", listed), inside))
    for trait, inside in candidates:
        if (size := int(sizes[inside].sum())) == len(uses):
            continue
        for own, total in zip(hits[inside].sum(0).tolist(), hits.sum(0).tolist(), strict=True):
            surprise, needed = _surprise(own, size, total, len(uses))
            needed = max(needed * (EXPECTED if trait.name in _CERTAIN else 1), SURPRISE_OF_A_RULE)
            # Each act is one more chance of a coincidence.
            if surprise >= needed + math.log(acts):
                yield surprise * (FITTED if trait.values else 1), trait


def _shunning(hits: Array, sizes: Array) -> list[int]:
    """The values that hardly have some word, which `hits` counts, though the others do."""
    rate, lacking = hits.sum() / sizes.sum(), np.flatnonzero(hits == 0)
    decides = ((hits == 0) | (hits == sizes)).all() and 2 * len(lacking) <= len(sizes)
    if decides and (sizes[lacking] == 1).sum() <= MOST_SINGLES:
        return lacking.tolist()
    surprising = sizes * -math.log(max(1 - rate, 1e-9)) >= SURPRISE_OF_A_VALUE
    return np.flatnonzero(surprising & (CONTRAST * hits <= rate * sizes)).tolist()


def _surprise(hits: int, size: int, all_hits: int, total: int) -> tuple[float, float]:
    """And what is needed, for a word in `hits` of a trait's `size` uses, and `all_hits` of all."""
    sides = [(hits / size, size), ((all_hits - hits) / (total - size), total - size)]
    (low, low_size), (high, high_size) = sorted(sides)
    if high < USUAL or CONTRAST * low > high:
        return 0, SURPRISE
    chance = _log_choose(all_hits, hits) + _log_choose(total - all_hits, size - hits)
    surprise = _log_choose(total, size) - chance
    is_rule = low == 0 and (high_size >= low_size or high_size >= FEWEST_VALUES)
    needed = SURPRISE - (SURPRISE - SURPRISE_OF_A_RULE) * high**2 * is_rule
    return surprise, needed


def _log_choose(total: int, chosen: int) -> float:
    return math.lgamma(total + 1) - math.lgamma(chosen + 1) - math.lgamma(total - chosen + 1)
