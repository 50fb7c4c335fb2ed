"""The checks pass a strategy only if it learns."""

import numpy as np
import pytest

from il_nlg.core import PluginError, States, Strategy, walk
from il_nlg.plugins.kit import Sampling, branched, checks_for, updater_for


class Idle(Strategy):
    def train(self, training):
        for _ in training.epochs:
            yield training.initial
        return training.initial


class Rloo(Strategy):
    """REINFORCE against the mean loss of an instance's samples."""

    sign = 1

    def train(self, training):
        live, policies = updater_for(training, training.initial), [training.initial]
        for _ in training.epochs:
            for start in training.minibatches(16):
                samples = branched(start, 6)
                steps = walk(training.system, samples, Sampling(live))
                taken = [(states.copy(), actions, states.rows) for states, actions in steps]
                losses = training.losses(samples).reshape(-1, 6)
                gains = self.sign * (losses.mean(1, keepdims=True) - losses).ravel() / 5
                states, actions, rows = zip(*taken, strict=True)
                weights = gains[np.concatenate(rows)]
                live.reinforce(States.join(states), np.concatenate(actions), weights)
            policies.append(training.own(live.snapshot()))
            yield policies[-1]
        return training.best(policies)


class Climbing(Rloo):
    sign = -1


@pytest.mark.parametrize(
    ("strategy", "failing"),
    [
        (Rloo, set()),
        (Climbing, {"learns", "improves_on_a_poor_clone"}),
        (Idle, {"improves_on_a_poor_clone"}),
    ],
)
def test_a_strategy_must_descend_the_loss(plug, strategy, failing):
    plug("strategy", "planted", strategy)
    failed = set()
    for check in checks_for("planted"):
        try:
            check()
        except PluginError:
            failed.add(str(check).split(": ")[1])
    assert failed == failing
