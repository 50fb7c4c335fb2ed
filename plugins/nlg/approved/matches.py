"""Finds where each row's text says its values. A place that two readings fit goes to neither."""

import functools
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from il_nlg.plugins.nlg.approved.facts import Facts, Name, is_special, number_in
from il_nlg.plugins.nlg.mentions import Mention, find_mentions
from il_nlg.plugins.nlg.rendering_choice import BY_CHANCE
from il_nlg.plugins.nlg.renderings import AS_GIVEN, COMMON_LANGUAGES, Rendering, moment_of
from il_nlg.plugins.nlg.words import capitalised

LONGEST_BY_CHANCE = 3
"""A longer value that a text has twice is said twice, unless other rows show it to be wording."""

_LAST_WORD = regex.compile(r"(?r)(\w+|\S)\s*$")
_NEXT_WORD = regex.compile(r"\s*(\w+|\S)")


class Match(NamedTuple):
    """`text[start:stop]` may say this element of this value."""

    start: int
    stop: int
    name: Name
    element: int
    renderings: tuple[Rendering, ...]


class MatchedRow(NamedTuple):
    facts: Facts
    text: str
    matches: list[Match]

    def element(self, match: Match) -> str:
        return self.facts.values[match.name][match.element]

    def is_sound(self, match: Match) -> bool:
        mention = Mention(match.start, match.stop, match.renderings)
        return match.start >= 0 and _is_exact(mention, self.element(match), self.text)

    def says(self, name: Name, element: str) -> bool:
        return any(match.name == name and self.element(match) == element for match in self.matches)

    def around(self, match: Match) -> tuple[str, str]:
        """The word or mark before the match, and the one after it."""
        before = _LAST_WORD.search(self.text, 0, match.start)
        after = _NEXT_WORD.match(self.text, match.stop)
        return before[1] if before else "", after[1] if after else ""


def find_matches(rows: Sequence[tuple[Facts, str]]) -> list[MatchedRow]:
    """Every place where a value may stand, though some may be there by chance."""
    languages = _languages(rows)
    found = [MatchedRow(facts, text, _outermost(facts, text, languages)) for facts, text in rows]
    return _without_chance_renderings(found)


def _languages(rows: Sequence[tuple[Facts, str]]) -> tuple[str, ...]:
    """The common ones, and any that the first date which those do not find is written in."""
    for facts, text in rows:
        for element in (element for value in facts.values.values() for element in value):
            if moment_of(element).date and not _mentions(element, text, COMMON_LANGUAGES):
                mentions = _mentions(element, text, _all_languages())
                if own := {one.language for mention in mentions for one in mention.renderings}:
                    return (*COMMON_LANGUAGES, *sorted(own))
    return COMMON_LANGUAGES


@functools.cache
def _all_languages() -> tuple[str, ...]:
    from babel import localedata
    from num2words import CONVERTER_CLASSES

    return tuple(code for code in CONVERTER_CLASSES if len(code) == 2 and localedata.exists(code))


@functools.lru_cache(maxsize=2**15)
def _mentions(element: str, text: str, languages: tuple[str, ...]) -> list[Mention]:
    """As it is given, if the text has it so. Letters may cling to it: "mugs", "INV2041"."""
    found = [
        one for one in find_mentions(element, text, languages) if _is_exact(one, element, text)
    ]
    if found and element[0].isalpha():
        return [one for one in found if AS_GIVEN in one.renderings] or found
    if found or len(element) < LONGEST_BY_CHANCE:
        return found
    glued = r"(?<=\p{L})%s(?!\w)" if element.isdigit() else r"(?<!\w)%s(?=\p{L}{1,4}\b)"
    places = regex.finditer(glued % regex.escape(element), text)
    return [Mention(place.start(), place.end(), (AS_GIVEN,)) for place in places]


def _is_exact(mention: Mention, element: str, text: str) -> bool:
    """Whether its likeliest rendering gives the text back, down to each kind of space."""
    written = mention.renderings[0].of(element) if mention.renderings else None
    return bool(written and text[mention.start : mention.stop] in (written, capitalised(written)))


