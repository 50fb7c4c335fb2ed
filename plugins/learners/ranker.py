"""An averaged perceptron whose scores can be trained as sums over whole paths."""

from collections.abc import Iterator, Sequence
from typing import Any

import attrs
import numpy as np

from il_nlg.core import (
    Array,
    Examples,
    Features,
    Learner,
    Ragged,
    Saved,
    Scorer,
    States,
    System,
    kernel,
    option,
)
from il_nlg.plugins.kit import Updater

BITS = 20
"""Features are hashed into two to the power of this many weights."""
MIXER = np.uint64(0x9E3779B97F4A7C15)


@kernel
def _cell(key: int, action: int) -> int:
    return ((np.uint64(key) + np.uint64(action) * MIXER) * MIXER) >> np.uint64(64 - BITS)  # type: ignore[return-value]


@kernel
def _score(weights: Array, found: Features, actions: Ragged, by_action: Array, out: Array) -> None:
    for state in range(len(actions.offsets) - 1):
        legal = range(actions.offsets[state], actions.offsets[state + 1])
        for place in legal:
            action = actions.values[place]
            by_action[action] = 0
            for own in range(found.state.offsets[state], found.state.offsets[state + 1]):
                by_action[action] += weights[_cell(found.state.values[own], action + 1)]
        for own in range(found.joint.offsets[state], found.joint.offsets[state + 1]):
            weight = weights[_cell(found.joint.values[own], 0)]
            by_action[found.joint_actions[own]] += weight * found.joint_values[own]
        for place in legal:
            out[place] = by_action[actions.values[place]]


@kernel
def _add(weights: Array, found: Features, actions: Array, steps: Array) -> None:
    """Add the features of one action in each state, times that state's step."""
    for state, action in enumerate(actions):
        for own in range(found.state.offsets[state], found.state.offsets[state + 1]):
            weights[_cell(found.state.values[own], action + 1)] += steps[state]
        for own in range(found.joint.offsets[state], found.joint.offsets[state + 1]):
            if found.joint_actions[own] == action:
                weights[_cell(found.joint.values[own], 0)] += steps[state] * found.joint_values[own]


class RankingPolicy(Scorer):
    def __init__(self, weights: Array) -> None:
        self.weights = weights

    def scores(self, system: System, states: States, actions: Ragged) -> Array:
        scores, by_action = np.empty(len(actions.values)), np.empty(system.action_count)
        _score(self.weights, system.features(states), actions, by_action, scores)
        return scores

    def completion_keys(self, system: System, states: States) -> Array | None:
        return system.keys(states)


class RankerUpdater(Updater):
    policy: RankingPolicy

    def __init__(self, learner: Learner, system: System, start: RankingPolicy, seed: int) -> None:
        super().__init__(learner, system, RankingPolicy(start.weights.copy()), seed)
        # Each change times the updates before it, from which the mean of all weights follows.
        self._lag, self._updates = np.zeros_like(start.weights), 0

    def update(self, examples: Examples) -> None:
        """Where the chosen action has a cost, step away from it and towards a free one."""
        states, listed = examples.states, examples.actions
        chosen = self.policy.choose(self.system, states)
        costs = examples.cost_of(chosen) * examples.weights
        scores = np.where(examples.costs == 0, self.scores(self.system, states, listed), -np.inf)
        best = np.flatnonzero(scores == listed.greatest(scores)[listed.owners])
        free = listed.values[best[np.searchsorted(best, listed.offsets[:-1])]]
        both = States.join([states, states])
        self.reinforce(both, np.concatenate([free, chosen]), np.concatenate([costs, -costs]))

    def reinforce(self, states: States, actions: Array, weights: Array) -> None:
        """Step up the sum of each action's score times its weight."""
        moved = np.flatnonzero(weights)
        found, steps = self.system.features(states[moved]), weights[moved].astype(np.float64)
        _add(self.policy.weights, found, actions[moved].astype(np.int32), steps)
        _add(self._lag, found, actions[moved].astype(np.int32), steps * self._updates)
        self._updates += 1

    def snapshot(self) -> Scorer:
        return RankingPolicy(self.policy.weights - self._lag / max(self._updates, 1))


@attrs.frozen
class Ranker(Learner):
    """An averaged perceptron. Under the strategy `perceptron` it ranks whole outputs."""

    log_probabilities = False

    passes: int = option(3, "Passes over the examples of other strategies", minimum=1)

    def fit(self, system: System, data: Sequence[Any], start: Any, seed: int, jobs: int) -> Scorer:
        updater = self.updater(system, start or RankingPolicy(np.zeros(2**BITS)), seed)
        by_instance = [own for examples in data for own in _by_instance(examples)]
        draws = np.random.default_rng(seed)
        for _ in range(self.passes):
            for index in draws.permutation(len(by_instance)):
                updater.update(by_instance[index])
        return updater.snapshot()

    def updater(self, system: System, start: Any, seed: int) -> RankerUpdater:
        return RankerUpdater(self, system, start, seed)

    def save(self, policy: RankingPolicy) -> Saved:
        cells = np.flatnonzero(policy.weights)
        return Saved({}, {"cells": cells, "weights": policy.weights[cells]})

    def load(self, system: System, saved: Saved) -> Scorer:
        weights = np.zeros(2**BITS)
        weights[saved.arrays["cells"]] = saved.arrays["weights"]
        return RankingPolicy(weights)


def _by_instance(examples: Examples) -> Iterator[Examples]:
    """An update takes one instance's examples, so that the size of batches changes nothing."""
    owners, actions = examples.states.instances, examples.actions
    for rows in (np.flatnonzero(owners == owner) for owner in np.unique(owners)):
        costs = examples.costs[actions.positions(rows)], examples.other_cost[rows]
        yield Examples(examples.states[rows], actions.take(rows), *costs, examples.rolled_out)
