"""Which leaves may be added to a tree: those that training had in such a place, for such an MR."""

import functools
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import attrs
import numpy as np

from il_nlg.core import Array, Ragged
from il_nlg.plugins.nlg import is_placeholder
from il_nlg.plugins.systems.planning.gaps import FIRST_SYMBOL, LENGTH, Gaps, gaps_of
from il_nlg.plugins.systems.planning.realiser import Kind
from il_nlg.plugins.systems.planning.trees import ROOT, Edge, Tree


class Goal(NamedTuple):
    """An MR, as the planner sees it."""

    items: tuple[str, ...]
    """Its acts and items. A copied value stands as its attribute's placeholder, and a number."""
    values: tuple[tuple[str, str], ...]
    """Each copied value, after the placeholder of its attribute."""


class Additions(NamedTuple):
    """The leaves that some states can add, in the order of the states."""

    at: Gaps
    kind: Array
    repeats: Array
    """How often the tree has the leaf's lemma already."""


@attrs.frozen(slots=False)
class Candidates:
    kinds: list[Kind]
    edges: list[Edge]
    most_children: list[int]
    mean_children: list[float]
    """Each by the parent's kind."""
    most_nodes: int
    most_uses: dict[str, int]
    """Of each lemma, in one tree."""
    needs: dict[str, set[str]]
    """For each lemma, the items that always came with it."""

    @staticmethod
    def learn(kinds: list[Kind], goals: Sequence[Goal], trees: Sequence[Tree]) -> "Candidates":
        children: list[list[int]] = [[1], *([] for _ in kinds[1:])]
        most_uses, needs = Counter[str](), dict[str, set[str]]()
        for goal, tree in zip(goals, trees, strict=True):
            nodes = tree.nodes()
            below = Counter(node.address[:-1] for node in nodes)
            for node in nodes:
                children[node.edge.child].append(below[node.address])
            uses = Counter(kinds[kind].lemma for kind in tree.kinds())
            most_uses |= uses
            for lemma in uses:
                needs.setdefault(lemma, set(goal.items)).intersection_update(goal.items)
        return Candidates(
            kinds,
            sorted({edge for tree in trees for edge in tree.edges()}),
            list(map(max, children)),
            [sum(counts) / len(counts) for counts in children],
            max(len(tree.kinds()) for tree in trees),
            dict(most_uses),
            needs,
        )

    def limits(self, goal: Goal) -> list[int]:
        """How often a tree for this goal may have each lemma."""

        def limit(lemma: str) -> int:
            if is_placeholder(lemma):
                return sum(placeholder == lemma for placeholder, _ in goal.values)
            return self.most_uses[lemma] if self.needs[lemma] <= items else 0

        items = set(goal.items)
        return list(map(limit, self.most_uses))

    def additions(self, rows: Array, limits: Array) -> Additions:
        """For states' rows, each with its goal's `limits`."""
        gaps = gaps_of(rows)
        has_room = rows[gaps.state, LENGTH] < 3 * self.most_nodes
        open_gaps = np.flatnonzero(has_room & (gaps.children < self._most_children[gaps.parent]))
        offered = self._children.take((2 * gaps.parent + gaps.side)[open_gaps])
        gap, lemma = open_gaps[offered.owners], self.lemmas[offered.values]
        owner, position = np.nonzero(rows[:, FIRST_SYMBOL:] > ROOT)
        uses = np.zeros_like(limits)
        np.add.at(uses, (owner, self.lemmas[rows[owner, FIRST_SYMBOL + position]]), 1)
        repeats = uses[gaps.state[gap], lemma]
        allowed = repeats < limits[gaps.state[gap], lemma]
        return Additions(gaps.take(gap[allowed]), offered.values[allowed], repeats[allowed])

    def children_to_come(self, rows: Array, additions: Additions) -> Array:
        """After each addition, how many more children the tree's nodes have on average."""
        expected, gaps = np.array(self.mean_children), gaps_of(rows)
        # Each node has one gap just after its word.
        after_word = rows[gaps.state, FIRST_SYMBOL + gaps.position - 1] == gaps.parent
        lacking = np.maximum(expected[gaps.parent] - gaps.children, 0) * after_word
        before, at = np.bincount(gaps.state, lacking), additions.at
        filled = np.clip(expected[at.parent] - at.children, 0, 1)
        return before[at.state] - filled + expected[additions.kind]

    @functools.cached_property
    def lemmas(self) -> Array:
        """For each kind, its lemma's place in `limits`. The root's is -1."""
        numbers = {lemma: number for number, lemma in enumerate(self.most_uses)}
        return np.array([-1, *(numbers[kind.lemma] for kind in self.kinds[1:])])

    @functools.cached_property
    def formemes(self) -> Array:
        """For each kind, a number for its formeme."""
        return np.unique([kind.formeme for kind in self.kinds], return_inverse=True)[1]

    @functools.cached_property
    def _most_children(self) -> Array:
        return np.array(self.most_children)

    @functools.cached_property
    def _children(self) -> Ragged:
        """The kinds that may hang under a parent, in two rows for its two sides."""
        rows: list[list[int]] = [[] for _ in range(2 * len(self.kinds))]
        for edge in self.edges:
            rows[2 * edge.parent + edge.side].append(edge.child)
        return Ragged.of(rows, np.int64)
