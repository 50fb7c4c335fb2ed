"""Learns which values are said verbatim, which are constants and which are lists."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import attrs

from il_nlg.core import Row
from il_nlg.plugins.nlg.finding import Match, find_exact, find_values, find_verbatim
from il_nlg.plugins.nlg.frames import VERBATIM, Frame, Slot
from il_nlg.plugins.nlg.lists import Separators, learn_separators
from il_nlg.plugins.nlg.mr.types import MR, NO, UNKNOWN, YES, Item
from il_nlg.plugins.nlg.renderings import Rendering
from il_nlg.plugins.nlg.traits import Trait, Value
from il_nlg.plugins.nlg.words import Stretch, fold

VERBATIM_RATE = 0.9
"""A value that stands as itself in a smaller share of its texts is put in writers' own words."""
OPEN_CLASS_RATE = 0.5
"""A lower bar for an open class, whose values can't be learned one by one."""
LIST_GAIN = 0.25
"""An attribute holds lists if splitting finds its values in this much more of their texts."""
PRIOR_ROWS = 20
"""A value's rate is pulled towards its attribute's as if by this many rows."""
OPEN_CLASS = 12
"""From this many values on, an attribute is taken to have more that training never saw."""

LONGEST_CODE = 3
"""The letters of a code such as a country's or an airport's."""

_LIST_SEPARATOR = re.compile(r"\s*[,;]\s+")


class Sighting(NamedTuple):
    """Where an item's value may stand in a text."""

    places: list[Stretch]
    exact: bool


def sightings(items: Sequence[Item], text: str) -> list[Sighting]:
    return [Sighting(*match[:2]) for match in find_items(items, text)]


def find_items(items: Sequence[Item], text: str) -> list[Match]:
    """Where each item's value stands in the folded text. A special value stands nowhere."""
    return find_values([[fold(item.value)] if item.special is None else [] for item in items], text)


class Copied(Item):
    """An item as the text will have it: rendered, joined from a list, or a literal `NO`."""

    given: tuple[str, ...] = ()

    @property
    def special(self) -> None:
        return None

    @staticmethod
    def of(attribute: str, text: str, given: Iterable[str]) -> "Copied":
        item = Copied(attribute, text)
        item.given = tuple(given)
        return item


def value_of(item: Item) -> Value:
    return Value(item.value, item.given if isinstance(item, Copied) else (item.value,))


@attrs.frozen
class ValueKinds:
    """Any value that is not listed here, or special, is verbatim: so is any unseen one."""

    constants: dict[str, set[str]]
    lists: set[str]
    renderings: dict[str, list[Rendering]] = attrs.field(factory=dict)
    separators: dict[str, dict[str, Separators]] = attrs.field(factory=dict)
    """By act, the attributes whose several values are said as one list."""
    literal: dict[str, bool] = attrs.field(factory=dict)
    """The attributes that never had a yes, a no or a `none`, so that `NO` is Norway; and whether
    their values are short codes. If not, only a capital marks a name: none serves "none food"."""
    never_empty: set[str] = attrs.field(factory=set)
    """The attributes that always had a value, so that an empty one means that they are absent.
    A yes/no attribute is not among them, since its bare name may mean yes."""
    asking: set[str] = attrs.field(factory=set)
    """The acts that had empty values, as questions do. In these, none means absent."""
    traits: dict[str, list[Trait]] = attrs.field(factory=dict)

    def items(self, mr: MR, text: str | None = None) -> tuple[Item, ...]:
        """The MR's items as they are said: in general, or in this folded text."""
        absent = () if mr.act in self.asking else self.never_empty
        items = [
            self._rendered(part, text)
            for item in mr.items
            for part in (_parts(item) if item.attribute in self.lists else [item])
            if part.value or part.attribute not in absent
        ]
        for attribute, separators in self.separators.get(mr.act, {}).items():
            if len(values := _values(items, attribute)) > 1:
                joined = Copied.of(attribute, separators.join(values), values)
                if text is None or find_exact(text, fold(joined.value)):
                    items = [*(item for item in items if item.attribute != attribute), joined]
        return tuple(items)

    def _rendered(self, item: Item, text: str | None) -> Item:
        attribute, value = item
        for rendering in self.renderings.get(attribute, ()) if item.special is None else ():
            written = rendering.of(value)
            if written and (text is None or find_verbatim(text, fold(written))):
                return Copied.of(attribute, written, [value])
        is_name = attribute in self.literal and (self.literal[attribute] or not value.islower())
        if is_name and item.special in (YES, NO, UNKNOWN):
            return Copied.of(attribute, value, [value])
        return item

    def plain_slot(self, item: Item) -> Slot:
        """Whatever the value's traits."""
        if (special := item.special) is not None:
            return Slot(item.attribute, special)
        value = fold(item.value)
        return Slot(
            item.attribute, value if value in self.constants.get(item.attribute, ()) else VERBATIM
        )

    def slot(self, item: Item) -> Slot:
        slot = self.plain_slot(item)
        for trait in self.traits.get(item.attribute, ()) if slot.verbatim else ():
            if trait.holds(value_of(item)):
                return Slot(item.attribute, VERBATIM + trait.name)
        return slot


