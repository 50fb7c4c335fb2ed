"""Says inputs with the sentences of approved rows."""

import functools
import itertools
import unicodedata
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import cattrs

from il_nlg.plugins.nlg.approved.facts import Facts, Name, facts_of
from il_nlg.plugins.nlg.approved.features import orders_of
from il_nlg.plugins.nlg.approved.graph import Edge, Graph
from il_nlg.plugins.nlg.approved.guessing import ANYWHERE, Guesser
from il_nlg.plugins.nlg.approved.matches import Match, MatchedRow, find_matches
from il_nlg.plugins.nlg.approved.reading import Piece, Reading, Slot, read_rows, template_of
from il_nlg.plugins.nlg.approved.writing import MayBeCode, Place, Writer, places_in
from il_nlg.plugins.nlg.mr.syntax import format_mr, parse_mr
from il_nlg.plugins.nlg.mr.types import AnyMR
from il_nlg.plugins.nlg.renderings import Rendering


class SentenceUse(NamedTuple):
    text: str
    pieces: tuple[str, ...]
    """Its wording and its attributes in turn."""
    is_new: bool
    """Whether no approved row has this sentence, with whatever values."""

    @property
    def template(self) -> str:
        return shown(self.pieces)


def shown(pieces: Sequence[str]) -> str:
    """`Order {order} is late.`"""
    return "".join(f"{{{one}}}" if number % 2 else one for number, one in enumerate(pieces))


class Text(NamedTuple):
    text: str
    sentences: list[SentenceUse]
    approved: bool


class PlannedSentence(NamedTuple):
    gap: str
    """The spaces or line breaks before it."""
    words: list[str]
    """Before, between and after its places."""
    places: list[Place]
    template: tuple[str, ...]


class Plan(NamedTuple):
    """How to say the inputs that have one mask."""

    sentences: list[PlannedSentence]
    """There are none if no path was found."""
    is_plausible: bool
    unproven: tuple[Hashable, ...]


