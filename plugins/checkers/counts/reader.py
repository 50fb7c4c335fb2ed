"""Finds an MR's values in a text, whole or in part, and so makes a `Reading`."""

import functools
import itertools
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import attrs
import regex

from il_nlg.core import Row
from il_nlg.plugins.checkers.counts.inflection import Inflection, learn_inflection
from il_nlg.plugins.checkers.counts.reading import (
    COMMA,
    QUESTION_MARK,
    STOP,
    VALUE,
    Fact,
    Reading,
    is_part_of_name,
    plain_words,
)
from il_nlg.plugins.nlg import finding
from il_nlg.plugins.nlg.mentions import opens_sentence
from il_nlg.plugins.nlg.mr.types import MR, SUBJECT, Item, parts_of
from il_nlg.plugins.nlg.renderings import Rendering
from il_nlg.plugins.nlg.values import Copied, ValueKinds
from il_nlg.plugins.nlg.words import SENTENCE_ENDS, Stretch, fold, tokens

SHARED_RENDERINGS = ("date", "time", "timestamp", "digits")
"""One attribute's dates may be written like another's, but 2 is not always February."""
COMMON_SHARE = 0.01
"""A word is common if this share of the training texts have it outside their values."""
SHORTEST_PART = 3
"""A part of a value is a mention of it from so many letters, and one more for each word lost."""

_SPLIT_SUFFIX = regex.compile(r"(?<=\p{L}) -(?=\p{Ll}{1,3}\b)")
"""Some corpora write "ports" as "port -s"."""
_MARKS = {
    **dict.fromkeys([*SENTENCE_ENDS, "...", "！"], STOP),
    **dict.fromkeys("?؟？", QUESTION_MARK),
    **dict.fromkeys(",;:،，、", COMMA),
}

Value = tuple[str, ...]
"""A value is known by its plain words, so that facts with the same value share its mentions."""


class Word(NamedTuple):
    span: Stretch
    plain: str


class Mentions(NamedTuple):
    """What a text has of one value."""

    spans: list[Stretch]
    said: bool = True
    lacking: tuple[str, ...] = ()


@attrs.frozen(eq=False, slots=False)
class Reader:
    kinds: ValueKinds
    inflection: Inflection
    common_words: set[str]
    """A value such as the rating `a` may be one of these. Not every use is then a mention."""
    stem_letters: int = 6
    """Only so many letters of a word count, so that its inflected forms share their statistics."""

    def read(self, parts: Sequence[MR], written: str) -> Reading:
        text = _SPLIT_SUFFIX.sub("", unicodedata.normalize("NFC", written))
        facts = [Fact.of(item, n) for n, part in enumerate(parts) for item in self._items(part)]
        spellings = {fact.words: self._spellings(fact) for fact in facts if fact.words}
        found = self._find(facts, spellings, text)
        words = _with_placeholders(_words(text), [s for one in found.values() for s in one.spans])
        place_of = {word.span: place for place, word in enumerate(words)}

        def located(fact: Fact) -> Fact:
            spans, said, lacking = found[fact.words]
            return fact._replace(
                places=tuple(place_of[s] for s in spans), said=said, lacking=lacking
            )

        return Reading(
            parts,
            text,
            facts=[located(fact) if fact.words else fact for fact in facts],
            words=[word.plain for word in words],
            spans=[word.span for word in words],
            value_words={w for own in spellings.values() for one in own for w in plain_words(one)},
            stem_letters=self.stem_letters,
        )

    def _items(self, part: MR) -> Sequence[Item]:
        # The object of a triple is one thing, whatever commas its name has.
        if part.items and part.items[0].attribute == SUBJECT:
            return [Copied.of(attribute, value, [value]) for attribute, value in part.items]
        return self.kinds.items(part, "")

    @functools.cached_property
    def _shared_renderings(self) -> list[Rendering]:
        known = dict.fromkeys(itertools.chain.from_iterable(self.kinds.renderings.values()))
        return [rendering for rendering in known if rendering.kind in SHARED_RENDERINGS]

    def _spellings(self, fact: Fact) -> list[str]:
        renderings = (*self.kinds.renderings.get(fact.attribute, ()), *self._shared_renderings)
        written = (fact.value, *(rendering.of(fact.value) for rendering in renderings))
        return list(dict.fromkeys(fold(one) for one in written if one and plain_words(one)))

    def _find(
        self, facts: Sequence[Fact], spellings: dict[Value, list[str]], text: str
    ) -> dict[Value, Mentions]:
        """Whole values come first, and then parts of the others among the words that are left."""
        folded, found = fold(text), {}
        matches = finding.find_values(list(spellings.values()), folded)
        for (value, own), match in zip(spellings.items(), matches, strict=True):
            spans = [span for span in match.places if not finding.has_minus(folded, span.start)]
            if match.inflected:
                spans = [s for s in spans if self.inflection.allows(own, folded[s.start : s.stop])]
            if len(spans) > 1 and " ".join(value) in self.common_words:
                spans = _likeliest(spans, [fact for fact in facts if fact.words == value], text)
            if spans:
                found[value] = Mentions(spans)
        for value, own in spellings.items():
            if value not in found:
                taken = [span for mentions in found.values() for span in mentions.spans]
                found[value] = self._find_part(own, _words(text), taken)
        return found

    def _find_part(
        self, spellings: Sequence[str], words: Sequence[Word], taken: Sequence[Stretch]
    ) -> Mentions:
        """The longest run of the value's words, in any order, and those that are nowhere."""
        is_form = self.inflection.is_form

        def lacking_from(value: Value) -> tuple[str, ...]:
            return tuple(one for one in value if not any(is_form(w.plain, one) for w in words))

        def is_free_part(word: Word) -> bool:
            is_part = any(is_form(word.plain, one) for one in value)
            return is_part and not any(map(word.span.overlaps, taken))

        def letters(run: list[Word]) -> int:
            return sum(len(word.plain) for word in run)

        value = min(map(plain_words, spellings), key=lambda one: len(lacking_from(one)) / len(one))
        lacking = lacking_from(value)
        runs = [list(run) for is_part, run in itertools.groupby(words, is_free_part) if is_part]
        run = max(runs, key=letters, default=[])
        if not run or (lacking and letters(run) < SHORTEST_PART + len(lacking)):
            return Mentions([], False, lacking)
        said = not lacking and len(run) >= len(value)
        return Mentions([Stretch(run[0].span.start, run[-1].span.stop)], said, lacking)


