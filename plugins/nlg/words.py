"""Splitting text into words, and finding where a value stands in it."""

import functools
from typing import NamedTuple

import regex
from rapidfuzz.distance import Prefix

# `regex`, unlike `re`, counts the combining marks of Indic scripts as parts of words.
_TOKEN = regex.compile(r"[-'’]?\w+(?:[-'’]\w+|(?<=\d)[.,:]\d\w*)*(?:\++|['’]$)?|\S")
_WORD = regex.compile(r"\w+(?:(?<=\d)[.,]\d\w*)*\+*")
_CONTINUES_WORD = regex.compile(r"[\w+]|(?<=\d)[.,]\d")
_FOLLOWS_WORD = regex.compile(r"(?<=\w|\d[.,](?=\d))")
_SPACE = regex.compile(r"[^\S ]")

UNWORDED = "found no faithful wording for"
"""Starts the doubt of a sentence that lists items in brackets."""
SENTENCE_ENDS = frozenset(".!?…。؟।")


class Stretch(NamedTuple):
    """`text[start:stop]`."""

    start: int
    stop: int


def fold(text: str) -> str:
    """In lower case, with every character at its old position."""
    lower = text.lower()
    if len(lower) != len(text):
        lower = "".join(letter.lower()[0] for letter in text)
    return lower if lower.isprintable() else _SPACE.sub(" ", lower)


def tokens(text: str, start: int = 0, stop: int | None = None) -> list[tuple[int, int]]:
    """Where the words and punctuation marks of `text[start:stop]` start and stop."""
    return [match.span() for match in _TOKEN.finditer(text, start, stop)]


@functools.lru_cache(maxsize=4096)
def words_of(value: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(fold(value)))


def is_punctuation(word: str) -> bool:
    return len(word) == 1 and (word in ",;:،" or word in SENTENCE_ENDS)


def find_exact(text: str, value: str) -> list[Stretch]:
    """Where the folded value stands as itself in the folded text: not as part of a word."""
    found, start = [], text.find(value)
    while start >= 0:
        stop = start + len(value)
        runs_on = text[stop : stop + 1] not in " " and _CONTINUES_WORD.match(text, stop)
        if not (
            runs_on or (text[start - 1 : start] not in " " and _FOLLOWS_WORD.match(text, start))
        ):
            found.append(Stretch(start, stop))
        start = text.find(value, start + 1)
    return found


def is_form_of(word: str, base: str) -> bool:
    """Whether the two differ at most in an ending, as inflected forms do."""
    if (
        word[:2] != base[:2]
        or not (word[-1:].isalpha() or base[-1:].isalpha())
        or base[0].isdigit()
    ):
        return word == base
    stem = Prefix.similarity(word, base)
    return word == base or (stem >= max(3, len(base) - 2) and len(word) - stem <= 4)


def find_inflected(text: str, value: str) -> list[Stretch]:
    """Where the value stands with other endings, or with other spaces and punctuation."""
    wanted = words_of(value)
    if not wanted or wanted[0][:2] not in text:
        return []
    words, joined = list(_WORD.finditer(text)), "".join(wanted)
    found = []
    for first, word in enumerate(words):
        if word[0][0] != joined[0]:
            continue
        run = [match[0] for match in words[first : first + len(wanted) + 1]]
        size = next((n for n in range(1, len(run) + 1) if "".join(run[:n]) == joined), 0)
        if not size and len(run) >= len(wanted):
            *firsts, last = map(is_form_of, run, wanted)
            # After the rest of a value, a mere start such as "st" is enough for its last word.
            ending = run[len(wanted) - 1]
            shortened = (
                firsts and len(ending) > 1 and ending.isalpha() and wanted[-1].startswith(ending)
            )
            # Or one short word inside differs, as when a list's "or" becomes "and".
            odd = [n for n, same in enumerate(firsts) if not same]
            joined_otherwise = (
                len(odd) == 1
                and odd[0] > 0
                and wanted[odd[0]].isalpha()
                and len(wanted[odd[0]]) < 4
            )
            size = len(wanted) if (not odd or joined_otherwise) and (last or shortened) else 0
        if size:
            found.append(Stretch(word.start(), words[first + size - 1].end()))
    return found
