"""Turns training rows into pairs of a frame and words, with placeholders for verbatim values."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from il_nlg.core import Row
from il_nlg.plugins.nlg.finding import Match
from il_nlg.plugins.nlg.frames import VERBATIM, Pair, Slot
from il_nlg.plugins.nlg.mr.types import Item
from il_nlg.plugins.nlg.traits import WINDOW, Use
from il_nlg.plugins.nlg.values import (
    OPEN_CLASS,
    ValueKinds,
    find_items,
    frame_of,
    value_of,
)
from il_nlg.plugins.nlg.words import Stretch, fold, tokens

SPARE_ROWS = 200
"""Rows of an attribute of constants that are repeated with a placeholder, for unseen values."""


class MatchedRow(NamedTuple):
    """A row, with the places where its values may stand."""

    row: Row
    text: str
    items: tuple[Item, ...]
    matches: list[Match]


class Delexicalised(NamedTuple):
    """A pair, and how its words were written."""

    pair: Pair
    text: str
    spans: list[tuple[int, int]]
    values: dict[int, Item]
    """The item behind the placeholder at each position."""
    untidy: bool
    """Whether it repeats or lacks a value of an open class, such as a name."""


def match_values(row: Row, kinds: ValueKinds) -> MatchedRow:
    text = fold(row.reference)
    items = kinds.items(row.input, text)
    return MatchedRow(row, text, items, find_items(items, text))


def uses_of_values(rows: Sequence[Delexicalised], is_english: bool) -> dict[str, list[Use]]:
    """By attribute, the uses of the values that have no trait yet."""
    uses = defaultdict(list)
    for row in rows:
        words = row.pair.words
        if is_english:
            # The choice of `a` or `an` needs no trait, as it is made when the text is written.
            words = tuple("a" if word == "an" else word for word in words)
        for position, item in row.values.items():
            if words[position] != Slot(item.attribute, VERBATIM).placeholder:
                continue
            near = range(max(position - WINDOW, 0), min(position + WINDOW + 1, len(words)))
            around = frozenset((n > position, words[n]) for n in near if n not in row.values)
            start, stop = row.spans[position]
            before = words[position - 1] if position else ""
            use = Use(row.pair.frame, words, value_of(item), row.text[start:stop], before, around)
            uses[item.attribute].append(use)
    return uses


class Delexicaliser:
    """Where a value stands twice, as `a` may, its usual neighbours tell which is the value."""

    def __init__(self, kinds: ValueKinds, rows: Sequence[MatchedRow]) -> None:
        self._kinds = kinds
        self._neighbours: Counter[tuple[str, str, str]] = Counter()
        for matched in rows:
            for item, match in zip(matched.items, matched.matches, strict=True):
                if len(match.places) == 1:
                    self._neighbours.update(_neighbours(item, matched.text, match.places[0]))
        values = Counter(item.attribute for item in {i for r in rows for i in r.items})
        self._open_classes = {name for name, count in values.items() if count >= OPEN_CLASS}

    def delexicalise(self, matched: MatchedRow, spare: Item | None = None) -> Delexicalised:
        """With `spare`, that constant gets a placeholder too."""
        row, text, items, _ = matched
        slots = [Slot(i.attribute, VERBATIM) if i == spare else self._kinds.slot(i) for i in items]
        verbatim = [index for index, slot in enumerate(slots) if slot.verbatim]
        placed = self._placed(matched, verbatim)
        spans: list[tuple[int, int]] = []
        words: list[str] = []
        values, position = dict[int, Item](), 0
        for place in [*sorted(placed), Stretch(len(text), len(text))]:
            between = tokens(text, position, place.start)
            if between and values and _stop_serves_twice(row.reference, position, between[0][0]):
                spans.append((position, position))
                words.append(".")
            spans += between
            words += [text[start:stop] for start, stop in between]
            if place in placed:
                values[len(words)] = items[placed[place]]
                spans.append(place)
                words.append(slots[placed[place]].placeholder)
            position = place.stop
        gold = None
        if row.annotation is not None and items == row.input.items:
            gold = _gold_alignment(row, slots, spans)
        untidy = any(
            index not in placed.values() or not placed.keys() >= {*matched.matches[index].places}
            for index in verbatim
            if items[index].attribute in self._open_classes
        )
        pair = Pair(frame_of(row.input.act, slots), tuple(words), gold)
        return Delexicalised(pair, row.reference, spans, values, untidy)

    def _placed(self, matched: MatchedRow, wanted: Sequence[int]) -> dict[Stretch, int]:
        """For each place that becomes a placeholder, the index of its item, among the `wanted`."""
        claims = []
        for index in wanted:
            places = matched.matches[index].places
            for place in places:
                keys = _neighbours(matched.items[index], matched.text, place) if places[1:] else ()
                claims.append((-sum(self._neighbours[key] for key in keys), place, index))
        placed: dict[Stretch, int] = {}
        for _, place, index in sorted(claims):
            if place not in placed and index not in placed.values():
                placed[place] = index
        return placed

    def spares(
        self, rows: Sequence[MatchedRow], constants: Mapping[str, set[str]]
    ) -> Iterator[Delexicalised]:
        """Rows in which one of these constants stands as itself, each with a placeholder for it."""
        slots = Counter(self._kinds.plain_slot(item) for matched in rows for item in matched.items)
        for matched in rows:
            for item, match in zip(matched.items, matched.matches, strict=True):
                slot = Slot(item.attribute, VERBATIM)
                is_constant = fold(item.value) in constants.get(item.attribute, ())
                if match.exact and is_constant and slots[slot] < SPARE_ROWS:
                    slots[slot] += 1
                    yield self.delexicalise(matched, spare=item)


def _stop_serves_twice(text: str, value_stop: int, next_start: int) -> bool:
    """Whether a value's own stop also ends the sentence: "It is run by Ajax N.V. It opens"."""
    return text[value_stop - 1] == "." and next_start > value_stop and text[next_start].isupper()


def _gold_alignment(row: Row, slots: list[Slot], spans: list[tuple[int, int]]) -> tuple[int, ...]:
    """For each word, the place in the frame of the slot that the corpus gives it to, or -1."""
    order = sorted(range(len(slots)), key=lambda index: slots[index].attribute)
    labels = []
    for start, stop in spans:
        owners = [span.item for span in row.annotation if span.start < stop and start < span.stop]
        labels.append(order.index(owners[0]) if owners else -1)
    return tuple(labels)


def _neighbours(item: Item, text: str, place: Stretch) -> list[tuple[str, str, str]]:
    before = text[: place.start].rstrip().rpartition(" ")[2]
    after = text[place.stop :].lstrip().partition(" ")[0]
    return [(item.attribute, before, ""), (item.attribute, "", after)]
