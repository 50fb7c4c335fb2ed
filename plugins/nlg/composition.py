"""Inputs of several acts or subjects are said part by part, each in sentences of its own.

So training cuts such a row's text into a row for each part, and any combination can be composed.
Only a shape that writers blend into one sentence is learned whole, as one joint MR.
"""

import itertools
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import attrs

from il_nlg.core import Output, Row
from il_nlg.plugins.nlg.cutting import (
    CLAUSE_ENDS,
    Boundaries,
    Cutting,
    between_clauses,
    between_sentences,
    between_words,
    cut_texts,
    rows_of_parts,
)
from il_nlg.plugins.nlg.mr.types import MR, AnyMR, Triples, parts_of
from il_nlg.plugins.nlg.mr_system import joined
from il_nlg.plugins.nlg.orthography import Orthography
from il_nlg.plugins.nlg.shapes import joint, predicates, shape_of
from il_nlg.plugins.nlg.values import ValueKinds
from il_nlg.plugins.nlg.words import SENTENCE_ENDS, capitalised

BLENDED_SHARE, FEWEST_BLENDED = 0.75, 3
"""A shape is learned whole if this share of its texts, and so many, can't be cut."""
_ENGLISH_I = re.compile(r"i\b")


@attrs.frozen
class Composition:
    blended: dict[str, str] = attrs.field(factory=dict)
    """The shapes that are said as one joint MR, each with a suffix for that MR's act. So no two
    shapes have the same act, and the policy knows whose each item is. An outline in place of a
    shape serves however the subjects are linked."""
    swapped: set[str] = attrs.field(factory=set)
    """Two acts, joined by a tab, of which texts say the second first."""
    groups: list[list[str]] = attrs.field(factory=list)
    """The predicates that texts say of one subject at once, the largest groups first."""
    leading: dict[str, str] = attrs.field(factory=dict)
    """The acts that only ever lead into another, as "No," does, each with the mark between."""
    gap: str = " "
    """The spaces or line breaks that texts have between the sentences of two parts."""
    numbered: bool = True
    """How a joint MR names an attribute that several parts have: see `joint`."""

    def parts(self, input: AnyMR) -> list[MR]:
        """What to say, in order."""
        if isinstance(input, MR):
            return [input]
        shape = shape_of(input)
        suffix = self.blended.get(str(shape), self.blended.get(shape.outline))
        if suffix is not None:
            act, items = joint(input, numbered=self.numbered)
            return [MR(act + suffix, items)]
        if isinstance(input, Triples):
            return [group for part in parts_of(input) for group in self._grouped(part)]
        ordered: list[MR] = []
        for part in input.acts:
            later = (n for n, one in enumerate(ordered) if f"{one.act}\t{part.act}" in self.swapped)
            ordered.insert(next(later, len(ordered)), part)
        return ordered

    def join(
        self, input: AnyMR, outputs: Sequence[list[Output]], orthography: Orthography
    ) -> list[Output]:
        """The variants of a whole text, from those of each part."""
        sentences: list[list[Output]] = []
        mark = None
        for part, variants in zip(self.parts(input), outputs, strict=True):
            if mark is None:
                sentences.append(variants)
            else:
                lead = [_as_clause(one, mark) for one in sentences[-1]]
                rest = [_uncapitalised(one, orthography) for one in variants]
                sentences[-1] = joined([lead, rest])
            mark = self.leading.get(part.act)
        return joined(sentences, self.gap)

    def _grouped(self, part: MR) -> Iterator[MR]:
        """Predicates come in any combination, so a subject's are said in groups that were seen."""
        subject, *facts = part.items
        while facts:
            unsaid = Counter(fact.attribute for fact in facts)
            known = [group for group in self.groups if facts[0].attribute in group]
            group = next((one for one in known if Counter(one) <= unsaid), None)
            # A predicate that was never said without others borrows its smallest group's act.
            act = ", ".join(group or min(known, key=len, default=[]))
            taken = []
            for attribute in group or [facts[0].attribute]:
                taken.append(next(fact for fact in facts if fact.attribute == attribute))
                facts.remove(taken[-1])
            yield MR(act, (subject, *taken))


def _as_clause(output: Output, mark: str) -> Output:
    text, words = output.text, output.raw.split()
    if words and words[-1] in SENTENCE_ENDS:
        text = text.removesuffix(words.pop()).rstrip()
    return output._replace(text=text + mark, raw=" ".join([*words, *mark]))


def _uncapitalised(output: Output, orthography: Orthography) -> Output:
    """The raw words show whether the first has a capital only because it starts the sentence."""
    first = output.raw.partition(" ")[0]
    if orthography.english and _ENGLISH_I.match(first):
        return output
    initial = orthography.spellings.get(first, first)[:1]
    if initial != output.text[:1].lower():
        return output
    return output._replace(text=initial + output.text[1:])


