"""Finds where a text says a value in any rendering, and which renderings write it so."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Final, NamedTuple

import regex

from il_nlg.plugins.nlg.finding import find_verbatim
from il_nlg.plugins.nlg.renderings import (
    AS_GIVEN,
    CASES,
    COMMON_LANGUAGES,
    DIALLED,
    DOTTED_MERIDIEM,
    NUMBER,
    ORDINAL,
    Kind,
    Rendering,
    moment_of,
)
from il_nlg.plugins.nlg.words import Stretch, capitalised, fold

# Wherever several renderings fit, the earlier is the better guess.
DIGITS = (
    *("0.######", "#,##0.######", "#,##0.00", "0.00", "#,##0.0", "0.0"),
    *("#,##0.000", "0.000", "#,##0", "0", "00"),
)
DIGIT_LANGUAGES = ("en", "de", "fr", "de_CH")
"""One for each way to write 1,200.5."""
WORD_FORMS = ("cardinal", "ordinal", "ordinal_num")
WORD_LIMITS = (None, 9, 10, 12, 20, 99)
"""Where house styles change from words to digits."""
MONTHS = ("MMMM", "LLLL", "MMM")
DATE_STYLES: Final = ("long", "medium", "full", "short")
DATES_IN_DIGITS = (
    *("dd/MM/y", "MM/dd/y", "dd.MM.y", "d/M/y", "M/d/y", "d.M.y", "dd-MM-y", "y-MM-dd", "y/MM/dd"),
    *("dd/MM", "MM/dd", "dd.MM.", "d/M", "M/d", "d.M."),
)
DAYS = ("d", "dd", ORDINAL)
BESIDE_A_DAY = (("MMMM", "MMM"), ("y",), ("EEEE", "EEE"))
"""The month, which a date in words must have, then the year and the weekday."""
TIMES = (
    *(
        f"{clock}{space}{meridiem}"
        for clock in ("h:mm", "hh:mm", "h.mm", "h")
        for space in (" ", "")
        for meridiem in ("a", DOTTED_MERIDIEM)
    ),
    *(
        f"{hour}{rest}"
        for rest in (":mm", ".mm", "'h'mm", " 'h' mm", "'h'", " 'h'", " 'Uhr'")
        for hour in ("H", "HH")
    ),
)

_BETWEEN_FIELDS = regex.compile(r"[.,]? (?:\p{L}{1,3} ){0,2}|[-/]")
_AFTER_MINUS = regex.compile(r"(?<=-)\p{Sc}(?=\d)")
_OPENING = regex.compile(r"(?<=(?:^|[.!?:…]\s|\n)\W*)")


class Mention(NamedTuple):
    """`text[start:stop]` says the value."""

    start: int
    stop: int
    renderings: tuple[Rendering, ...]
    """All that write it just so, but for a sentence's capital; the likeliest first."""


class _Hit(NamedTuple):
    place: Stretch
    rendering: Rendering


def find_mentions(
    value: str, text: str, languages: Sequence[str] = COMMON_LANGUAGES
) -> list[Mention]:
    """In the text's order. Of two that overlap, as "4 May" and "4 May 2001" do, the longer."""
    search = _Search(value, fold(text))
    fitting = defaultdict(list)
    for place, rendering in search.everything(languages):
        fitting[place].append(rendering)
    # The stop after "5" or "3 Apr" ends the sentence, though German would write it anyway.
    places = [p for p in fitting if text[p.stop - 1] != "." or (p.start, p.stop - 1) not in fitting]
    return [
        Mention(*place, _styled(fitting[place], value, text, place))
        for place in sorted(places)
        if not any(other.overlaps(place) and other.size > place.size for other in places)
    ]


def opens_sentence(text: str, position: int) -> bool:
    return bool(_OPENING.match(text, position))


