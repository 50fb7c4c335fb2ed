"""Reads rows as sentences of wording with slots, and decides which values are copied into those."""

import functools
import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import attrs

from il_nlg.plugins.nlg.approved.facts import (
    LOWER_CASE,
    Facts,
    Name,
    Value,
    fine_form_of,
    is_special,
    kind_of,
    number_in,
)
from il_nlg.plugins.nlg.approved.matches import Match, MatchedRow, Settler
from il_nlg.plugins.nlg.approved.traits import word_suiting_a_sound
from il_nlg.plugins.nlg.words import Stretch, sentences

PROOF_OF_COPYING, STRAY_SHARE = 3, 1 / 5
"""So many of an attribute's words must stand in one place, and less than this share elsewhere."""
CODED_SHARE = 1 / 3
"""If texts lack this share of an attribute's words, all its values are codes."""
MOST_EXCEPTIONS = 5
"""Among an attribute's numbers, as "a week" is for 7 days."""
PROOF_OF_SILENCE, SILENT_SHARE = 4, 0.6
"""An attribute may go unsaid if so many of its unsaid values, and this share, changed no word."""

_SEPARATOR = re.compile(r"[^\w.!?]*(\w{1,5}\s[^\w.!?]*)?|\W?[和と]\W?")
"""Between a list's elements, with any marks that each of them has: `“Emma” and “Kim”`, `£5, £6`."""
_AN = re.compile(r"\b([Aa])n $")


class Slot(NamedTuple):
    name: Name
    element: int | None
    """None for the whole value, be it a list."""


class Piece(NamedTuple):
    """The wording between two slots. None stands for the start or the end of a sentence."""

    left: Slot | None
    words: str
    right: Slot | None


class Filling(NamedTuple):
    """How one text fills a slot."""

    slot: Slot
    matches: list[Match]
    """One for each element."""

    @property
    def place(self) -> Stretch:
        return Stretch(self.matches[0].start, self.matches[-1].stop)


class Sentence(NamedTuple):
    gap: str
    """The spaces or line breaks before it."""
    pieces: tuple[Piece, ...]
    fillings: list[Filling]
    """The n-th follows the n-th piece."""
    place: Stretch


class Reading(NamedTuple):
    row: MatchedRow
    sentences: list[Sentence]


@functools.lru_cache(maxsize=2**14)
def template_of(pieces: tuple[Piece, ...]) -> tuple[str, ...]:
    """Wording and attributes in turn. It is the same sentence with "a" or "an" before a slot."""
    template = []
    for _, words, slot in pieces:
        template += [_AN.sub(r"\1 ", words), slot.name.attribute] if slot else [words]
    return tuple(template)


@attrs.frozen(eq=False)
class Codes:
    """Which values have wording of their own. Such a value's wording serves no other value."""

    names: set[Name] = attrs.field(factory=set)
    """All their values are codes."""
    values: set[tuple[Name, Value]] = attrs.field(factory=set)
    """Single values that texts lack, such as a price of 0."""
    copied_words: set[str] = attrs.field(factory=set)
    """The attributes whose values in lower case are known to be copied."""
    optional: set[Name] = attrs.field(factory=set)
    """These may go unsaid, whatever their value."""
    unjoined: set[Name] = attrs.field(factory=set)
    """Texts word each element of these lists apart."""

    def is_worded(self, name: Name, value: Value) -> bool:
        """Whether rows have shown that texts do without the value as it stands."""
        return name in self.names or (name, value) in self.values

    def holds(self, name: Name, value: Value) -> bool:
        if self.is_worded(name, value) or is_special(value):
            return True
        if value[1:]:
            return any(self.holds(name, (element,)) for element in value)
        is_known = name.attribute in self.copied_words or name in self.optional
        return not is_known and kind_of(value[0]) == LOWER_CASE

    def slots(self, facts: Facts) -> Iterator[Slot]:
        """Those that the input can fill."""
        for name, value in facts.values.items():
            if name not in facts.repeats and not self.holds(name, value):
                elements = range(len(value)) if name in self.unjoined else [None]
                yield from (Slot(name, element) for element in elements)


def read_rows(rows: Sequence[MatchedRow]) -> tuple[list[Reading | None], Codes]:
    """Each row's reading, or None where it is unclear which value stands where."""
    settled = list(map(Settler(rows).settled, rows))
    clear = [row for row in settled if row]
    codes = Codes(unjoined={name for row in clear for name in _unjoined(row)})
    _learn_words(clear, codes)
    readings = [row and _reading(row, codes) for row in settled]
    _learn_unsaid([one for one in readings if one], codes)
    return [one and _without_codes(one, codes) for one in readings], codes


def _without_codes(reading: Reading, codes: Codes) -> Reading:
    """A code that stands in its text is plain wording there."""
    row = reading.row
    copied = [one for one in row.matches if not codes.holds(one.name, row.facts.values[one.name])]
    return reading if copied == row.matches else _reading(row._replace(matches=copied), codes)


def unsaid_names(row: MatchedRow) -> list[Name]:
    """Those of which the text lacks an element."""
    said = {(match.name, match.element) for match in row.matches}
    return [
        name
        for name, value in row.facts.values.items()
        if name not in row.facts.repeats and not is_special(value)
        if any((name, element) not in said for element in range(len(value)))
    ]


def _unjoined(row: MatchedRow) -> Iterator[Name]:
    """The lists that the text has in full, but not as one run of values and separators."""
    joined = {one.slot.name for one in _fillings(row, Codes())}
    said = {match.name for match in row.matches}
    return iter(said - joined - set(unsaid_names(row)))


