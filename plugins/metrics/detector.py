"""Decides from people's own texts what can be counted in a corpus, and finds the faults."""

import functools
import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import attrs

from il_nlg.core import Corpus, Row
from il_nlg.plugins.metrics.cues import learn_cues, phrases
from il_nlg.plugins.metrics.keywords import EVERYDAY, keywords_for
from il_nlg.plugins.metrics.reading import (
    Extra,
    Meaning,
    Reader,
    Reading,
    list_parts,
    meaning_of,
    split_words,
    whole_words,
)
from il_nlg.plugins.metrics.spelling import Spelling
from il_nlg.plugins.systems.generation import MR, NO, YES, Item, protocol_of

SAMPLE = 5000
"""The most texts that are studied."""
COUNTED_SHARE = 0.8
"""A value counts if it can be found in this share of its texts."""
RELIABLE_SHARE = 0.9
STRAY_SHARE = 0.005
"""A value is an everyday word if this share of all texts have it without meaning it."""
REPEATED_SHARE = 0.25


class Verdict(NamedTuple):
    faults: tuple[str, ...]
    counted: int


class Detector:
    def __init__(self, corpus: Corpus) -> None:
        self._protocol = protocol_of(corpus)
        rows = [row for split in corpus.splits.values() for row in split]
        items = {item for mr in {row.input for row in rows} for item in mr.items}
        respell = Spelling.of(corpus).respell
        self._words = functools.lru_cache(2**16)(lambda text: split_words(respell(text)))
        keywords, self._reader = self._declared_reader(items)
        declared = self._protocol.signals or self._protocol.keywords or self._protocol.counted
        self.source = "+".join(filter(None, (declared and "declared", keywords))) or "learned"
        # Sorted, so that the way the rows are split changes nothing.
        rows = sorted(rows, key=lambda row: row.reference)[:: -(-len(rows) // SAMPLE) or 1]
        readings = [self._reader.read(row.input, row.reference) for row in rows]
        self._everyday = self._everyday_words(rows, readings)
        self._anchor_everyday_values(rows)
        self._cues = self._learn_cues(rows, readings)
        self._seen: Counter[object] = Counter()
        self._found: Counter[object] = Counter()
        for row, reading in zip(rows, readings, strict=True):
            unsaid = self._unsaid(row.input, reading)
            for item in filter(_has_value, row.input.items):
                for key in (item.attribute, meaning_of(item)):
                    self._seen[key] += 1
                    self._found[key] += item not in unsaid
        self.uncounted = sorted(
            {item.attribute for item in items if _has_value(item) and not self._counts(item)}
        )
        self.judge = functools.cache(self._judge)

    @staticmethod
    def of(corpus: Corpus) -> "Detector":
        if "detector" not in corpus.cache:
            corpus.cache["detector"] = Detector(corpus)
        return corpus.cache["detector"]

    def _declared_reader(self, items: set[Item]) -> tuple[str, Reader]:
        name, table = keywords_for({item.attribute for item in items}, self._protocol.name)
        patterns = {
            (a, YES): "|".join(map(re.escape, w)) for a, w in self._protocol.signals.items()
        }
        for (attribute, value), others in self._protocol.keywords.items():
            meaning = meaning_of(Item(attribute, value))
            itself = (
                patterns.get(meaning) if meaning[1] in (YES, NO) else re.escape(self._words(value))
            )
            patterns[meaning] = "|".join(filter(None, (*others, itself)))
        keywords, signals = {}, defaultdict[str, dict[str, re.Pattern[str]]](dict)
        for (attribute, value), pattern in (patterns | dict(table)).items():
            if value in (YES, NO):
                signals[attribute][value] = whole_words(pattern)
            else:
                keywords[attribute, value] = whole_words(pattern)
        present = {item.attribute for item in items}
        reader = Reader(
            self._words, keywords, {a: one for a, one in signals.items() if a in present}
        )
        for item in sorted(items):
            if item.special is None and meaning_of(item) not in keywords:
                for part in filter(None, list_parts(self._words(item.value))):
                    known = reader.known.setdefault(part.split()[0], {})
                    known[part] = known.get(part, frozenset()) | {item.attribute}
        return name, reader

    def _everyday_words(self, rows: Sequence[Row], readings: Sequence[Reading]) -> set[str]:
        """Values such as "good" and "a", which are no fault where they stand without a reason."""
        meant = Counter(
            part
            for row in rows
            for item in row.input.items
            for part in list_parts(self._words(item.value))
        )
        extras = Counter(
            (one.words, one.repeated)
            for reading in readings
            for one in reading.extras
            if one.literal
        )
        everyday = set()
        for (words, repeated), count in extras.items():
            unmeant = min(meant[words], STRAY_SHARE * len(rows))
            if count > (1 + REPEATED_SHARE * meant[words] if repeated else unmeant):
                everyday.add(words)
        everyday |= {words for words in meant if len(words) == 1 and words.isalpha()}
        for words in everyday:
            self._reader.known.get(words.split()[0], {}).pop(words, None)
        return everyday

    def _anchor_everyday_values(self, rows: Sequence[Row]) -> None:
        """Look for these beside their attribute's name only, if that is where people put them."""
        uses = [
            (row, item)
            for row in rows
            for item in row.input.items
            if self._words(item.value) in self._everyday
        ]
        seen = Counter(meaning_of(item) for _, item in uses)
        trial = attrs.evolve(self._reader, anchored=set(seen), keywords={}, signals={}, known={})
        lost = Counter(
            meaning_of(item)
            for row, item in uses
            if item in trial.read(row.input, row.reference).missing
        )
        self._reader.anchored = {m for m, n in seen.items() if lost[m] <= (1 - RELIABLE_SHARE) * n}

    def _learn_cues(
        self, rows: Sequence[Row], readings: Sequence[Reading]
    ) -> dict[Meaning, frozenset[str]]:
        unsaid = [
            {
                meaning_of(item)
                for item in self._unfound(row.input, reading)
                if not self._declared(item)
            }
            for row, reading in zip(rows, readings, strict=True)
        ]
        if self._protocol.counted is not None or not any(unsaid):
            return {}
        texts = [phrases(one.rest, row.input.act) for row, one in zip(rows, readings, strict=True)]
        return learn_cues(texts, [set(map(meaning_of, row.input.items)) for row in rows], unsaid)

    def _declared(self, item: Item) -> bool:
        if item.special is not None:
            return item.attribute in self._reader.signals
        listed = item.attribute in (self._protocol.counted or ())
        return listed or meaning_of(item) in self._reader.keywords

    def _counts(self, item: Item) -> bool:
        if not _has_value(item):
            return False
        if self._declared(item) or self._protocol.counted is not None:
            return self._declared(item)
        meaning = meaning_of(item)
        seen, found = self._seen[meaning], self._found[meaning]
        if item.special is not None:
            return bool(seen) and found >= RELIABLE_SHARE * seen
        # A rare value leans on the rest of its attribute.
        rest = self._found[item.attribute] / (self._seen[item.attribute] or 1)
        return found == seen > 0 or (found + 4 * rest) / (seen + 4) >= COUNTED_SHARE

    def _unfound(self, mr: MR, reading: Reading) -> list[Item]:
        unsignalled = (i for i in mr.items if i.special in (YES, NO) and not self._declared(i))
        return [*filter(_has_value, reading.missing), *unsignalled]

    def _unsaid(self, mr: MR, reading: Reading) -> list[Item]:
        unfound = self._unfound(mr, reading)
        said = phrases(reading.rest, mr.act) if unfound and self._cues else set()
        return [item for item in unfound if said.isdisjoint(self._cues.get(meaning_of(item), ()))]

    def _judge(self, mr: MR, text: str) -> Verdict:
        if self._protocol.name == "bagel":
            text = _number_placeholders(mr, text)
        reading = self._reader.read(mr, text)
        extras = [one for one in reading.extras if self._is_fault(one)]
        faults = [f"contradicted: {_show(item)}" for item in reading.flipped]
        for item in filter(self._counts, self._unsaid(mr, reading)):
            rival = next(
                (e for e in extras if item.attribute in e.attributes and not e.repeated), None
            )
            if rival:
                extras.remove(rival)
            wrong = rival or self._has_rival_cue(item, mr, reading)
            faults.append(f"{'contradicted' if wrong else 'left out'}: {_show(item)}")
        faults += [f"{'repeated' if one.repeated else 'invented'}: {one.words}" for one in extras]
        return Verdict(tuple(faults), sum(map(self._counts, mr.items)))

    def _is_fault(self, extra: Extra) -> bool:
        if not extra.literal:
            return not EVERYDAY.fullmatch(extra.words)
        counted = self._protocol.counted
        return extra.words not in self._everyday and bool(
            counted is None or counted & extra.attributes
        )

    def _has_rival_cue(self, item: Item, mr: MR, reading: Reading) -> bool:
        rivals = (cues for (name, _), cues in self._cues.items() if name == item.attribute)
        return not phrases(reading.rest, mr.act).isdisjoint(itertools.chain(*rivals))


def _has_value(item: Item) -> bool:
    """`dont_care`, `none` and empty values have no wording of their own to look for."""
    return item.special in (None, YES, NO)


def _show(item: Item) -> str:
    return f"{item.attribute}={item.value}"


def _number_placeholders(mr: MR, text: str) -> str:
    """Read each bare X as one of the X1, X2... that the text lacks."""
    values = [item.value for item in mr.items if re.fullmatch(r"X\d+", item.value)]
    spare = (value for value in values if value.lower() not in text.lower())
    return re.sub(r"\b[Xx]\b", lambda _: next(spare, "X1"), text)
