"""Asking the expert: its answers are checked and remembered, and its calls counted."""

import threading
from collections import Counter
from collections.abc import Callable, Hashable, Sequence

import attrs
import numpy as np

from il_nlg.core.arrays import Array, Ragged
from il_nlg.core.errors import PluginError
from il_nlg.core.parts import Expert
from il_nlg.core.policies import Policy, checked_actions, legal_actions
from il_nlg.core.rollouts import walk
from il_nlg.core.states import Examples, Instance, States
from il_nlg.core.system import System

STEP, ACTION = range(2)
"""What a state carries: the last step, from 1, at which the expert chose, and its action there."""
MAX_QUESTIONS = 1 << 19
"""Answers that are remembered in a run. Further questions are asked whenever they come up."""


class Tally:
    """The work done so far, which does not depend on the machine."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self._lock = threading.Lock()

    def record(self, name: str, count: int) -> None:
        with self._lock:
            self.counts[name] += count

    def add(self, name: str, count: int) -> None:
        """For a strategy's own counts. What the core records must not be counted twice."""
        if name not in ("rollouts", "expert_calls"):
            self.record(name, count)


@attrs.frozen(eq=False)
class Answers:
    """What the expert has said, so that it need not be asked again."""

    by_question: dict[Hashable, int] = attrs.field(factory=dict)
    """For an expert that defines `questions`."""
    paths: dict[Instance, Array] = attrs.field(factory=dict)
    """For any other: its actions along its own path through each instance."""

    def copy(self) -> "Answers":
        return Answers(dict(self.by_question), dict(self.paths))


class ExpertPolicy(Policy):
    """The expert as a policy. Each state that reaches the expert counts as one call."""

    always_legal = True
    stand_in: Callable[[], Policy] | None = None
    """Gives the policy that acts for it on textless instances."""

    def __init__(self, expert: Expert, origin: str, tally: Tally) -> None:
        self._expert, self.origin, self._tally = expert, origin, tally
        self.recurrent = isinstance(expert, Expert) and expert.recurrent
        self.answers = Answers()
        self._turn = threading.Lock()

    def choose(self, system: System, states: States) -> Array:
        if self.stand_in and (textless := states.textless).any():
            actions = np.empty(len(states), np.int32)
            actions[textless] = self.stand_in().choose(system, states[textless])
            actions[~textless] = self._answer(system, states[~textless])
        else:
            actions = self._answer(system, states)
        carried = states.carried("expert", 2, np.int32)
        carried[states.rows, STEP] = states.steps + 1
        carried[states.rows, ACTION] = actions
        return actions

    def recall(self, system: System, states: States) -> Array:
        """Its actions, without asking again in states where it has just chosen."""
        carried = states.carried("expert", 2, np.int32)
        if len(new := states[carried[states.rows, STEP] != states.steps + 1]):
            self.choose(system, new)
        return carried[states.rows, ACTION]

    def costs(self, system: System, states: States, actions: Ragged) -> Array | None:
        """The cost of each action, if the expert knows them for all these states."""
        if states.textless.any():
            return None
        if (costs := self._expert.action_costs(system, states, actions)) is None:
            return None
        self._tally.record("expert_calls", len(states))
        return checked_losses(costs, len(actions.values), self.origin)

    def demonstrate(self, system: System, start: States) -> list[Examples]:
        """Its action in each state on its own paths. A path that is known is only retraced."""
        instances, paths = start.batch.instances, self.answers.paths
        known = all(instance in paths for instance in instances)
        actor = _Retracing([paths[instance] for instance in instances]) if known else self
        steps = [Examples.labelled(*step) for step in walk(system, start, actor)]
        if steps and not known and not self.answers.by_question:
            paths |= zip(instances, _paths_in(steps, len(instances)), strict=True)
        return steps

    def _answer(self, system: System, states: States) -> Array:
        """Asks only the questions that are new, if the expert says which states are alike."""
        if not len(states):
            return np.empty(0, np.int32)
        can_tell = isinstance(self._expert, Expert)
        if (questions := self._expert.questions(system, states) if can_tell else None) is None:
            return self._ask(system, states)
        known, new = self.answers.by_question, {}
        with self._turn:  # Or two threads could both find a question new.
            places = {one: place for place, one in enumerate(questions) if one not in known}
            if places:
                actions = self._ask(system, states[np.array(list(places.values()))])
                new = dict(zip(places, actions.tolist(), strict=True))
            if len(known) < MAX_QUESTIONS:
                known |= new
        return np.array([new[one] if one in new else known[one] for one in questions], np.int32)

    def _ask(self, system: System, states: States) -> Array:
        legal, actions = legal_actions(system, states), self._expert.choose(system, states)
        self._tally.record("expert_calls", len(states))
        try:
            return checked_actions(legal, actions)
        except ValueError as error:
            raise PluginError(f"{self.origin} failed: {error}") from None


class _Retracing(Policy):
    """Takes the actions that were recorded for each instance of a batch."""

    def __init__(self, paths: Sequence[Array]) -> None:
        self._paths = Ragged.sized([len(path) for path in paths], np.concatenate(paths))

    def choose(self, system: System, states: States) -> Array:
        if (states.steps >= self._paths.sizes[states.instances]).any():
            raise PluginError("the system has randomness that does not come from the states' draws")
        return self._paths.values[self._paths.offsets[states.instances] + states.steps]


def _paths_in(steps: Sequence[Examples], count: int) -> list[Array]:
    """The actions of each of `count` instances, from the examples of each step."""
    owners = np.concatenate([step.states.instances for step in steps])
    actions = np.concatenate([step.actions.values for step in steps])
    ends = np.cumsum(np.bincount(owners, minlength=count))
    return np.split(actions[np.argsort(owners, kind="stable")], ends[:-1])


def checked_losses(losses: Array, count: int, origin: str) -> Array:
    losses = np.asarray(losses)
    if losses.dtype.kind not in "biuf":
        raise PluginError(f"{origin} must return numbers")
    if losses.shape != (count,):
        raise PluginError(f"{origin} returned shape {losses.shape} instead of ({count},)")
    if not np.isfinite(losses).all():
        raise PluginError(f"{origin} returned NaN or infinity")
    return losses.astype(np.float64, copy=False)