def learn_reader(rows: Sequence[Row], kinds: ValueKinds) -> tuple[Reader, list[Reading]]:
    """The reader, and how it reads the rows."""
    naive = Reader(kinds, Inflection(is_free=True), common_words=set())
    readings = [naive.read(parts_of(row.input), row.reference) for row in rows]
    uses = Counter(word for one in readings for word in set(one.words) - one.value_words)
    common = {word for word, count in uses.items() if count >= COMMON_SHARE * len(rows)}
    reader = Reader(kinds, learn_inflection(readings), common)
    for number, reading in enumerate(readings):
        if any(len(fact.places) > 1 and " ".join(fact.words) in common for fact in reading.facts):
            readings[number] = reader.read(reading.parts, reading.text)
    return reader, readings


@functools.lru_cache(2**12)
def _words(text: str) -> list[Word]:
    """The words and the punctuation marks, in order."""
    plain, spans = finding.plain_words(fold(text))
    words = [Word(Stretch(*span), word) for span, word in zip(spans, plain, strict=True)]
    for start, stop in tokens(text):
        if mark := _MARKS.get(text[start:stop]):
            words.append(Word(Stretch(start, stop), mark))
    return sorted(words)


def _with_placeholders(words: Sequence[Word], mentions: Sequence[Stretch]) -> list[Word]:
    """The words, with VALUE in place of those of each mention."""
    hidden = {position for start, stop in mentions for position in range(start, stop)}
    rest = (word for word in words if hidden.isdisjoint((word.span.start, word.span.stop - 1)))
    return sorted([*rest, *(Word(span, VALUE) for span in mentions)])


def _likeliest(spans: Sequence[Stretch], holders: Sequence[Fact], text: str) -> list[Stretch]:
    """A use of a common word for each fact that holds it: those that look most like a value."""
    names = [
        word.span.start
        for word in _words(text)
        if any(is_part_of_name(fact.attribute, word.plain) for fact in holders)
    ]

    def rank(span: Stretch) -> tuple[bool, bool, int]:
        in_other_case = text[span.start : span.stop] != holders[0].value
        distance = min((abs(name - span.start) for name in names), default=0)
        return in_other_case, opens_sentence(text, span.start), distance

    return sorted(sorted(spans, key=rank)[: len(holders)])