class Wording:
    """What a list of approved rows vouches for. It never changes; build another for other rows."""

    def __init__(self, mrs: Sequence[AnyMR], rows: Sequence[MatchedRow]) -> None:
        self.rows = [(mr, row.text) for mr, row in zip(mrs, rows, strict=True)]
        self.matched = rows
        self._latest = {row.facts.key: number for number, row in enumerate(rows)}
        numbers = sorted(self._latest.values())
        readings, self.codes = read_rows([rows[number] for number in numbers])
        self.readings = {n: one for n, one in zip(numbers, readings, strict=True) if one}
        """By row. A row that a later one replaces has none, nor has one that is ambiguous."""
        clear = list(self.readings.values())
        self.templates = {template_of(s.pieces) for reading in clear for s in reading.sentences}
        self._names = {name for reading in clear for name in reading.row.facts.values}
        self._parts = {part for reading in clear for part in reading.row.facts.parts}
        self._orders = set(orders_of(reading.row.facts for reading in clear))
        self.attributes = {name.attribute for row in rows for name in row.facts.values}
        self._plans: dict[Hashable, Plan] = {}
        self.draft = functools.lru_cache(maxsize=2**10)(self._draft)

    def __reduce__(self) -> tuple[Any, ...]:
        """Without its caches, which can't be pickled."""
        return Wording, ([mr for mr, _ in self.rows], self.matched)

    @staticmethod
    def of(rows: Iterable[tuple[AnyMR, str]]) -> "Wording":
        """From MRs and their texts. Of rows with the same MR, the last one counts."""
        listed = list(rows)
        tidy = [(facts_of(mr), unicodedata.normalize("NFC", text).strip()) for mr, text in listed]
        return Wording([mr for mr, _ in listed], find_matches(tidy))

    @functools.cached_property
    def _graph(self) -> Graph:
        return Graph(list(self.readings.values()), self.codes)

    @functools.cached_property
    def _writer(self) -> Writer:
        return Writer(list(self.readings.values()), self.codes)

    @functools.cached_property
    def _guesser(self) -> Guesser:
        return Guesser(self._graph)

    def say(self, mr: AnyMR) -> str | None:
        """The input's text, if it is approved."""
        return self.approved_text(facts_of(mr))

    def row_for(self, facts: Facts) -> int | None:
        """The number of the last row with this very input."""
        return self._latest.get(facts.key)

    def approved_text(self, facts: Facts) -> str | None:
        if (row := self.row_for(facts)) is not None:
            return self.rows[row][1]
        if (plan := self.plan(facts, guessing=False)).unproven:
            return None
        text, doubts = self._filled(plan, facts)
        return None if doubts else text.text

    def _draft(self, mr: AnyMR) -> Text | None:
        """The approved text, or else a plausible one that is spliced from approved wording."""
        facts = facts_of(mr)
        if (row := self.row_for(facts)) is not None:
            return Text(self.rows[row][1], self.sentences_in(self.readings.get(row)), True)
        if not (plan := self.plan(facts)).is_plausible:
            return None
        text, doubts = self._filled(plan, facts)
        return None if any(isinstance(doubt, MayBeCode) for doubt in doubts) else text

    def unproven(self, facts: Facts) -> tuple[Hashable, ...]:
        """What rows must yet show for the input to be approved, as far as can be guessed."""
        if self.row_for(facts) is not None:
            return ()
        plan = self.plan(facts)
        places = (place for sentence in plan.sentences for place in sentence.places)
        doubts = (doubt for place in places for doubt in self._writer.write(place, facts).doubts)
        return (*plan.unproven, *doubts)

    def sentences_in(self, reading: Reading | None) -> list[SentenceUse]:
        """Those of a row, which may be one that this wording lacks."""
        if reading is None:
            return []
        return [
            self._use(reading.row.text[slice(*one.place)], template_of(one.pieces))
            for one in reading.sentences
        ]

    def _use(self, text: str, template: tuple[str, ...]) -> SentenceUse:
        return SentenceUse(text, template, template not in self.templates)

    def _unknown(self, facts: Facts) -> Iterator[Hashable]:
        """The acts, attributes and orders of acts that no row has."""
        yield from ((part,) for part in facts.parts if part not in self._parts)
        yield from (name for name in facts.values if name not in self._names)
        yield from (order for order in orders_of([facts]) if order not in self._orders)

    def plan(self, facts: Facts, *, guessing: bool = True) -> Plan:
        if unknown := tuple(self._unknown(facts)):
            return Plan([], False, unknown)
        bits = self._graph.bits
        mask = bits.mask(facts)
        # Labels that no row has share a bit, so then the mask does not tell which slots there are.
        key = mask, guessing, frozenset(self.codes.slots(facts)) if mask & bits.unseen else None
        if key not in self._plans:
            self._plans[key] = self._planned(facts, mask, guessing)
        return self._plans[key]

    def _planned(self, facts: Facts, mask: int, guessing: bool) -> Plan:
        slots = set(self.codes.slots(facts))
        optional = {slot for slot in slots if slot.name in self.codes.optional}
        path = self._graph.path(mask)
        if (
            path
            and slots - optional <= _slots_of(path) <= slots
            and self._guesser.words_codes(path, mask)
        ):
            return self._plan_of(path, True, ())
        guess = self._guesser.guess(mask, slots - optional, optional) if guessing else None
        if guess is None:
            return Plan([], False, (mask,))
        return self._plan_of(guess.path, guess.is_plausible, guess.unproven or [mask])

    def _plan_of(self, path: list[Edge], is_plausible: bool, unproven: Iterable[Hashable]) -> Plan:
        sentences = list(_planned_sentences(path))
        new = [one.template for one in sentences if one.template not in self.templates]
        return Plan(sentences, is_plausible, tuple(dict.fromkeys((*new, *unproven))))

    def _filled(self, plan: Plan, facts: Facts) -> tuple[Text, list[Hashable]]:
        """Also the doubts about how its values are written."""
        whole, sentences, doubts = "", [], list[Hashable]()
        for gap, (text, *rest), places, template in plan.sentences:
            for place, words in zip(places, rest, strict=True):
                written = self._writer.write(place, facts)
                text += written.text + words
                doubts += written.doubts
            sentences.append(self._use(text, template))
            whole += gap + text
        return Text(whole, sentences, not (doubts or plan.unproven)), doubts

    def save(self) -> dict[str, Any]:
        """With where the values stand, as finding them takes far longer than all the rest."""
        fitting = {match.renderings: None for row in self.matched for match in row.matches}
        numbers = {renderings: number for number, renderings in enumerate(fitting)}
        rows = [
            (
                format_mr(mr),
                text,
                [(*match[:-1], numbers[match.renderings]) for match in row.matches],
            )
            for (mr, text), row in zip(self.rows, self.matched, strict=True)
        ]
        return {"rows": rows, "renderings": list(fitting)}

    @staticmethod
    def load(values: dict[str, Any]) -> "Wording":
        """Undo `save`. Raises an error if the values are unsound."""
        fitting = cattrs.structure(values["renderings"], list[tuple[Rendering, ...]])
        saved_row = tuple[str, str, list[tuple[int, int, Name, int, int]]]
        mrs, rows = [], []
        for line, text, saved in cattrs.structure(values["rows"], list[saved_row]):
            mrs.append(parse_mr(line))
            matches = [Match(*match[:-1], fitting[match[-1]]) for match in saved]
            rows.append(MatchedRow(facts_of(mrs[-1]), text, matches))
            if not all(map(rows[-1].is_sound, matches)):
                raise ValueError("an approved row does not have a value where it claims to")
        return Wording(mrs, rows)


def _slots_of(path: Iterable[Edge]) -> set[Slot]:
    return {edge.piece.right for edge in path if edge.piece.right}


def _planned_sentences(path: Sequence[Edge]) -> Iterator[PlannedSentence]:
    starts = [number for number, edge in enumerate(path) if edge.piece.left is None]
    for start, stop in itertools.pairwise(starts):
        gap = " " if path[start].source == ANYWHERE else path[start].gap
        pieces = tuple(edge.piece for edge in path[start:stop])
        yield PlannedSentence(gap if start else "", *_layout(pieces))


@functools.lru_cache(maxsize=2**12)
def _layout(pieces: tuple[Piece, ...]) -> tuple[list[str], list[Place], tuple[str, ...]]:
    return [piece.words for piece in pieces], places_in(pieces), template_of(pieces)
