"""The primitives that strategies are written with."""

import functools
import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from typing import Any, ClassVar

import numpy as np

from il_nlg.core.arrays import Array, Ragged, combine, log_softmax, stable_hash, uniform
from il_nlg.core.asking import ExpertPolicy, Tally, checked_losses
from il_nlg.core.data import Row
from il_nlg.core.errors import InputError, PluginError, StopTraining
from il_nlg.core.options import Part
from il_nlg.core.parts import Fitting, Learner, Loss, Progress, declared
from il_nlg.core.picking import mark_top
from il_nlg.core.policies import Policy, Scorer, checked_actions, legal_actions
from il_nlg.core.rewards import TextLoss
from il_nlg.core.rollouts import advance, begin, finish, walk
from il_nlg.core.settings import Settings
from il_nlg.core.sources import parsed_inputs, with_sources, with_textless
from il_nlg.core.states import HISTORY, Batch, Examples, Instance, States
from il_nlg.core.system import System
from il_nlg.core.threads import in_threads

ROLLOUTS_AT_ONCE = 32_768
BUDGET_STEP = 8
"""Under a budget of expert calls, the instances that are visited between two looks at it."""

Epochs = Generator[Policy, None, Policy]
"""Yields the policy of each epoch, and returns the one to keep."""


class Strategy(Part, ABC):
    """An imitation learning algorithm, written with the primitives of `Training`."""

    uses_loss: ClassVar[bool] = True
    uses_decoder: ClassVar[bool] = False
    """Whether it searches with the run's decoder, other than to validate."""

    @abstractmethod
    def train(self, training: "Training") -> Epochs: ...

    def starts_from_clone(self) -> bool:
        """If not, the initial policy is fitted to no data. A plain attribute will do as well."""
        return True


def wants_clone(settings: Settings) -> bool:
    answer = settings.build("strategy").starts_from_clone
    return bool(answer() if callable(answer) else answer)


