"""How an MR's values are said: verbatim, rendered, as a list, or in words of their own."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import attrs

from il_nlg.core import Row
from il_nlg.plugins.nlg import english
from il_nlg.plugins.nlg.finding import Match, find_exact, find_values, find_verbatim
from il_nlg.plugins.nlg.frames import VERBATIM, Frame, Slot
from il_nlg.plugins.nlg.lists import Separators, learn_separators
from il_nlg.plugins.nlg.mr.types import MR, NO, UNKNOWN, YES, Item
from il_nlg.plugins.nlg.renderings import Rendering, has_renderings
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
IRREGULAR_NUMBERS = ("0", "1", "2")
"""Languages have words of their own for these, so one text is proof: no rooms, une, both."""

_LIST_SEPARATOR = re.compile(r"\s*[,;]\s+")


def find_items(items: Sequence[Item], text: str) -> list[Match]:
    """Where each item's value stands in the folded text. A special value stands nowhere."""
    values = [[fold(item.value)] if item.special is None else [] for item in items]
    return [
        _without_plural(match, spellings[0], text) if match.inflected else match
        for spellings, match in zip(values, find_values(values, text), strict=True)
    ]


def _without_plural(match: Match, value: str, text: str) -> Match:
    """The final s of a plural is left to the wording, which then serves for any value."""
    plurals = (f"{value}s", english.with_suffix(value, "s"))
    places = [
        Stretch(start, stop - 1 if text[start:stop] in plurals else stop)
        for start, stop in match.places
    ]
    return match._replace(places=places)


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


class Irregular(Item):
    """An item whose value has words of its own in this act, unlike the attribute's other values."""


def value_of(item: Item) -> Value:
    return Value(item.value, item.given if isinstance(item, Copied) else (item.value,))


