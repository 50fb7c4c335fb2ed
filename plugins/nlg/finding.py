"""Finds where values stand in a text. Texts and values are given folded."""

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import regex

from il_nlg.plugins.nlg.words import (
    SPACED_LETTER,
    Stretch,
    is_form_of,
    is_unspaced,
    unaccented,
    word_spans,
)

# Korean has spaces, but its particles follow a word without one.
_INSIDE_WORD = regex.compile(
    rf"(?<={SPACED_LETTER}_*)(?=_*{SPACED_LETTER})(?!\p{{Hangul}})"
    r"|(?<=\d[.,])(?=\d)|(?<=\d)(?=[.,]\d)"
)
_UNIT = regex.compile(r"(?<=\d)(?!(?:st|nd|rd|th)\b)\p{L}{1,4}\b")
_MINUS = regex.compile(r"(?<=(?<![\w)]|\d )[-−]\p{Sc}?)(?=\d)")
_NEEDLESS_DIGITS = regex.compile(r"(?<=\.\d*[1-9])0+$|\.0+$|(?<=\d):00\b|,(?=\d{3}\b)|^0(?=\d\b)")


class Match(NamedTuple):
    """Where a value stands in a text, if anywhere."""

    places: list[Stretch]
    exact: bool
    """Whether it is there character for character."""
    inflected: bool = False
    """Whether its words differ, and not only its spaces, marks, accents or needless digits."""


def find_values(
    values: Sequence[Sequence[str]], text: str, *, inflected: bool = True
) -> list[Match]:
    """Look for values, each given as its spellings. Longer values hide those that they hold."""
    finders = [find_verbatim, find_respelt, *([find_inflected] if inflected else [])]
    distinct = dict.fromkeys(tuple(spellings) for spellings in values if spellings)
    found: dict[tuple[str, ...], Match] = {}
    taken: list[Stretch] = []
    for spellings in sorted(distinct, key=lambda spellings: len(spellings[0]), reverse=True):
        for find in finders:
            if places := _free_places(find, spellings, text, taken):
                found[spellings] = Match(places, find is find_verbatim, find is find_inflected)
                taken += places
                break
    return [found.get(tuple(spellings)) or Match([], False) for spellings in values]


def _free_places(
    find: Callable[[str, str], list[Stretch]],
    spellings: Sequence[str],
    text: str,
    taken: Sequence[Stretch],
) -> list[Stretch]:
    places: list[Stretch] = []
    for spelling in sorted(spellings, key=len, reverse=True):
        for place in find(text, spelling):
            if not any(map(place.overlaps, (*taken, *places))):
                places.append(place)
    return sorted(places)


def find_exact(text: str, value: str) -> list[Stretch]:
    """Where the value stands as whole words: 5 is not in "3.5", nor `a` in "a+"."""
    return [
        place
        for place in _occurrences(text, value)
        if text[place.stop : place.stop + 1] != "+" and not _INSIDE_WORD.match(text, place.stop)
    ]


def find_verbatim(text: str, value: str) -> list[Stretch]:
    """Where the value stands as whole words or, failing that, before a unit, as in "5kg"."""
    return find_exact(text, value) or [
        place for place in _occurrences(text, value) if _UNIT.match(text, place.stop)
    ]


def _occurrences(text: str, value: str) -> list[Stretch]:
    """Those that start a word."""
    found, start = [], text.find(value) if value else -1
    while start >= 0:
        if not _INSIDE_WORD.match(text, start):
            found.append(Stretch(start, start + len(value)))
        start = text.find(value, start + 1)
    return found


def has_minus(text: str, position: int) -> bool:
    """Whether the number that starts there is negative: "-5" and "-$5" are, "1-5" is not."""
    return bool(_MINUS.match(text, position))


class Words(NamedTuple):
    plain: list[str]
    """Without accents, and with each number in one spelling: 1,200.0 is 1200."""
    spans: list[tuple[int, int]]


@functools.lru_cache(maxsize=4096)
def plain_words(text: str) -> Words:
    bare, words = unaccented(text), Words([], [])
    for start, stop in word_spans(text):
        word = bare[start:stop]
        if word[0].isdigit():
            word = _NEEDLESS_DIGITS.sub("", word)
            if has_minus(text, start):
                word, start = f"-{word}", start - (1 if text[start - 1] in "-−" else 2)
        words.plain.append(word)
        words.spans.append((start, stop))
    return words


def find_respelt(text: str, value: str) -> list[Stretch]:
    """Where the value stands with other spaces, marks, accents or needless digits."""
    wanted, (words, spans) = plain_words(value).plain, plain_words(text)
    whole, found = "".join(wanted), []
    for first, word in enumerate(words):
        run, last = word, first
        while whole.startswith(run) and run != whole and last + 1 < len(words):
            last += 1
            run += words[last]
        # "1 2" is not 12.
        if run == whole and not (whole.isdigit() and last - first + 1 != len(wanted)):
            found.append(Stretch(spans[first][0], spans[last][1]))
    return found


def find_inflected(text: str, value: str) -> list[Stretch]:
    """Where the value's words stand with other endings."""
    wanted, (words, spans) = plain_words(value).plain, plain_words(text)
    if not wanted or is_unspaced(wanted[-1]):
        return []
    return [
        Stretch(spans[first][0], spans[first + len(wanted) - 1][1])
        for first in range(len(words) - len(wanted) + 1)
        if words[first][0] == wanted[0][0] and _inflects(words[first : first + len(wanted)], wanted)
    ]


def _inflects(words: Sequence[str], wanted: Sequence[str]) -> bool:
    differing = [n for n, word in enumerate(words) if not is_form_of(word, wanted[n])]
    last = len(wanted) - 1
    # After the rest of a value, a mere start such as "st" is enough for its last word.
    is_shortened = len(words[last]) > 1 and wanted[last].startswith(words[last])
    if last and last in differing and is_shortened and words[last].isalpha():
        differing.remove(last)
    if len(differing) != 1:
        return not differing
    # One short word inside may differ, as when a list's "or" becomes "and".
    (odd,) = differing
    return 0 < odd < last and wanted[odd].isalpha() and len(wanted[odd]) < 4
