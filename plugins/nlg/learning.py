"""From training rows to what is known of their values and spelling, for any system."""

import copy
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from typing import Literal, NamedTuple

import attrs

from il_nlg.core import InputError, Row, unknown
from il_nlg.plugins.nlg.delexicalise import Delexicalised, Delexicaliser, MatchedRow, uses_of_values
from il_nlg.plugins.nlg.english import looks_english
from il_nlg.plugins.nlg.minimal_pairs import (
    WORDINGS,
    find_agreement,
    find_codes,
    find_led_codes,
    lone_word,
)
from il_nlg.plugins.nlg.mr.types import SUBJECT, Item
from il_nlg.plugins.nlg.orthography import Orthography
from il_nlg.plugins.nlg.orthography_learning import learn_orthography
from il_nlg.plugins.nlg.rendering_choice import learn_renderings
from il_nlg.plugins.nlg.traits import Trait, Use, learn_traits
from il_nlg.plugins.nlg.values import OPEN_CLASS, ValueKinds, find_constants, find_lists
from il_nlg.plugins.nlg.words import fold

_CODE = re.compile(r"[^\W\d][\w-]*")
"""One word. A name or a number that a text lacks is more likely a slip."""


class Delexicalisation(NamedTuple):
    rows: list[Delexicalised]
    orthography: Orthography
    spares: Iterator[Delexicalised]
    """Rows with a placeholder in place of a constant, which teach how to say an unseen value."""


@attrs.frozen
class ValueLearner:
    """Holds the user's choices. A system calls `learn_kinds`, and then `learn_wording`."""

    verbatim: Collection[str] = ()
    """The attributes whose values are always said as they stand."""
    worded: Collection[str] = ()
    """The attributes whose values' wording is always learned."""
    lists: Collection[str] = ()
    """The attributes whose values are always split at commas."""
    renderings: bool = True
    traits: bool = False
    """Whether to find the values that change the words around them."""
    english: Literal["auto", "on", "off"] = "auto"

    def learn_kinds(self, rows: Sequence[Row]) -> ValueKinds:
        """Enough to find the values in texts: lists and renderings. Each row has a single `MR`."""
        attributes = {item.attribute for row in rows for item in row.input.items}
        for name in sorted({*self.verbatim, *self.worded, *self.lists} - {*attributes, SUBJECT}):
            raise InputError(f"system options: {unknown('attribute', name, attributes)}")
        lists = find_lists(rows) - {*self.verbatim, *self.worded} | set(self.lists)
        return ValueKinds({}, lists, learn_renderings(rows) if self.renderings else {})

    def learn_wording(self, kinds: ValueKinds, rows: Sequence[MatchedRow]) -> Delexicalisation:
        """Add the constants and traits to `kinds`, and take the other values out of the texts."""
        self._add_constants(kinds, rows)
        delexicaliser = Delexicaliser(kinds, rows)
        written = list(map(delexicaliser.delexicalise, rows))
        if self.english == "auto":
            is_english = looks_english([row.pair.words for row in written])
        else:
            is_english = self.english == "on"
        # The codes that are found next have wording of their own, which suits no other value.
        spares = delexicaliser.spares(rows, copy.deepcopy(kinds.constants))
        if self.traits:
            written = _Refiner(kinds, delexicaliser, rows, written, is_english).refined()
        return Delexicalisation(written, learn_orthography(written, is_english), spares)

    def _add_constants(self, kinds: ValueKinds, rows: Sequence[MatchedRow]) -> None:
        """Every attribute that may have constants gets an entry, even if it is empty."""
        found = find_constants(
            both for row in rows for both in zip(row.items, row.matches, strict=True)
        )
        chosen = [item for row in rows for item in row.items if item.attribute in self.worded]
        for item in (*chosen, *(_never_said(rows) if self.traits else ())):
            if item.special is None:
                found[item.attribute].add(fold(item.value))
        kinds.constants.update({name: found[name] for name in found if name not in self.verbatim})


def _never_said(rows: Sequence[MatchedRow]) -> Iterator[Item]:
    """The codes of a small class that stand in none of their texts, even if other codes do."""
    items = {item for row in rows for item in row.items}
    both = (one for row in rows for one in zip(row.items, row.matches, strict=True))
    said = {item for item, match in both if match.places}
    sizes = Counter(item.attribute for item in items)
    for item in items - said:
        if sizes[item.attribute] < OPEN_CLASS and _CODE.fullmatch(item.value):
            yield item


@attrs.define
class _Refiner:
    """Finds the values that need a slot of their own, and keeps the texts in step with them."""

    kinds: ValueKinds
    delexicaliser: Delexicaliser
    rows: Sequence[MatchedRow]
    written: list[Delexicalised]
    is_english: bool
    uses: dict[str, list[Use]] = attrs.field(init=False)

    def refined(self) -> list[Delexicalised]:
        self.uses = uses_of_values(self.written, self.is_english)
        for wording in WORDINGS:
            self._add_traits(partial(find_agreement, wording=wording))
            self._add_codes(partial(find_codes, wording=wording), self.kinds.constants)
        self._add_codes(find_led_codes, self.kinds.constants)
        # One value among codes shows no wording that would suit any other.
        self._add_codes(lone_word, [name for name, own in self.kinds.constants.items() if own])
        self._add_traits(learn_traits)
        return self.written

    def _add_traits(self, find: Callable[[Sequence[Use]], list[Trait]]) -> None:
        found = {name: traits for name, uses in self.uses.items() if (traits := find(uses))}
        for attribute, traits in found.items():
            self.kinds.traits.setdefault(attribute, []).extend(traits)
        self._update(found)

    def _add_codes(self, find: Callable[[Sequence[Use]], set[str]], among: Collection[str]) -> None:
        found = {name: codes for name in among if (codes := find(self.uses.get(name, ())))}
        for attribute, codes in found.items():
            self.kinds.constants[attribute] |= codes
        self._update(found)

    def _update(self, changed: Collection[str]) -> None:
        if not changed:
            return
        for number, row in enumerate(self.rows):
            if any(item.attribute in changed for item in row.items):
                self.written[number] = self.delexicaliser.delexicalise(row)
        self.uses = uses_of_values(self.written, self.is_english)
