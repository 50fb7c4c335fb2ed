"""A task, and an expert for it, that see one immutable state at a time."""

import functools
import inspect
from abc import abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Sequence
from random import Random
from typing import Any, ClassVar

import numpy as np

from il_nlg.core import (
    Array,
    Batch,
    Expert,
    Features,
    InputError,
    Instance,
    Ragged,
    Row,
    Saved,
    States,
    System,
    combine,
    label,
    stable_hash,
    warn,
)
from il_nlg.plugins.kit.packing import pack, unpack
from il_nlg.plugins.kit.plain_features import as_features, as_names

PROBES = 2000
"""Transitions that are taken twice before training, to notice randomness."""


class PlainTask(System):
    """States, outputs and references are hashable. Actions are strings, numbers or tuples.

    A state holds all that the task needs to go on, which is usually the input and a history.
    If transitions are random, give `next_state` a third parameter, `random`, and draw from that.
    """

    known_actions: tuple[Any, ...]
    """What `all_actions` returned, without repeats."""
    learned: Any
    """What `study` returned."""
    run_seed: int
    """The seed of the run that trained it."""
    _numbers: dict[Any, int]
    _reads_numbers: bool
    _unseeded = False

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
    def state_features(self, state: Any) -> Iterable[Any]:
        """All that a learner sees: names, pairs of name and float, a dict, or a vector."""

    @property
    def action_count(self) -> int:
        return len(self.known_actions)

    def action_names(self) -> Sequence[Any]:
        return self.known_actions

    def learn(self, rows: Sequence[Row], aligner: Any, seed: int) -> Sequence[Instance]:
        vars(self)["run_seed"] = seed
        vars(self)["learned"] = self.study(rows)
        vars(self).update(
            known_actions=tuple(dict.fromkeys(self.all_actions(rows))), _reads_numbers=True
        )
        self.load(PlainTask.save(self))
        if not self._takes_random and self._slips(rows):
            vars(self)["_unseeded"] = True
            warn(
                f"{label(self)} has randomness of its own, so runs won't repeat: "
                "give next_state a parameter `random`, and draw from that"
            )
        return _instances(rows)

    def held_out(self, rows: Sequence[Row], aligner: Any) -> Sequence[Instance]:
        # A subclass that overrides `learn` may give its instances another form.
        return _instances(rows) if type(self).learn is PlainTask.learn else ()

    def save(self) -> Saved:
        values, arrays = pack((self.known_actions, self.learned))
        return Saved(
            {**values, "seed": self.run_seed, "reads_numbers": self._reads_numbers}, arrays
        )

    def load(self, saved: Saved) -> None:
        actions, learned = unpack(saved)
        numbers = {action: number for number, action in enumerate(actions)}
        # Through vars, because a subclass with options may be frozen.
        vars(self).update(known_actions=tuple(actions), learned=learned, _numbers=numbers)
        # Models of format 1 have neither, and were trained on the names of features alone.
        vars(self)["run_seed"] = saved.values.get("seed", 0)
        vars(self)["_reads_numbers"] = saved.values.get("reads_numbers", False)

    def start(self, batch: Batch) -> Array:
        return np.fromiter((self.first_state(one.input) for one in batch.instances), object)

    def actions(self, states: States) -> Ragged:
        legal = (self.legal_actions(state) for state in _each(states))
        return Ragged.of([self._numbered(actions) for actions in legal])

    def advance(self, states: States, actions: Array) -> None:
        # The actions of one state meet the same draws, so that luck does not decide their costs.
        seeds = combine(combine(states.draws, states.steps), 2).tolist()
        for row, action, seed in zip(states.rows.tolist(), actions.tolist(), seeds, strict=True):
            draws = {"random": Random(seed)} if self._takes_random else {}
            states.data[row] = self.next_state(
                states.data[row], self.known_actions[action], **draws
            )

    def finished(self, states: States) -> Array:
        return np.fromiter(map(self.is_final, _each(states)), np.bool_)

    def outputs(self, states: States) -> Sequence[Any]:
        return [self.output(state) for state in _each(states)]

    def features(self, states: States) -> Features:
        described = map(self.state_features, _each(states))
        if not self._reads_numbers:
            return as_names(described)
        return as_features(described, functools.partial(self.actions, states))

    def observe(self, states: States) -> Ragged:
        if self._takes_random or self._unseeded:
            raise InputError(f"{label(self)} has randomness, so a learner can't retrace its paths")
        if len((found := self.features(states)).joint.values):
            raise InputError(
                f"{label(self)} has real-valued features; this learner reads names only"
            )
        return found.state

    def keys(self, states: States) -> Array | None:
        if self._takes_random or self._unseeded:
            return None
        seen: dict[Hashable, int] = states.batch.cached("plain states", dict)
        return np.fromiter((seen.setdefault(state, len(seen)) for state in _each(states)), np.int64)

    @property
    def _takes_random(self) -> bool:
        return _has_random_parameter(type(self))

    def _slips(self, rows: Sequence[Row]) -> bool:
        """Whether one action in one state is seen to lead to states that look different."""

        def look(state: Any) -> str:
            seen = self.output(state) if self.is_final(state) else self.state_features(state)
            return repr(list(seen) if isinstance(seen, Iterator) else seen)

        chooser, state = Random(0), self.first_state(rows[0].input)
        for _ in range(PROBES):
            if self.is_final(state) or not (legal := list(self.legal_actions(state))):
                state = self.first_state(chooser.choice(rows).input)
                continue
            action = chooser.choice(legal)
            state, again = self.next_state(state, action), self.next_state(state, action)
            if state != again and look(state) != look(again):
                return True
        return False

    def _numbered(self, actions: Iterable[Hashable]) -> list[int]:
        try:
            return [self._numbers[action] for action in actions]
        except KeyError as error:
            raise ValueError(f"the action {error} is not among all_actions") from None


class PlainExpert(Expert):
    """Write `act`. It works with a `PlainTask`."""

    deterministic: ClassVar[bool] = True
    """If so, it is asked only once about a state and reference."""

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

    def questions(self, system: PlainTask, states: States) -> Sequence[Hashable] | None:
        if not self.deterministic or type(self).choose is not PlainExpert.choose:
            return None
        references = (states.batch.instances[index].reference for index in states.instances)
        questions = tuple(zip(_each(states), references, strict=True))
        try:
            hash(questions)
        except TypeError:
            return None
        return questions


def _instances(rows: Sequence[Row]) -> list[Instance]:
    return [
        Instance(row.input, row.reference, stable_hash((number, row.input)))
        for number, row in enumerate(rows)
    ]


@functools.cache
def _has_random_parameter(task: type[PlainTask]) -> bool:
    return "random" in inspect.signature(task.next_state).parameters


def _each(states: States) -> list[Any]:
    return states.data[states.rows].tolist()