@attrs.frozen
class ValueKinds:
    """Any value that is not listed here, or special, is verbatim: so is any unseen one."""

    constants: dict[str, set[str]]
    """By attribute, the folded values that writers put in their own words."""
    lists: set[str]
    """The attributes whose values are split at commas."""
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
    irregular: dict[str, list[Item]] = attrs.field(factory=dict)
    """By act, the numbers and times that no rendering writes: "une" for 1, "noon" for 12:00."""

    def items(self, mr: MR, text: str | None = None) -> tuple[Item, ...]:
        """The MR's items as they are said: in general, or in this folded text."""
        absent = () if mr.act in self.asking else self.never_empty
        irregular = self.irregular.get(mr.act, ())
        items = [
            Irregular(*part) if part in irregular else self._rendered(part, text)
            for item in mr.items
            for part in (_list_members(item) if item.attribute in self.lists else [item])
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
        if item.special is not None:
            is_name = attribute in self.literal and (self.literal[attribute] or not value.islower())
            is_literal = is_name and item.special in (YES, NO, UNKNOWN)
            return Copied.of(attribute, value, [value]) if is_literal else item
        for rendering in self.renderings.get(attribute, ()):
            written = rendering.of(value)
            if written and (text is None or find_verbatim(text, fold(written))):
                return Copied.of(attribute, written, [value])
        return item

    def plain_slot(self, item: Item) -> Slot:
        """The item's slot, whatever its value's traits."""
        if (special := item.special) is not None:
            return Slot(item.attribute, special)
        value = fold(item.value)
        if isinstance(item, Irregular) or value in self.constants.get(item.attribute, ()):
            return Slot(item.attribute, value)
        return Slot(item.attribute, VERBATIM)

    def slot(self, item: Item) -> Slot:
        slot = self.plain_slot(item)
        for trait in self.traits.get(item.attribute, ()) if slot.verbatim else ():
            if trait.holds(value_of(item)):
                return Slot(item.attribute, VERBATIM + trait.name)
        return slot


def frame_of(act: str, slots: Iterable[Slot]) -> Frame:
    """Attributes are unordered, but one attribute's values keep their order."""
    return Frame(act, tuple(sorted(slots, key=lambda slot: slot.attribute)) or (Slot("", act),))


def _values(items: Sequence[Item], attribute: str) -> list[str]:
    """The attribute's values; none if any is special."""
    own = [item for item in items if item.attribute == attribute]
    return [] if any(item.special is not None for item in own) else [item.value for item in own]


def _list_members(item: Item) -> list[Item]:
    members = filter(None, _LIST_SEPARATOR.split(item.value))
    return [Item(item.attribute, member) for member in members] or [item]


def find_lists(rows: Sequence[Row]) -> set[str]:
    """The attributes whose values' parts are found in texts much more often than the wholes."""
    seen, gained = Counter[str](), Counter[str]()
    for row in rows:
        for item in row.input.items:
            if ("," in item.value or ";" in item.value) and len(members := _list_members(item)) > 1:
                text = fold(row.reference)
                seen[item.attribute] += 1
                if all(match.places for match in find_items(members, text)):
                    gained[item.attribute] += 1
                if find_exact(text, fold(item.value)):
                    gained[item.attribute] -= 1
    return {attribute for attribute, count in seen.items() if gained[attribute] > LIST_GAIN * count}


def learn_joins_and_specials(kinds: ValueKinds, rows: Sequence[Row]) -> None:
    """Add to `kinds` how the rows write lists and odd numbers, and which special values occur."""
    said = [(row, kinds.items(row.input, fold(row.reference))) for row in rows]
    _add_separators(kinds, said)
    _add_specials(kinds, said)
    _add_irregular(kinds, said)


_Said = Sequence[tuple[Row, Sequence[Item]]]
"""Rows, each with its items as its text has them."""


def _add_separators(kinds: ValueKinds, said: _Said) -> None:
    lists: dict[tuple[str, str], list[tuple[list[str], str]]] = defaultdict(list)
    for row, items in said:
        for attribute, count in Counter(item.attribute for item in items).items():
            if count > 1 and (values := _values(items, attribute)):
                lists[row.input.act, attribute].append((values, row.reference))
    for (act, attribute), listed in sorted(lists.items()):
        if separators := learn_separators(listed):
            kinds.separators.setdefault(act, {})[attribute] = separators


def _add_specials(kinds: ValueKinds, said: _Said) -> None:
    seen: dict[str, set[Item]] = defaultdict(set)
    for row, items in said:
        for item in items:
            seen[item.attribute].add(item)
            if not item.value:
                kinds.asking.add(row.input.act)
    for attribute, own in seen.items():
        specials = {item.special for item in own}
        if not specials & {YES, NO, UNKNOWN}:
            kinds.literal[attribute] = all(len(item.value) <= LONGEST_CODE for item in own)
        if not specials & {YES, NO, ""}:
            kinds.never_empty.add(attribute)


def _add_irregular(kinds: ValueKinds, said: _Said) -> None:
    """Those that an act's texts never have, though they have nearly every other value."""
    found: dict[tuple[str, str], dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for row, items in said:
        for item in items:
            if has_renderings(value := value_of(item).given[0]):
                places = find_verbatim(fold(row.reference), fold(item.value))
                found[row.input.act, item.attribute][value].append(bool(places))
    for (act, attribute), by_value in sorted(found.items()):
        odd = [
            value
            for value, uses in by_value.items()
            if not any(uses) and (len(uses) > 1 or value in IRREGULAR_NUMBERS)
        ]
        others = [use for value, uses in by_value.items() if value not in odd for use in uses]
        if odd and len(odd) <= len(by_value) / 2 and sum(others) >= VERBATIM_RATE * len(others):
            kinds.irregular.setdefault(act, []).extend(Item(attribute, one) for one in sorted(odd))


@attrs.define
class _Tally:
    rows: int = 0
    exact: int = 0
    found: int = 0
    """In any form."""

    def add(self, match: Match) -> None:
        self.rows += 1
        self.exact += match.exact
        self.found += bool(match.places)


def find_constants(matches: Iterable[tuple[Item, Match]]) -> dict[str, set[str]]:
    """By attribute, the folded values that writers put in their own words."""
    of_values: dict[str, dict[str, _Tally]] = defaultdict(lambda: defaultdict(_Tally))
    totals: dict[str, _Tally] = defaultdict(_Tally)
    for item, match in matches:
        if item.special is None and not isinstance(item, Irregular):
            of_values[item.attribute][fold(item.value)].add(match)
            totals[item.attribute].add(match)
    return {attribute: _constants(own, totals[attribute]) for attribute, own in of_values.items()}


def _constants(values: dict[str, _Tally], total: _Tally) -> set[str]:
    is_open = len(values) >= min(OPEN_CLASS, max(2, total.rows / 2))

    def is_constant(own: _Tally) -> bool:
        hits, all_hits = (own.found, total.found) if is_open else (own.exact, total.exact)
        rate = (hits + PRIOR_ROWS * all_hits / total.rows) / (own.rows + PRIOR_ROWS)
        return rate < (OPEN_CLASS_RATE if is_open else VERBATIM_RATE) and own.exact < own.rows

    return {value for value, own in values.items() if is_constant(own)}