class Training:
    """One run of a strategy: the instances, the parts, and what can be done with them."""

    initial: Scorer
    """The policy before the first epoch: the expert's clone, or untrained if not `cloned`."""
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
        validate_greedily: Callable[[Policy], float] | None = None,
        rows: Sequence[Row] = (),
    ) -> None:
        self.system, self.settings, self.seed = system, settings, seed
        self.epoch = 0
        self.cloned = wants_clone(settings)
        self.stopped = False
        """Whether StopTraining has cut an epoch short."""
        self.tally = Tally()
        self.expert = ExpertPolicy(settings.build("expert"), settings.label("expert"), self.tally)
        self.expert.stand_in = lambda: self.latest
        self.learner: Learner = settings.build("learner")
        self._loss: Loss = settings.build("loss")
        self._has_default_loss = settings.has_default_loss(system)
        self._instances, self._rows = instances, rows
        self._taught = _with_references(instances)
        self._validate = validate
        self._fitting = Fitting(seed, jobs, progress or (lambda *_: None), validate_greedily)
        self._data_behind: dict[Policy, list[Any]] = {}

    @property
    def epochs(self) -> Iterable[int]:
        """The epochs' numbers, from 1. They end early once the budget of expert calls is spent."""
        numbers = range(1, self.settings.epochs + 1)
        return filter(self._affordable, numbers) if self.settings.rollout.expert_budget else numbers

    def minibatches(self, size: int) -> Iterator[States]:
        """The start states of this epoch's instances, `size` at a time, in a random order.

        They end early on StopTraining, so that the updates so far are kept.
        """
        try:
            yield from self._minibatches(size)
        except StopTraining:
            self.stopped = True

    def collect(
        self, visit: Callable[..., Examples | Iterable[Examples]], *arguments: Any
    ) -> list[Any]:
        """Call `visit(start_states, *arguments)` for each batch, and keep the examples it gives.

        The result is data for `fit`. Add two results to aggregate them.
        """

        def work(start: States) -> list[Any]:
            found = visit(start, *arguments)
            parts = [found] if isinstance(found, Examples) else list(found)
            return parts and [self.learner.encode(self.system, self._sound(Examples.join(parts)))]

        if self.settings.rollout.expert_budget and self.epoch:
            return [part for start in self._minibatches(BUDGET_STEP) for part in work(start)]
        data: list[Any] = []
        batches = self._batched(self._due())
        results = in_threads(lambda one: work(self._begin(one)), batches, self._fitting.jobs)
        for done, encoded in enumerate(results, 1):
            data += encoded
            self._fitting.progress(f"epoch {self.epoch}", done, len(batches))
        return data

    def roll_in(self, states: States, policy: Policy) -> States:
        """Every state in which the policy has to act, on its way from these to the end."""
        visited = [live.copy() for live, _ in walk(self.system, states.copy(), policy)]
        joined = States.join(visited or [states[:0]])
        return joined[np.argsort(joined.instances, kind="stable")]

    def imitate(self, states: States) -> Examples:
        """Examples in which the expert's action, and any that ties with it, is right."""
        legal = legal_actions(self.system, states)
        if (costs := self.expert.costs(self.system, states, legal)) is None:
            return Examples.labelled(states, self.expert.recall(self.system, states))
        right = legal.only(costs == -legal.greatest(-costs)[legal.owners])
        free = np.zeros(len(right.values))
        return Examples(states.copy(), right, free, np.ones(len(states)), rolled_out=False)

    def demonstrations(self) -> list[Any]:
        """The expert's actions along its own paths: the data of the initial policy."""
        epoch, self.epoch = self.epoch, 0
        # No ties here: a clone that took a tied action would be in states that it never saw.
        data = self.collect(functools.partial(self.expert.demonstrate, self.system))
        self.epoch = epoch
        return data

    def roll_out(self, states: States, policy: Policy, *, shared_draws: bool = True) -> Examples:
        """Cost each action by taking it and letting the policy finish.

        With `shared_draws`, the actions of one state meet the same random draws.
        """
        actions = self._candidates(states)
        forks, losses = states.copy(), np.zeros(len(actions.values))
        forks.ledger.draw[:] = combine(forks.draws, ~forks.steps)
        pending = actions.sizes > 1
        for member, share in policy.delegate(forks[pending]) if shared_draws else ():
            if member is self.expert and self._has_default_loss:
                known = self.expert.costs(self.system, states[share.rows], actions.take(share.rows))
                if known is not None:
                    losses[actions.positions(share.rows)], pending[share.rows] = known, False
        rest = np.flatnonzero(pending)
        rolled = self._rolled_out(forks[rest], actions.take(rest), policy, shared_draws)
        losses[actions.positions(rest)] = rolled
        if (floors := self._loss.floors(self.system, states, actions)) is not None:
            losses = np.maximum(
                losses, checked_losses(floors, len(losses), self.settings.label("loss"))
            )
        costs = losses + actions.greatest(-losses)[actions.owners]
        return Examples(states.copy(), actions, costs, actions.greatest(costs), rolled_out=True)

    def losses(self, states: States) -> Array:
        """The loss of each finished state. Each state that is judged counts as a roll-out."""
        self.tally.record("rollouts", len(states))
        return self._judged(states)

    def fit(self, data: Sequence[Any], start: Scorer | None = None) -> Scorer:
        """A new classifier or, given `start`, that one trained further."""
        if start is not None and not self.learner.continues:
            if self.cloned and start is self.initial and start not in self._data_behind:
                self._data_behind[start] = self.demonstrations()
            data, start = [*self._data_behind.get(start, []), *data], None
        fitting = self._fitting._replace(seed=self._seed() % 2**32)
        self.latest = self.own(self.learner.fit_with(self.system, data, start, fitting))
        if not self.learner.continues:
            self._data_behind[self.latest] = list(data)
        return self.latest

    def average(self, policies: Sequence[Scorer]) -> Scorer:
        """A policy whose scores are the mean of theirs."""
        return self.own(self.learner.mean(policies)) if len(policies) > 1 else policies[0]

    def best(self, policies: Sequence[Policy]) -> Policy:
        """The policy that validates best, the later of equals; the last if nothing validates."""
        choice = self._validate if len(policies) > 1 else None
        return max(reversed(policies), key=choice) if choice else policies[-1]

    def mean_loss(self, policy: Policy, *, counted: bool = True) -> float:
        """The loss of the policy's own outputs on the training rows, or `rollout.instances`."""
        losses, instances = [], self._drawn(_with_references(self._judgeable), self.seed)
        for batch in self._batched(instances):
            finish(self.system, states := self._begin(batch, 0), policy, {})
            losses.append(self.losses(states) if counted else self._judged(states))
        weights = [instance.weight for instance in instances]
        return float(np.average(np.concatenate(losses), weights=weights))

    def own(self, policy: Scorer) -> Scorer:
        """Mark a policy as this run's learner's, as `fit` does."""
        if not isinstance(policy, Scorer):
            raise PluginError(f"{self.settings.label('learner')} did not return a Scorer")
        policy.origin = self.settings.label("learner")
        return declared(policy, self.learner, self.system)

    @functools.cached_property
    def _judgeable(self) -> Sequence[Instance]:
        """The instances that the loss can judge. A loss of texts needs real inputs."""
        if not isinstance(self._loss, TextLoss):
            return self._instances
        if not (found := with_sources(self.system, self._instances, self._rows)):
            raise InputError(
                f"{self.settings.label('loss')} needs the input of each instance, "
                f"which {self.settings.label('system')} does not give as its `source`"
            )
        return found

    @functools.cached_property
    def _visited(self) -> Sequence[Instance]:
        """The instances of the epochs."""
        rollout = self.settings.rollout
        if not self.settings.build("strategy").uses_loss:
            return self._taught
        if self._loss.needs_reference or not rollout.textless:
            return _with_references(self._judgeable)
        if rollout.inputs:
            inputs = parsed_inputs(self.system, rollout.inputs)
            return with_textless(self.system, self._judgeable, inputs)
        return self._judgeable

    def _judged(self, states: States) -> Array:
        losses = self._loss.losses(self.system, states)
        return checked_losses(losses, len(states), self.settings.label("loss"))

    def _seed(self) -> int:
        return stable_hash((self.seed, self.epoch))

    def _due(self) -> Sequence[Instance]:
        return self._drawn(self._visited, ~self._seed()) if self.epoch else self._taught

    def _drawn(self, instances: Sequence[Instance], seed: int) -> Sequence[Instance]:
        order = np.random.default_rng(seed % 2**32).permutation(len(instances))
        return [instances[i] for i in np.sort(order[: self.settings.rollout.instances or None])]

    def _minibatches(self, size: int) -> Iterator[States]:
        due = self._due()
        order = np.random.default_rng(self._seed() % 2**32).permutation(count := len(due))
        for first in filter(self._affordable, range(0, count, size)):
            yield self._begin([due[index] for index in order[first : first + size]])
            self._fitting.progress(f"epoch {self.epoch}", min(first + size, count), count)

    def _batched(self, instances: Sequence[Instance]) -> list[Sequence[Instance]]:
        size = self.settings.rollout.batch_size
        return [instances[i : i + size] for i in range(0, len(instances), size)]

    def _affordable(self, _: int) -> bool:
        return not 0 < self.settings.rollout.expert_budget <= self.tally.counts["expert_calls"]

    def _begin(self, instances: Sequence[Instance], seed: int | None = None) -> States:
        states = begin(self.system, Batch(instances), self._seed() if seed is None else seed)
        if self.learner.recurrent or self.expert.recurrent:
            states.carried(HISTORY, 0, np.int32)
        return states

    def _candidates(self, states: States) -> Ragged:
        """The actions to cost. A state that is not sampled keeps one, and so teaches nothing."""
        legal, count = legal_actions(self.system, states), self.settings.rollout.top_k
        sampled = uniform(combine(~states.draws, states.steps)) < self.settings.rollout.sample
        marks = np.full(len(legal.values), not count)
        if count:
            scores = self.latest.checked_scores(self.system, states, legal)
            mark_top(legal, scores, count, marks)
            if (least := self.settings.rollout.min_probability) and self.latest.log_probabilities:
                chances = np.exp(log_softmax(legal, scores))
                marks &= chances >= np.minimum(least, legal.greatest(chances))[legal.owners]
            experts, asked = np.full(len(states), -1), sampled & legal.greatest(~marks)
            experts[asked] = self.expert.recall(self.system, states[asked])
            marks |= legal.values == experts[legal.owners]
        marks[legal.positions(np.flatnonzero(~sampled))] = False
        marks[legal.offsets[:-1][~sampled]] = True
        return legal.only(marks)

    def _rolled_out(self, forks: States, actions: Ragged, policy: Policy, shared: bool) -> Array:
        rollout, owners = self.settings.rollout, actions.owners
        memories: Any = forks.batch.cached("memories", dict) if rollout.remember else None
        losses = np.empty(len(owners))
        for first in range(0, len(owners), ROLLOUTS_AT_ONCE):
            chunk = slice(first, first + ROLLOUTS_AT_ONCE)
            branches = forks[owners[chunk]].copy()
            if not shared:
                branches.ledger.draw[:] = combine(branches.draws, actions.values[chunk])
            advance(self.system, branches, actions.values[chunk], known_legal=True)
            if rollout.depth:  # A walk takes its step when the next one is asked for.
                list(itertools.islice(walk(self.system, branches, policy), rollout.depth + 1))
            if not (rollout.depth and self._loss.judges_unfinished):
                finish(self.system, branches, self.expert if rollout.depth else policy, memories)
            losses[chunk] = self.losses(branches)
        return losses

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


def _with_references(instances: Sequence[Instance]) -> list[Instance]:
    return [instance for instance in instances if not instance.textless]
