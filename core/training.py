"""The primitives that strategies are written with."""

import threading
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from il_nlg.core.arrays import Array, Ragged, combine, stable_hash
from il_nlg.core.errors import PluginError
from il_nlg.core.parts import Expert, Learner, Loss
from il_nlg.core.policies import Policy, Scorer, checked_actions, legal_actions
from il_nlg.core.rollouts import advance, begin, finish, walk
from il_nlg.core.selection import mark_top
from il_nlg.core.settings import Settings
from il_nlg.core.states import Batch, Examples, Instance, States
from il_nlg.core.system import System
from il_nlg.core.threads import in_threads

Progress = Callable[[str, int, int], None]
"""Told what is being done, how much of it is done, and out of how much."""

ROLLOUTS_AT_ONCE = 32_768


class Tally:
    """Counts work from several threads."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self._lock = threading.Lock()

    def add(self, name: str, count: int) -> None:
        with self._lock:
            self.counts[name] += count


class ExpertPolicy(Policy):
    """An expert whose calls are counted and whose answers are checked."""

    always_legal = True

    def __init__(self, expert: Expert, origin: str, tally: Tally) -> None:
        self._expert, self.origin, self._tally = expert, origin, tally

    def choose(self, system: System, states: States) -> Array:
        self._tally.add("expert_calls", len(states))
        legal, actions = legal_actions(system, states), self._expert.choose(system, states)
        try:
            return checked_actions(legal, actions)
        except ValueError as error:
            raise PluginError(f"{self.origin} failed: {error}") from None


class Training:
    """One run of a strategy: the instances, the parts, and what can be done with them."""

    initial: Scorer
    """The policy cloned from the expert before the first epoch."""
    latest: Scorer
    """The policy fitted last."""

    def __init__(
        self,
        system: System,
        instances: Sequence[Instance],
        settings: Settings,
        seed: int,
        validate: Callable[[Policy], float] | None = None,
        jobs: int = 1,
        progress: Progress | None = None,
    ) -> None:
        self.system, self.settings, self.seed = system, settings, seed
        self.epoch = 0
        self.tally = Tally()
        self.expert: Policy = ExpertPolicy(
            settings.build("expert"), settings.label("expert"), self.tally
        )
        self._learner: Learner = settings.build("learner")
        self._loss: Loss = settings.build("loss")
        self._validate, self._jobs, self._progress = validate, jobs, progress
        size = settings.rollout.batch_size
        self._batches = [Batch(instances[i : i + size]) for i in range(0, len(instances), size)]
        self._data_behind: dict[Policy, list[Any]] = {}

    @property
    def epochs(self) -> range:
        """The epochs' numbers, from 1."""
        return range(1, self.settings.epochs + 1)

    def collect(
        self, visit: Callable[..., Examples | Iterable[Examples]], *arguments: Any
    ) -> list[Any]:
        """Call `visit(start_states, *arguments)` for each batch, and keep the examples it gives.

        The result is data for `fit`. Add two results to aggregate them.
        """
        seed = stable_hash((self.seed, self.epoch))

        def work(batch: Batch) -> list[Any]:
            found = visit(begin(self.system, Batch(batch.instances), seed), *arguments)
            parts = [found] if isinstance(found, Examples) else list(found)
            if not parts:
                return []
            return [self._learner.encode(self.system, self._sound(Examples.join(parts)))]

        data: list[Any] = []
        for done, encoded in enumerate(in_threads(work, self._batches, self._jobs), 1):
            data += encoded
            if self._progress:
                self._progress(f"epoch {self.epoch}", done, len(self._batches))
        return data

    def roll_in(self, states: States, policy: Policy) -> States:
        """Every state in which the policy has to act, on its way from these to the end."""
        visited = [live.copy() for live, _ in walk(self.system, states.copy(), policy)]
        joined = States.join(visited or [states[:0]])
        return joined[np.argsort(joined.instances, kind="stable")]

    def imitate(self, states: States) -> Examples:
        """Examples in which the expert's action is right and all others are wrong."""
        return Examples.labelled(states, self.expert.choose(self.system, states))

    def demonstrations(self) -> list[Any]:
        """The expert's actions along its own paths: the data of the initial policy."""
        return self.collect(
            lambda start: (
                Examples.labelled(*step) for step in walk(self.system, start, self.expert)
            )
        )

    def roll_out(self, states: States, policy: Policy, *, shared_draws: bool = True) -> Examples:
        """Cost each action by taking it and letting the policy finish.

        With `shared_draws`, the actions of one state meet the same random draws.
        """
        actions = self._candidates(states)
        owners = actions.owners
        memories: dict[Policy, Any] | None = (
            states.batch.cached("memories", dict) if self.settings.rollout.remember else None
        )
        losses = np.empty(len(owners))
        for first in range(0, len(owners), ROLLOUTS_AT_ONCE):
            chunk = slice(first, first + ROLLOUTS_AT_ONCE)
            branches = states[owners[chunk]].copy()
            draws = combine(branches.draws, ~branches.steps)
            branches.ledger.draw[:] = (
                draws if shared_draws else combine(draws, actions.values[chunk])
            )
            advance(self.system, branches, actions.values[chunk], known_legal=True)
            finish(self.system, branches, policy, memories)
            losses[chunk] = self._checked(self._loss.losses(self.system, branches), len(branches))
        self.tally.add("rollouts", len(owners))
        if (floors := self._loss.floors(self.system, states, actions)) is not None:
            losses = np.maximum(losses, self._checked(floors, len(losses)))
        costs = losses - np.minimum.reduceat(losses, actions.offsets[:-1])[owners]
        worst = np.maximum.reduceat(costs, actions.offsets[:-1])
        return Examples(states.copy(), actions, costs, worst, rolled_out=True)

    def fit(self, data: Sequence[Any], start: Scorer | None = None) -> Scorer:
        """A new classifier or, given `start`, that one trained further."""
        if start is not None and not self._learner.continues:
            if start is self.initial and start not in self._data_behind:
                self._data_behind[start] = self.demonstrations()
            data, start = [*self._data_behind.get(start, []), *data], None
        seed = stable_hash((self.seed, self.epoch)) % 2**32
        self.latest = self._own(self._learner.fit(self.system, data, start, seed, self._jobs))
        if not self._learner.continues:
            self._data_behind[self.latest] = list(data)
        return self.latest

    def average(self, policies: Sequence[Scorer]) -> Scorer:
        """A policy whose scores are the mean of theirs."""
        return self._own(self._learner.mean(policies)) if len(policies) > 1 else policies[0]

    def best(self, policies: Sequence[Policy]) -> Policy:
        """The policy that validates best, the later of equals; the last if nothing validates."""
        choice = self._validate if len(policies) > 1 else None
        return max(reversed(policies), key=choice) if choice else policies[-1]

    def mean_loss(self, policy: Policy) -> float:
        """The loss of the policy's own outputs on the training rows."""
        losses, weights = [], []
        for batch in self._batches:
            states = begin(self.system, Batch(batch.instances))
            finish(self.system, states, policy, {})
            losses.append(self._checked(self._loss.losses(self.system, states), len(states)))
            weights += [instance.weight for instance in batch.instances]
        return float(np.average(np.concatenate(losses), weights=weights))

    def _candidates(self, states: States) -> Ragged:
        legal = legal_actions(self.system, states)
        if not (count := self.settings.rollout.top_k):
            return legal
        scores = self.latest.checked_scores(self.system, states, legal)
        marks = np.zeros(len(scores), np.bool_)
        mark_top(legal, scores, count, self.expert.choose(self.system, states), marks)
        kept = np.flatnonzero(marks)
        return Ragged(np.searchsorted(kept, legal.offsets), legal.values[kept])

    def _checked(self, losses: Array, count: int) -> Array:
        losses, origin = np.asarray(losses), self.settings.label("loss")
        if losses.dtype.kind not in "biuf":
            raise PluginError(f"{origin} must return numbers")
        if losses.shape != (count,):
            raise PluginError(f"{origin} returned shape {losses.shape} instead of ({count},)")
        if not np.isfinite(losses).all():
            raise PluginError(f"{origin} returned NaN or infinity")
        return losses.astype(np.float64, copy=False)

    def _sound(self, examples: Examples) -> Examples:
        """A strategy may make examples of its own, and learners' kernels trust them."""
        actions = examples.actions.values
        if not np.isfinite(examples.costs.sum() + examples.other_cost.sum()):
            raise ValueError("an example has NaN or infinity as a cost")
        if len(actions) == len(examples.states):
            checked_actions(legal_actions(self.system, examples.states), actions)
        elif not 0 <= actions.min() <= actions.max() < self.system.action_count:
            raise ValueError("an example lists an illegal action")
        return examples

    def _own(self, policy: Scorer) -> Scorer:
        if not isinstance(policy, Scorer):
            raise PluginError(f"{self.settings.label('learner')} did not return a Scorer")
        policy.origin = self.settings.label("learner")
        return policy
