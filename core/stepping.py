"""The half of a transition system that the engine and the policies see."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from il_nlg.core.arrays import Array, Ragged
from il_nlg.core.errors import InputError
from il_nlg.core.options import options_of
from il_nlg.core.states import Batch, States

STARTED_BY = "started by"
"""Under this key a batch keeps the signature of the system that started its states."""


class Features(NamedTuple):
    """Sparse features of some states, named by 64-bit keys, for linear learners."""

    state: Ragged
    """Binary features, each with a weight of its own for every action."""
    joint: Ragged
    """Features of one action in a state, each with one weight, whatever the action."""
    joint_actions: Array
    joint_values: Array

    @staticmethod
    def of_states(keys: Ragged) -> "Features":
        nothing = Ragged(np.zeros_like(keys.offsets), np.empty(0, np.int64))
        return Features(keys, nothing, np.empty(0, np.int32), np.empty(0, np.float32))


class Stepping(ABC):
    """Starts states, lists their legal actions, and advances them."""

    decoding_options: ClassVar[Sequence[str]] = ()
    """Its options that only serve `default_decoder`."""
    textless_options: ClassVar[Sequence[str]] = ()
    """Its options that only serve to make textless instances."""
    neutral_options: ClassVar[Sequence[str]] = ()
    """Its other options that change nothing that a policy sees."""

    @property
    @abstractmethod
    def action_count(self) -> int:
        """Actions are 32-bit integers below this."""

    @abstractmethod
    def start(self, batch: Batch) -> Array:
        """State data, with one row for each instance. Rows may be Python objects."""

    @abstractmethod
    def actions(self, states: States) -> Ragged:
        """The legal actions of unfinished states. Ties in score go to the first."""

    @abstractmethod
    def advance(self, states: States, actions: Array) -> None:
        """Take one action in each state, in place."""

    @abstractmethod
    def finished(self, states: States) -> Array: ...

    def action_names(self) -> Sequence[Any]:
        """What the actions mean. A policy refuses a system whose names or options are other."""
        return range(self.action_count)

    def features(self, states: States) -> Features:
        raise InputError(f"{type(self).__name__} has no features, which this learner needs")

    def observe(self, states: States) -> Ragged:
        """Keys of plain symbols for what each state faces, for learners that read its history."""
        return self.features(states).state

    def keys(self, states: States) -> Array | None:
        """64-bit keys that are equal only where `features` and legal actions stay alike."""
        return None

    def promise(self, states: States) -> Array | None:
        """For each legal action, an estimate of what is still to be gained after it, for search."""
        return None

    def replay(self, states: States, paths: Ragged) -> None:
        """Take a whole sequence of actions in each state. Override this only for speed."""
        sizes = paths.sizes
        for step in range(sizes.max(initial=0)):
            going = np.flatnonzero(sizes > step)
            self.advance(states[going], paths.values[paths.offsets[going] + step])


def signature(system: Stepping) -> tuple[Any, ...]:
    """Equal for two systems only if a policy of one can act in the other's states."""
    apart = (*system.decoding_options, *system.textless_options, *system.neutral_options)
    options = [getattr(system, name) for name in options_of(type(system)) if name not in apart]
    return type(system).__name__, options, system.action_count, system.action_names()
