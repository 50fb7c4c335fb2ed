"""Values, spelling and pins, for a system that chooses its words in its own way.

Such a system sees whole inputs, and texts as drafts: words as they are written, with a placeholder
such as `<Oak Inn>` for each verbatim value.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import attrs
import cattrs.preconf.json

from il_nlg.core import Row
from il_nlg.plugins.nlg import english
from il_nlg.plugins.nlg.approved.pins import Pins
from il_nlg.plugins.nlg.delexicalise import Delexicalised, MatchedRow
from il_nlg.plugins.nlg.finding import find_exact
from il_nlg.plugins.nlg.frames import is_placeholder
from il_nlg.plugins.nlg.learning import ValueLearner
from il_nlg.plugins.nlg.mr.types import MR, SUBJECT, AnyMR, Item, parts_of
from il_nlg.plugins.nlg.orthography import Orthography
from il_nlg.plugins.nlg.values import ValueKinds, find_items, learn_joins_and_specials
from il_nlg.plugins.nlg.words import fold, tokens

SHORTEST_REPEATED = 4
"""A shorter value that stands twice in a text may be an ordinary word the other time, as `a` is."""
CODED_SHARE = 0.5
"""An attribute whose values stand in a smaller share of its texts holds codes, such as intents."""


class Draft(NamedTuple):
    parts: tuple[MR, ...]
    """With their items as this text says them."""
    words: tuple[str, ...]


@attrs.frozen
class Copying:
    kinds: ValueKinds
    orthography: Orthography
    coded: set[str]
    """The attributes whose values are put into words even if training never had them."""
    pinned: dict[str, list[str]] = attrs.field(factory=dict)

    @staticmethod
    def learn(
        rows: Sequence[Row], verbatim: Collection[str], worded: Collection[str]
    ) -> tuple["Copying", list[Draft]]:
        """Also each row's draft. The attributes `verbatim` and `worded` are the user's choice."""
        single = [attrs.evolve(row, input=part) for row in rows for part in parts_of(row.input)]
        learner = ValueLearner({*verbatim, SUBJECT}, worded)
        kinds = learner.learn_kinds(single)
        learn_joins_and_specials(kinds, single)
        said = [_parts(kinds, row.input, fold(row.reference)) for row in rows]
        matched = list(map(_matched, rows, said))
        written, orthography, _ = learner.learn_wording(kinds, matched)
        copying = Copying(kinds, orthography, _coded(matched) - {*learner.verbatim} | {*worded})
        return copying, list(map(Draft, said, map(copying._words, matched, written)))

    def save(self) -> dict[str, Any]:
        converter = cattrs.preconf.json.make_converter(unstruct_collection_overrides={set: sorted})
        return converter.unstructure(self)

    @staticmethod
    def load(values: Mapping[str, Any]) -> "Copying":
        return cattrs.preconf.json.make_converter().structure(values, Copying)

    def parts(self, input: AnyMR) -> tuple[MR, ...]:
        """Single acts, with their numbers, dates and lists rendered."""
        return _parts(self.kinds, input, None)

    def is_copied(self, item: Item) -> bool:
        return self.kinds.plain_slot(item).verbatim and item.attribute not in self.coded

    def clings(self, word: str) -> bool:
        """Whether no space comes before it."""
        return word in self.orthography.joins_left

    def write(self, words: Sequence[str]) -> tuple[str, str]:
        """The text of a draft, and its bare tokens."""
        values = {word: [word[1:-1]] for word in words if is_placeholder(word)}
        if self.orthography.english:
            words = ["a" if word == "an" else word for word in words]
        bare = [word if word in values else fold(word) for word in words]
        return self.orthography.write(words, values)[0], self.orthography.write(bare, values)[1]

    def pin(self, mr: AnyMR, sentence: str, fixed: Collection[str]) -> None:
        self.pins.add(mr, sentence, fixed)

    def unpin(self, mr: AnyMR, fixed: Collection[str]) -> None:
        self.pins.remove(mr, fixed)

    def pinned_for(self, mr: AnyMR) -> str | None:
        return self.pins.sentence(mr)

    @property
    def pins(self) -> Pins:
        return Pins(self.pinned, self.kinds, self.orthography.english)

    def _words(self, row: MatchedRow, written: Delexicalised) -> tuple[str, ...]:
        places = {written.spans[position]: item for position, item in written.values.items()}
        for item, match in zip(row.items, row.matches, strict=True):
            is_itself = not match.inflected and len(item.value) >= SHORTEST_REPEATED
            if is_itself and item in places.values():
                places |= dict.fromkeys(match.places, item)
        text, words, position = row.row.reference, list[str](), 0
        for start, stop in [*sorted(places), (len(text), len(text))]:
            for word in (text[first:last] for first, last in tokens(text, position, start)):
                if words and self.orthography.is_suffix(word) and words[-1].isalpha():
                    word = english.with_suffix(words.pop(), word[1:])
                words.append(word)
            if item_here := places.get((start, stop)):
                words.append(f"<{item_here.value}>")
            position = stop
        return (*words, *self.orthography.final_stop(row.row.input.act, list(map(fold, words))))


def _parts(kinds: ValueKinds, input: AnyMR, text: str | None) -> tuple[MR, ...]:
    return tuple(MR(part.act, kinds.items(part, text)) for part in parts_of(input))


def _matched(row: Row, parts: Sequence[MR]) -> MatchedRow:
    """The row as one MR, whose act is that of the text's end."""
    items = tuple(item for part in parts for item in part.items)
    whole = attrs.evolve(row, input=MR(parts[-1].act, items), annotation=None)
    text = fold(row.reference)
    return MatchedRow(whole, text, items, find_items(items, text))


def _coded(rows: Sequence[MatchedRow]) -> set[str]:
    """A code is one word, so names and numbers that writers often reword are not taken for any."""
    uses, found, values = Counter[str](), Counter[str](), set[Item]()
    for row in rows:
        for item, match in zip(row.items, row.matches, strict=True):
            if item.special is None:
                uses[item.attribute] += 1
                found[item.attribute] += bool(
                    match.places or find_exact(row.text, fold(item.value))
                )
                values.add(item)
    spaced = {item.attribute for item in values if " " in item.value or not item.value[0].isalpha()}
    return {name for name, count in uses.items() if found[name] < CODED_SHARE * count} - spaced
