"""Finds the likeliest text for an input that no approved path admits, by splicing the pieces.

The guess is what a teacher is asked to approve, and tells which answers would serve the most.
"""

import heapq
import itertools
import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from typing import Any, NamedTuple

import attrs

from il_nlg.plugins.nlg.approved.features import ABSENT, COPIED, bits_in, union
from il_nlg.plugins.nlg.approved.graph import END, START, Condition, Edge, Graph, Node
from il_nlg.plugins.nlg.approved.reading import Piece, Slot, template_of
from il_nlg.plugins.nlg.words import words_of

# Costs are in nats: how surprising it is that an edge was never seen with one of an input's labels.
LEAST_COST = 0.1
JUMP = 3.0
"""For going on with a sentence that never came next."""
UNSUITABLE = 4.0
"""From this cost on, an edge is taken to be wrong for the input."""
MOST_STEPS = 400
"""Of the search for one input."""
SEAM = 2
"""So many words on each side of a slot must have stood together, or the grammar may not fit."""
VARYING_SHARE = 0.1
"""If more rows differ from an earlier one just like them, then writers vary. Their pieces don't
fit together, so only whole texts are plausible."""

ANYWHERE = Node("", 2, True)


class Guess(NamedTuple):
    path: list[Edge]
    is_plausible: bool
    """Whether no row speaks against any of its edges."""
    unproven: list[Hashable]
    """What rows would have to show for the path to be approved."""


