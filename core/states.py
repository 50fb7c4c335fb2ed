"""Batches of states, and the examples that learners are fitted to."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

import attrs
import numpy as np

from il_nlg.core.arrays import Array, Ragged
from il_nlg.core.errors import PluginError

T = TypeVar("T")
HISTORY = "history"


@attrs.frozen(eq=False)
class Instance:
    """An input and its reference, in whatever form the system gives them."""

    input: Any
    reference: Any = None
    key: int = 0
    """Keys this instance's random draws."""
    weight: int = 1
    """How many rows it stands for."""
    textless: bool = False
    """If so, there is no reference. It is never cloned, and serves only a loss that needs none."""
    source: Any = None
    """A parsed input that it stands for. If None, the core finds one by `System.instance_for`."""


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
    carried: dict[Any, Array]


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

    @property
    def textless(self) -> Array:
        """Whether each state's instance lacks a reference."""
        marks = self.batch.cached(
            "textless", lambda: np.array([one.textless for one in self.batch.instances])
        )
        return marks[self.instances]

    @property
    def history(self) -> Ragged:
        """The actions that led to each state. They are recorded once a start state is asked."""
        if HISTORY not in self.ledger.carried and self.steps.any():
            raise PluginError(
                "a learner or expert that reads the history of states must set `recurrent`"
            )
        taken = self.carried(HISTORY, self.steps.max(initial=0), np.int32)[self.rows]
        return Ragged.sized(self.steps, taken[np.arange(taken.shape[1]) < self.steps[:, None]])

    def carried(self, owner: object, width: int, dtype: Any = np.float32) -> Array:
        """The owner's own numbers, at first 0, to index with `rows`. Copies take them along."""
        columns = self.ledger.carried
        if owner not in columns:
            columns[owner] = np.zeros((len(self.data), width), dtype)
        if columns[owner].shape[1] < width:
            columns[owner] = np.pad(columns[owner], ((0, 0), (0, max(width, 16))))
        return columns[owner]

    def copy(self) -> "States":
        carried = {owner: one.take(self.rows, 0) for owner, one in self.ledger.carried.items()}
        ledger = Ledger(self.instances, self.steps, self.draws, carried)
        return States(self.batch, self.data.take(self.rows, 0), np.arange(len(self)), ledger)

    def replace(self, others: "States") -> None:
        """Become `others`, which are states of the same instances."""
        others = others.copy() if others.ledger is self.ledger else others
        self.data[self.rows] = others.data[others.rows]
        self.ledger.step[self.rows] = others.steps
        for column in self.ledger.carried.values():
            column[self.rows] = 0
        for owner, column in others.ledger.carried.items():
            width = column.shape[1]
            self.carried(owner, width, column.dtype)[self.rows, :width] = column[others.rows]

    @staticmethod
    def join(parts: Sequence["States"]) -> "States":
        """Copy states of one batch into one collection."""
        columns = zip(
            *((p.data[p.rows], p.instances, p.steps, p.draws) for p in parts), strict=True
        )
        data, instances, steps, draws = map(np.concatenate, columns)
        joined = States(
            parts[0].batch, data, np.arange(len(data)), Ledger(instances, steps, draws, {})
        )
        for part, stop in zip(parts, np.cumsum([len(part) for part in parts]), strict=True):
            if part.ledger.carried:
                joined[stop - len(part) : stop].replace(part)
        return joined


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
