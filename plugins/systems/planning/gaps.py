"""The rows in which states hold their trees, and what stands round each gap of a tree."""

from typing import NamedTuple

import numpy as np

from il_nlg.core import Array, kernel
from il_nlg.plugins.systems.planning.trees import CLOSE, LEFT, OPEN, RIGHT, ROOT

# A state is a row: whether it has stopped, how many symbols its tree has, and those symbols.
STOPPED, LENGTH, FIRST_SYMBOL = range(3)
NOBODY = 0
"""The kind of a sibling or neighbour that is not there."""


class Gaps(NamedTuple):
    """Parallel arrays, with an entry for each gap of some states' trees."""

    state: Array
    position: Array
    parent: Array
    """The kind of the node that a leaf in this gap would hang under."""
    side: Array
    depth: Array
    children: Array
    """How many that node has already."""
    left_sibling: Array
    right_sibling: Array
    """Siblings are on the same side of the parent."""
    previous: Array
    following: Array
    """The neighbours in the sentence."""

    def take(self, selection: Array) -> "Gaps":
        return Gaps(*(column[selection] for column in self))


def gaps_of(rows: Array) -> Gaps:
    count = int(rows[:, LENGTH].sum()) + len(rows)
    gaps = Gaps(*np.empty((len(Gaps._fields), count), np.int64))
    _describe(rows, gaps)
    return gaps


@kernel
def _look(symbols: Array, start: int, step: int) -> tuple[int, int, int, int]:
    """What lies one way from a gap: the parent, the nearest sibling, a count of the parent's
    children, and the nearest word."""
    parent, sibling, children, neighbour = ROOT, NOBODY, 0, NOBODY
    inward, level, inside_parent = OPEN if step > 0 else CLOSE, 0, True
    for position in range(start, len(symbols) if step > 0 else -1, step):
        symbol = symbols[position]
        if symbol < 0:
            level += 1 if symbol == inward else -1
            inside_parent &= level >= 0
            continue
        if neighbour == NOBODY:
            neighbour = symbol
        if inside_parent and level == 0:
            parent = symbol
        elif inside_parent and level == 1:
            children += 1
            if sibling == NOBODY and parent == ROOT:
                sibling = symbol
    return parent, sibling, children, neighbour


@kernel
def _describe(rows: Array, gaps: Gaps) -> None:
    gap = 0
    for state, row in enumerate(rows):
        symbols, depth = row[FIRST_SYMBOL : FIRST_SYMBOL + row[LENGTH]], 0
        for position in range(len(symbols) + 1):
            on_left, left_sibling, left_children, previous = _look(symbols, position - 1, -1)
            on_right, right_sibling, right_children, following = _look(symbols, position, 1)
            gaps.state[gap], gaps.position[gap], gaps.depth[gap] = state, position, depth
            gaps.parent[gap] = on_left if on_right == ROOT else on_right
            gaps.side[gap] = RIGHT if on_right == ROOT else LEFT
            gaps.children[gap] = left_children + right_children
            gaps.left_sibling[gap], gaps.right_sibling[gap] = left_sibling, right_sibling
            gaps.previous[gap], gaps.following[gap] = previous, following
            if position < len(symbols) and symbols[position] < 0:
                depth += 1 if symbols[position] == OPEN else -1
            gap += 1


@kernel
def add_leaves(data: Array, rows: Array, positions: Array, kinds: Array) -> None:
    for index, row in enumerate(rows):
        start = FIRST_SYMBOL + positions[index]
        for moved in range(FIRST_SYMBOL + data[row, LENGTH] - 1, start - 1, -1):
            data[row, moved + 3] = data[row, moved]
        data[row, start], data[row, start + 1], data[row, start + 2] = OPEN, kinds[index], CLOSE
        data[row, LENGTH] += 3