def learn_composition(rows: Sequence[Row], kinds: ValueKinds) -> tuple[Composition, list[Row]]:
    """The composition, and the rows to train on, each with a single `MR`.

    `kinds` serves to find the values in the texts.
    """
    if all(isinstance(row.input, MR) for row in rows):
        return Composition(), list(rows)
    single = [attrs.evolve(r, input=joint(r.input)) for r in rows if len(parts_of(r.input)) == 1]
    several = [row for row in rows if len(parts_of(row.input)) > 1]
    cuttings = cut_texts(several, single, kinds, between_sentences)
    single += rows_of_parts(several, cuttings)
    blended = _blended_rows(several, cuttings, single)
    # An act that never had a sentence to itself is learned from clauses, or else from any words.
    leading: dict[str, str] = {}
    for boundaries in (between_clauses, between_words):
        clauses = _clauses_of_new_acts(blended, single, kinds, boundaries)
        single += [clause.row for clause in clauses]
        leading |= _leading_acts(clauses)

    composition = Composition(
        blended=_suffixes(blended),
        swapped=_swapped(several, cuttings),
        groups=_groups(single),
        leading=leading,
        gap=statistics.mode([gap for one in cuttings if one for gap in one.gaps] or [" "]),
    )
    joints = [
        attrs.evolve(row, input=composition.parts(row.input)[0], annotation=None) for row in blended
    ]
    return composition, single + joints


def _blended_rows(
    rows: Sequence[Row], cuttings: Sequence[Cutting | None], single: Sequence[Row]
) -> list[Row]:
    """The rows of the shapes that are learned whole. Other rows that can't be cut are left out."""
    shapes = [shape_of(row.input) for row in rows]
    uncut = [number for number, cutting in enumerate(cuttings) if not cutting]
    sizes, uncut_sizes = Counter(shapes), Counter(shapes[number] for number in uncut)
    blended = {
        shape
        for shape, count in uncut_sizes.items()
        if count >= max(FEWEST_BLENDED, BLENDED_SHARE * sizes[shape])
    }
    # A row is kept, too, if nothing else shows one of its acts or attributes.
    taught = set().union(*(_topics(row.input) for row in single))
    blended |= {shapes[number] for number in uncut if not _topics(rows[number].input) <= taught}
    return [row for row, shape in zip(rows, shapes, strict=True) if shape in blended]


def _topics(input: AnyMR) -> set[tuple[str, str]]:
    """Each act, alone and with each of its attributes; for triples, each predicate."""
    return {
        ("" if predicates(part) else part.act, attribute)
        for part in parts_of(input)
        for attribute in ("", *dict(part.items))
    }


class _Clause(NamedTuple):
    row: Row
    """Its text is made a sentence."""
    mark: str | None
    """What led from it into the next clause, or None if it was the last."""


def _clauses_of_new_acts(
    blended: Sequence[Row], single: Sequence[Row], kinds: ValueKinds, boundaries: Boundaries
) -> list[_Clause]:
    """The clauses of the acts that `single` lacks, cut from blended texts at these boundaries."""
    known = {row.input.act for row in single}
    sources = [
        row
        for row in blended
        if any(part.act and part.act not in known for part in parts_of(row.input))
    ]
    clauses = []
    cuttings = cut_texts(sources, single, kinds, boundaries)
    for source, cutting in zip(sources, cuttings, strict=True):
        rows = rows_of_parts([source], [cutting])
        for row in rows:
            if row.input.act not in known:
                clauses.append(_clause(row, source.reference.strip(), is_last=row is rows[-1]))
    return clauses


def _clause(row: Row, whole: str, *, is_last: bool) -> _Clause:
    """The clause gets a capital and a stop if the whole text has them."""
    text, mark = row.reference, None
    if whole[0].isupper():
        text = capitalised(text)
    if not is_last and text[-1] not in SENTENCE_ENDS:
        mark = text[-1] if text[-1] in CLAUSE_ENDS else ""
        text = text.removesuffix(mark)
        if whole[-1] in SENTENCE_ENDS:
            # What leads into a question is no question itself.
            text += "." if whole[-1] == "?" else whole[-1]
    return _Clause(attrs.evolve(row, reference=text), mark)


def _leading_acts(clauses: Sequence[_Clause]) -> dict[str, str]:
    marks: dict[str, list[str | None]] = defaultdict(list)
    for row, mark in clauses:
        marks[row.input.act].append(mark)
    usual = {act: statistics.mode(own) for act, own in marks.items()}
    return {act: mark for act, mark in usual.items() if mark is not None}


def _suffixes(blended: Sequence[Row]) -> dict[str, str]:
    """The first shape of the acts `a` and `b` gets the act `a + b`, and the next `a + b #2`."""
    acts = {str(shape_of(row.input)): joint(row.input).act for row in blended}
    suffixes, uses = {}, Counter[str]()
    for shape, act in sorted(acts.items()):
        uses[act] += 1
        suffixes[shape] = f" #{uses[act]}" if uses[act] > 1 else ""
    return suffixes


def _swapped(rows: Sequence[Row], cuttings: Sequence[Cutting | None]) -> set[str]:
    orders: Counter[tuple[str, str]] = Counter()
    for row, cutting in zip(rows, cuttings, strict=True):
        if cutting and not isinstance(row.input, Triples):
            orders.update(itertools.combinations([part.act for part in cutting.parts], 2))
    return {
        f"{second}\t{first}"
        for (first, second), count in orders.items()
        if count > orders[second, first]
    }


def _groups(single: Sequence[Row]) -> list[list[str]]:
    counts = Counter(tuple(predicates(row.input)) for row in single)
    largest_first = sorted(counts, key=lambda group: (-len(group), -counts[group], group))
    return [list(group) for group in largest_first if group]
