"""Splits a text into tokens, words and sentences. Nothing else in the library does."""

import functools
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import regex
from rapidfuzz.distance import Prefix

UNWORDED = "found no faithful wording for"
"""Starts the doubt of a sentence that lists items in brackets."""
SENTENCE_ENDS = frozenset(".!?…。؟।")
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
"""The scripts that put no spaces between words, as the inside of a character class."""
SPACED_LETTER = rf"[^\W_{UNSPACED}]"
"""A letter or digit of any other script."""

# `regex`, unlike `re`, counts the combining marks of Indic scripts as parts of words.
_TOKEN = regex.compile(
    r"""
      (?:https?://|www\.)[^\s<>()\[\]"*]*[\w/=]             # a web address
    | \w[\w.+-]{0,63}@[\w-]+(?:\.[\w-]+)+                   # a mail address
    | (?:(?:\p{LC}\.){2,}|(?i:mrs?|ms|dr|prof|st|vs)\.)(?!\w)  # an abbreviation, with its stops
    | ([-*\#=~`])\1+ | \.\.\.                               # a mark of several characters
    | [-'’]?\w+(?:[-'’]\w+|(?<=\d)[.,:]\d\w*)*(?:\++|['’]$)?   # a word, a number or a clitic
    | < | (?=\S)\X                                          # any other sign
    """,
    regex.VERBOSE,
)
_WORD = regex.compile(r"\w+(?:(?<=\d)[.,]\d\w*)*\+*")
_SHORT_WORD = regex.compile(
    rf"[{UNSPACED}]|{SPACED_LETTER}(?:_*{SPACED_LETTER}|(?<=\d)[.,:]\d)*\+*"
)
_NAME_BREAK = regex.compile(r"_|(?<=\p{Ll})(?=\p{Lu})")
_AFTER_SENTENCE = regex.compile(r"""[)\]"'”’»*_]*(?:\s+|$)""")
_OTHER_SPACE = regex.compile(r"[^\S ]")
_UNSPACED = regex.compile(f"[{UNSPACED}]")


class Stretch(NamedTuple):
    """`text[start:stop]`."""

    start: int
    stop: int

    @property
    def size(self) -> int:
        return self.stop - self.start

    def overlaps(self, other: "Stretch") -> bool:
        return self.start < other.stop and other.start < self.stop


def fold(text: str) -> str:
    """In lower case and with plain spaces, with every character at its old position."""
    lower = text.lower()
    if len(lower) != len(text):
        lower = "".join(letter.lower()[0] for letter in text)
    return lower if lower.isprintable() else _OTHER_SPACE.sub(" ", lower)


def unaccented(text: str) -> str:
    """Without the accents of Latin letters, with every character at its old position."""
    if text.isascii():
        return text
    bases = (unicodedata.normalize("NFD", letter)[0] for letter in text)
    return "".join(base if base.isascii() else own for base, own in zip(bases, text, strict=True))


def tokens(text: str, start: int = 0, stop: int | None = None) -> list[tuple[int, int]]:
    """Where the words and marks of `text[start:stop]` start and stop. Only spaces lie between."""
    return [match.span() for match in _TOKEN.finditer(text, start, stop)]


def word_spans(text: str) -> list[tuple[int, int]]:
    """Where the runs of letters and digits are: "don't" has two, and "4:30" and "a+" have one.

    In a script without spaces, each letter is a run.
    """
    return [match.span() for match in _SHORT_WORD.finditer(text)]


@functools.lru_cache(maxsize=4096)
def words_of(text: str) -> tuple[str, ...]:
    """Its runs of letters and digits, folded."""
    return tuple(_WORD.findall(fold(text)))


def in_words(name: str) -> str:
    """`price range` for `price_range` or `PriceRange`."""
    return " ".join(_NAME_BREAK.sub(" ", name).lower().split())


def sentences(text: str, unbroken: Sequence[Stretch] = ()) -> list[Stretch]:
    """Where its sentences and lines are. None ends inside an `unbroken` stretch, as of a value."""
    is_cased = text != text.lower()
    ends = {match.start() for match in regex.finditer(r"[\r\n]|(?<=[。！？])|$", text)}
    for start, stop in tokens(text):
        if text[start:stop] in SENTENCE_ENDS and (after := _AFTER_SENTENCE.match(text, stop)):
            goes_on = is_cased and text[after.end() : after.end() + 1].islower()
            if not goes_on:
                ends.add(stop + len(after[0].rstrip()))
    found, start = [], 0
    for end in sorted(ends):
        if not any(one.start < end < one.stop for one in unbroken):
            if (sentence := text[start:end]).strip():
                first = end - len(sentence.lstrip())
                found.append(Stretch(first, start + len(sentence.rstrip())))
            start = end
    return found


def is_punctuation(word: str) -> bool:
    return len(word) == 1 and (word in ",;:،" or word in SENTENCE_ENDS)


def is_unspaced(letter: str) -> bool:
    return bool(_UNSPACED.match(letter))


def is_form_of(word: str, base: str) -> bool:
    """Whether the two differ at most in an ending, as inflected forms do."""
    if word == base:
        return True
    if word[:2] != base[:2] or base[0].isdigit() or not (word[-1].isalpha() or base[-1].isalpha()):
        return False
    stem = Prefix.similarity(word, base)
    return stem >= max(3, len(base) - 2) and len(word) - stem <= 4


def capitalised(text: str) -> str:
    """With a capital first, unless that would change a name or a code: iPhone, a@b.org, x15."""
    first = text.split(maxsplit=1)[0] if text.strip() else ""
    is_plain = regex.fullmatch(r"\p{Ll}[\p{Ll}\p{M}'’-]*,?", first)
    return text[0].title() + text[1:] if is_plain else text
