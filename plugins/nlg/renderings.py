"""Learns how the texts write an attribute's numbers, dates, times and lists.

The renderings themselves come from num2words and Babel, in any of their languages.
"""

import datetime
import functools
import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Literal, NamedTuple

from il_nlg.core import Row
from il_nlg.plugins.nlg.mr.types import parts_of
from il_nlg.plugins.nlg.words import find_exact, fold

SAMPLE = 40
"""The rows of an attribute on which every rendering is tried."""
LEAST_SHARE = 0.08
"""A rendering must find the value in this share of them, where no other does."""
JOINED_SHARE = 0.7
"""Several values of an attribute are a list if they stand as one in this share of their texts."""

_NUMBER = re.compile(r"-?\d{1,15}(\.\d{1,6})?")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_TIME = re.compile(r"(\d\d?):(\d\d)(?::00)?")
_SEPARATOR = re.compile(r"[,;]? (\w{1,5} |[&+/] )?|[、，/]")
_WIDELY_WRITTEN = ("en", "de", "fr", "es", "it", "pt", "ru", "nl", "pl")
"""A few dates may suit several languages, as `oktober` does. These are then the better guess."""
_ORDINAL = "'#'"
_PATTERNS = {
    "words": ("cardinal", "ordinal", "ordinal_num"),
    "digits": ("0.######", "#,##0.######", "#,##0.00"),
    "month": ("MMMM", "LLLL"),
    "date": (
        *("long", "medium", "full", "short", "dd/MM/y", "MM/dd/y", "dd.MM.y"),
        *("d MMMM y", "d MMM y", "EEEE d MMMM y", "EEEE d MMMM", "EEEE, MMMM d"),
        *("d MMMM", "d. MMMM", "d 'de' MMMM", "MMMM d", "'#' MMMM y", "'#' 'of' MMMM y"),
        *("MMMM '#', y", "MMMM '#' y", "'#' MMMM", "'#' 'of' MMMM", "MMMM '#'"),
    ),
    "time": (
        *("h:mm a", "h:mma", "h.mm a", "h.mma", "H:mm", "H.mm", "H'h'mm", "H 'h' mm"),
        *("h a", "ha", "H'h'"),
    ),
}
"""By kind. In a date, '#' stands for the day as an ordinal."""


class Rendering(NamedTuple):
    kind: Literal["given", "words", "digits", "month", "date", "time"] = "given"
    pattern: str = ""
    language: str = ""

    def of(self, value: str) -> str | None:
        """The value written this way, or None if it is not of this kind."""
        try:
            text = value if self.kind == "given" else _formatted(value, *self)
        except Exception:  # Each language of num2words has its own errors for what it lacks.
            return None
        return " ".join(text.split()) if text else None


@functools.lru_cache(maxsize=2**14)
def _formatted(value: str, kind: str, pattern: str, language: str) -> str | None:
    from babel import dates, numbers
    from num2words import num2words

    if pattern not in _PATTERNS[kind] or not language.isalpha():
        return None  # Only a model file that was tampered with gets here.
    if kind == "date" and _DATE.fullmatch(value):
        date = datetime.date.fromisoformat(value)
        text = dates.format_date(date, pattern, language)
        if _ORDINAL in pattern:
            return text.replace("#", str(num2words(date.day, lang=language, to="ordinal_num")))
        return text
    if kind == "time" and (time := _TIME.fullmatch(value)):
        if "m" not in pattern and int(time[2]):
            return None
        clock = datetime.time(int(time[1]), int(time[2]))
        return dates.format_time(clock, pattern, locale=language).lower()
    if kind == "digits" and _NUMBER.fullmatch(value):
        return numbers.format_decimal(Decimal(value), pattern, language)
    if kind == "month" and _NUMBER.fullmatch(value):
        return dates.format_date(datetime.date(2000, int(value), 1), pattern, language)
    if kind == "words" and _NUMBER.fullmatch(value):
        return str(num2words(int(value), lang=language, to=pattern))
    return None


def known_renderings() -> list[Rendering]:
    """All that are tried, in the order that settles ties."""
    from babel import localedata
    from num2words import CONVERTER_CLASSES

    others = [code for code in sorted(CONVERTER_CLASSES) if len(code) == 2]
    return [Rendering()] + [
        Rendering(kind, pattern, language)  # type: ignore[arg-type]
        for language in dict.fromkeys([*_WIDELY_WRITTEN, *filter(localedata.exists, others)])
        for kind, patterns in _PATTERNS.items()
        for pattern in patterns
    ]


def learn_renderings(rows: Sequence[Row]) -> dict[str, list[Rendering]]:
    """For the attributes that need any, the renderings that the texts use, the commonest first."""
    uses: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for row in rows:
        for attribute, value in (item for part in parts_of(row.input) for item in part.items):
            if any(shape.fullmatch(value) for shape in (_NUMBER, _DATE, _TIME)):
                uses[attribute].append((value, row.reference))
    found = {name: _cover(listed[:: len(listed) // SAMPLE + 1]) for name, listed in uses.items()}
    return {name: listed for name, listed in found.items() if set(listed) - {Rendering()}}


def _cover(sample: Sequence[tuple[str, str]]) -> list[Rendering]:
    """Take the rendering that finds the most values in their texts, and so on for the rest."""
    left, fewest = [(value, fold(text)) for value, text in sample], LEAST_SHARE * len(sample)

    def found(rendering: Rendering) -> list[tuple[str, str]]:
        hits = [(v, text) for v, text in left if find_exact(text, fold(rendering.of(v) or "\0"))]
        # One value may be found by chance: Danish for 2 is "to".
        proven = len(dict(hits)) > 1 or rendering == Rendering()
        return hits if proven and len(hits) >= fewest else []

    if len(left) - len(found(Rendering())) < max(2, fewest):
        return []
    chosen, candidates = list[Rendering](), known_renderings()
    while hits := {one: listed for one in candidates if (listed := found(one))}:
        # Of two that find as many, the longer says more: "4 March 2001" holds "4 March".
        best = max(hits, key=lambda one: (len(hits[one]), len(one.of(hits[one][0][0]) or "")))
        chosen.append(best)
        left, candidates = [use for use in left if use not in hits[best]], list(hits)
    return chosen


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