def _outermost(facts: Facts, text: str, languages: tuple[str, ...]) -> list[Match]:
    """A value inside another is part of that one, as a count of 3 is in "3 May"."""
    found = [
        Match(start, stop, name, number, renderings)
        for name, value in facts.values.items()
        if name not in facts.repeats and not is_special(value)
        for number, element in enumerate(value)
        for start, stop, renderings in _mentions(element, text, languages)
    ]
    kept: list[Match] = []
    for one in sorted(found, key=lambda one: one.start - one.stop):
        if all(o[:2] == one[:2] or o.stop <= one.start or one.stop <= o.start for o in kept):
            kept.append(one)
    return sorted(kept, key=lambda one: one.start)


def _without_chance_renderings(rows: list[MatchedRow]) -> list[MatchedRow]:
    """A number in words, or the like, counts only if that rendering fits another value too."""
    fitted: dict[tuple[str, Rendering], set[str]] = defaultdict(set)
    for row in rows:
        for match in row.matches:
            if match.renderings[0].kind in BY_CHANCE:
                for rendering in match.renderings:
                    fitted[match.name.attribute, rendering].add(row.element(match))

    def is_proven(match: Match) -> bool:
        return match.renderings[0].kind not in BY_CHANCE or any(
            len(fitted[match.name.attribute, one]) > 1 for one in match.renderings
        )

    return [row._replace(matches=list(filter(is_proven, row.matches))) for row in rows]


class Settler:
    """Settles what a place says by the words that stand round each attribute in other rows."""

    def __init__(self, rows: Sequence[MatchedRow]) -> None:
        self._rows = rows
        self._beside: dict[tuple[str, int, str], set[str]] = defaultdict(set)
        """The values that an attribute had with a word before it (0) or after it (1)."""
        for row in rows:
            for rivals in _by_place(row):
                if len(rivals) == 1:
                    for side, word in enumerate(row.around(rivals[0])):
                        attribute = rivals[0].name.attribute
                        self._beside[attribute, side, word].add(row.element(rivals[0]))

    def settled(self, row: MatchedRow) -> MatchedRow | None:
        """The row with only its true matches; None if the other rows do not tell which are."""
        times = Counter((match.name, match.element) for match in row.matches)
        kept, lists_said = [], Counter[Name]()
        for rivals in _by_place(row):
            first = rivals[0]
            if len(rivals) == 1 and times[first.name, first.element] == 1:
                kept.append(first)
            elif rivals[1:] and all(one.name == first.name for one in rivals):
                kept.append(rivals[lists_said[first.name] % len(rivals)])  # Equal elements.
                lists_said[first.name] += 1
            elif (chosen := self._chosen(row, rivals)) is None:
                return None
            else:
                kept += chosen
        return row._replace(matches=kept)

    def _chosen(self, row: MatchedRow, rivals: list[Match]) -> list[Match] | None:
        """One of the rivals, or none if the words there are plain wording. None if in doubt."""
        support = [self._support(row, match) for match in rivals]
        if self._is_wording(row, rivals[0]):
            return [] if max(support) < 2 else None
        if max(support) > 0 and support.count(max(support)) == 1:
            return [rivals[support.index(max(support))]]
        element = row.element(rivals[0])
        is_telling = len(element) > LONGEST_BY_CHANCE or (
            element[0].isupper() and number_in(element) is None
        )
        return rivals if len(rivals) == 1 and is_telling else None

    def _support(self, row: MatchedRow, match: Match) -> int:
        """On how many sides it has a word that its attribute had there with another value."""
        return sum(
            bool(self._beside[match.name.attribute, side, word] - {row.element(match)})
            for side, word in enumerate(row.around(match))
        )

    def _is_wording(self, row: MatchedRow, match: Match) -> bool:
        """Whether another row has these words, between the same two, where no value can be."""
        words, around = row.text[match.start : match.stop], row.around(match)
        for other in self._rows:
            start = -1
            while (start := other.text.find(words, start + 1)) >= 0:
                place = match._replace(start=start, stop=start + len(words))
                is_free = all(m.stop <= start or place.stop <= m.start for m in other.matches)
                if is_free and other.around(place) == around:
                    return True
        return False


def _by_place(row: MatchedRow) -> Iterator[list[Match]]:
    places = defaultdict(list)
    for match in row.matches:
        places[match.start].append(match)
    return iter(places.values())
