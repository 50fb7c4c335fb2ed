"""Reads off a text which of an MR's values it says, and what else."""

import functools
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import attrs
import regex

from il_nlg.plugins.metrics.negation import negated
from il_nlg.plugins.systems.generation import MR, NO, YES, Item

Meaning = tuple[str, str]
"""An attribute, with a lower-case value or its special form."""

MASK = "_"
_WORD = regex.compile(r"[^\W_]+(?:(?<=\d)[.,]\d[^\W_]*)*\+*|[,.;!?\p{S}]")
_SUFFIX = re.compile(r" -(?:s|ly|er)\b|['’]s\b")
_NOT = re.compile(r"n['’]t\b|(?<=\bcan)not\b")
_LIST = re.compile(r" (?:(?:,|and|or) )+")


def meaning_of(item: Item) -> Meaning:
    return item.attribute, item.value.lower() if item.special is None else item.special


def split_words(text: str) -> str:
    """Words and clause punctuation, joined by spaces. "a+" and "3.5" stay whole."""
    return " ".join(_WORD.findall(_NOT.sub(" not", _SUFFIX.sub("", text))))


def list_parts(literal: str) -> list[str]:
    return _LIST.split(literal)


def whole_words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\S)(?:{pattern})(?!\S)")


class Extra(NamedTuple):
    """Words that say a value which the MR lacks, or say one again."""

    words: str
    attributes: frozenset[str]
    repeated: bool
    literal: bool = False


@attrs.define
class Reading:
    missing: list[Item] = attrs.field(factory=list)
    flipped: list[Item] = attrs.field(factory=list)
    extras: list[Extra] = attrs.field(factory=list)
    rest: str = ""
    """The text, with the values that stand verbatim masked."""


@attrs.define
class Reader:
    """Finds values verbatim, by keywords, or by the signal words of a yes/no attribute."""

    words: Callable[[str], str]
    keywords: Mapping[Meaning, re.Pattern[str]]
    signals: Mapping[str, Mapping[str, re.Pattern[str]]]
    """For each yes/no attribute, the words that mean YES, and perhaps NO, unless negated."""
    known: dict[str, dict[str, frozenset[str]]] = attrs.field(factory=dict)
    """By their first word, the values to look out for in any text, with their attributes."""
    anchored: set[Meaning] = attrs.field(factory=set)
    """Values that are everyday words, and count only close to their attribute's name."""

    def read(self, mr: MR, text: str) -> Reading:
        reading = Reading(rest=f" {self.words(text)} ")
        plain = [item for item in mr.items if item.special is None]
        self._literals([item for item in plain if meaning_of(item) not in self.keywords], reading)
        if self.keywords:
            self._keywords([item for item in plain if meaning_of(item) in self.keywords], reading)
        for attribute in self.signals:
            self._signals(attribute, mr, reading)
        return reading

    def _literals(self, items: Sequence[Item], reading: Reading) -> None:
        wanted: dict[str, list[int]] = {}
        for number, item in enumerate(items):
            literal = self.words(item.value)
            # People say the members of a list in any order.
            for part in [literal] if f" {literal} " in reading.rest else list_parts(literal):
                wanted.setdefault(part, []).append(number)
        others = {
            literal: attributes
            for word in reading.rest.split()
            for literal, attributes in self.known.get(word, {}).items()
            if literal not in wanted and f" {literal} " in reading.rest
        }
        missing = set()
        for literal in sorted([*wanted, *others], key=len, reverse=True):
            owners = wanted.get(literal, [])
            found = 0
            for number in owners:
                item = items[number]
                anchor = item.attribute if meaning_of(item) in self.anchored else ""
                if _claim(literal, reading, anchor):
                    found += 1
                elif not (found and owners.count(number) > 1):
                    missing.add(number)
            attributes = others.get(literal) or frozenset(items[n].attribute for n in owners)
            while literal and _claim(literal, reading):
                reading.extras.append(Extra(literal, attributes, bool(owners), literal=True))
        reading.missing += [items[number] for number in sorted(missing)]

    def _keywords(self, items: Sequence[Item], reading: Reading) -> None:
        rest = reading.rest
        own = {self.keywords[meaning_of(item)]: item for item in items}
        for pattern, item in own.items():
            found = Counter(pattern.findall(reading.rest))
            if not found:
                reading.missing.append(item)
            attribute = frozenset([item.attribute])
            reading.extras += [Extra(w, attribute, True) for w, n in found.items() if n > 1]
            rest = pattern.sub(MASK, rest)
        others = {one: meaning[0] for meaning, one in self.keywords.items() if one not in own}
        for pattern, name in others.items():
            if match := pattern.search(rest):
                reading.extras.append(Extra(match[0], frozenset([name]), False))

    def _signals(self, attribute: str, mr: MR, reading: Reading) -> None:
        items = [item for item in mr.items if item.attribute == attribute]
        mentions = list(self._mentions(attribute, mr.act, reading.rest))
        if not mentions:
            reading.missing += items
            return
        if not items:
            if any(one.pattern is self.signals[attribute][YES] for one in mentions):
                reading.extras.append(Extra(mentions[0].words, frozenset([attribute]), False))
            return
        polar = [item for item in items if item.special in (YES, NO)]
        # With two values, a sentence may well mention the attribute once: "X has it, Y has not".
        if len(polar) == len(items) <= len(mentions):
            said = [one.value for one in mentions]
            reading.flipped += [item for item in polar if not {item.special, None} & set(said)]
            words, count = Counter(one.words for one in mentions).most_common(1)[0]
            if count > len(items):
                reading.extras.append(Extra(words, frozenset([attribute]), True))

    def _mentions(self, attribute: str, act: str, text: str) -> Iterator["_Mention"]:
        taken: set[int] = set()
        for value in (NO, YES):
            pattern = self.signals[attribute].get(value)
            for match in pattern.finditer(text) if pattern else ():
                if match.start() not in taken:
                    taken.add(match.start())
                    denied = _negated(text, act)[text.count(" ", 1, match.start())]
                    said = None if denied is None else YES if denied == (value == NO) else NO
                    yield _Mention(match[0], said, match.re)


class _Mention(NamedTuple):
    words: str
    value: str | None
    pattern: re.Pattern[str]


@functools.lru_cache(8)
def _negated(text: str, act: str) -> list[bool | None]:
    return negated(text.split(), act)


def _claim(literal: str, reading: Reading, anchor: str = "") -> bool:
    """Mask one occurrence of the literal, beside a piece of `anchor` if that is given."""
    text, start = reading.rest, -1
    while (start := text.find(f" {literal} ", start + 1)) >= 0:
        before, after = text[:start], text[start + len(literal) + 1 :]
        if not anchor or _is_beside(anchor, before.split()[-4:], after.split()[:2]):
            reading.rest = f"{before} {MASK}{after}"
            return True
    return not literal


def _is_beside(attribute: str, before: Sequence[str], after: Sequence[str]) -> bool:
    return any(len(word) > 2 and word[:3] in attribute for word in (*before, *after))
