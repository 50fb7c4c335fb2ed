"""Inputs of several acts or subjects are said part by part, each in sentences of its own.

So training cuts such a row's text into a row for each part, and any combination can be composed.
Only a combination that writers blend into one sentence is learned whole, as one joint MR.
"""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import attrs

from il_nlg.core import Row
from il_nlg.plugins.nlg.mr.types import MR, SUBJECT, AnyMR, Item, Triples, parts_of
from il_nlg.plugins.nlg.values import ValueKinds, sightings
from il_nlg.plugins.nlg.words import SENTENCE_ENDS, fold, tokens, words_of

BLENDED_SHARE, FEWEST_BLENDED = 0.75, 3
"""A combination is learned whole if this share of its texts, and so many, can't be cut."""
PASSES = 3
"""Of cutting the texts and counting each act's words again. Later ones change next to nothing."""
MOST_CUTTINGS = 2000
"""Tried for one text. A text that allows more counts as blended."""
SMOOTHING = 20
"""An act's word counts are pulled towards the whole corpus's, as if by this many words."""
GIVEN_ORDER = 1.0
"""The log odds that a text keeps the order of the MR's acts, where its words don't tell."""


@attrs.frozen
class Composition:
    blended: set[str] = attrs.field(factory=set)
    """The shapes of the inputs that are said as one joint MR."""
    swapped: set[str] = attrs.field(factory=set)
    """Two acts, joined by a tab, of which texts say the second first."""
    groups: list[list[str]] = attrs.field(factory=list)
    """The predicates that texts say of one subject at once, the largest groups first."""

    def parts(self, input: AnyMR) -> list[MR]:
        """What to say, in order."""
        parts = list(parts_of(input))
        if len(parts) > 1 and _shape(parts) in self.blended:
            return [joint(input)]
        if isinstance(input, Triples):
            return [group for part in parts for group in self._grouped(part)]
        ordered: list[MR] = []
        for part in parts:
            later = (n for n, one in enumerate(ordered) if f"{one.act}\t{part.act}" in self.swapped)
            ordered.insert(next(later, len(ordered)), part)
        return ordered

    def _grouped(self, part: MR) -> Iterator[MR]:
        """Predicates come in any combination, so a subject's are said in groups that were seen."""
        subject, *facts = part.items
        while facts:
            left = Counter(fact.attribute for fact in facts)
            holding = [group for group in self.groups if facts[0].attribute in group]
            group = next((one for one in holding if Counter(one) <= left), None)
            taken = []
            for attribute in group or [facts[0].attribute]:
                taken.append(next(fact for fact in facts if fact.attribute == attribute))
                facts.remove(taken[-1])
            # A predicate that was never said without others borrows its smallest group's act.
            yield MR(", ".join(group or min(holding, key=len, default=[])), (subject, *taken))


def _predicates(part: MR) -> list[str]:
    """Of a subject's triples; none for any other MR."""
    names = [item.attribute for item in part.items]
    return sorted(names[1:]) if names[:1] == [SUBJECT] else []


def _named(parts: Sequence[MR]) -> list[MR]:
    """A subject's predicates serve as its act, since they decide how the sentence is built."""
    return [MR(part.act or ", ".join(_predicates(part)), part.items) for part in parts]


def joint(input: AnyMR) -> MR:
    """All parts as one MR. An attribute that several parts have is named after its part."""
    if isinstance(input, MR):
        return input
    parts = sorted(_named(parts_of(input)), key=lambda part: _shape([part]))
    objects = {item.value for part in parts for item in part.items if item.attribute != SUBJECT}
    taken, items = set[str](), list[Item]()
    for number, part in enumerate(parts, 1):
        # A subject that is another's object is said once, as that object.
        own = [
            i
            for i in part.items
            if i.attribute != SUBJECT or i.value not in objects or not parts[1:]
        ]
        prefix = f"{number} " if isinstance(input, Triples) else f"{part.act} "
        items += [Item(prefix * (name in taken) + name, value) for name, value in own]
        taken.update(name for name, _ in own)
    return MR(" + ".join(part.act for part in parts), tuple(items))


def _shape(parts: Sequence[MR]) -> str:
    return " ".join(sorted(repr((act, sorted(name for name, _ in items))) for act, items in parts))


def _pieces(input: AnyMR) -> set[tuple[str, str]]:
    """Each act, alone and with each of its attributes; for triples, each predicate."""
    return {
        ("" if _predicates(part) else part.act, name)
        for part in parts_of(input)
        for name in ("", *dict(part.items))
    }


class _Cutting(NamedTuple):
    """One way of sharing a text out: the parts in the text's order, and the text of each."""

    parts: tuple[MR, ...]
    texts: list[str]