def _values(items: Sequence[Item], attribute: str) -> list[str]:
    """The attribute's values; none if any is special."""
    own = [item for item in items if item.attribute == attribute]
    return [] if any(item.special is not None for item in own) else [item.value for item in own]


def learn_joins_and_specials(kinds: ValueKinds, rows: Sequence[Row]) -> None:
    """Add to `kinds` how the rows write lists, and which special values they never have."""
    lists: dict[tuple[str, str], list[tuple[list[str], str]]] = defaultdict(list)
    seen: dict[str, set[Item]] = defaultdict(set)
    for row in rows:
        items = kinds.items(row.input, fold(row.reference))
        for attribute, count in Counter(item.attribute for item in items).items():
            if count > 1 and (values := _values(items, attribute)):
                lists[row.input.act, attribute].append((values, row.reference))
        for item in items:
            seen[item.attribute].add(item)
            if not item.value:
                kinds.asking.add(row.input.act)
    for (act, attribute), listed in sorted(lists.items()):
        if separators := learn_separators(listed):
            kinds.separators.setdefault(act, {})[attribute] = separators
    for attribute, own in seen.items():
        specials = {item.special for item in own}
        if not specials & {YES, NO, UNKNOWN}:
            kinds.literal[attribute] = all(len(item.value) <= LONGEST_CODE for item in own)
        if not specials & {YES, NO, ""}:
            kinds.never_empty.add(attribute)


def frame_of(act: str, slots: Iterable[Slot]) -> Frame:
    """Attributes are unordered, but one attribute's values keep their order."""
    return Frame(act, tuple(sorted(slots, key=lambda slot: slot.attribute)) or (Slot("", act),))


def _parts(item: Item) -> list[Item]:
    parts = filter(None, _LIST_SEPARATOR.split(item.value))
    return [Item(item.attribute, part) for part in parts] or [item]


def find_lists(rows: Sequence[Row]) -> set[str]:
    """The attributes whose values' parts are found in texts much more often than the wholes."""
    seen, gained = Counter[str](), Counter[str]()
    for row in rows:
        for item in row.input.items:
            if ("," in item.value or ";" in item.value) and len(parts := _parts(item)) > 1:
                text = fold(row.reference)
                seen[item.attribute] += 1
                gained[item.attribute] += all(one.places for one in sightings(parts, text))
                gained[item.attribute] -= bool(find_exact(text, fold(item.value)))
    return {attribute for attribute, count in seen.items() if gained[attribute] > LIST_GAIN * count}


def find_constants(sighted: Iterable[tuple[Item, Sighting]]) -> dict[str, set[str]]:
    """The values that writers put in their own words."""
    tallies: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for item, sighting in sighted:
        if item.special is None:
            tally = tallies[item.attribute][fold(item.value)]
            tally["rows"] += 1
            tally["exact"] += sighting.exact
            tally["inflected"] += bool(sighting.places)
    constants = {}
    for attribute, values in tallies.items():
        total = Counter(
            {
                key: sum(tally[key] for tally in values.values())
                for key in ("rows", "exact", "inflected")
            }
        )
        many = len(values) >= min(OPEN_CLASS, max(2, total["rows"] / 2))
        measure, needed = ("inflected", OPEN_CLASS_RATE) if many else ("exact", VERBATIM_RATE)
        prior = PRIOR_ROWS * total[measure] / total["rows"]
        constants[attribute] = {
            value
            for value, tally in values.items()
            if tally[measure] + prior < needed * (tally["rows"] + PRIOR_ROWS)
            and tally["exact"] < tally["rows"]
        }
    return constants
