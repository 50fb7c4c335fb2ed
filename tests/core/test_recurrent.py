"""Policies that see more than their system's keys cover."""

import numpy as np
import pytest

from il_nlg.core import Mixture, PluginError, Scorer, States, advance, finish, stable_hash
from tests.core.test_training import plain_costs, training_for
from tests.toys import PARITY, Table


class FarSighted(Scorer):
    """Its choice depends on every tag so far, where the system's keys hold only the last."""

    def scores(self, system, states, actions):
        salts = np.array([stable_hash(tags) % 1009 for tags in system.outputs(states)])
        return (actions.values + salts[actions.owners]) % system.action_count


def test_completions_are_not_shared_for_a_policy_that_names_no_keys():
    training, states = training_for("demo-tagging", {"rollout.top_k": 0, "split.train_rows": 20})
    states, policy = states[::5], FarSighted()
    wanted = [
        c for i in range(len(states)) for c in plain_costs(training, states[i : i + 1], policy)
    ]
    assert training.roll_out(states, policy).costs.tolist() == wanted


@pytest.fixture
def training(plug):
    plug("learner", "recurrent", type("Recurrent", (Table,), {"recurrent": True}))
    return training_for(PARITY, {"learner.name": "recurrent"})[0]


def spelt(states):
    return ["".join(map(str, actions)) for actions in states.history.lists()]


def test_history_follows_mixed_roll_ins_copies_and_jumps(training):
    mix, system = Mixture([training.expert, training.initial], [1, 1]), training.system
    states = training.roll_in(next(training.minibatches(40)), mix)
    finish(system, ended := states.copy(), training.initial, {})
    states[::2].replace(ended[::2])
    states[:5].replace(states[:5])
    for some in (states, ended, States.join([states[3:9], ended])):
        assert spelt(some) == list(system.outputs(some))
    assert len(set(spelt(states))) > 10


def test_a_policys_own_numbers_are_carried_through_forks(training):
    start = next(training.minibatches(3))
    start.carried("mine", 2)[start.rows] = [[1, 2], [3, 4], [5, 6]]
    fork = start[np.array([2, 2, 0])].copy()
    fork.carried("mine", 2)[1] = 0
    joined = States.join([fork, next(training.minibatches(3))[:1], start[2:]])
    assert joined.carried("mine", 2).tolist() == [[5, 6], [0, 0], [1, 2], [0, 0], [5, 6]]


def test_history_that_was_not_recorded_is_an_error(plug, monkeypatch):
    monkeypatch.setattr("tests.toys.Copy.recurrent", False)
    training, _ = training_for(PARITY, {})
    advance(training.system, states := next(training.minibatches(2)), np.zeros(2, int))
    with pytest.raises(PluginError, match="must set `recurrent`"):
        spelt(states)
