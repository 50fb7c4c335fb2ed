"""What the expert is asked, and the options that ask less."""

import numpy as np
import pytest

from il_nlg.core import Loss
from il_nlg.plugins.kit import plain_loss
from tests.core.test_training import training_for
from tests.toys import PARITY, Copy, checkpoints

STEPS = sum(len(row.input) for row in PARITY.splits["train"])


@pytest.fixture(autouse=True)
def asked_every_time(monkeypatch):
    """As compiled experts are, so that the counts show what a strategy needs."""
    monkeypatch.setattr(Copy, "deterministic", False)


def calls(**settings):
    return [point.expert_calls for point in checkpoints(PARITY, {"epochs": 3, **settings})]


def test_dagger_is_charged_for_its_labels_alone(plug):
    assert calls(strategy={"name": "dagger"}) == [STEPS * n for n in (1, 2, 3, 4, 4)]


def test_lols_without_expert_roll_outs_asks_nothing_after_cloning(plug):
    lols = {"name": "lols", "schedule": "fixed", "expert_probability": 0.0, "correction": "off"}
    assert calls(strategy=lols) == [STEPS] * 5
    assert calls(strategy={**lols, "correction": 0}, learner={"name": "table"}) == [STEPS] * 5
    assert calls(strategy=lols, rollout={"top_k": 1})[1] == 2 * STEPS


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_budget_ends_training_within_a_few_instances(plug, jobs):
    settings = {"strategy.name": "dagger", "epochs": 9, "rollout.expert_budget": STEPS + 20}
    run = checkpoints(PARITY, settings, jobs=jobs)
    assert [point.epoch for point in run] == [0, 1, 2, "final"]
    assert 20 <= run[-1].expert_calls - 2 * STEPS < 20 + 8 * 5


class Costing(Copy):
    def action_costs(self, system, states, actions):
        return 1.0 * (actions.values != self.choose(system, states)[actions.owners])


def test_an_experts_costs_spare_its_roll_outs(plug):
    plug("expert", "costing", Costing)
    (plain, states), (quick, _) = (
        training_for(PARITY, {"expert.name": n}) for n in ("copy", "costing")
    )
    wanted = plain.roll_out(states.copy(), plain.expert).costs
    assert quick.roll_out(states.copy(), quick.expert).costs.tolist() == wanted.tolist()
    assert quick.tally.counts == {"expert_calls": len(states)}


def test_an_experts_costs_never_stand_in_for_another_loss(plug):
    plug("expert", "costing", Costing)
    plug("loss", "thrice", plain_loss(lambda said, wanted: 3 * sum(map(str.__ne__, said, wanted))))
    training, states = training_for(PARITY, {"expert.name": "costing", "loss.name": "thrice"})
    assert set(training.roll_out(states, training.expert).costs) == {0, 3}


def test_the_expert_answers_anew_when_a_strategy_steps_the_system_itself(plug):
    training, _ = training_for(PARITY, {})
    system, states = training.system, next(training.minibatches(40))
    while len(live := states[~system.finished(states)]):
        system.advance(live, training.expert.choose(system, live))
    assert system.outputs(states) == [one.reference for one in states.batch.instances]


def test_an_experts_ties_are_all_right(plug):
    indifferent = {"action_costs": lambda self, system, states, legal: np.zeros(len(legal.values))}
    plug("expert", "indifferent", type("Indifferent", (Copy,), indifferent))
    training, states = training_for(PARITY, {"expert.name": "indifferent"})
    examples = training.imitate(states)
    assert not any(examples.cost_of(np.full(len(states), action)).any() for action in (0, 1))


def test_a_sample_of_steps_gets_the_same_costs_and_the_rest_none(plug):
    (whole, states), (part, _) = (training_for(PARITY, {"rollout.sample": s}) for s in (1.0, 0.5))
    states = whole.roll_in(next(whole.minibatches(40)), whole.initial)
    full, sampled = (one.roll_out(states, one.expert) for one in (whole, part))
    costed, zeros = sampled.actions.sizes > 1, np.zeros(len(states), int)
    assert 0.35 < costed.mean() < 0.65
    assert sampled.cost_of(zeros).tolist() == (full.cost_of(zeros) * costed).tolist()
    assert part.tally.counts["rollouts"] == 2 * costed.sum()


@pytest.mark.parametrize("unfinished", [True, False])
def test_a_truncated_roll_out_is_judged_there_or_finished_by_the_expert(plug, unfinished):
    judged = []

    class Spy(Loss):
        judges_unfinished = unfinished

        def losses(self, system, states):
            judged.extend(system.outputs(states))
            return np.zeros(len(states))

    plug("loss", "spy", Spy)
    training, _ = training_for(PARITY, {"loss.name": "spy", "rollout.depth": 2})
    start = next(training.minibatches(40))
    training.roll_out(start, training.initial)
    tails = [one.reference[3:] * (not unfinished) for one in start.batch.instances for _ in "01"]
    assert [output[3:] for output in judged] == tails
    assert max(map(len, judged)) == (3 if unfinished else 5)
