"""The planner's loss."""

from collections import Counter

import attrs

from il_nlg.plugins.kit import PlainLoss
from il_nlg.plugins.systems.planning import Tree


@attrs.define
class TreeLoss(PlainLoss):
    """One minus the F1 of the tree's nodes and edges."""

    systems = ("planning",)

    def loss(self, output: Tree, reference: Tree) -> float:
        said, wanted = (Counter([*tree.kinds(), *tree.edges()]) for tree in (output, reference))
        return 1 - 2 * (said & wanted).total() / (said.total() + wanted.total())
