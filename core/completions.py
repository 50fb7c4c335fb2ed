"""Remembers how a policy finished from each state, so that roll-outs that meet go on as one."""

from typing import NamedTuple

import numpy as np

from il_nlg.core.arrays import Array, Ragged
from il_nlg.core.compiled import kernel

END = 0
"""The node of every finished state."""


class Graph(NamedTuple):
    """A node for each state key, with the action taken there and the node that it led to."""

    slots: Array
    """An open-addressing hash table of nodes, at most half full; END marks a free slot."""
    keys: Array
    actions: Array
    successors: Array


@kernel
def _find_or_add(graph: Graph, size: int, keys: Array, nodes: Array, new: Array) -> int:
    mask = len(graph.slots) - 1
    for row in range(len(keys)):
        slot = (
            np.int64(np.uint64(keys[row]) * np.uint64(0x2545F4914F6CDD1D) >> np.uint64(32)) & mask
        )
        while graph.slots[slot] != END and graph.keys[graph.slots[slot]] != keys[row]:
            slot = (slot + 1) & mask
        new[row] = graph.slots[slot] == END
        if new[row]:
            graph.slots[slot] = size
            graph.keys[size] = keys[row]
            size += 1
        nodes[row] = graph.slots[slot]
    return size


@kernel
def _follow(graph: Graph, heads: Array, paths: Ragged) -> bool:
    """Fill in the actions from each head to the end. False if they don't fit."""
    position = 0
    for row in range(len(heads)):
        node = heads[row]
        while node != END:
            if position == len(paths.values):
                return False
            paths.values[position] = graph.actions[node]
            node = graph.successors[node]
            position += 1
        paths.offsets[row + 1] = position
    return True


def _empty_graph(capacity: int) -> Graph:
    actions, successors = np.zeros((2, capacity), np.int32)
    return Graph(
        np.zeros(2 * capacity, np.int32), np.zeros(capacity, np.int64), actions, successors
    )


class Completions:
    """The choices of one repeatable policy, by state key."""

    def __init__(self) -> None:
        self._graph = _empty_graph(1 << 14)
        self._path_room = 32
        self.size = END + 1

    def visit(self, keys: Array) -> tuple[Array, Array]:
        """The node for each key, and whether this is the first visit to it."""
        while self.size + len(keys) > len(self._graph.keys):
            self._grow()
        nodes, new = np.empty(len(keys), np.int32), np.empty(len(keys), np.bool_)
        self.size = _find_or_add(self._graph, self.size, keys, nodes, new)
        return nodes, new

    def link(self, nodes: Array, actions: Array, successors: Array) -> None:
        self._graph.actions[nodes] = actions
        self._graph.successors[nodes] = successors

    def paths(self, heads: Array) -> Ragged | None:
        """The actions from each node to the end, or None if the keys led in a circle."""
        while True:
            offsets = np.zeros(len(heads) + 1, np.int64)
            paths = Ragged(offsets, np.empty(len(heads) * self._path_room, np.int32))
            if _follow(self._graph, heads, paths):
                return Ragged(offsets, paths.values[: offsets[-1]])
            if len(paths.values) - offsets.max() > self.size:
                return None
            self._path_room *= 2

    def _grow(self) -> None:
        old, size = self._graph, self.size
        self._graph, self.size = _empty_graph(4 * len(old.keys)), END + 1
        nodes, _ = self.visit(old.keys[1:size])
        self.link(nodes, old.actions[1:size], old.successors[1:size])
