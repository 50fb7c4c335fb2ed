"""An input as named values, and the classes of value that wording is known to heed."""

import bisect
import functools
import re
from collections import Counter
from collections.abc import Hashable
from typing import NamedTuple

import attrs

from il_nlg.plugins.nlg.mr.types import SUBJECT, AnyMR, Item, parts_of
from il_nlg.plugins.nlg.renderings import NUMBER, moment_of

MAGNITUDES = (0, 1, 2, 10, 11, 13, 21, 100, 1000, 10_000)
"""Where house styles begin to write numbers in another way."""
HOURS = (1, 2, 10, 12, 13)
"""The same for the hours of the day."""
LOWER_CASE, NAME = "lower case", "name"

_BETWEEN_ELEMENTS = re.compile(r"\s*\|\s*|[,;]\s+|(?<=[^\W\d])[,;](?=[^\W\d])")

Value = tuple[str, ...]
"""One element, or those of a list."""


class Name(NamedTuple):
    part: str
    """The act, with a number after it if the input has that act already."""
    attribute: str


@attrs.frozen(eq=False)
class Facts:
    parts: tuple[str, ...]
    """In the input's order."""
    values: dict[Name, Value]
    split: frozenset[Name]
    """The lists that were given as one value, which may thus be no list: `High St, Ely`."""
    repeats: dict[Name, Name]
    """For a value that an earlier part has too, its name there. A text may say it only once."""

    @functools.cached_property
    def key(self) -> Hashable:
        """The same for inputs that differ only in the order of an act's attributes."""
        return self.parts, frozenset(self.values.items()), self.split


def facts_of(mr: AnyMR) -> Facts:
    parts, acts = [], Counter[str]()
    values: dict[Name, Value] = {}
    for act, items in parts_of(mr):
        acts[act] += 1
        parts.append(act if acts[act] == 1 else f"{act} #{acts[act]}")
        for item in items:
            name = Name(parts[-1], item.attribute)
            values[name] = (*values.get(name, ()), item.value)
    split = set()
    for name, value in values.items():
        elements = _BETWEEN_ELEMENTS.split(value[0])
        if len(value) == 1 and len(elements) > 1 and all(elements):
            values[name] = tuple(elements)
            split.add(name)
    return Facts(tuple(parts), values, frozenset(split), _repeats(values) if parts[1:] else {})


def _repeats(values: dict[Name, Value]) -> dict[Name, Name]:
    """Values of different attributes are equal by chance, unless one is the subject of triples."""
    repeats: dict[Name, Name] = {}
    for name, value in values.items():
        first = next(
            other
            for other in values
            if values[other] == value
            and (other.attribute == name.attribute or SUBJECT in (name.attribute, other.attribute))
        )
        if first != name and not is_special(value):
            repeats[name] = repeats.get(first, first)
    return repeats


@functools.lru_cache(maxsize=2**14)
def is_special(value: Value) -> bool:
    """Whether it is a yes, a no or the like, which no text has as it stands."""
    return any(Item("", element).special is not None for element in value)


def number_in(element: str) -> float | None:
    return float(element) if NUMBER.fullmatch(element) else None


@functools.lru_cache(maxsize=2**14)
def kind_of(element: str) -> str:
    """How values of one kind are written says nothing about another kind."""
    date, time = moment_of(element)
    if (number := number_in(element)) is not None:
        # A spreadsheet drops the last zero of 33.10, and a house style may put it back.
        is_tenths = len(element.rpartition(".")[2]) == 1
        return ("tenths" if is_tenths else "fraction") if number % 1 else "whole number"
    if date:
        return "first of a month" if date.day == 1 else "date"
    if time and time.minute:
        return "time"
    if time:
        return "full hour" if time.hour % 12 else f"{time.hour} o'clock"
    return LOWER_CASE if element[:1].islower() and element.islower() else NAME


@functools.lru_cache(maxsize=2**14)
def form_of(element: str) -> Hashable:
    """A finer class than the kind. A house style mostly writes the values of one form alike."""
    kind, (date, time) = kind_of(element), moment_of(element)
    if (number := number_in(element)) is not None:
        return kind, bisect.bisect(MAGNITUDES, number)
    return kind, date and date.day < 10, time and (bisect.bisect(HOURS, time.hour), not time.minute)


def fine_form_of(element: str) -> Hashable:
    """The form and, for a date, the month, since a house may have names of its own for some."""
    date = moment_of(element).date
    return form_of(element), date and date.month
