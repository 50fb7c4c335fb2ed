"""A task, and an expert for it, that see one immutable state at a time."""

import functools
from abc import abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from il_nlg.core import (
    Array,
    Batch,
    Expert,
    Features,
    Instance,
    Ragged,
    Row,
    Saved,
    States,
    System,
    stable_hash,
)
from il_nlg.plugins.kit.packing import pack, unpack

_feature_key = functools.lru_cache(1 << 18)(stable_hash)


class PlainTask(System):
    """States, outputs and references are hashable. Actions are strings, numbers or tuples.

    A state holds all that the task needs to go on, which is usually the input and a history.
    """

    known_actions: tuple[Any, ...]
    """What `all_actions` returned, without repeats."""
    learned: Any
    """What `study` returned."""
    _numbers: dict[Any, int]

    def study(self, rows: Sequence[Row]) -> Any:
        """Plain values, such as a lexicon, to keep as `learned` and in the model file."""
        return None

    @abstractmethod
    def all_actions(self, rows: Sequence[Row]) -> Iterable[Hashable]:
        """Every action, given the training rows, in an order that repeats: not a set."""

    @abstractmethod
    def first_state(self, input: Any) -> Hashable: ...

    def legal_actions(self, state: Any) -> Iterable[Hashable]:
        """One or more of `known_actions`. Ties in score go to the first."""
        return self.known_actions

    @abstractmethod
    def next_state(self, state: Any, action: Any) -> Hashable: ...

    @abstractmethod
    def is_final(self, state: Any) -> bool: ...

    @abstractmethod
    def output(self, state: Any) -> Hashable:
        """What a final state has produced, in the form of a reference."""

    @abstractmethod
    def state_features(self, state: Any) -> Iterable[str]:
        """All that a learner gets to see of a state."""

    @property
    def action_count(self) -> int:
        return len(self.known_actions)

    def learn(self, rows: Sequence[Row], aligner: Any, seed: int) -> Sequence[Instance]:
        vars(self)["learned"] = self.study(rows)
        self.load(pack((tuple(dict.fromkeys(self.all_actions(rows))), self.learned)))
        return [
            Instance(row.input, row.reference, stable_hash((number, row.input)))
            for number, row in enumerate(rows)
        ]

    def save(self) -> Saved:
        return pack((self.known_actions, self.learned))

    def load(self, saved: Saved) -> None:
        actions, learned = unpack(saved)
        numbers = {action: number for number, action in enumerate(actions)}
        # Through vars, because a subclass with options may be frozen.
        vars(self).update(known_actions=tuple(actions), learned=learned, _numbers=numbers)

    def start(self, batch: Batch) -> Array:
        return np.fromiter((self.first_state(one.input) for one in batch.instances), object)

    def actions(self, states: States) -> Ragged:
        legal = (self.legal_actions(state) for state in _each(states))
        return Ragged.of([self._numbered(actions) for actions in legal])

    def advance(self, states: States, actions: Array) -> None:
        for row, action in zip(states.rows.tolist(), actions.tolist(), strict=True):
            states.data[row] = self.next_state(states.data[row], self.known_actions[action])

    def finished(self, states: States) -> Array:
        return np.fromiter(map(self.is_final, _each(states)), np.bool_)

    def outputs(self, states: States) -> Sequence[Any]:
        return [self.output(state) for state in _each(states)]

    def features(self, states: States) -> Features:
        names = (dict.fromkeys(self.state_features(state)) for state in _each(states))
        return Features.of_states(Ragged.of([list(map(_feature_key, n)) for n in names], np.int64))

    def keys(self, states: States) -> Array:
        seen: dict[Hashable, int] = states.batch.cached("plain states", dict)
        return np.fromiter((seen.setdefault(state, len(seen)) for state in _each(states)), np.int64)

    def _numbered(self, actions: Iterable[Hashable]) -> list[int]:
        try:
            return [self._numbers[action] for action in actions]
        except KeyError as error:
            raise ValueError(f"the action {error} is not among all_actions") from None


class PlainExpert(Expert):
    """Write `act`. It works with a `PlainTask`."""

    @abstractmethod
    def act(self, task: Any, state: Any, reference: Any) -> Hashable:
        """The best legal action, also in a state that only mistakes lead to."""

    def choose(self, system: PlainTask, states: States) -> Array:
        chosen = []
        for state, index in zip(_each(states), states.instances.tolist(), strict=True):
            action = self.act(system, state, states.batch.instances[index].reference)
            if action not in system.legal_actions(state):
                raise ValueError(f"it chose the illegal action {action!r}")
            chosen.append(action)
        return np.array(system._numbered(chosen), np.int32)


def _each(states: States) -> list[Any]:
    return states.data[states.rows].tolist()
