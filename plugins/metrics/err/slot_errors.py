"""Finds the faults of a text, and decides from people's own texts which items it can judge."""

import functools
import re
import zlib
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from il_nlg.core import Corpus, Row
from il_nlg.plugins.metrics.err.plain_words import meaning_of_item
from il_nlg.plugins.metrics.err.roles import Roles
from il_nlg.plugins.metrics.err.slot_reader import ACT, CONTRADICTED, Sample, SlotReader
from il_nlg.plugins.metrics.err.verbatim import Surplus
from il_nlg.plugins.nlg import NO, YES, AnyMR, Item, Triples, items_of, parts_of, protocol_of

STUDIED, MOST_STUDIED = 3000, 12_000
"""So many of a corpus's texts are studied, and more for its rare acts and attributes."""
ENOUGH = 120
"""An act or attribute is rare until the studied texts have it this often."""
FOUND_SHARE = 0.8
"""A value is judged if it is found in this share of people's texts for it."""
FOUND_SHARE_OF_OTHERS = 0.85
"""The same for an act or a question, whose wording is freer, so that a miss says less."""
PRIOR_ROWS = 4
"""A value's share is pulled towards its attribute's as if by this many rows."""
RARELY = 0.02
"""What more of people's texts do than this share is a habit, not a fault."""
VERY_RARELY = 0.002
"""The same for what is harmless more often than not, such as a name again in a later sentence."""


class Verdict(NamedTuple):
    faults: tuple[str, ...]
    judged: int
    """How many items were looked for."""


class SlotErrors:
    def __init__(self, corpus: Corpus) -> None:
        self._protocol = protocol_of(corpus)
        rows = [row for split in corpus.splits.values() for row in split]
        mrs = {row.input for row in rows}
        self._reader = reader = SlotReader(corpus, mrs, _studied(rows))
        self.source = reader.patterns.source
        self._seen: Counter[Hashable] = Counter()
        self._found: Counter[Hashable] = Counter()
        self._contradicted: Counter[Hashable] = Counter()
        for number, sample in enumerate(reader.samples):
            unsaid = reader.unsaid(sample, number)
            for at, item in enumerate(sample.items):
                for key in (_kind(item), meaning_of_item(item)):
                    self._seen[key] += 1
                    self._found[key] += at not in unsaid
                    self._contradicted[key] += unsaid.get(at) == CONTRADICTED
        self._learn_habits(reader.samples)
        self._is_judged = functools.cache(self._can_judge)
        self._roles = Roles([(one.items, one.mentions) for one in reader.samples], self._is_judged)
        items = {item for mr in mrs for item in reader.items(mr)}
        self.skipped = sorted({_name(item) for item in items if not self._is_judged(item)})
        """The acts and attributes of which some or all items are not judged."""
        self.judge = functools.lru_cache(2**16)(self._judge)

    @staticmethod
    def of(corpus: Corpus) -> "SlotErrors":
        if "slot errors" not in corpus.cache:
            corpus.cache["slot errors"] = SlotErrors(corpus)
        return corpus.cache["slot errors"]

    def coverage(self, mr: AnyMR) -> list[bool]:
        """For each item, whether it is judged."""
        return [self._is_judged(item) for item in self._reader.items(mr)]

    def _learn_habits(self, samples: Sequence[Sample]) -> None:
        """Stray numbers, negated values and repeated names are no fault where people have them."""
        strays = Counter(one for sample in samples for one in set(sample.mentions.numerals))
        self._usual_numbers = {
            one for one, n in strays.items() if n > VERY_RARELY * len(samples) + 1
        }
        odd = sum(not self._usual_numbers.issuperset(one.mentions.numerals) for one in samples)
        self._numbers_count = odd <= RARELY * len(samples)
        uses = Counter(item.attribute for sample in samples for item in sample.items)
        repeats = (one for sample in samples for one in sample.mentions.surplus if one.repeated)
        again = Counter(name for one in repeats if one.apart for name in one.attributes)
        self._said_again = {name for name, n in again.items() if n > VERY_RARELY * uses[name]}
        acts = Counter(act for sample in samples for act in sample.acts)
        negating = Counter(act for one in samples if _negated_values(one) for act in one.acts)
        # "Anything else today?" names no date.
        idioms = Counter(
            (act, one.words)
            for sample in samples
            for one in sample.mentions.surplus
            for act in set(sample.acts)
            if not one.repeated and one.literal
        )
        self._idioms = {key for key, n in idioms.items() if n > RARELY * acts[key[0]] + 1}
        self._negating_acts = {act for act, n in negating.items() if n > RARELY * acts[act]}

    def _can_judge(self, item: Item) -> bool:
        listed, literal = self._protocol.counted, item.special is None and item.attribute != ACT
        if literal and listed is not None:
            return item.attribute in listed or self._reader.is_declared(item)
        if self._reader.is_declared(item):
            return True
        seen, found = self._seen[meaning_of_item(item)], self._found[meaning_of_item(item)]
        # A value of an attribute that no studied text has is expected to be copied.
        prior = 1 if literal else 0
        usual = (self._found[_kind(item)] + prior) / max(self._seen[_kind(item)] + prior, 1)
        needed = FOUND_SHARE if literal or item.special in (YES, NO) else FOUND_SHARE_OF_OTHERS
        return found == seen > 0 or found + PRIOR_ROWS * usual >= needed * (seen + PRIOR_ROWS)

    def _judge(self, mr: AnyMR, text: str) -> Verdict:
        reader = self._reader
        numbered = _number_placeholders(mr, text) if self._protocol.name == "bagel" else text
        sample = reader.read(mr, numbered)
        items, unsaid = sample.items, reader.unsaid(sample)
        if self._negating_acts.isdisjoint(sample.acts):
            unsaid |= dict.fromkeys(_negated_values(sample), CONTRADICTED)
        # Each subject of some triples may be named in every sentence about it.
        surplus = [
            one
            for one in (*sample.mentions.surplus, *reader.strays(sample))
            if self._is_fault(one, sample.acts) and not (one.repeated and isinstance(mr, Triples))
        ]
        if self._numbers_count:
            numeric = frozenset(i.attribute for i in items if re.search(r"\d", i.value))
            strays = (one for one in sample.mentions.numerals if one not in self._usual_numbers)
            surplus += [Surplus(one, numeric) for one in strays]
        faults = []
        for number, fault in sorted(unsaid.items()):
            if self._is_judged(item := items[number]) or self._is_flip(item, fault):
                rivals = [x for x in surplus if item.attribute in x.attributes and not x.repeated]
                if rivals:  # another value in its place is one fault, not two
                    surplus.remove(rivals[0])
                faults.append(f"{CONTRADICTED if rivals else fault}: {_show(item)}")
        # A bare X has no identity, so it can't be in the wrong place.
        if numbered == text and (pair := self._roles.swapped(items, sample.mentions)):
            faults.append(f"swapped: {' and '.join(_show(items[number]) for number in pair)}")
        faults += [f"{'repeated' if one.repeated else 'invented'}: {one.words}" for one in surplus]
        return Verdict(tuple(faults), sum(map(self._is_judged, items)))

    def _is_flip(self, item: Item, fault: str) -> bool:
        """Where people often omit a yes or no, it is still a fault to say the opposite."""
        meaning = meaning_of_item(item)
        misread = self._contradicted[meaning] > (1 - FOUND_SHARE) * self._seen[meaning]
        return fault == CONTRADICTED and item.special in (YES, NO) and not misread

    def _is_fault(self, surplus: Surplus, acts: Sequence[str]) -> bool:
        if not surplus.repeated and any((act, surplus.words) in self._idioms for act in acts):
            return False
        if surplus.repeated and surplus.apart and surplus.attributes <= self._said_again:
            return False
        if surplus.literal:
            listed = self._protocol.counted
            return listed is None or not listed.isdisjoint(surplus.attributes)
        return not self._reader.patterns.everyday.fullmatch(surplus.words)


