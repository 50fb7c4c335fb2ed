"""Spoils training pairs on purpose, in one way for each question."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from il_nlg.plugins.checkers.counts.hearing import POLES
from il_nlg.plugins.checkers.counts.reading import (
    MARKS,
    VALUE,
    Fact,
    Reading,
    is_number,
    plain_words,
    split,
)
from il_nlg.plugins.nlg.mr.types import MR, NO, SUBJECT, YES, Item


class Spoilt(NamedTuple):
    parts: Sequence[MR]
    tokens: Sequence[str]
    about: object = None
    """What the suspicion that should be raised is about."""


class Saboteur:
    def __init__(self, readings: Sequence[Reading], draw: random.Random) -> None:
        self._readings, self._draw = readings, draw
        self._valued = [fact for one in readings for fact in one.facts if fact.value]
        self._bare = [part for one in readings for part in one.parts if not part.items]
        self._worded: dict[str, list[Item]] = defaultdict(list)
        self._acts: dict[str, list[str]] = defaultdict(list)
        self._places: dict[str, list[tuple[Reading, int]]] = defaultdict(list)
        for one in readings:
            for fact in one.facts:
                act = one.parts[fact.part].act
                self._acts[fact.item.attribute].append(act)
                self._worded[act] += [fact.item] * (fact.special is not None)
            for place, word in enumerate(one.words):
                self._places[word].append((one, place))

    def ways(self) -> dict[str, Callable[[Reading], Spoilt | None]]:
        """By question. A way gives None if it finds nothing to spoil."""
        return {
            "value": self._lose_value,
            "wording": self._add_item,
            "bare act": self._add_act,
            "act": self._change_act,
            "polarity": self._turn,
            "denial": self._drop_denial,
            "relation": self._garble,
            "subject": self._change_subject,
            "end": self._cut_short,
            "swap": self._swap,
            "stray": self._add_value,
            "claim": self._drop_piece,
            "join": self._splice,
            "loop": self._repeat,
        }

    def _some(self, reading: Reading, test: Callable[[Fact], object]) -> Fact | None:
        facts = list(filter(test, reading.facts))
        return self._draw.choice(facts) if facts else None

    def _lose_value(self, reading: Reading) -> Spoilt | None:
        """The MR gets another value, or the text loses this one, or has one word of it wrong."""
        if not (fact := self._some(reading, lambda fact: fact.whole and len(fact.places) == 1)):
            return None
        (start, stop), chance = reading.spans[fact.places[0]], self._draw.random()
        if chance < 0.4:
            others = self._draw.choices(self._valued, k=30)
            other = next((one for one in others if one.item[0] == fact.item[0]), others[0])
            if set(other.value) <= reading.given:
                return None
            item = Item(fact.item.attribute, other.item.value)
            return Spoilt(_with(reading, fact, item), reading.tokens, item)
        instead = split(self._draw.choice(self._valued).item.value)[:1] if chance < 0.55 else []
        if chance < 0.7:
            start = self._draw.randrange(start, stop)
            stop = start + 1
        tokens = [*reading.tokens[:start], *instead, *reading.tokens[stop:]]
        return Spoilt(reading.parts, tokens, fact.item)

    def _add_item(self, reading: Reading) -> Spoilt | None:
        parts = list(reading.parts)
        act, items = parts[at := self._draw.randrange(len(parts))]
        item = self._draw.choice(self._worded[act]) if self._worded[act] else None
        if not item or any(fact.item.attribute == item.attribute for fact in reading.facts):
            return None
        parts[at] = MR(act, (*items, item))
        return Spoilt(parts, reading.tokens, item)

    def _add_act(self, reading: Reading) -> Spoilt | None:
        if not self._bare or (part := self._draw.choice(self._bare)) in reading.parts:
            return None
        kept = [one for one in reading.parts if one.items or self._draw.random() < 0.5]
        return Spoilt([*kept, part], reading.tokens, part.act)

    def _change_act(self, reading: Reading) -> Spoilt | None:
        if not (fact := self._some(reading, lambda fact: self._acts[fact.item.attribute])):
            return None
        parts, act = list(reading.parts), self._draw.choice(self._acts[fact.item.attribute])
        if any(part.act == act for part in parts):
            return None
        parts[fact.part] = MR(act, parts[fact.part].items)
        return Spoilt(parts, reading.tokens, act)

    def _turn(self, reading: Reading) -> Spoilt | None:
        if not (fact := self._some(reading, lambda fact: fact.special in POLES)):
            return None
        item = Item(fact.item.attribute, NO if fact.special == YES else YES)
        return Spoilt(_with(reading, fact, item), reading.tokens, item)

    def _drop_denial(self, reading: Reading) -> Spoilt | None:
        fact = self._some(reading, lambda fact: fact.special in POLES and fact.special != YES)
        return fact and Spoilt(_with(reading, fact), reading.tokens)

    def _rename(self, reading: Reading) -> Spoilt | None:
        """The MR has a value under another attribute."""
        if not (fact := self._some(reading, _is_placed)):
            return None
        item = Item(self._draw.choice(self._valued).item.attribute, fact.item.value)
        if item.attribute == SUBJECT or any(one.item[0] == item[0] for one in reading.facts):
            return None
        return Spoilt(_with(reading, fact, item), reading.tokens, item)

    def _garble(self, reading: Reading) -> Spoilt | None:
        """That, or the text loses most of the words that lead up to a value."""
        if self._draw.random() < 0.4 or not (fact := self._some(reading, _is_placed)):
            return self._rename(reading)
        place = start = fact.places[0]
        while start and reading.words[start - 1] not in (VALUE, *MARKS):
            start -= 1
        if place - start < 3:
            return None
        first, last = reading.spans[start + 1][0], reading.spans[place - (place - start > 3)][0]
        return Spoilt(reading.parts, [*reading.tokens[:first], *reading.tokens[last:]], fact.item)

    def _change_subject(self, reading: Reading) -> Spoilt | None:
        """The MR says an object of any other of its values."""
        subjects = {f.part: f.value for f in reading.facts if f.item.attribute == SUBJECT}
        fact = self._some(reading, lambda f: subjects and f.places and f.item.attribute != SUBJECT)
        other = fact and self._some(
            reading,
            lambda one: one.places and one.value not in (fact.value, subjects.get(fact.part)),
        )
        if not (fact and other):
            return None
        moved = MR("", (Item(SUBJECT, other.item.value), fact.item))
        return Spoilt([*_with(reading, fact), moved], reading.tokens, fact.item)

    def _cut_short(self, reading: Reading) -> Spoilt | None:
        """Not after a value, where it might well be whole."""
        words = reading.words
        places = [n for n in range(1, len(words)) if {VALUE, *MARKS}.isdisjoint(words[n - 1 : n])]
        if not (places := [n for n in places if words[n] not in MARKS]):
            return None
        return Spoilt(reading.parts, reading.tokens[: reading.spans[self._draw.choice(places)][0]])

    def _swap(self, reading: Reading) -> Spoilt | None:
        one = self._some(reading, lambda fact: fact.places)
        two = one and self._some(
            reading, lambda fact: fact.places and fact.item[0] != one.item[0] and fact[3] != one[3]
        )
        if not (one and two):
            return None
        pieces = [reading.tokens[start:stop] for start, stop in reading.spans]
        first, second = pieces[one.places[0]], pieces[two.places[0]]
        for places, other in (one.places, second), (two.places, first):
            for place in places:
                pieces[place] = other
        return Spoilt(reading.parts, [token for piece in pieces for token in piece])

    def _add_value(self, reading: Reading) -> Spoilt | None:
        """The MR loses a value that the text has, or the text gets another row's."""
        fact = self._some(reading, _is_placed)
        parts: Sequence[MR]
        if fact and self._draw.random() < 0.6:
            parts, tokens, value = _with(reading, fact), reading.tokens, fact.value
        elif self._valued:
            parts, added = reading.parts, split(self._draw.choice(self._valued).item.value)
            at = self._draw.choice([0, *(stop for _, stop in reading.spans)])
            tokens, value = [*reading.tokens[:at], *added, *reading.tokens[at:]], ()
            value = plain_words(" ".join(added))
        else:
            return None
        return Spoilt(parts, tokens, max(value, key=lambda word: (is_number(word), len(word))))

    def _drop_piece(self, reading: Reading) -> Spoilt | None:
        """The MR loses an item or an act that has no value to give it away."""
        if self._draw.random() < 0.4 and (changed := self._rename(reading)):
            return changed._replace(about=None)
        bare = [part for part in reading.parts if not part.items]
        if bare and reading.parts[1:]:
            return Spoilt([part for part in reading.parts if part != bare[0]], reading.tokens)
        if fact := self._some(reading, lambda fact: fact.special is not None):
            return Spoilt(_with(reading, fact), reading.tokens)
        if not (fact := self._some(reading, _is_placed)):
            return None
        start, stop = reading.spans[fact.places[0]]
        return Spoilt(_with(reading, fact), [*reading.tokens[:start], *reading.tokens[stop:]])

    def _splice(self, reading: Reading) -> Spoilt | None:
        """The text loses a word, or goes on as another does after the same word."""
        if len(reading.words) < 4:
            return None
        place, chance = self._draw.randrange(len(reading.words) - 2), self._draw.random()
        start = [*reading.tokens[: reading.spans[place][1]]]
        if reading.words[place] in MARKS or reading.words[place + 1] in MARKS:
            return None
        if chance < 0.4:
            return Spoilt(reading.parts, [*start, *reading.tokens[reading.spans[place + 2][0] :]])
        other, at = self._draw.choice(self._places[reading.words[place]] or [(reading, place)])
        # The other text gives a few words, and then this one goes on.
        added = [word for word in other.words[at + 1 : at + 3] if word.isalpha()]
        if not added or added[0] == reading.words[place + 1]:
            return None
        return Spoilt(reading.parts, [*start, *added, *reading.tokens[len(start) :]])

    def _repeat(self, reading: Reading) -> Spoilt | None:
        if not (spans := reading.spans):
            return None
        first = self._draw.randrange(len(spans))
        last = min(first + self._draw.choice((0, 1, 1, 2, 2, 3, 5)), len(spans) - 1)
        at = spans[self._draw.choice((last, self._draw.randrange(last, len(spans))))][1]
        again = reading.tokens[spans[first][0] : spans[last][1]]
        return Spoilt(reading.parts, [*reading.tokens[:at], *again, *reading.tokens[at:]])


def _is_placed(fact: Fact) -> bool:
    return bool(fact.places) and fact.item.attribute != SUBJECT


def _with(reading: Reading, fact: Fact, *instead: Item) -> list[MR]:
    """The MR with this fact replaced or left out."""
    parts = list(reading.parts)
    own = (one for one in reading.facts if one.part == fact.part)
    items = (item for one in own for item in (instead if one is fact else [one.item]))
    parts[fact.part] = MR(parts[fact.part].act, tuple(items))
    return parts
