"""A rendering is a way to write a value: a number in words, a date in French, a name in capitals.

Babel and num2words do the writing. A rendering refuses a value that it would change.
"""

import datetime
import functools
from collections.abc import Callable
from decimal import Decimal
from typing import Literal, NamedTuple

import regex

from il_nlg.plugins.nlg.words import capitalised, fold

COMMON_LANGUAGES = ("en", "de", "fr", "es", "it", "pt", "ru", "nl", "pl")
LARGEST_IN_OTHER_LANGUAGES = 10**5
"""For numbers in words. On larger ones, num2words may never return."""
LONGEST_PATTERN = 100
"""It bounds the work that a model file can ask for."""
ORDINAL, DOTTED_MERIDIEM = "'#'", "a'{.}'"
"""What we add to Babel's patterns: the day as an ordinal, and "p.m." for "PM"."""
SCALES = {"digits": Decimal(1), "cents": Decimal("0.01"), "percent": Decimal(100)}
CASES: dict[str, Callable[[str], str]] = {
    "": str,
    "lower": str.lower,
    "title": lambda text: " ".join(map(capitalised, text.split(" "))),
    "capital": capitalised,
    "upper": str.upper,
}

NUMBER = regex.compile(r"-?[0-9]{1,15}(?:\.[0-9]{1,6})?")
DIALLED = regex.compile(r"\+?[0-9]{5,20}")
_TIME = regex.compile(r"(\d\d?):(\d\d)(?::00)?", regex.ASCII)
_DATE = regex.compile(
    r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[-+]\d\d(?::?\d\d)?)?)?", regex.ASCII
)
_QUOTED = regex.compile("'[^']*'")

Kind = Literal[
    "given", "words", "digits", "cents", "percent", "mask", "month", "date", "time", "timestamp"
]


class Rendering(NamedTuple):
    kind: Kind = "given"
    pattern: str = ""
    """Babel's pattern, num2words's form, or a mask such as `###-####`."""
    language: str = ""
    case: str = ""
    """One of `CASES`."""
    space: str = " "
    """Writers may use one that does not break."""
    largest: int | None = None
    """The largest number, or day of a month, that is written this way: "nine" but "10"."""

    def of(self, value: str) -> str | None:
        """The value written this way, or None if that would not read back as the value."""
        return value if self == AS_GIVEN else _written(self, value)


AS_GIVEN = Rendering()


class Moment(NamedTuple):
    date: datetime.date | None = None
    time: datetime.time | None = None


def moment_of(value: str) -> Moment:
    """What an ISO date, time or timestamp holds, in its own time zone. Other values hold none."""
    try:
        if clock := _TIME.fullmatch(value):
            return Moment(time=datetime.time(int(clock[1]), int(clock[2])))
        if _DATE.fullmatch(value):
            stamp = datetime.datetime.fromisoformat(value)
            return Moment(stamp.date(), stamp.time() if ":" in value else None)
    except ValueError:
        pass
    return Moment()


@functools.lru_cache(maxsize=2**14)
def has_renderings(value: str) -> bool:
    """Whether it is a number, a date or a time."""
    return bool(NUMBER.fullmatch(value) or DIALLED.fullmatch(value)) or moment_of(value) != Moment()


def is_impossible_date(value: str) -> bool:
    """Whether it is written as an ISO date or timestamp, but is none: 2027-02-30."""
    return bool(_DATE.fullmatch(value)) and moment_of(value) == Moment()


def is_impossible_time(value: str) -> bool:
    """Whether it is written as a time, but is none of the day: 25:61. It may be a duration."""
    return bool(_TIME.fullmatch(value)) and moment_of(value) == Moment()


@functools.lru_cache(maxsize=2**15)
def _written(rendering: Rendering, value: str) -> str | None:
    if len(rendering.pattern) > LONGEST_PATTERN or not regex.fullmatch(r"\w*", rendering.language):
        return None
    try:
        text = _WRITERS[rendering.kind](rendering, value)
        if not text:
            return None
        cased = CASES[rendering.case](text)
    except Exception:  # Each language of num2words has its own errors for what it lacks.
        return None
    # Capitals can change the letters, as they make SS of ß.
    return rendering.space.join(cased.split()) if fold(cased) == fold(text) else None


def _in_words(rendering: Rendering, value: str) -> str | None:
    from num2words import num2words

    if not NUMBER.fullmatch(value) or (number := Decimal(value)) % 1:
        return None
    if rendering.language not in COMMON_LANGUAGES and abs(number) > LARGEST_IN_OTHER_LANGUAGES:
        return None
    if rendering.largest is not None and abs(number) > rendering.largest:
        return None
    return str(num2words(int(number), lang=rendering.language, to=rendering.pattern))


def _in_digits(rendering: Rendering, value: str) -> str | None:
    from babel import numbers

    if not NUMBER.fullmatch(value):
        return None
    number = Decimal(value) * SCALES[rendering.kind]
    decimals = len(rendering.pattern.partition(".")[2])
    if number != round(number, decimals):
        return None
    return numbers.format_decimal(number, rendering.pattern, rendering.language)


def _by_mask(rendering: Rendering, value: str) -> str | None:
    digits = iter(value.removeprefix("+"))
    text = "".join(next(digits) if mark == "#" else mark for mark in rendering.pattern)
    return text if DIALLED.fullmatch(value) and regex.sub(r"[^+\d]", "", text) == value else None


def _as_month(rendering: Rendering, value: str) -> str | None:
    from babel import dates

    if not NUMBER.fullmatch(value):
        return None
    first = datetime.date(2000, int(value), 1)
    return dates.format_date(first, rendering.pattern, rendering.language)


def _as_moment(rendering: Rendering, value: str) -> str | None:
    from babel import dates
    from num2words import num2words

    date, time = moment_of(value)
    fields = _QUOTED.sub("", rendering.pattern)
    if rendering.kind != "date" and (time is None or (time.minute and "m" not in fields)):
        return None
    if rendering.kind != "time":
        if date is None or date.day > (rendering.largest or date.day):
            return None
        if fields.count("y") == 2 and date.year // 100 != 20:
            return None  # A year of two digits is read as of this century.
    stamp = datetime.datetime.combine(date or datetime.date.min, time or datetime.time.min)
    text = dates.parse_pattern(rendering.pattern).apply(stamp, rendering.language)
    if ORDINAL in rendering.pattern:
        text = text.replace("#", num2words(stamp.day, lang=rendering.language, to="ordinal_num"))
    return text.replace("AM{.}", "a.m.").replace("PM{.}", "p.m.")


_WRITERS: dict[str, Callable[[Rendering, str], str | None]] = {
    "given": lambda _, value: value,
    "words": _in_words,
    "mask": _by_mask,
    "month": _as_month,
    **dict.fromkeys(SCALES, _in_digits),
    **dict.fromkeys(("date", "time", "timestamp"), _as_moment),
}
