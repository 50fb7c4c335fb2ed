"""Texts with blanks where values stood, to be refilled for pools of references and retrieval."""

import functools
import itertools
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import regex

Blank = tuple[str, int]
"""An attribute, and which of its copied values is meant: 0 for the first."""

# "5" does not stand in "3.5", nor "a" in "a+".
_START = regex.compile(r"(?<!\w|\d[.,](?=\d))")
_END = regex.compile(r"(?![\w+]|(?<=\d)[.,]\d)")


def _lower(text: str) -> str:
    """Lower case, with each character at its old position: "İ".lower() is two characters."""
    return text.replace("İ", "i").lower()


@functools.lru_cache(2**14)
def _orders(value: str) -> tuple[str, ...]:
    """The value and, if it is a short list, its other orders."""
    parts = regex.split(" (?:and|or) ", value)
    orders = itertools.permutations(parts) if 1 < len(parts) <= 4 else ()
    return (value, *(word.join(order) for order in orders for word in (" and ", " or ")))


def stands_in(value: str, text: str) -> bool:
    """Whether the text has the value as whole words, in any letter case."""
    return any(_places(value, _lower(text)))


def _places(value: str, text: str) -> Iterator[tuple[int, int]]:
    """Where the value stands as itself in a lower-case text."""
    for wording in _orders(_lower(value)):
        start = -1
        while (start := text.find(wording, start + 1)) >= 0:
            if _START.match(text, start) and _END.match(text, start + len(wording)):
                yield start, start + len(wording)


def _distance_to_name(attribute: str, text: str, place: tuple[int, int]) -> int:
    """How far the nearest piece of the attribute's name is: "eco" tells `a` from the article."""
    words = (word for word in regex.finditer(r"\w{3,}", text) if word[0] in attribute)
    return min((max(w.start() - place[1], place[0] - w.end()) for w in words), default=0)


class Template(NamedTuple):
    """A text with blanks where values stood."""

    pieces: tuple[str | Blank, ...]

    @staticmethod
    def of(text: str, values: Mapping[Blank, str]) -> "Template":
        """Give each value one place in the text, longer values first."""
        free, found = _lower(text), []
        for blank, value in sorted(values.items(), key=lambda pair: -len(pair[1])):
            places = list(_places(value, free)) if value else []
            if len(places) > 1 and len(value) == 1:
                places.sort(key=functools.partial(_distance_to_name, blank[0], free))
            if places:
                start, stop = places[0]
                found.append((start, stop, blank))
                free = free[:start] + "\0" * (stop - start) + free[stop:]
        pieces: list[str | Blank] = []
        position = 0
        for start, stop, blank in sorted(found):
            pieces += [text[position:start], blank]
            position = stop
        return Template((*pieces, text[position:]))

    def fill(self, values: Mapping[Blank, str]) -> str:
        """The text with these values; a blank that has none is left empty."""
        return "".join(one if isinstance(one, str) else values.get(one, "") for one in self.pieces)
