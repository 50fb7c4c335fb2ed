"""Finds the values that a text says as themselves or by a known pattern, and those it adds."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import attrs

from il_nlg.plugins.metrics.err.plain_words import MASK, Meaning, meaning_of_item
from il_nlg.plugins.metrics.err.variants import Variants
from il_nlg.plugins.nlg import Item

Place = tuple[int, int]
"""`words[start:stop]` of a text."""

_LIST = re.compile(r" (?:(?:,|and|or) )+")
_NUMERAL = re.compile(r"(?<!\S)−?\d[\d.:]*(?!\S)")


def list_parts(literal: str) -> list[str]:
    return _LIST.split(literal)


class Surplus(NamedTuple):
    """Words that say a value which the MR lacks, or say one again."""

    words: str
    attributes: frozenset[str]
    repeated: bool = False
    literal: bool = False
    apart: bool = False
    """Whether a repeated value is in another sentence each time."""


@attrs.define
class Mentions:
    """What a text makes of some items, which are known by their numbers."""

    words: list[str] = attrs.field(factory=list)
    """The text, with a mask for each value that stands in it as itself."""
    places: dict[int, list[Place]] = attrs.field(factory=dict)
    missing: set[int] = attrs.field(factory=set)
    surplus: list[Surplus] = attrs.field(factory=list)
    numerals: list[str] = attrs.field(factory=list)
    """The numbers in the text that are no part of any value."""


@attrs.define
class ValueFinder:
    spell: Callable[[str], str]
    """Gives a text or value as plain words."""
    patterns: dict[Meaning, re.Pattern[str]] = attrs.field(factory=dict)
    """For some values, all of their wordings."""
    known: dict[str, dict[str, frozenset[str]]] = attrs.field(factory=dict)
    """By their first two words, the values to look out for in any text, with their attributes."""
    anchored: set[Meaning] = attrs.field(factory=set)
    """Values that are everyday words, and count only close to their attribute's name."""
    repeatable: set[str] = attrs.field(factory=set)
    variants: Variants = attrs.field(factory=Variants)

    def look_out_for(self, items: Iterable[Item]) -> None:
        for item in items:
            if item.special is None and meaning_of_item(item) not in self.patterns:
                for part in filter(None, list_parts(self.spell(item.value))):
                    known = self.known.setdefault(" ".join(part.split()[:2]), {})
                    known[part] = known.get(part, frozenset()) | {item.attribute}

    def read(self, items: Sequence[Item], text: str) -> Mentions:
        literal: dict[int, Item] = {}
        patterned: dict[int, Item] = {}
        for number, item in enumerate(items):
            if item.special is None:
                (patterned if meaning_of_item(item) in self.patterns else literal)[number] = item
        mentions = Mentions()
        self._literals(literal, f" {self.spell(text)} ", mentions)
        rest = self._patterns(patterned, f" {' '.join(mentions.words)} ", mentions)
        if numerals := _NUMERAL.findall(rest):
            given = {word for item in items for word in self.spell(item.value).split()}
            mentions.numerals = [one for one in numerals if one not in given]
        return mentions

    def _literals(self, items: dict[int, Item], text: str, mentions: Mentions) -> None:
        owners, lists = defaultdict(list), set()
        for number, item in items.items():
            literal = self.spell(item.value)
            if literal[:1].isdigit() and " " in literal:  # "44 watts" says "44 watt"
                text = text.replace(f" {literal}s ", f" {literal} ")
            variant = self.variants.pattern(item.attribute, literal)
            if variant and f" {literal} " not in text:
                text = variant.sub(literal.replace("\\", r"\\"), text, count=1)
            # People say the members of a list in any order.
            for part in [literal] if f" {literal} " in text else list_parts(literal):
                owners[part].append(number)
                lists |= {number} if part != literal else set()
        words = text.split()
        others = {
            literal: attributes
            for start in {*words, *map(" ".join, itertools.pairwise(words))} & self.known.keys()
            for literal, attributes in self.known[start].items()
            if f" {literal} " in text
            and not any(_is_same(literal, attributes, x, items[n[0]]) for x, n in owners.items())
        }
        # Longer values go first, so that "Indian" is not found in "Raja Indian Cuisine".
        literals = sorted(filter(None, {*owners, *others}), key=lambda one: (-len(one), one))
        for index, literal in enumerate(literals):
            mask, own, said = f"{MASK}{index}", owners.get(literal, []), set()
            for number in own:
                meaning = meaning_of_item(items[number])
                anchor = meaning[0] if meaning in self.anchored else ""
                if (masked := _mask_one(literal, text, mask, anchor)) != text:
                    text = masked
                    said.add(meaning)
                # One mention will do for "both cost 5", and for the state of two towns.
                elif meaning not in said and not (said and number in lists):
                    mentions.missing.add(number)
            attributes = others.get(literal) or frozenset(items[n].attribute for n in own)
            while (masked := _mask_one(literal, text, mask)) != text:
                text = masked
                if not own or (said and literal not in self.repeatable):
                    apart = _once_a_sentence(mask, text)
                    mentions.surplus.append(Surplus(literal, attributes, bool(own), True, apart))
        mentions.words = text.split()
        for at, word in enumerate(mentions.words):
            if word.startswith(MASK):
                mentions.words[at] = MASK
                for number in owners.get(literals[int(word[1:])], ()):
                    mentions.places.setdefault(number, []).append((at, at + 1))

    def _patterns(self, items: dict[int, Item], text: str, mentions: Mentions) -> str:
        """Gives what is left of the text once every known wording is masked."""
        rest, own = text, set()
        for number, item in sorted(items.items(), key=lambda pair: -len(pair[1].value)):
            own.add(pattern := self.patterns[meaning_of_item(item)])
            # The whole text is searched, as words may serve two values: "high prices and ratings".
            if not pattern.search(text):
                mentions.missing.add(number)
            elif (start := text.find(f" {(literal := self.spell(item.value))} ")) >= 0:
                at = text.count(" ", 0, start)
                mentions.places[number] = [(at, at + len(literal.split()))]
            mentions.surplus += [
                Surplus(
                    words, frozenset([item.attribute]), True, apart=_once_a_sentence(words, rest)
                )
                for words, count in Counter(pattern.findall(rest)).items()
                if count > 1
            ]
            rest = pattern.sub(MASK, rest)
        others = {one: name for (name, _), one in self.patterns.items() if one not in own}
        for pattern, attribute in others.items():
            if match := pattern.search(rest):
                mentions.surplus.append(Surplus(match[0], frozenset([attribute])))
                rest = pattern.sub(MASK, rest)
        return rest


def _is_same(other: str, attributes: frozenset[str], literal: str, item: Item) -> bool:
    """ "windows 8 pro" is not the platform "windows 8", but "the castro" is the area "castro"."""
    before, found, after = f" {other} ".partition(f" {literal} ")
    return bool(found) and (item.attribute not in attributes or (len(before) <= 4 and not after))


def _once_a_sentence(words: str, text: str) -> bool:
    whole = re.escape(words)
    return not re.search(rf" {whole} (?:(?![.!?] )\S+ )*?{whole} ", text)


def _mask_one(literal: str, text: str, mask: str, anchor: str = "") -> str:
    """Mask the literal's first occurrence, or its first beside a word of `anchor`."""
    start = -1
    while (start := text.find(f" {literal} ", start + 1)) >= 0:
        before, after = text[:start], text[start + len(literal) + 1 :]
        reach = 1 if len(literal) == 1 else 5
        around = [*before.split()[-reach - 2 :], *after.split()[:reach]] if anchor else []
        if not anchor or any(len(word) > 2 and word[:3] in anchor for word in around):
            return f"{before} {mask}{after}"
    return text
