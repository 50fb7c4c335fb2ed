"""Texts with blanks where values stood, to be refilled for pools of references and retrieval."""

import functools
import itertools
from collections.abc import Mapping
from typing import NamedTuple

import regex

from il_nlg.plugins.nlg.finding import find_exact
from il_nlg.plugins.nlg.words import Stretch, fold

Blank = tuple[str, int]
"""An attribute, and which of its copied values is meant: 0 for the first."""


@functools.lru_cache(2**14)
def _orders(value: str) -> tuple[str, ...]:
    """The value and, if it is a short list, its other orders."""
    parts = regex.split(" (?:and|or) ", value)
    orders = itertools.permutations(parts) if 1 < len(parts) <= 4 else ()
    return (value, *(word.join(order) for order in orders for word in (" and ", " or ")))


def stands_in(value: str, text: str) -> bool:
    """Whether the text has the value as whole words, in any letter case."""
    return bool(_places(value, fold(text)))


def _places(value: str, text: str) -> list[Stretch]:
    """Where the value stands as itself in a folded text."""
    return [place for wording in _orders(fold(value)) for place in find_exact(text, wording)]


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
        free, found = fold(text), []
        for blank, value in sorted(values.items(), key=lambda pair: -len(pair[1])):
            places = _places(value, free)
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
