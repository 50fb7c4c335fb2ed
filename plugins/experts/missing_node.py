"""The planner's expert."""

from collections import Counter

import attrs
import numpy as np
from rapidfuzz.distance import LCSseq

from il_nlg.core import Array, Expert, States
from il_nlg.plugins.systems.planning import STOP, Edge, Planning, Tree


@attrs.frozen
class MissingNode(Expert):
    """Adds a node that the reference tree has and this one lacks, under its parent if it can."""

    systems = ("planning",)
    recurrent = False

    def choose(self, system: Planning, states: States) -> Array:
        references = (states.batch.instances[index].reference for index in states.instances)
        cases = zip(system.outputs(states), references, system.new_edges(states), strict=True)
        return np.array([_choice(system, *case) for case in cases], np.int32)


def _choice(
    system: Planning, tree: Tree, reference: Tree, new_edges: list[tuple[int, Edge]]
) -> int:
    def merit(addition: tuple[int, Edge]) -> tuple[bool, int]:
        # A tree on the way to the reference is a subsequence of its symbols.
        gap, edge = addition
        return edge in edges, LCSseq.similarity(tree.with_leaf(gap, edge.child), reference)

    kinds = Counter(reference.kinds()) - Counter(tree.kinds())
    edges = Counter(reference.edges()) - Counter(tree.edges())
    wanted = [(gap, edge) for gap, edge in new_edges if edge.child in kinds]
    if not wanted and (tree or not new_edges):
        return STOP
    gap, edge = max(wanted or new_edges, key=merit)
    return system.action(gap, edge.child)
