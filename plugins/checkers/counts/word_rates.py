"""How often each concept of an MR brings each word, and each pair of words, into a text.

This is IBM Model 1 with Poisson counts. The rates of an MR's concepts add up, and are fitted by
expectation maximisation (EM), so a concept gets credit only for what the others don't explain.
"""

import functools
import itertools
import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import Literal, NamedTuple, TypeVar

import attrs
import numpy as np

from il_nlg.core import Array, Ragged
from il_nlg.plugins.checkers.counts.reading import STOP, Fact, Reading
from il_nlg.plugins.nlg.mr.types import MR

PASSES = 8
"""Of EM. Later ones only let rare concepts take rare words for themselves."""
DISCOUNT = 0.4
"""Taken off each expected count in the later passes, as two things may meet once by chance."""
CHANCE_SHARE, CHANCE_COUNT = 0.03, 0.3
"""Any text may have any phrase: at this share of its count in the corpus, plus this count."""
LEAST_RATE = 0.003
"""Lower rates are not kept, which keeps model files small."""
MOST_PHRASES, MOST_CONCEPTS = 8000, 1000
"""The commonest are kept. Their table is dense in memory."""
MOST_SILENCE = 2.0
"""Signal words come together, so the absence of more than so many says no more."""

Key = TypeVar("Key", bound=Hashable)


class Concept(NamedTuple):
    """Something that an MR may have. A `special` is a value such as yes or no."""

    kind: Literal["any MR", "act", "bare act", "attribute", "another", "special", "reworded"]
    name: str = ""
    """Of the act or the attribute. A value without a name stands for that of any attribute."""
    value: str = ""


def concepts_of_value(fact: Fact) -> list[Concept]:
    """Those of its own attribute and of any. A value that is said as it stands brings no words."""
    if fact.special is not None:
        return [Concept("special", name, fact.special) for name in (fact.attribute, "")]
    if fact.said:
        return []
    return [Concept("reworded", name, " ".join(fact.words)) for name in (fact.attribute, "")]


def concept_of_act(part: MR) -> Concept:
    return Concept("act" if part.items else "bare act", part.act)


def _concepts(reading: Reading) -> list[Concept]:
    concepts = [Concept("any MR"), *(concept_of_act(part) for part in reading.parts if part.act)]
    listed = set()
    for fact in reading.facts:
        concepts += [Concept("attribute", fact.attribute), *concepts_of_value(fact)]
        # A list's "and" and plurals are owed to its further values, or one value would lack them.
        if (fact.part, fact.attribute) in listed:
            concepts.append(Concept("another", fact.attribute))
        listed.add((fact.part, fact.attribute))
    return concepts


def _phrases(stems: Sequence[str]) -> list[str]:
    """Each stem, and then each pair of neighbours."""
    pairs = itertools.pairwise([STOP, *stems])
    return [*stems, *(f"{first} {second}" for first, second in pairs if second != STOP)]


@attrs.frozen(eq=False, slots=False)
class WordRates:
    phrases: list[str]
    concepts: list[Concept]
    cells: Array
    """The flat positions in `table` that are not zero."""
    rates: Array
    """The numbers in those cells."""
    chance: Array
    """Each phrase's rate whatever the MR. The last is for unknown phrases."""
    rows: Array
    """How many training rows had each concept."""
    signal_share: float = 0.4
    """A word signals a concept that accounts for this share of its uses."""

    def __attrs_post_init__(self) -> None:
        phrases, concepts = len(self.phrases), len(self.concepts)
        if phrases > MOST_PHRASES or concepts > MOST_CONCEPTS:
            raise ValueError("the table of rates is too large")
        if (len(self.chance), len(self.rows)) != (phrases + 1, concepts):
            raise ValueError("the tables of rates don't fit together")
        if (self.chance <= 0).any() or (self.rows <= 0).any() or (self.table < 0).any():
            raise ValueError("a rate is too low")

    @functools.cached_property
    def table(self) -> Array:
        """The rates by phrase and concept. The last line, all zeros, is for unknown phrases."""
        table = np.zeros((len(self.phrases) + 1, len(self.concepts)), np.float32)
        table.flat[self.cells] = self.rates
        return table

    @functools.cached_property
    def phrase_totals(self) -> Array:
        """How many phrases each concept is expected to bring."""
        return self.table.sum(axis=0)

    @functools.cached_property
    def word_totals(self) -> Array:
        """How many words each concept is expected to bring."""
        return self.table[self._is_word].sum(axis=0)

    @functools.cached_property
    def signals(self) -> Array:
        """By phrase and concept: whether it is a word that texts mostly owe to that concept."""
        uses = self.table * self.rows.astype(np.float32)
        owed = uses > self.signal_share * uses.sum(axis=1, keepdims=True)
        return owed & self._is_word[:, None]

    @functools.cached_property
    def signal_totals(self) -> Array:
        """How many of its signal words each concept is expected to bring."""
        return (self.table * self.signals).sum(axis=0)

    def lines(self, phrases: Iterable[str]) -> list[int]:
        """Their lines in `table`. An unknown phrase gets the last."""
        return [self._line.get(phrase, -1) for phrase in phrases]

    def columns(self, concepts: Iterable[Concept]) -> list[int]:
        """The columns in `table` of those concepts that training had."""
        return [self._column[concept] for concept in concepts if concept in self._column]

    @functools.cached_property
    def _line(self) -> dict[str, int]:
        return {phrase: line for line, phrase in enumerate(self.phrases)}

    @functools.cached_property
    def _column(self) -> dict[Concept, int]:
        return {concept: column for column, concept in enumerate(self.concepts)}

    @property
    def _is_word(self) -> Array:
        return np.array([*(" " not in phrase for phrase in self.phrases), False])