class Guesser:
    def __init__(self, graph: Graph) -> None:
        self._graph, self._bits = graph, graph.bits
        self._plain = sum(self._bits.of(one, (ABSENT, COPIED)) for one in graph.features)
        self._terms_of: dict[int, set[Any]] = {}
        """For a label, the words that all its rows have, and only they; failing that, the runs."""
        self._elusive = 0
        """The labels that every row of theirs words, but in no one way."""
        self._learn_labels()
        labels_of: dict[Hashable, int] = defaultdict(int)
        for bit, terms in self._terms_of.items():
            labels_of.update((term, labels_of[term] | bit) for term in terms)
        self._says = {edge.piece: union(labels_of[t] for t in _terms(edge)) for edge in graph.edges}
        self._signalled = union(self._terms_of)
        slots = dict.fromkeys(edge.piece.right for edge in graph.edges if edge.piece.right)
        self._slot_bits = {
            slot: 1 << (len(self._bits.siblings) + n) for n, slot in enumerate(slots)
        }
        self._leaving = {**graph.leaving, ANYWHERE: list(self._openings())}
        self._seams = {seam for path in graph.paths for seam in _seams(path)}
        self._latest: dict[int, list[Edge]] = {}
        """For the labels of each row, the text of the last row that has them."""
        differing = 0
        for mask, path in zip(graph.masks, graph.paths, strict=True):
            earlier = self._latest.get(mask & graph.heeded, path)
            differing += _template(earlier) != _template(path)
            self._latest[mask & graph.heeded] = path
        self._writers_vary = differing > VARYING_SHARE * len(graph.paths)
        self._totals: dict[tuple[Edge, int], float] = {}
        self._costs: dict[tuple[Edge, int], tuple[float, Condition]] = {}

    def _learn_labels(self) -> None:
        """Find the terms of each code or class, and those labels that a row left unsaid."""
        graph = self._graph
        rows_of: dict[Hashable, set[int]] = defaultdict(set)
        for edge in graph.edges:
            for term in (edge.piece, *_terms(edge)):
                rows_of[term].update(edge.rows)
        for bit in bits_in(graph.heeded & ~self._plain):
            rows = {row for row, mask in enumerate(graph.masks) if mask & bit}
            others = self._bits.siblings[bit] - bit
            rivals = {row for row, mask in enumerate(graph.masks) if mask & others}
            if not (rows and rivals):
                continue
            own = [t for t, having in rows_of.items() if rows <= having and not having & rivals]
            runs = {term for term in own if not isinstance(term, Piece)}
            if terms := {term for term in own if isinstance(term, str)} or runs:
                self._terms_of[bit] = terms
            elif not any(all(rows_of[e.piece] - rows for e in graph.paths[row]) for row in rows):
                self._elusive |= bit

    def _openings(self) -> Iterator[Edge]:
        """The edges that begin a sentence, freed from what came before."""
        edges = {(e.piece, e.target): e for e in self._graph.edges if e.source.ends_sentence}
        for edge in edges.values():
            opening = attrs.evolve(edge, source=ANYWHERE, conditions=[], allowed=-1)
            for condition in edge.conditions:
                if condition.is_wording or condition.penalty:
                    opening.require(condition)
            yield opening

    def words_codes(self, path: Iterable[Edge], mask: int) -> bool:
        """Whether the path has words for each of the input's codes that is known to have any."""
        says = union(self._says[edge.piece] for edge in path)
        return not mask & self._signalled & ~says

    def guess(self, mask: int, slots: set[Slot], optional: set[Slot]) -> Guess | None:
        """The input must fill all the `slots`, and may fill the `optional` ones."""
        if self._writers_vary and (path := self._latest.get(mask & self._graph.heeded)):
            return self._judged(path, mask)
        if not (path := self._cheapest(mask, slots, optional)):
            return None
        guess = self._judged(path, mask)
        fits = not self._writers_vary and self._seams.issuperset(_seams(path))
        is_plausible = guess.is_plausible and fits and not self._may_drop_a_code(path, mask)
        return guess._replace(is_plausible=is_plausible)

    def _may_drop_a_code(self, path: list[Edge], mask: int) -> bool:
        unproven = union(mask & ~edge.allowed for edge in path)
        if any(edge.source == ANYWHERE for edge in path):
            unproven = mask
        terms = {term for edge in path for term in _terms(edge)}
        wanted = (self._terms_of[bit] for bit in bits_in(unproven & self._signalled))
        return bool(unproven & self._elusive) or not all(own <= terms for own in wanted)

    def _cheapest(self, mask: int, slots: set[Slot], optional: set[Slot]) -> list[Edge] | None:
        """Dijkstra's search for a path with all the slots, and words for the input's codes."""
        if not self._slot_bits.keys() >= slots:
            return None
        needed = sum(self._slot_bits[slot] for slot in slots)
        fillable = needed + sum(self._slot_bits.get(slot, 0) for slot in optional)
        needed |= mask & self._signalled
        options: dict[Node, list[tuple[Edge, float, int, int]]] = {}
        order = itertools.count()
        frontier: list[tuple[float, int, Node, int, tuple[Edge, ...]]] = [(0, 0, START, 0, ())]
        visited: set[tuple[Node, int]] = set()
        cheapest: dict[tuple[Node, int], float] = {}
        while frontier and len(visited) < MOST_STEPS:
            cost, _, node, said, path = heapq.heappop(frontier)
            if node == END:
                return list(path)
            if (node, said) in visited:
                continue
            visited.add((node, said))
            if node not in options:
                options[node] = list(self._options(node, mask, fillable))
            for edge, more, once, says in options[node]:
                if said & once or (edge.target == END and needed & ~said):
                    continue
                if cost + more < cheapest.get(state := (edge.target, said | says), math.inf):
                    cheapest[state] = cost + more
                    heapq.heappush(frontier, (cost + more, next(order), *state, (*path, edge)))
            if node.ends_sentence and node != ANYWHERE:
                heapq.heappush(frontier, (cost + JUMP, next(order), ANYWHERE, said, path))
        return None

    def _options(
        self, node: Node, mask: int, fillable: int
    ) -> Iterator[tuple[Edge, float, int, int]]:
        """Each edge, the latest first, with its cost, what must be unsaid, and what it says."""
        for edge in reversed(self._leaving.get(node, ())):
            slot = self._slot_bits[edge.piece.right] if edge.piece.right else 0
            if not slot & ~fillable:
                cost = self._total_cost(edge, mask & ~edge.allowed)
                once = slot if edge.target.occurrence == 1 else 0
                yield edge, cost, once, slot | (self._says[edge.piece] & mask)

    def _total_cost(self, edge: Edge, lacking: int) -> float:
        if (edge, lacking) not in self._totals:
            self._totals[edge, lacking] = sum(self._cost(edge, bit)[0] for bit in bits_in(lacking))
        return self._totals[edge, lacking]

    def _cost(self, edge: Edge, bit: int) -> tuple[float, Condition]:
        """And the condition, of those that lack the bit, which the fewest rows meet."""
        if (edge, bit) not in self._costs:
            failed = [condition for condition in edge.conditions if not condition.allowed & bit]
            chance = min(self._bits.share[bit], 0.9)
            cost = LEAST_COST - max(one.rows for one in failed) * math.log(1 - chance)
            cost += max(condition.penalty for condition in failed)
            if any(self._is_tied(condition, bit) for condition in failed):
                cost += UNSUITABLE
            rarest = min(failed, key=lambda one: one.rows)
            self._costs[edge, bit] = cost, rarest
        return self._costs[edge, bit]

    def _is_tied(self, condition: Condition, bit: int) -> bool:
        """Whether these words had only one other label, so that they may be that label's own."""
        seen = condition.allowed & self._bits.siblings[bit]
        return condition.is_wording and seen.bit_count() < 2 and bool((seen | bit) & ~self._plain)

    def _judged(self, path: list[Edge], mask: int) -> Guess:
        unproven: list[Hashable] = []
        is_plausible = all(self._bits.share[bit] for bit in bits_in(mask & self._graph.heeded))
        for before, edge in zip((None, *path), path, strict=False):
            if edge.source == ANYWHERE:
                unproven.append((before and before.target, edge.piece))
            for bit in bits_in(mask & ~edge.allowed):
                cost, condition = self._cost(edge, bit)
                is_plausible &= cost < UNSUITABLE
                unproven.append((condition.key, bit))
        return Guess(path, is_plausible, unproven)


def _terms(edge: Edge) -> list[Hashable]:
    return [*words_of(edge.piece.words), *(one.key for one in edge.conditions if one.is_wording)]


def _template(path: Iterable[Edge]) -> Hashable:
    return template_of(tuple(edge.piece for edge in path))


def _seams(path: Iterable[Edge]) -> Iterator[Hashable]:
    for before, after in itertools.pairwise(edge.piece for edge in path):
        if after.left:
            words = words_of(before.words)[-SEAM:], words_of(after.words)[:SEAM]
            yield after.left.name.attribute, *words
