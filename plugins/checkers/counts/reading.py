"""A text as it is read beside its MR: which values stand where, and what words are left."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import attrs

from il_nlg.plugins.nlg import finding
from il_nlg.plugins.nlg.mr.types import MR, SUBJECT, Item
from il_nlg.plugins.nlg.words import Stretch, in_words

VALUE = "<>"
"""The word that stands for a mention of any value."""
STOP, QUESTION_MARK, COMMA = ".", "?", ","
MARKS = frozenset((STOP, QUESTION_MARK, COMMA))
"""Every punctuation mark is read as one of these, or left out."""


class Fact(NamedTuple):
    """An item of the MR, and what the text has of its value."""

    attribute: str
    value: str
    part: int
    """The number of the act or subject that has it."""
    special: str | None
    """Yes, no or the like, or "" for no value. None for a value that a text can copy."""
    words: tuple[str, ...] = ()
    """Of the value. A special value has none."""
    places: tuple[int, ...] = ()
    """Of its mentions, whole or partial, among the reading's words."""
    said: bool = False
    """Whether the text has the whole value."""
    lacking: tuple[str, ...] = ()
    """The value's words that the text has nowhere."""

    @staticmethod
    def of(item: Item, part: int) -> "Fact":
        """Before its value is looked for. One that has no word, such as `-`, counts as said."""
        if item.special is not None:
            return Fact(item.attribute, item.value, part, item.special)
        words = plain_words(item.value)
        return Fact(item.attribute, item.value, part, None, words, said=not words)

    def __str__(self) -> str:
        if self.attribute == SUBJECT:
            return f"the subject {self.value}"
        return f"{self.attribute}={self.value}" if self.value else self.attribute


@attrs.frozen(slots=False)
class Reading:
    parts: Sequence[MR]
    text: str
    facts: list[Fact]
    words: list[str]
    """In lower case and without accents, with VALUE for each mention of a value."""
    spans: list[Stretch]
    """Where each word is in the text."""
    value_words: set[str]
    """The words of the MR's values, in any of their spellings."""
    stem_letters: int

    @functools.cached_property
    def stems(self) -> list[str]:
        return [word[: self.stem_letters] for word in self.words]

    @property
    def is_empty(self) -> bool:
        return MARKS.issuperset(self.words)

    def quote(self, start: int, stop: int) -> str:
        """The text of the words at these places, as far as there are any."""
        spans = self.spans[max(start, 0) : stop]
        return self.text[spans[0].start : spans[-1].stop].lstrip(".,?! ") if spans else ""

    def places_naming(self, name: str) -> list[int]:
        """The places of the words that are part of an attribute's or an act's name."""
        return [place for place, word in enumerate(self.words) if is_part_of_name(name, word)]


@functools.lru_cache(2**16)
def is_part_of_name(name: str, word: str) -> bool:
    if name == SUBJECT:
        return False
    if len(word) > 2 and word in plain_words(name):
        return True
    # A name may be written as one word, as `hasusbport` is, and the text may inflect it.
    return len(word) > 3 and word[: max(4, len(word) - 3)] in "".join(plain_words(name))


@functools.lru_cache(2**14)
def plain_words(value: str) -> tuple[str, ...]:
    """Of a value or a name. `PriceRange` and `price_range` have two."""
    return tuple(finding.plain_words(in_words(value)).plain)


def is_number(word: str) -> bool:
    """Also one with letters, such as `3rd` or `a4`."""
    return any(map(str.isdigit, word))
