"""All approved texts as one graph: its nodes are slots and sentence ends, its edges wording.

An edge admits an input only if each run of a few of its words has been seen with every label that
the input has. Other sentences with the same words count, so "It should" needs no new proof in each.
"""

import functools
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import attrs

from il_nlg.plugins.nlg.approved.conflicts import Conflict, Explanation, explain, proven_features
from il_nlg.plugins.nlg.approved.features import (
    Bits,
    Feature,
    Trait,
    basic_features,
    union,
)
from il_nlg.plugins.nlg.approved.reading import Codes, Piece, Reading
from il_nlg.plugins.nlg.approved.traits import (
    SEVERAL_PLURALS,
    itself,
    plural_category,
    sound,
    word_suiting_a_sound,
)
from il_nlg.plugins.nlg.words import words_of

GRAM = 3
"""The length of those runs, in words, marks and slots."""
REFINEMENTS = 2
"""How often conflicts may add features for all wording. One feature can bring another to light."""
MOST_CONFLICTS = 60
"""Those that are explained. There are more only where writers keep to no one style."""
PROOF_OF_A_NUMBER = 5
"""The rows that must have a number as plain wording, where texts are known to compute some."""
KNOWN_CAUSE, POSSIBLE_CAUSE = 4.0, 0.5
"""The penalties of guards, in nats."""

_DIGIT = re.compile(r"\d")
_TOKEN = re.compile(r"\w+|\S")
_ENDING = re.compile(r"[^\W\d]{1,4}\b", re.ASCII)
_NEXT_WORD = re.compile(r"\s\w{3,}")
"""A shorter one is a unit or the like, which does not inflect."""


class Node(NamedTuple):
    anchor: Hashable
    """The last slot with the word before it, or the last word of a sentence that has no slot."""
    occurrence: int
    ends_sentence: bool


START, END = Node("", 0, True), Node("", 1, True)
FINAL = Piece(None, "", None)


@attrs.define(eq=False)
class Condition:
    """One of an edge's demands on an input."""

    key: Hashable
    allowed: int = 0
    rows: int = 0
    """How many rows it rests on."""
    is_wording: bool = False
    """Whether it is a run of words, rather than a link between sentences."""
    penalty: float = 0
    """For a guess that fails it. Only guards have one: they heed a feature that others do not."""


@attrs.define(eq=False)
class Edge:
    source: Node
    gap: str
    piece: Piece
    target: Node
    rows: list[int] = attrs.field(factory=list)
    conditions: list[Condition] = attrs.field(factory=list)
    allowed: int = 0
    """The bits that all conditions allow."""

    def require(self, condition: Condition) -> None:
        self.conditions.append(condition)
        self.allowed &= condition.allowed


