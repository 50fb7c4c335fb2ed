"""Learns how texts join an attribute's several values: "Ann, Bo and Cy"."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from il_nlg.plugins.nlg.finding import find_exact
from il_nlg.plugins.nlg.words import fold

JOINED_SHARE = 0.7
"""Several values of an attribute are a list if they stand as one in this share of their texts."""

_SEPARATOR = re.compile(r"[,;]? (\w{1,5} |[&+/] )?|[、，/]")


class Separators(NamedTuple):
    """What stands between the values of a list."""

    pair: str
    middle: str
    last: str

    def join(self, values: Sequence[str]) -> str:
        *most, last = values
        return self.middle.join(most) + (self.last if most[1:] else self.pair) + last


def learn_separators(lists: Sequence[tuple[Sequence[str], str]]) -> Separators | None:
    """From an attribute's several values, each time with their text; None if they stand apart."""
    gaps: dict[str, Counter[str]] = defaultdict(Counter)
    for values, text in lists:
        for place, gap in _gaps(values, fold(text)):
            gaps[place][gap] += 1
    usual = {place: counts.most_common(1)[0][0] for place, counts in gaps.items()}
    if not (pair := usual.get("pair") or usual.get("last")):
        return None
    found = Separators(pair, usual.get("middle", ", "), usual.get("last", pair))
    joined = sum(bool(find_exact(fold(text), fold(found.join(values)))) for values, text in lists)
    return found if joined >= max(2, JOINED_SHARE * len(lists)) else None


def _gaps(values: Sequence[str], text: str) -> Iterator[tuple[str, str]]:
    for number, (one, other) in enumerate(itertools.pairwise(map(fold, values)), 2):
        place = "pair" if len(values) == 2 else "last" if number == len(values) else "middle"
        for before, after in itertools.product(find_exact(text, one), find_exact(text, other)):
            if _SEPARATOR.fullmatch(gap := text[before.stop : after.start]):
                yield place, gap
