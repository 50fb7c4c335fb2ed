"""Writes a value into a slot, but only if every way that fits the approved rows agrees."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple

from il_nlg.plugins.nlg.approved.facts import Facts, Value, fine_form_of, form_of, kind_of
from il_nlg.plugins.nlg.approved.matches import MatchedRow
from il_nlg.plugins.nlg.approved.reading import Codes, Filling, Piece, Reading, Slot
from il_nlg.plugins.nlg.mentions import opens_sentence
from il_nlg.plugins.nlg.renderings import AS_GIVEN, SCALES, Rendering
from il_nlg.plugins.nlg.words import capitalised

TELLING_NUMBERS = ("5", "-1234567", "1234.5", "0.125")
"""Renderings in digits that write these alike are the same."""


class Place(NamedTuple):
    """A slot, and the words beside it."""

    slot: Slot
    before: str
    after: str
    opens_sentence: bool


def places_in(sentence: Sequence[Piece]) -> list[Place]:
    places = []
    for piece, following in itertools.pairwise(sentence):
        start = piece.words if piece.left is None else f"X{piece.words}"
        before, after = "".join(piece.words.split()[-1:]), "".join(following.words.split()[:1])
        if piece.right:
            places.append(Place(piece.right, before, after, opens_sentence(start, len(start))))
    return places


class Case(NamedTuple):
    """What the way to write a value may depend on."""

    place: Place
    value: Hashable
    kind: Hashable = None
    form: Hashable = None


class VersionSpace:
    """The ways that fit all examples, under the simplest view of what the way depends on."""

    VIEWS = (
        [()],
        [("place",), ("kind",)],
        [("form",)],
        [("place", "form")],
        [("place", "value")],
    )
    """From the simplest on, lists of equally simple choices among a case's fields."""

    def __init__(self, examples: Sequence[tuple[Case, Sequence[Any]]]) -> None:
        """Each example is a case and all the ways that fit it, the likeliest first."""
        self._latest = {case.kind: ways[0] for case, ways in examples}
        self._tables: dict[tuple[str, ...], dict[Hashable, Sequence[Any]]] = {}
        for views in self.VIEWS:
            tables = {view: _intersections(examples, view) for view in views}
            self._tables = {view: table for view, table in tables.items() if all(table.values())}
            if self._tables:
                break

    def guesses(self, kind: Hashable = None) -> list[Any]:
        """The likeliest way of the last example of each kind, this kind's first."""
        return [self._latest[one] for one in sorted(self._latest, key=lambda one: one != kind)]

    def ways(self, case: Case) -> list[Sequence[Any]]:
        """Those that each surviving view allows; nothing if some view has no such example."""
        found = [table.get(_cell(case, view), ()) for view, table in self._tables.items()]
        return found if all(found) else []


def _cell(case: Case, view: tuple[str, ...]) -> Hashable:
    return tuple(getattr(case, field) for field in view)


def _intersections(
    examples: Iterable[tuple[Case, Sequence[Any]]], view: tuple[str, ...]
) -> dict[Hashable, Sequence[Any]]:
    table: dict[Hashable, Sequence[Any]] = {}
    for case, ways in examples:
        if (known := table.setdefault(cell := _cell(case, view), ways)) is not ways:
            allowed = set(ways)
            table[cell] = tuple(way for way in known if way in allowed)
    return table


class MayBeCode(NamedTuple):
    """A new value that is like one with wording of its own."""

    attribute: str
    element: str


class Written(NamedTuple):
    text: str
    doubts: tuple[Hashable, ...]
    """What no approved row has shown, so that the text is a guess."""