class Graph:
    def __init__(self, readings: Sequence[Reading], codes: Codes) -> None:
        self.rows = [reading.row.facts for reading in readings]
        self.paths = _paths(readings)
        """The edges of each row's text."""
        self.edges = list(dict.fromkeys(edge for path in self.paths for edge in path))
        self.leaving: dict[Node, list[Edge]] = defaultdict(list)
        for edge in self.edges:
            self.leaving[edge.source].append(edge)
        self._has_several_plurals = any(SEVERAL_PLURALS.search(e.piece.words) for e in self.edges)
        self.features = basic_features(self.rows, codes)
        """Those that all wording heeds."""
        if explained := self._refine(codes):
            self._learn_conditions(explained)
            for edge in self._disputed():
                edge.require(Condition(("disputed", edge.piece)))

    def path(self, mask: int) -> list[Edge] | None:
        """The edges of an input's text, if at each node exactly one admits the input."""
        path, node = list[Edge](), START
        while node != END and len(path) < len(self.edges):
            admitting = [edge for edge in self.leaving[node] if not mask & ~edge.allowed]
            if len(admitting) != 1:
                return None
            path += admitting
            node = admitting[0].target
        return path if node == END else None

    def _refine(self, codes: Codes) -> dict[Edge, list[Explanation]]:
        """Adopt the features that conflicts prove, and explain the conflicts that remain."""
        values = defaultdict(list)
        for name, value in (one for facts in self.rows for one in facts.values.items()):
            if name not in codes.names:
                values[name].append(value)
        for refinement in range(REFINEMENTS + 1):
            self._learn_conditions({})
            largest = sorted(self._conflicts().items(), key=lambda one: -len(one[0].rows))
            conflicts = dict(largest[:MOST_CONFLICTS])
            explained = {edge: explain(one, self.features) for edge, one in conflicts.items()}
            proven = proven_features(
                zip(conflicts.values(), explained.values(), strict=True), values
            )
            new = [feature for feature in proven if feature not in self.features]
            if not new or refinement == REFINEMENTS:
                break
            self.features += new
        return explained

    def _learn_conditions(self, explained: dict[Edge, list[Explanation]]) -> None:
        """Let each edge admit what its runs of words were seen with, and its guards allow."""
        guards = self._guards(explained)
        self.bits = Bits([*self.features, *(f for own in guards.values() for f in own)], self.rows)
        self.heeded = self.bits.all_of(self.features)
        self.masks = list(map(self.bits.mask, self.rows))
        conditions: dict[Hashable, Condition] = {}
        for edge in self.edges:
            runs, seen = _runs(edge.piece), self._seen(edge)
            edge.conditions = []
            for key in (*runs, *_link(edge)):
                if key not in conditions:
                    conditions[key] = Condition(key, is_wording=key in runs)
                conditions[key].allowed |= seen
                conditions[key].rows += len(edge.rows)
                edge.conditions.append(conditions[key])
        for edge in self.edges:
            edge.allowed = ~union(~condition.allowed for condition in edge.conditions)
            for feature, labels in guards[edge].items():
                allowed = ~self.bits.all_of([feature]) | self.bits.of(feature, labels)
                is_known = any(feature == trait for _, trait in self._neighbours(edge.piece))
                penalty = KNOWN_CAUSE if is_known else POSSIBLE_CAUSE
                edge.require(Condition((feature, edge.piece), allowed, penalty=penalty))

    def _seen(self, edge: Edge) -> int:
        return union(self.masks[row] for row in edge.rows) | ~self.heeded

    def _conflicts(self) -> dict[Edge, Conflict]:
        """An edge that admits rows which went another way may no longer borrow proof from other
        edges. If it admits some even so, that is a conflict."""
        conflicts = {}
        for edges in self.leaving.values():
            passing = [row for edge in edges for row in edge.rows] if edges[1:] else []
            for edge in edges:
                takers, forbidden = set(edge.rows), ~edge.allowed
                others = [r for r in passing if not self.masks[r] & forbidden and r not in takers]
                if others:
                    seen = self._seen(edge)
                    edge.require(Condition((edge.source, edge.piece), seen, len(edge.rows)))
                    others = [row for row in others if not self.masks[row] & ~seen]
                if others:
                    own, rival = ([self.rows[row] for row in rows] for rows in (edge.rows, others))
                    beside = {slot.name for slot in (edge.piece.left, edge.piece.right) if slot}
                    conflicts[edge] = Conflict(own, rival, beside)
        return conflicts

    def _disputed(self) -> list[Edge]:
        """The edges whose conflicts remain. If several have numbers in their wording, then texts
        have numbers that inputs lack, such as totals, and any rare number may be one of those."""
        disputed = list(self._conflicts())
        numbered = [edge for edge in self.edges if _DIGIT.search(edge.piece.words)]
        if len(set(disputed).intersection(numbered)) > 1:
            disputed += [edge for edge in numbered if len(edge.rows) < PROOF_OF_A_NUMBER]
        return disputed

    def _guards(
        self, explained: dict[Edge, list[Explanation]]
    ) -> dict[Edge, dict[Feature, set[Hashable]]]:
        """The features that only some edges heed, with the labels that each of those has seen."""
        guards: dict[Edge, dict[Feature, set[Hashable]]] = defaultdict(dict)
        beside: dict[Hashable, set[Hashable]] = defaultdict(set)
        for edge in self.edges:
            rows = [self.rows[row] for row in edge.rows]
            for word, trait in self._neighbours(edge.piece):
                guards[edge][trait] = beside[word, trait.name.attribute, trait.trait]
                guards[edge][trait].update(map(trait.label, rows))
            for feature, _, _ in explained.get(edge, ()):
                guards[edge][feature] = set(map(feature.label, rows))
        return guards

    def _neighbours(self, piece: Piece) -> Iterator[tuple[str, Trait]]:
        """The words at a piece's ends that may not suit every value, with the trait to heed."""
        if piece.right and (word := word_suiting_a_sound(piece.words)):
            yield word, Trait(piece.right.name, sound, piece.right.element or 0)
        if piece.left and (ending := _ENDING.match(piece.words)):
            yield ending[0], Trait(piece.left.name, itself, -1)
        if piece.left and self._has_several_plurals and (noun := _NEXT_WORD.match(piece.words)):
            yield noun[0], Trait(piece.left.name, plural_category, -1)


