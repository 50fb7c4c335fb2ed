"""Batches of states, and the examples that learners are fitted to."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

import attrs
import numpy as np

from il_nlg.core.arrays import Array, Ragged

T = TypeVar("T")


@attrs.frozen(eq=False)
class Instance:
    """An input and its reference, in whatever form the system gives them."""

    input: Any
    reference: Any = None
    key: int = 0
    """Keys this instance's random draws."""
    weight: int = 1
    """How many rows it stands for."""


@attrs.frozen(eq=False)
class Batch:
    """Instances that are stepped together."""

    instances: Sequence[Instance]
    cache: dict[Any, Any] = attrs.field(factory=dict, init=False, repr=False)

    def cached(self, key: object, build: Callable[[], T]) -> T:
        """Build a component's tables for these instances once."""
        if key not in self.cache:
            self.cache[key] = build()
        return self.cache[key]


class Ledger(NamedTuple):
    """What the core knows of each row of a system's state data."""

    instance: Array
    step: Array
    draw: Array


@attrs.frozen(eq=False)
class States:
    """The states `data[rows]`. The system decides what a row of `data` holds.

    `states[selection]` is a view: advancing it advances the original. `copy()` branches off.
    """

    batch: Batch
    data: Array
    rows: Array
    ledger: Ledger

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, selection: Array | slice) -> "States":
        return States(self.batch, self.data, self.rows[selection], self.ledger)

    @property
    def instances(self) -> Array:
        """Each state's index into `batch.instances`."""
        return self.ledger.instance[self.rows]

    @property
    def steps(self) -> Array:
        """How many actions led to each state."""
        return self.ledger.step[self.rows]

    @property
    def draws(self) -> Array:
        """A key for each state's random draws, constant along a roll-in or roll-out."""
        return self.ledger.draw[self.rows]

    def copy(self) -> "States":
        ledger = Ledger(self.instances, self.steps, self.draws)
        return States(self.batch, self.data.take(self.rows, 0), np.arange(len(self)), ledger)

    def replace(self, others: "States") -> None:
        """Become `others`, which are states of the same instances."""
        self.data[self.rows] = others.data[others.rows]
        self.ledger.step[self.rows] = others.steps

    @staticmethod
    def join(parts: Sequence["States"]) -> "States":
        """Copy states of one batch into one collection."""
        data = np.concatenate([part.data[part.rows] for part in parts])
        columns = zip(*((part.instances, part.steps, part.draws) for part in parts), strict=True)
        ledger = Ledger(*(np.concatenate(column) for column in columns))
        return States(parts[0].batch, data, np.arange(len(data)), ledger)


@attrs.frozen(eq=False)
class Examples:
    """States with the costs of some of their actions. The best action of a state costs 0."""

    states: States
    actions: Ragged
    costs: Array
    """Parallel to `actions.values`."""
    other_cost: Array
    """For each state, the cost of every legal action that is not listed."""
    rolled_out: bool
    """Whether the costs come from a loss, rather than being 0 for one action and 1 for the rest."""

    @staticmethod
    def labelled(states: States, actions: Array) -> "Examples":
        """Examples in which one given action is right, and all others are equally wrong."""
        count = len(states)
        chosen = Ragged(np.arange(count + 1), np.asarray(actions, np.int32))
        return Examples(states.copy(), chosen, np.zeros(count), np.ones(count), rolled_out=False)

    @property
    def weights(self) -> Array:
        weights = np.array([instance.weight for instance in self.states.batch.instances])
        return weights[self.states.instances]

    def cost_of(self, actions: Array) -> Array:
        """The cost of one action in each state."""
        owners = self.actions.owners
        listed = self.actions.values == actions[owners]
        costs = self.other_cost.copy()
        costs[owners[listed]] = self.costs[listed]
        return costs

    @staticmethod
    def join(parts: Sequence["Examples"]) -> "Examples":
        """Merge a batch's examples, by instance, so that their order is free of the batch size."""
        states = States.join([part.states for part in parts])
        order = np.argsort(states.instances, kind="stable")
        actions = Ragged.join(part.actions for part in parts)
        return Examples(
            states[order],
            actions.take(order),
            np.concatenate([part.costs for part in parts])[actions.positions(order)],
            np.concatenate([part.other_cost for part in parts])[order],
            all(part.rolled_out for part in parts),
        )
