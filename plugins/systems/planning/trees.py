"""Ordered, projective trees of content words, written with brackets.

A node is OPEN, its left children, its kind, its right children, and CLOSE. So a tree has one
spelling, and each gap between two symbols is one place where a leaf can be added.
"""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

OPEN, CLOSE = -1, -2
ROOT = 0
"""The kind of the top node's parent. Kinds of word are numbered from 1."""
LEFT, RIGHT = 0, 1


class Edge(NamedTuple):
    parent: int
    side: int
    child: int


Address = tuple[tuple[Edge, int], ...]
"""The edges down to a node, each with how many equal ones its parent has before it."""


class Node(NamedTuple):
    address: Address
    positions: tuple[int, int, int]
    """Of its three symbols in the tree."""

    @property
    def edge(self) -> Edge:
        return self.address[-1][0]


class Tree(tuple[int, ...]):
    """The symbols of a tree. The empty tree has none."""

    __slots__ = ()

    def with_leaf(self, gap: int, kind: int) -> "Tree":
        return Tree((*self[:gap], OPEN, kind, CLOSE, *self[gap:]))

    def kinds(self) -> list[int]:
        """In the order of the sentence."""
        return [symbol for symbol in self if symbol > ROOT]

    def edges(self) -> list[Edge]:
        return [node.edge for node in self.nodes()]

    def nodes(self) -> list[Node]:
        """Each parent comes before its children."""
        nodes: list[Node] = []
        addresses: list[tuple[int, int, Address]] = [(-1, len(self), ())]
        seen = Counter[tuple[Address, Edge]]()
        for start, own, stop in self._spans():
            while addresses[-1][1] < start:
                addresses.pop()
            head, _, above = addresses[-1]
            edge = Edge(self[head] if above else ROOT, LEFT if own < head else RIGHT, self[own])
            address = (*above, (edge, seen[above, edge]))
            seen[above, edge] += 1
            nodes.append(Node(address, (start, own, stop)))
            addresses.append((own, stop, address))
        return nodes

    def shared_with(self, other: "Tree") -> set[Address]:
        """The nodes of the subtree that both have, from the top down."""
        return {node.address for node in self.nodes()} & {node.address for node in other.nodes()}

    def derivation(self, first: Collection[Address] = ()) -> list[tuple[int, int]]:
        """The gap and kind of each leaf that grows it: those `first`, then the rest by depth."""
        steps, present = [], list[int]()
        for node in sorted(self.nodes(), key=lambda n: (n.address not in first, len(n.address))):
            gap = sum(position < node.positions[0] for position in present)
            steps.append((gap, node.edge.child))
            present += node.positions
        return steps

    def _spans(self) -> list[tuple[int, int, int]]:
        """Where each node opens, has its kind and closes, in the order of opening."""
        spans, unclosed = [], list[list[int]]()
        for position, symbol in enumerate(self):
            if symbol == OPEN:
                unclosed.append([position])
            elif symbol == CLOSE:
                start, own = unclosed.pop()
                spans.append((start, own, position))
            else:
                unclosed[-1].append(position)
        return sorted(spans)