def learn_word_rates(readings: Sequence[Reading]) -> WordRates:
    phrases, texts = _numbered([_phrases(one.stems) for one in readings], MOST_PHRASES)
    concepts, mrs = _numbered([_concepts(one) for one in readings], MOST_CONCEPTS)
    rows = np.bincount(mrs.values, minlength=len(concepts))
    uses = np.bincount(texts.values, minlength=len(phrases) + 1)
    chance = (CHANCE_SHARE * uses + CHANCE_COUNT) / max(len(readings), 1)

    # A link joins one use of a phrase in a text to one concept of that text's MR.
    links = mrs.take(texts.owners)
    use_of_link = links.owners
    positions = texts.values[use_of_link].astype(np.int64) * len(concepts) + links.values
    cells, cell_of_link = np.unique(positions, return_inverse=True)
    rates = np.ones(len(cells))
    for number in range(PASSES):
        linked = rates[cell_of_link]
        expected = np.bincount(use_of_link, linked, len(texts.values)) + chance[texts.values]
        counts = np.bincount(cell_of_link, linked / expected[use_of_link], len(cells))
        if number >= PASSES // 2:
            counts = np.maximum(counts - DISCOUNT, 0)
        rates = counts / (rows[cells % len(concepts)] + 1)
    kept = rates >= LEAST_RATE
    cells, rates = cells[kept].astype(np.int32), rates[kept].astype(np.float16)
    return WordRates(phrases, concepts, cells, rates, chance.astype(np.float32), rows)


def _numbered(lists: Sequence[list[Key]], most: int) -> tuple[list[Key], Ragged]:
    """The keys that at least two of the lists have, and each list as numbers of those."""
    counts = Counter(itertools.chain.from_iterable(map(dict.fromkeys, lists)))
    kept = [key for key, count in counts.most_common(most) if count > 1]
    number = {key: place for place, key in enumerate(kept)}
    return kept, Ragged.of([[number[key] for key in own if key in number] for own in lists])


class Alignment:
    """How far the concepts of one MR account for the phrases of one text."""

    def __init__(self, model: WordRates, reading: Reading) -> None:
        self._model, self._length = model, len(reading.words)
        self._lines = model.lines(_phrases(reading.stems))
        self._rates, self._chance = model.table[self._lines], model.chance[self._lines]
        self.columns = model.columns(_concepts(reading))
        self._expected = self._rates[:, self.columns].sum(axis=1) + self._chance

    @property
    def novelty(self) -> float:
        """The log of one more than the number of the text's phrases that training lacked."""
        return math.log1p(self._lines.count(-1))

    @property
    def excess_length(self) -> float:
        """The log of how many times longer the text is than the MR calls for."""
        # Three words are added to both, as a word or two more means little in a short text.
        return math.log((self._length + 3) / (self._model.word_totals[self.columns].sum() + 3))

    def gain(self, concepts: Iterable[Concept]) -> float:
        """How much of the text's log likelihood is owed to these concepts of the MR."""
        columns = self._model.columns(concepts)
        without = np.maximum(self._expected - self._rates[:, columns].sum(axis=1), self._chance)
        cost = self._model.phrase_totals[columns].sum()
        return float(np.log(self._expected / without).sum() - cost)

    def silence(self, concepts: Iterable[Concept]) -> float:
        """How many signal words these concepts should have brought, if the text has none."""
        columns = self._model.columns(concepts)
        if self._model.signals[self._lines][:, columns].any():
            return 0.0
        return min(float(self._model.signal_totals[columns].sum()), MOST_SILENCE)

    def association(self, concepts: Iterable[Concept]) -> Array:
        """For each word, how surely and how often these concepts bring it."""
        own = self._rates[: self._length, self._model.columns(concepts)].sum(axis=1)
        return (own / self._expected[: self._length]) ** 2 * np.sqrt(own)

    def gains_if_added(self) -> Array:
        """By phrase and concept, the gain in log likelihood if the MR had that concept too."""
        return np.log1p(self._rates / self._expected[:, None])

    def expected_count(self, stems: Iterable[str]) -> float:
        """How many of these stems the MR calls for, whether or not the text has them."""
        lines = self._model.lines(stems)
        brought = self._model.table[lines][:, self.columns].sum()
        return float(brought + self._model.chance[lines].sum())

    def explained(self) -> Array:
        """For each word, the log of how much likelier the MR makes it than chance does."""
        return np.log(self._expected / self._chance)[: self._length]