class Writer:
    def __init__(self, readings: Sequence[Reading], codes: Codes) -> None:
        self._examples: dict[Hashable, list[tuple[Case, Sequence[Any]]]] = defaultdict(list)
        self._seen: set[tuple[str, Hashable]] = set()
        """Each attribute with the values, kinds and fine forms that texts have copied."""
        self._worded = {
            (name.attribute, fine_form_of(element))
            for name, value in codes.values
            for element in value
        }
        """Each attribute with the fine forms of its values that have wording of their own."""
        self._exceptional = {attribute for attribute, _ in self._worded}
        for reading in readings:
            for sentence in reading.sentences:
                for place, filling in zip(
                    places_in(sentence.pieces), sentence.fillings, strict=True
                ):
                    self._learn(reading.row, place, filling)
        self._spaces = {key: VersionSpace(examples) for key, examples in self._examples.items()}
        self._written = functools.lru_cache(maxsize=2**14)(self._write)

    def _learn(self, row: MatchedRow, place: Place, filling: Filling) -> None:
        attribute = filling.slot.name.attribute
        value = tuple(map(row.element, filling.matches))
        for element, match in zip(value, filling.matches, strict=True):
            case = _element_case(place, element)
            self._examples["rendering", attribute].append((case, match.renderings))
            shown = (element,), kind_of(element), fine_form_of(element)
            self._seen.update((attribute, one) for one in shown)
        if value[1:]:
            pairs = itertools.pairwise(filling.matches)
            gaps = tuple(row.text[one.stop : other.start] for one, other in pairs)
            self._examples["gaps", attribute, len(value)].append((_list_case(place, value), [gaps]))
        if place.opens_sentence:
            first = filling.matches[0]
            plain, written = first.renderings[0].of(value[0]), row.text[first.start : first.stop]
            casings = [way for way in (capitalised, str) if way(plain or "") == written]
            self._examples["capital", attribute].append((Case(place, value), casings))

    def write(self, place: Place, facts: Facts) -> Written:
        name, element = place.slot
        value = facts.values[name] if element is None else (facts.values[name][element],)
        return self._written(place, value)

    def _write(self, place: Place, value: Value) -> Written:
        attribute = place.slot.name.attribute
        elements = [self._element(attribute, place, element) for element in value]
        gaps, doubts = self._gaps(attribute, place, value)
        doubts += [doubt for element in elements for doubt in element.doubts]
        text = "".join(one.text + gap for one, gap in zip(elements, (*gaps, ""), strict=True))
        if place.opens_sentence:
            space = self._spaces["capital", attribute]
            casings = itertools.chain.from_iterable(space.ways(Case(place, value)))
            texts = list(dict.fromkeys(casing(text) for casing in casings))
            if len(texts) != 1:
                doubts.append(("capital", attribute))
            text = texts[0] if texts else capitalised(text)
        return Written(text, tuple(doubts))

    def _element(self, attribute: str, place: Place, element: str) -> Written:
        space, form = self._spaces["rendering", attribute], form_of(element)
        surviving = space.ways(_element_case(place, element))
        texts = [one.of(element) for ways in surviving for one in _distinct(ways)]
        guesses = itertools.chain(
            texts, (one.of(element) for one in space.guesses(kind_of(element)))
        )
        text = next(filter(None, guesses), element)
        if set(texts) != {text} or (attribute, kind_of(element)) not in self._seen:
            return Written(text, (("rendering", attribute, form),))
        if attribute in self._exceptional and (attribute, (element,)) not in self._seen:
            like = attribute, fine_form_of(element)
            if like in self._worded or like not in self._seen:
                return Written(text, (MayBeCode(attribute, element),))
        return Written(text, ())

    def _gaps(
        self, attribute: str, place: Place, value: Value
    ) -> tuple[Sequence[str], list[Hashable]]:
        """What stands between a list's elements, and any doubt. A long list may be cut short."""
        if not value[1:]:
            return (), []
        key = "gaps", attribute, len(value)
        if space := self._spaces.get(key):
            found = {ways[0] for ways in space.ways(_list_case(place, value))}
            return (found.pop(), []) if len(found) == 1 else (space.guesses()[0], [key])
        known = (self._spaces.get(("gaps", attribute, size)) for size in (3, 2))
        *middle, last = next((space.guesses()[0] for space in known if space), [", "])
        return (*(middle or [", "]) * (len(value) - 2), last), [key]


def _element_case(place: Place, element: str) -> Case:
    return Case(place, element, kind_of(element), form_of(element))


def _list_case(place: Place, value: Value) -> Case:
    """The last separator may suit the sound after it: "Ana e Inés"."""
    return Case(place, value[-1], form=value[-1][:1].lower())


@functools.lru_cache(maxsize=2**10)
def _distinct(renderings: tuple[Rendering, ...]) -> list[Rendering]:
    """Without those that write as another does. No change of case, leading zero or ordinal is
    assumed where the rows have shown none."""
    if any(not one.case for one in renderings):
        renderings = tuple(one for one in renderings if not one.case)
    if AS_GIVEN in renderings:
        renderings = tuple(o for o in renderings if o.pattern != "00" and o.kind != "words")
    distinct: dict[Hashable, Rendering] = {}
    for one in renderings:
        distinct.setdefault(tuple(map(one.of, TELLING_NUMBERS)) if one.kind in SCALES else one, one)
    return list(distinct.values())
