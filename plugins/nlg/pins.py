"""Pinned wording: a user's own sentence for every MR of one shape, or with some fixed values."""

import itertools
import json
from collections import Counter
from collections.abc import Collection

import attrs

from il_nlg.core import InputError, unknown
from il_nlg.plugins.nlg import english
from il_nlg.plugins.nlg.mr.types import MR, Item
from il_nlg.plugins.nlg.values import ValueKinds, sightings
from il_nlg.plugins.nlg.words import Stretch, fold


@attrs.frozen
class Pins:
    pieces: dict[str, list[str]]
    """Plain text and placeholders in turn, by the JSON of an act, slots and any fixed values."""
    kinds: ValueKinds
    is_english: bool

    def __attrs_post_init__(self) -> None:
        for key in self.pieces:
            _fixed_values(key)  # Raises if a model file has a malformed key.

    def add(self, mr: MR, sentence: str, fixed: Collection[str]) -> None:
        """The sentence must hold every verbatim value, but those of the `fixed` attributes."""
        if not (sentence := " ".join(sentence.split())):
            raise InputError("the sentence is empty")
        key = self._key(mr, fixed)
        free = {
            name: item for name, item in self._values(mr).items() if item.attribute not in fixed
        }
        items = list(free.values())
        # A fixed value takes part in the search, as it may hold a free one.
        everything = [*items, *self.kinds.items(mr)]
        places: dict[Stretch, str] = {}
        for (name, (_, value)), seen in zip(
            free.items(), sightings(everything, fold(sentence)), strict=False
        ):
            if not seen.exact:
                raise InputError(
                    f"the sentence must have the value {value!r} as it stands, "
                    "or be pinned for that value alone"
                )
            if len(seen.places) > 1 or sum(fold(one.value) == fold(value) for one in items) > 1:
                raise InputError(
                    f"can't tell which {value!r} is which: say each value once, "
                    "or pin an MR with other values"
                )
            places[seen.places[0]] = name
        pieces, position = [], 0
        for (start, stop), name in sorted(places.items()):
            pieces += [sentence[position:start], name]
            position = stop
        self.pieces[key] = [*pieces, sentence[position:]]

    def remove(self, mr: MR, fixed: Collection[str]) -> None:
        if not self.pieces.pop(self._key(mr, fixed), None):
            values = " with these values" if fixed else ""
            raise InputError(f"no wording is pinned for MRs of this shape{values}")

    def sentence(self, mr: MR) -> str | None:
        """Of the pins that fit, the one with the most fixed values wins, and then the latest."""
        if not self.pieces:
            return None
        shape, values = self._key(mr, ())[:-1], self._values(mr)
        said = {name: fold(item.value) for name, item in values.items()}
        fixed = {key: _fixed_values(key) for key in self.pieces if key.startswith(shape)}
        fitting = [key for key in reversed(fixed) if fixed[key].items() <= said.items()]
        if not fitting:
            return None
        text, pieces = "", self.pieces[max(fitting, key=lambda key: len(fixed[key]))]
        for plain, name in itertools.zip_longest(pieces[::2], pieces[1::2]):
            text += plain
            if name in values:
                value = values[name].value
                text = (english.with_article_for(text, value) if self.is_english else text) + value
        return text

    def _items(self, mr: MR) -> list[Item]:
        """The order within an attribute is kept: in a comparison, it tells whose value is whose."""
        return sorted(self.kinds.items(mr), key=lambda item: item.attribute)

    def _values(self, mr: MR) -> dict[str, Item]:
        """The verbatim items, by numbered placeholder."""
        values, numbers = {}, Counter[str]()
        for item in self._items(mr):
            if self.kinds.plain_slot(item).verbatim:
                numbers[item.attribute] += 1
                values[f"{item.attribute} {numbers[item.attribute]}"] = item
        return values

    def _key(self, mr: MR, fixed: Collection[str]) -> str:
        attributes = [item.attribute for item in mr.items]
        for attribute in sorted(set(fixed) - set(attributes)):
            raise InputError(f"in this MR: {unknown('attribute', attribute, attributes)}")
        shape = [mr.act, list(map(self.kinds.plain_slot, self._items(mr)))]
        values = {n: fold(i.value) for n, i in self._values(mr).items() if i.attribute in fixed}
        return json.dumps([*shape, values] if values else shape)


def _fixed_values(key: str) -> dict[str, str]:
    return dict(*json.loads(key)[2:])