def _paths(readings: Sequence[Reading]) -> list[list[Edge]]:
    edges: dict[Hashable, Edge] = {}
    repeated = {word for reading in readings for word in _repeated_endings(reading)}
    steps = (_steps(reading, repeated) for reading in readings)
    paths = [[edges.setdefault(step, Edge(*step)) for step in own] for own in steps]
    for row, path in enumerate(paths):
        for edge in path:
            edge.rows.append(row)
    return paths


def _repeated_endings(reading: Reading) -> list[str]:
    """The words that end several of the text's sentences without slots."""
    plain = (sentence.pieces[0] for sentence in reading.sentences if not sentence.fillings)
    return [word for word, times in Counter(map(_last_word, plain)).items() if times > 1]


def _last_word(piece: Piece) -> str:
    return "".join(words_of(piece.words)[-1:]) or piece.words


def _steps(reading: Reading, repeated: set[str]) -> Iterator[tuple[Node, str, Piece, Node]]:
    node, times = START, Counter[Hashable]()
    for sentence in reading.sentences:
        for piece in sentence.pieces:
            if piece.left and not piece.right:
                target = node._replace(ends_sentence=True)
            else:
                times[anchor := _anchor(piece, repeated)] += 1
                target = Node(anchor, times[anchor], piece.right is None)
            yield node, "" if piece.left else sentence.gap, piece, target
            node = target
    yield node, "", FINAL, END


def _anchor(piece: Piece, repeated: set[str]) -> Hashable:
    """The word before a slot tells "order 5 is late" from "your order number is 5".

    Sentences that end alike and never share a text are variants: "Post it back", "Ship it back".
    """
    if not piece.right:
        return piece.words if _last_word(piece) in repeated else _last_word(piece)
    word = "".join(_TOKEN.findall(piece.words.lower())[-1:])
    return piece.right, word if word.isalpha() and not word_suiting_a_sound(piece.words) else ""


@functools.lru_cache(maxsize=2**14)
def _runs(piece: Piece) -> list[Hashable]:
    if piece == FINAL:
        return []
    tokens = (piece.left, *_TOKEN.findall(piece.words), piece.right)
    starts = range(max(len(tokens) - GRAM, 0) + 1)
    return list(dict.fromkeys(tokens[start : start + GRAM] for start in starts))


def _link(edge: Edge) -> list[Hashable]:
    """That no sentence comes between these two."""
    return [(edge.source.anchor, edge.gap, edge.target.anchor, "link")] * edge.source.ends_sentence
