"""An MR and a text as the network reads them."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from il_nlg.plugins.checkers.counts.reading import VALUE, Reading
from il_nlg.plugins.nlg.mr.types import DONT_CARE, MR, SUBJECT, UNKNOWN, Item
from il_nlg.plugins.nlg.words import Stretch, fold, in_words, is_punctuation, tokens

SPECIALS = {DONT_CARE: "any", UNKNOWN: "unknown"}


class Word(NamedTuple):
    """A word, a mark or a whole value."""

    text: str
    """In lower case: a capital would give away where a text was stitched."""
    is_value: bool = False


class Passage(NamedTuple):
    premise: str
    words: tuple[Word, ...]
    edited: range = range(0)
    """Of a spoiled text, the places of the words at and around the edit."""

    def spelt(self) -> tuple[str, list[int]]:
        """The text, spaced in one way whoever wrote it; and where each word ends."""
        spaced = [
            word.text if not place or is_punctuation(word.text) else f" {word.text}"
            for place, word in enumerate(self.words)
        ]
        return "".join(spaced), list(itertools.accumulate(map(len, spaced)))


def passage_of(reading: Reading) -> Passage:
    text, values = fold(reading.text), _values(reading)
    words = (Word(text[slice(*span)], span in values) for span in word_spans(reading))
    return Passage(_premise(reading.parts), tuple(words))


def word_spans(reading: Reading) -> list[Stretch]:
    """Where each word of the reading's passage is in its text."""
    spans, start = list[Stretch](), 0
    for value in _values(reading):
        spans += [*itertools.starmap(Stretch, tokens(reading.text, start, value.start)), value]
        start = value.stop
    return [*spans, *itertools.starmap(Stretch, tokens(reading.text, start))]


def _values(reading: Reading) -> list[Stretch]:
    return [span for word, span in zip(reading.words, reading.spans, strict=True) if word == VALUE]


def _premise(parts: Sequence[MR]) -> str:
    """Reads `offer: name = oak inn | has wifi = no ; request: time`."""
    return fold(" ; ".join(map(_part, parts)))


def _part(part: MR) -> str:
    subjects = (item.value for item in part.items if item.attribute == SUBJECT)
    items = " | ".join(_item(item) for item in part.items if item.attribute != SUBJECT)
    return ": ".join(filter(None, (next(subjects, in_words(part.act)), items)))


def _item(item: Item) -> str:
    value = SPECIALS.get(item.special, item.special) if item.special else item.value
    return " = ".join(filter(None, (in_words(item.attribute), value)))