def _styled(
    renderings: Sequence[Rendering], value: str, text: str, place: Stretch
) -> tuple[Rendering, ...]:
    """The renderings, each with the spaces and in the cases that the text has there."""
    written = text[place.start : place.stop]
    space = next((letter for letter in written if letter in "\u00a0\u202f\u2009"), " ")
    written = space.join(written.split())
    cases = CASES if written.lower() != written.upper() else [""]
    opens = opens_sentence(text, place.start)
    fitting = []
    for case, rendering in itertools.product(cases, dict.fromkeys(renderings)):
        styled = rendering._replace(case=case, space=space)
        own = styled.of(value) or ""
        if written == own or (opens and written == capitalised(own)):
            fitting.append(styled)
    return tuple(fitting)


class _Search(NamedTuple):
    """Tries the renderings that suit the value's type, whatever their case and spaces."""

    value: str
    text: str

    def everything(self, languages: Sequence[str]) -> Iterator[_Hit]:
        yield from self._hits([AS_GIVEN])
        if NUMBER.fullmatch(self.value):
            yield from self._numbers(languages)
        if DIALLED.fullmatch(self.value):
            yield from self._masks()
        date, time = moment_of(self.value)
        times = self._hits(Rendering("time", pattern, "en") for pattern in TIMES) if time else []
        dates = list(self._dates(languages)) if date else []
        yield from (*dates, *times, *self._joined(dates, times, "timestamp"))

    def _hits(self, renderings: Iterable[Rendering]) -> list[_Hit]:
        return [
            _Hit(place, rendering)
            for rendering in renderings
            for place in find_verbatim(self.text, fold(rendering.of(self.value) or ""))
        ]

    def _numbers(self, languages: Sequence[str]) -> list[_Hit]:
        # In "-$5" the currency stands inside the value.
        currencies = ["", *_AFTER_MINUS.findall(self.text)[:1]] if self.value[0] == "-" else [""]

        def digits(kind: Kind) -> list[_Hit]:
            styles = itertools.product(currencies, DIGITS, DIGIT_LANGUAGES)
            return self._hits(Rendering(kind, sign + form, code) for sign, form, code in styles)

        hits = digits("digits") or digits("cents") + digits("percent")
        for language in languages:
            for _, found in self._hits(Rendering("words", one, language) for one in WORD_FORMS):
                hits += self._hits(found._replace(largest=limit) for limit in WORD_LIMITS)
            hits += self._hits(Rendering("month", pattern, language) for pattern in MONTHS)
        return hits

    def _masks(self) -> list[_Hit]:
        """A telephone number or the like, with its digits in groups."""
        digits = r"[-. ()/]{0,2}".join(map(regex.escape, self.value))
        found = regex.findall(rf"(?:\((?=\d+\)))?{digits}", self.text)
        masks = (regex.sub(r"\d", "#", one) for one in found if one != self.value)
        return self._hits(Rendering("mask", mask) for mask in masks)

    def _dates(self, languages: Sequence[str]) -> Iterator[_Hit]:
        from babel.dates import get_date_format

        def hits(patterns: Iterable[str], language: str) -> list[_Hit]:
            return self._hits(Rendering("date", pattern, language) for pattern in patterns)

        for language in languages:
            months, *optional = (hits(patterns, language) for patterns in BESIDE_A_DAY)
            dates = self._joined(hits(DAYS, language), months, "date") if months else []
            for fields in optional:
                dates += self._joined(dates, fields, "date")
            yield from dates
            # French has "1er mai", but "2 mai".
            yield from self._hits(r._replace(largest=1) for _, r in dates if ORDINAL in r.pattern)
            yield from hits((get_date_format(s, language).pattern for s in DATE_STYLES), language)
        yield from hits(DATES_IN_DIGITS, "en")

    def _joined(self, some: Sequence[_Hit], others: Sequence[_Hit], kind: Kind) -> list[_Hit]:
        """Those that stand side by side, in either order, with the words between as they are."""
        joined = []
        for one, other in itertools.product(some, others):
            first, second = sorted((one, other), key=lambda hit: hit.place)
            between = self.text[first.place.stop : second.place.start]
            if _BETWEEN_FIELDS.fullmatch(between):
                quoted = regex.sub(r"\p{L}+", r"'\g<0>'", between)
                pattern = first.rendering.pattern + quoted + second.rendering.pattern
                rendering = one.rendering._replace(kind=kind, pattern=pattern)
                joined.append(_Hit(Stretch(first.place.start, second.place.stop), rendering))
        return joined
