"""Policies, and the two ways of combining them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from il_nlg.core.arrays import Array, Ragged, combine, uniform
from il_nlg.core.blame import label
from il_nlg.core.errors import PluginError
from il_nlg.core.picking import first_illegal, pick_best
from il_nlg.core.states import States
from il_nlg.core.stepping import STARTED_BY, Stepping, signature


class Policy(ABC):
    """Chooses actions for states."""

    repeatable: bool = False
    """Whether it is deterministic and blind to the reference, as remembering its choices needs."""
    always_legal: bool = False
    """Whether its choices need no check."""
    origin: str = "a policy"
    """The component to blame in messages."""

    @abstractmethod
    def choose(self, system: Any, states: States) -> Array: ...

    def completion_keys(self, system: Any, states: States) -> Array | None:
        """Keys that cover all that it sees, if it has any: roll-outs then merge where they meet."""
        return None

    def delegate(self, states: States) -> Iterator[tuple["Policy", States]]:
        """Which policy takes which of these states all the way to the end."""
        yield self, states


class Scorer(Policy):
    """A policy that takes the legal action of highest score. Learners return these."""

    repeatable = always_legal = True
    log_probabilities: bool | None = None
    """As its learner declares."""
    fitted_to: tuple[Any, ...] | None = None
    """The signature of its system. The core sets it."""

    @abstractmethod
    def scores(self, system: Any, states: States, actions: Ragged) -> Array:
        """A score for each of `actions.values`."""

    def check_fit(self, system: Any, states: States) -> None:
        """Refuse another system, or its states. Kernels would index with them unchecked."""
        if self.fitted_to is None:
            return
        given = states.batch.cached((signature, id(system)), lambda: signature(system))
        if not self.fitted_to == given == states.batch.cache.get(STARTED_BY, given):
            raise PluginError(
                f"{self.origin} was fitted to a system with other actions or options, so it can't "
                "act in these states; train both on the same rows with the same system settings"
            )

    def checked_scores(self, system: Any, states: States, actions: Ragged) -> Array:
        self.check_fit(system, states)
        scores = np.asarray(self.scores(system, states, actions), np.float32)
        if scores.shape != actions.values.shape:
            raise PluginError(
                f"{self.origin} returned scores of shape {scores.shape} "
                f"for {len(actions.values)} actions"
            )
        return scores

    def choose(self, system: Any, states: States) -> Array:
        self.check_fit(system, states)
        actions = legal_actions(system, states)
        best = np.empty(len(states), np.int32)
        if not pick_best(actions, self.checked_scores(system, states, actions), best):
            raise PluginError(f"{self.origin} returned NaN as a score")
        return best


def legal_actions(system: Stepping, states: States) -> Ragged:
    """The system's answer, in the types that kernels are compiled for."""
    offsets, values = system.actions(states)
    actions = Ragged(np.asarray(offsets, np.int64), np.asarray(values, np.int32))
    if len(offsets) != len(states) + 1 or offsets[-1] != len(values) or not actions.sizes.all():
        raise PluginError(
            f"{label(system)} must list one or more legal actions for every unfinished state"
        )
    return actions


def checked_actions(legal: Ragged, actions: Array) -> Array:
    """One legal action for each state, or ValueError. Kernels would take any number."""
    actions = np.asarray(actions)
    if actions.shape != (len(legal.offsets) - 1,) or actions.dtype.kind not in "iu":
        raise ValueError("there must be one integer action for each state")
    actions = actions.astype(np.int32, copy=False)
    if (row := first_illegal(legal, actions)) >= 0:
        raise ValueError(f"it chose the illegal action {actions[row]}")
    return actions


def choice_of(policy: Policy, system: Stepping, states: States) -> Array:
    """The policy's actions, checked unless they are legal by construction."""
    actions = policy.choose(system, states)
    return (
        actions if policy.always_legal else checked_actions(legal_actions(system, states), actions)
    )


class Average(Scorer):
    """Scores actions by the mean of its members' scores."""

    def __init__(self, members: Sequence[Scorer]) -> None:
        self.members, self.log_probabilities = tuple(members), members[0].log_probabilities
        self.fitted_to = members[0].fitted_to

    def completion_keys(self, system: Any, states: States) -> Array | None:
        return (
            self.members[0].completion_keys(system, states) if self.members[0].repeatable else None
        )

    def scores(self, system: Any, states: States, actions: Ragged) -> Array:
        return np.mean([m.checked_scores(system, states, actions) for m in self.members], axis=0)


class Mixture(Policy):
    """Draws one of its members, at each step or once for a whole roll-in or roll-out."""

    always_legal = True

    def __init__(
        self, members: Sequence[Policy], weights: Sequence[float], *, per_step: bool = True
    ) -> None:
        if len(members) != len(weights) or not (min(weights) >= 0 and 0 < sum(weights) < np.inf):
            raise ValueError("a mixture needs a weight of 0 or more for each member, not all 0")
        self.members = tuple(m for m, weight in zip(members, weights, strict=True) if weight)
        self.weights = tuple(weight / sum(weights) for weight in weights if weight)
        self.per_step = per_step

    def draw(self, states: States) -> Iterator[tuple[Policy, Array]]:
        """The member that each state draws now: each member, with its selection of the states."""
        keys = combine(states.draws, states.steps) if self.per_step else states.draws
        drawn = np.searchsorted(np.cumsum(self.weights[:-1]), uniform(keys), side="right")
        for index, member in enumerate(self.members):
            if len(selection := np.flatnonzero(drawn == index)):
                yield member, selection

    def choose(self, system: Any, states: States) -> Array:
        actions = np.empty(len(states), np.int32)
        for member, selection in self.draw(states):
            actions[selection] = choice_of(member, system, states[selection])
        return actions

    def delegate(self, states: States) -> Iterator[tuple[Policy, States]]:
        if self.per_step and len(self.members) > 1:
            yield self, states
        else:
            for member, selection in self.draw(states):
                yield from member.delegate(states[selection])