def learn_composition(rows: Sequence[Row], kinds: ValueKinds) -> tuple[Composition, list[Row]]:
    """Also the rows to train on, each with a single `MR`. `kinds` serves to find the values."""
    if all(isinstance(row.input, MR) for row in rows):
        return Composition(), list(rows)
    single = [attrs.evolve(r, input=joint(r.input)) for r in rows if len(parts_of(r.input)) == 1]
    several = [row for row in rows if len(parts_of(row.input)) > 1]
    cut = _cut(single, several, kinds, "".join(SENTENCE_ENDS))
    single += _rows(several, cut)
    uncut = [row for row, cutting in zip(several, cut, strict=True) if not cutting]
    rows_of, uncut_of = (
        Counter(_shape(parts_of(r.input)) for r in some) for some in (several, uncut)
    )
    taught = {piece for row in single for piece in _pieces(row.input)}
    # Other uncut rows are dropped, unless they are all that shows some act or attribute.
    blended = {
        shape
        for row in uncut
        if uncut_of[shape := _shape(parts_of(row.input))]
        >= max(FEWEST_BLENDED, BLENDED_SHARE * rows_of[shape])
        or not _pieces(row.input) <= taught
    }
    wholes = [row for row in several if _shape(parts_of(row.input)) in blended]
    # An act that never had a sentence to itself is learned from clauses, or else from any words.
    for boundaries in (",;:，、", None):
        known = {row.input.act for row in single}
        lacking = [
            r for r in wholes if any(p.act and p.act not in known for p in parts_of(r.input))
        ]
        pieces = _rows(lacking, _cut(single, lacking, kinds, boundaries))
        single += [row for row in pieces if row.input.act not in known]

    orders = Counter(
        pair
        for row, one in zip(several, cut, strict=True)
        if one and not isinstance(row.input, Triples)
        for pair in itertools.combinations([p.act for p in one.parts], 2)
    )
    swapped = {f"{b}\t{a}" for (a, b), count in orders.items() if count > orders[b, a]}
    groups = Counter(tuple(names) for row in single if (names := _predicates(row.input)))
    largest = sorted(groups, key=lambda group: (-len(group), -groups[group], group))
    single += [attrs.evolve(row, input=joint(row.input), annotation=None) for row in wholes]
    return Composition(blended, swapped, list(map(list, largest))), single


def _rows(rows: Sequence[Row], cuttings: Sequence[_Cutting | None]) -> list[Row]:
    return [
        attrs.evolve(row, input=part, reference=text, annotation=None)
        for row, cutting in zip(rows, cuttings, strict=True)
        if cutting
        for part, text in zip(*cutting, strict=True)
    ]


def _cut(
    single: Sequence[Row], rows: Sequence[Row], kinds: ValueKinds, boundaries: str | None
) -> list[_Cutting | None]:
    """Each row's likeliest cutting under a unigram model of each act, by hard EM."""
    if not rows:
        return []
    choices = [_cuttings(row, kinds, boundaries) for row in rows]
    everywhere = Counter(word for row in (*single, *rows) for word in words_of(row.reference))
    size, counts = everywhere.total(), defaultdict[str, Counter[str]](Counter)
    totals = Counter[str]()

    def likelihood(act: str, text: str) -> float:
        smoothed = (counts[act][w] + SMOOTHING * (everywhere[w] + 1) / size for w in words_of(text))
        return sum(math.log(count / (totals[act] + SMOOTHING)) for count in smoothed)

    def best(row: Row, cuttings: list[_Cutting]) -> _Cutting | None:
        return max(
            cuttings,
            key=lambda one: (
                GIVEN_ORDER * ([p.act for p in one.parts] == [p.act for p in parts_of(row.input)])
                + sum(map(likelihood, (part.act for part in one.parts), one.texts))
            ),
            default=None,
        )

    chosen = [one[0] if len(one) == 1 else None for one in choices]
    for _ in range(PASSES):
        counts.clear()
        for row in (*single, *_rows(rows, chosen)):
            counts[row.input.act].update(words_of(row.reference))
        totals = Counter({act: words.total() for act, words in counts.items()})
        chosen = list(map(best, rows, choices))
    return chosen


def _cuttings(row: Row, kinds: ValueKinds, boundaries: str | None) -> list[_Cutting]:
    """Those that leave each part the values that the text has of it, and no other part's.

    Failing that, acts may trade items, as in "I found 3 inns in Ely. How about Oak Inn?"
    """
    parts, text = _named(parts_of(row.input)), fold(row.reference)
    items = [kinds.items(part, text) for part in parts]
    every = [item for own in items for item in own]
    found = zip(every, sightings(every, text), strict=True)
    places = {fold(item.value): seen.places for item, seen in found if seen.places}
    owned = [{fold(item.value) for item in own} & places.keys() for own in items]
    cuts = [
        stop
        for start, stop in tokens(text)
        if (boundaries is None or text[start:stop] in boundaries)
        and (text[stop : stop + 1] == " " or not text[start].isascii())
        and words_of(text[stop:])
        and not any(one.start < stop < one.stop for listed in places.values() for one in listed)
    ]
    if math.comb(len(cuts), len(parts) - 1) * math.factorial(len(parts)) > MOST_CUTTINGS:
        return []
    exact, traded = [], []
    for inner in itertools.combinations(cuts, len(parts) - 1):
        spans = list(itertools.pairwise([0, *inner, len(text)]))
        held = [
            {value for value, listed in places.items() if any(a <= p.start < b for p in listed)}
            for a, b in spans
        ]
        texts = [row.reference[start:stop].strip() for start, stop in spans]
        for order in itertools.permutations(range(len(parts))) if all(map(words_of, texts)) else ():
            if [owned[number] for number in order] == held:
                exact.append(_Cutting(tuple(parts[number] for number in order), texts))
            elif all(
                owned[n] & has or not owned[n] | has for n, has in zip(order, held, strict=True)
            ):
                pieces = (
                    _traded(parts, n, has, set(places)) for n, has in zip(order, held, strict=True)
                )
                traded.append(_Cutting(tuple(pieces), texts))
    return exact or ([] if isinstance(row.input, Triples) else traded)


def _traded(parts: Sequence[MR], number: int, held: set[str], found: set[str]) -> MR:
    """A part with the items whose values its stretch of the text holds, whoever's they were."""
    items = [item for item in parts[number].items if fold(item.value) not in found - held]
    for item in (item for part in parts for item in part.items):
        if fold(item.value) in held - {fold(other.value) for other in items}:
            items.append(item)
    return MR(parts[number].act, tuple(items))