def _studied(rows: Iterable[Row]) -> list[Row]:
    """A sample that does not depend on the order of the rows, or on how they are split."""
    studied: list[Row] = []
    counts: Counter[Hashable] = Counter()
    kinds = functools.cache(
        lambda mr: {*(part.act for part in parts_of(mr)), *map(_kind, items_of(mr))}
    )
    for row in sorted(rows, key=lambda row: zlib.crc32(f"{row.reference}{row.input}".encode())):
        if len(studied) < STUDIED or any(counts[one] < ENOUGH for one in kinds(row.input)):
            studied.append(row)
            counts.update(kinds(row.input))
    return studied[:MOST_STUDIED]


def _kind(item: Item) -> Hashable:
    """Items of one kind are worded alike, so a rare one is taken to be like the others."""
    if item.attribute == ACT:
        return ACT, item.value, None
    return item.attribute, YES if item.special == NO else item.special, None


def _negated_values(sample: Sample) -> list[int]:
    """The values that stand in a negated clause, though the MR has nothing to deny."""
    if any(item.special not in (None, YES) or item.attribute == ACT for item in sample.items):
        return []
    marks, places = sample.utterance.marks, sample.mentions.places
    return [n for n, some in places.items() if all(marks[start] == NO for start, _ in some)]


def _name(item: Item) -> str:
    return item.value if item.attribute == ACT else item.attribute


def _show(item: Item) -> str:
    return item.value if item.attribute == ACT else f"{item.attribute}={item.value}".rstrip("=")


def _number_placeholders(mr: AnyMR, text: str) -> str:
    """Read each bare X as one of the X1, X2... that the text lacks."""
    values = [item.value for item in items_of(mr) if re.fullmatch(r"X\d+", item.value)]
    spare = (value for value in values if value.lower() not in text.lower())
    return re.sub(r"\b[Xx]\b", lambda _: next(spare, "X1"), text)