def _fillings(row: MatchedRow, codes: Codes) -> Iterator[Filling]:
    for index, match in enumerate(row.matches):
        if match.name in codes.unjoined:
            yield Filling(Slot(match.name, match.element), [match])
            continue
        size = len(row.facts.values[match.name])
        run = row.matches[index : index + size]
        gaps = (row.text[one.stop : other.start] for one, other in itertools.pairwise(run))
        is_whole = [(m.name, m.element) for m in run] == [(match.name, n) for n in range(size)]
        if is_whole and all(map(_SEPARATOR.fullmatch, gaps)):
            yield Filling(Slot(match.name, None), run)


def _reading(row: MatchedRow, codes: Codes) -> Reading:
    fillings, read, end = list(_fillings(row, codes)), [], 0
    for place in _sentence_places(row.text, tuple(one.place for one in fillings)):
        own = [one for one in fillings if one.place.overlaps(place)]
        slots = [None, *(one.slot for one in own), None]
        starts = [place.start, *(one.place.stop for one in own)]
        stops = [*(one.place.start for one in own), place.stop]
        words = (row.text[start:stop] for start, stop in zip(starts, stops, strict=True))
        pieces = tuple(map(Piece, slots, words, slots[1:]))
        read.append(Sentence(row.text[end : place.start], pieces, own, place))
        end = place.stop
    return Reading(row, read)


@functools.lru_cache(maxsize=2**12)
def _sentence_places(text: str, values: tuple[Stretch, ...]) -> list[Stretch]:
    """With the values blanked, so that where a sentence ends does not depend on them."""
    for start, stop in values:
        text = text[:start] + "X" * (stop - start) + text[stop:]
    return sentences(text)


def _learn_words(rows: Iterable[MatchedRow], codes: Codes) -> None:
    """A name is copied. A common word may be in its text by chance: "you cancelled it".

    So it is a code, unless several of its attribute's words took the same place, and few did not.
    """
    frames: dict[str, dict[str | None, set[str]]] = defaultdict(lambda: defaultdict(set))
    recased = set()
    for row in rows:
        for match in row.matches:
            element = row.element(match)
            if element[0].isupper() and row.text[match.start].islower():
                recased.add(match.name)
            if kind_of(element) == LOWER_CASE or match.name in recased:
                for frame in _frames(row, match):
                    frames[match.name.attribute][frame].add(element)
    for attribute, own in frames.items():
        every = set().union(*own.values())
        proven = set().union(*(words for words in own.values() if len(words) >= PROOF_OF_COPYING))
        strays = [words for words in own.values() if words.isdisjoint(proven)]
        if len(set().union(*strays)) < STRAY_SHARE * len(every):
            codes.copied_words.add(attribute)
    codes.names.update(name for name in recased if name.attribute not in codes.copied_words)


def _frames(row: MatchedRow, match: Match) -> Iterator[str | None]:
    """The word before it, where all that suit a sound count as one. None stands for any list."""
    if row.facts.values[match.name][1:]:
        yield None
    if not match.element:
        yield "" if word_suiting_a_sound(row.text[: match.start]) else row.around(match)[0].lower()


def _learn_unsaid(readings: Sequence[Reading], codes: Codes) -> None:
    """A value that its text lacks is a code, unless its attribute proves to leave no trace."""
    rows_with = defaultdict(list)
    unsaid: dict[Name, list[Reading]] = defaultdict(list)
    for reading in readings:
        for piece in _pieces(reading):
            rows_with[piece].append(reading.row.facts.values)
        for name in unsaid_names(reading.row):
            unsaid[name].append(reading)

    def leaves_trace(reading: Reading, name: Name) -> bool:
        value = reading.row.facts.values[name]
        return any(
            all(values.get(name) == value for values in rows_with[piece])
            for piece in _pieces(reading)
        )

    for name, own in unsaid.items():
        lacking = {reading.row.facts.values[name] for reading in own}
        traces = Counter(r.row.facts.values[name] for r in own if leaves_trace(r, name))
        every = [r.row.facts.values[name] for r in readings if name in r.row.facts.values]
        # A few values that recur are codes even if they share their wording.
        is_open = set(every) > lacking or 2 * len(lacking) > len(every) or _are_numbers(lacking)
        silent = len(lacking) - len(traces)
        if is_open and silent >= max(PROOF_OF_SILENCE, SILENT_SHARE * len(lacking)):
            codes.optional.add(name)
            lacking = {value for value, rows in traces.items() if rows > 1}
        elif lacking == set(every) or _are_mostly_codes(lacking, set(every)):
            codes.names.add(name)
        codes.values.update((name, value) for value in lacking)


def _are_numbers(values: Iterable[Value]) -> bool:
    return all(number_in(value[0]) is not None for value in values)


def _are_mostly_codes(lacking: set[Value], every: set[Value]) -> bool:
    """Or else, whether many numbers or dates go unsaid by a rule that their form does not give."""
    words = [value for value in lacking if len(value) == 1 and value[0][0].isalpha()]
    copied_forms = {fine_form_of(value[0]) for value in every - lacking}
    odd = [v for v in lacking if v[0][0].isdigit() and fine_form_of(v[0]) in copied_forms]
    return len(words) >= CODED_SHARE * len(every) or len(odd) > MOST_EXCEPTIONS


def _pieces(reading: Reading) -> Iterator[Piece]:
    return (piece for sentence in reading.sentences for piece in sentence.pieces)
