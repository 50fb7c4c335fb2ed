"""A pin is one approved row that is taken for a rule: it needs no proof to serve its whole shape.

Which values are copied, and how they are written, is therefore taken from the model's training.
"""

import itertools
import json
from collections import Counter
from collections.abc import Collection
from typing import Any, NamedTuple

import attrs

from il_nlg.core import InputError, unknown
from il_nlg.plugins.nlg import english
from il_nlg.plugins.nlg.approved.traits import sound, word_suiting_a_sound
from il_nlg.plugins.nlg.mr.types import MR, AnyMR, Item, parts_of
from il_nlg.plugins.nlg.renderings import is_impossible_date
from il_nlg.plugins.nlg.shapes import joint, shape_of
from il_nlg.plugins.nlg.values import ValueKinds, find_items, value_of
from il_nlg.plugins.nlg.words import Stretch, fold, words_of

_COPULAS = ("is", "are", "was", "were")


class _Key(NamedTuple):
    """Which inputs a pin serves. It is stored as a JSON list."""

    act: str
    slots: list[Any]
    fixed: dict[str, str]
    """The values that it is for, by placeholder."""
    suits: dict[str, str]
    """What its wording may agree with, such as whether a number is 1."""

    @staticmethod
    def of(stored: str) -> "_Key":
        fields: list[Any] = [*json.loads(stored), {}, {}]  # The last two are optional.
        act, slots, fixed, suits = fields[:4]
        return _Key(act, slots, dict(fixed), dict(suits))


@attrs.frozen
class Pins:
    pieces: dict[str, list[str]]
    """Plain text and placeholders in turn, by key."""
    kinds: ValueKinds
    is_english: bool

    def __attrs_post_init__(self) -> None:
        for stored in self.pieces:
            _Key.of(stored)  # Raises if a model file has a malformed key.

    def add(self, input: AnyMR, sentence: str, fixed: Collection[str]) -> None:
        """The sentence must hold every verbatim value, but those of the `fixed` attributes."""
        sentence = "\n".join(" ".join(line.split()) for line in sentence.strip().splitlines())
        if not sentence:
            raise InputError("the sentence is empty")
        key, values = self._key(input, fixed), self._values(joint(input))
        free = {name: item for name, item in values.items() if name not in key.fixed}
        pieces, position = [], 0
        for (start, stop), name in sorted(self._places(joint(input), free, sentence).items()):
            pieces += [sentence[position:start], name]
            position = stop
        pieces.append(sentence[position:])
        heeded = {"shape"}
        for before, name, after in zip(pieces[::2], pieces[1::2], pieces[2::2], strict=False):
            heeded.add(f"{name} is a list")
            if _may_agree(free[name].attribute, before, after):
                heeded.add(f"{name} counts")
            if word_suiting_a_sound(before) and not self.is_english:
                heeded.add(f"{name} sounds")
        suits = {name: trait for name, trait in key.suits.items() if name in heeded}
        stored = json.dumps(key._replace(suits=suits))
        self.pieces.pop(stored, None)
        self.pieces[stored] = pieces

    def _places(self, mr: MR, free: dict[str, Item], sentence: str) -> dict[Stretch, str]:
        # A fixed value takes part in the search, as it may hold a free one.
        matches = find_items([*free.values(), *self.kinds.items(mr)], fold(sentence))
        times = Counter(fold(item.value) for item in free.values())
        places = {}
        for (name, (_, value)), match in zip(free.items(), matches, strict=False):
            if not match.exact:
                raise InputError(
                    f"the sentence must have the value {value!r} as it stands, "
                    "or be pinned for that value alone"
                )
            if len(match.places) > 1 or times[fold(value)] > 1:
                raise InputError(
                    f"can't tell which {value!r} is which: say each value once, "
                    "or pin an MR with other values"
                )
            places[match.places[0]] = name
        return places

    def remove(self, input: AnyMR, fixed: Collection[str]) -> None:
        wanted = self._key(input, fixed).fixed
        if not (found := [one for one, key in self._serving(input).items() if key.fixed == wanted]):
            values = " with these values" if fixed else ""
            raise InputError(f"no wording is pinned for MRs of this shape{values}")
        for stored in found:
            del self.pieces[stored]

    def sentence(self, input: AnyMR) -> str | None:
        """Of the pins that serve it, the one with the most fixed values wins, then the latest."""
        serving = self._serving(input)
        if not serving or any(is_impossible_date(item.value) for item in joint(input).items):
            return None
        pieces = self.pieces[max(reversed(serving), key=lambda one: len(serving[one].fixed))]
        text, values = "", self._values(joint(input))
        for plain, name in itertools.zip_longest(pieces[::2], pieces[1::2]):
            text += plain
            if name in values:
                value = values[name].value
                text = (english.with_article_for(text, value) if self.is_english else text) + value
        return text

    def _serving(self, input: AnyMR) -> dict[str, _Key]:
        if not self.pieces:
            return {}
        own = self._key(input, {item.attribute for item in joint(input).items})
        start = json.dumps(own[:2]).removesuffix("]")
        keys = {stored: _Key.of(stored) for stored in self.pieces if stored.startswith(start)}
        return {
            stored: key
            for stored, key in keys.items()
            if key.fixed.items() <= own.fixed.items() and key.suits.items() <= own.suits.items()
        }

    def _key(self, input: AnyMR, fixed: Collection[str]) -> _Key:
        """With all that any wording might agree with."""
        mr = joint(input)
        attributes = [item.attribute for item in mr.items]
        for attribute in sorted(set(fixed) - set(attributes)):
            raise InputError(f"in this MR: {unknown('attribute', attribute, attributes)}")
        values = self._values(mr)
        suits = {"shape": str(shape_of(input))} if parts_of(input)[1:] else {}
        for name, item in values.items():
            value = value_of(item)
            is_number = value.counts(lambda _: True)
            count = "one" if value.counts(lambda number: number == 1) else "other"
            suits[f"{name} counts"] = f"{count} {self.kinds.slot(item).value}" if is_number else ""
            suits[f"{name} is a list"] = str(len(value.given) > 1)
            suits[f"{name} sounds"] = str(sound(item.value).start)
        own = {name: fold(item.value) for name, item in values.items() if item.attribute in fixed}
        return _Key(mr.act, list(map(self.kinds.plain_slot, self._items(mr))), own, suits)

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


def _may_agree(attribute: str, before: str, after: str) -> bool:
    """Whether other words may agree with a number here. In "order 1" or "#1", it is only a name."""
    last = "".join(words_of(before)[-1:])
    if before.endswith("#") or last in words_of(attribute.replace("_", " ")):
        return False
    return last in _COPULAS or after.lstrip()[:1].isalpha()
