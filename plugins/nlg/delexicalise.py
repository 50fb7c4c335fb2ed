"""Turns training rows into pairs of a frame and words, with placeholders for verbatim values."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from il_nlg.core import Row
from il_nlg.plugins.nlg.frames import VERBATIM, Pair, Slot
from il_nlg.plugins.nlg.mr.types import Item
from il_nlg.plugins.nlg.traits import WINDOW, Use
from il_nlg.plugins.nlg.values import (
    OPEN_CLASS,
    Sighting,
    ValueKinds,
    find_constants,
    frame_of,
    sightings,
    value_of,
)
from il_nlg.plugins.nlg.words import Stretch, fold, tokens

SPARE_ROWS = 200
"""Rows of an attribute of constants that are repeated with a placeholder, for unseen values."""


class SightedRow(NamedTuple):
    """A row, with the places where its values may stand."""

    row: Row
    text: str
    items: tuple[Item, ...]
    sightings: list[Sighting]


class Delexicalised(NamedTuple):
    """A pair, and how its words were written."""

    pair: Pair
    text: str
    spans: list[tuple[int, int]]
    values: dict[int, Item]
    """The item behind the placeholder at each position."""
    untidy: bool
    """Whether it repeats or lacks a value of an open class, such as a name."""


def sight_values(row: Row, kinds: ValueKinds) -> SightedRow:
    text = fold(row.reference)
    items = kinds.items(row.input, text)
    return SightedRow(row, text, items, sightings(items, text))


def learn_constants(
    kinds: ValueKinds,
    rows: Sequence[SightedRow],
    verbatim: Collection[str],
    worded: Collection[str],
) -> None:
    """Add to `kinds` the values that are constants, except where the user has decided."""
    learned = find_constants(both for r in rows for both in zip(r.items, r.sightings, strict=True))
    kinds.constants.update({name: learned[name] for name in learned if name not in verbatim})
    for item in (item for row in rows for item in row.items):
        if item.attribute in worded and item.special is None:
            kinds.constants[item.attribute].add(fold(item.value))


def uses_of_values(rows: Sequence[Delexicalised], is_english: bool) -> dict[str, list[Use]]:
    """By attribute. The choice of `a` or `an` needs no trait, as the surface makes it."""
    uses, same = defaultdict(list), {"an": "a"} if is_english else {}
    for row in rows:
        words = row.pair.words
        for position, item in row.values.items():
            near = range(max(position - WINDOW, 0), min(position + WINDOW + 1, len(words)))
            around = {
                (n > position, same.get(words[n], words[n])) for n in near if n not in row.values
            }
            uses[item.attribute].append(Use(row.pair.frame.act, value_of(item), around))
    return uses


class Delexicaliser:
    """Where a value stands twice, as `a` may, its usual neighbours tell which is the value."""

    def __init__(self, kinds: ValueKinds, rows: Sequence[SightedRow]) -> None:
        self._kinds = kinds
        self._neighbours: Counter[tuple[str, str, str]] = Counter()
        for sighted in rows:
            for item, sighting in zip(sighted.items, sighted.sightings, strict=True):
                if len(sighting.places) == 1:
                    self._neighbours.update(_neighbours(item, sighted.text, sighting.places[0]))
        values = Counter(item.attribute for item in {i for r in rows for i in r.items})
        self._names = {attribute for attribute, count in values.items() if count >= OPEN_CLASS}

    def delexicalise(self, sighted: SightedRow, spare: Item | None = None) -> Delexicalised:
        """With `spare`, that constant gets a placeholder too."""
        items, text = sighted.items, sighted.text
        slots = [Slot(i.attribute, VERBATIM) if i == spare else self._kinds.slot(i) for i in items]
        placed: dict[Stretch, int] = {}
        claims = [
            (
                -sum(self._neighbours[key] for key in _neighbours(items[index], text, place))
                if len(places) > 1
                else 0,
                place,
                index,
            )
            for index, (places, _) in enumerate(sighted.sightings)
            if slots[index].verbatim
            for place in places
        ]
        for _, place, index in sorted(claims):
            if place not in placed and index not in placed.values():
                placed[place] = index
        untidy = any(
            place not in placed and items[index].attribute in self._names
            for _, place, index in claims
        )
        untidy |= any(
            slot.verbatim and slot.attribute in self._names and index not in placed.values()
            for index, slot in enumerate(slots)
        )
        spans: list[tuple[int, int]] = []
        words: list[str] = []
        values, position = {}, 0
        for place in [*sorted(placed), Stretch(len(text), len(text))]:
            between = tokens(text, position, place.start)
            spans += between
            words += [text[start:stop] for start, stop in between]
            if place in placed:
                values[len(words)] = items[placed[place]]
                spans.append(place)
                words.append(slots[placed[place]].placeholder)
            position = place.stop
        frame = frame_of(sighted.row.input.act, slots)
        gold = None
        if sighted.row.annotation is not None and items == sighted.row.input.items:
            gold = self._gold(sighted.row, slots, spans)
        return Delexicalised(
            Pair(frame, tuple(words), gold), sighted.row.reference, spans, values, untidy
        )

    def spares(self, rows: Sequence[SightedRow]) -> Iterator[Delexicalised]:
        """Rows that teach how to say an unseen value of an attribute whose values are constants."""
        slots = Counter(self._kinds.plain_slot(item) for sighted in rows for item in sighted.items)
        for sighted in rows:
            for item, sighting in zip(sighted.items, sighted.sightings, strict=True):
                slot = Slot(item.attribute, VERBATIM)
                if sighting.exact and slots[slot] < SPARE_ROWS and self._kinds.slot(item).constant:
                    slots[slot] += 1
                    yield self.delexicalise(sighted, spare=item)

    def _gold(self, row: Row, slots: list[Slot], spans: list[tuple[int, int]]) -> tuple[int, ...]:
        order = sorted(range(len(slots)), key=lambda index: slots[index].attribute)
        return tuple(
            next(
                (order.index(s.item) for s in row.annotation if s.start < stop and start < s.stop),
                -1,
            )
            for start, stop in spans
        )


def _neighbours(item: Item, text: str, place: Stretch) -> list[tuple[str, str, str]]:
    before = text[: place.start].rstrip().rpartition(" ")[2]
    after = text[place.stop :].lstrip().partition(" ")[0]
    return [(item.attribute, before, ""), (item.attribute, "", after)]
