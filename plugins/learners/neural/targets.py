"""What a network is asked to learn from examples, whatever it reads."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from il_nlg.core import Array, Examples, Ragged


class Targets(NamedTuple):
    """The costs and the weight of each example, in 32 bits, which every device has."""

    actions: Ragged
    costs: Array
    """Parallel to `actions.values`."""
    other_cost: Array
    weights: Array

    @staticmethod
    def of(examples: Examples, weights: Array) -> "Targets":
        numbers = (examples.costs, examples.other_cost, weights)
        return Targets(examples.actions, *(one.astype(np.float32) for one in numbers))

    @staticmethod
    def join(parts: Sequence["Targets"]) -> "Targets":
        actions, *numbers = zip(*parts, strict=True)
        return Targets(Ragged.join(actions), *map(np.concatenate, numbers))

    def take(self, examples: Array) -> "Targets":
        return Targets(
            self.actions.take(examples),
            self.costs[self.actions.positions(examples)],
            self.other_cost[examples],
            self.weights[examples],
        )

    def informative(self) -> Array:
        """The examples that have a gradient: those with some cost, and some weight."""
        has_cost = self.other_cost > 0
        has_cost[self.actions.owners[self.costs > 0]] = True
        return np.flatnonzero(has_cost & (self.weights != 0))
