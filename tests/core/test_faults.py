"""A plugin that breaks its contract stops the run with a message that names it."""

import attrs
import numpy as np
import pytest

from il_nlg.core import (
    Examples,
    Expert,
    Learner,
    Loss,
    PluginError,
    Policy,
    Scorer,
    Strategy,
    advance,
    evaluate,
    train,
)
from il_nlg.plugins.kit import plain_loss
from il_nlg.plugins.nlg import Aligner
from tests.toys import PARITY, Copy, Exact, Sequence, Table


def boom(self, *arguments):
    return 1 / 0


def having(base, **methods):
    return type("Faulty", (base,), methods)


def learner_scoring(scores):
    scorer = having(Scorer, scores=scores)
    return having(Learner, fit=lambda *_: scorer(), save=None, load=None)


def strategy_visiting(visit):
    def train(self, training):
        yield training.fit(training.collect(visit, training))

    return having(Strategy, train=train)


def nan_costs(states, training):
    examples = training.roll_out(states, training.expert)
    return attrs.evolve(examples, costs=examples.costs * np.nan)


def sevens(*arguments):
    return np.full(len(arguments[-1]), 7)


FAULTS = [
    ("loss", plain_loss(boom), r"at .*test_faults.py:\d+: ZeroDivisionError"),
    ("loss", plain_loss(lambda *_: float("nan")), "NaN"),
    ("loss", plain_loss(lambda *_: None), "NoneType"),
    ("loss", plain_loss(lambda *_: [1, 2]), "list"),
    ("loss", having(Loss, losses=lambda self, system, states: np.zeros(1)), r"shape \(1,\)"),
    ("loss", having(Loss, losses=lambda self, system, states: "x"), "number"),
    ("loss", having(Loss), "must define losses"),
    ("loss", boom, "must be a class"),
    ("loss", having(Loss, losses=boom), "ZeroDivisionError"),
    ("expert", having(Copy, act=boom), "ZeroDivisionError"),
    ("expert", having(Copy, act=lambda *_: "z"), "illegal action 'z'"),
    ("expert", having(Expert, choose=sevens), "illegal action 7"),
    ("expert", having(Expert, choose=lambda *_: [0]), "one integer action for each state"),
    ("learner", having(Table, train=boom), "ZeroDivisionError"),
    ("learner", having(Table, train=lambda *_: {1, 2}), "not set"),
    ("learner", having(Table, score=boom), "ZeroDivisionError"),
    ("learner", having(Table, score=lambda *_: [0]), "1 scores for 2 actions"),
    ("learner", having(Table, score=lambda *_: [0, float("nan")]), "NaN"),
    ("learner", learner_scoring(boom), "ZeroDivisionError"),
    ("learner", learner_scoring(lambda *_: [0]), r"shape \(1,\)"),
    ("learner", having(Table, fit=lambda *_: None), "Scorer"),
    ("system", having(Sequence, next_state=boom), "ZeroDivisionError"),
    ("system", having(Sequence, legal_actions=lambda *_: "01z"), "'z' is not among all_actions"),
    ("system", having(Sequence, first_state=lambda self, input: [input]), "IndexError"),
    ("system", having(Sequence, start=lambda *_: np.zeros(1)), "started 1 of 40"),
    ("system", having(Sequence, finished=lambda *_: np.zeros(1, bool)), "each state"),
    ("strategy", strategy_visiting(boom), "ZeroDivisionError"),
    ("strategy", strategy_visiting(nan_costs), "NaN"),
    ("strategy", strategy_visiting(lambda s, t: Examples.labelled(s, sevens(s))), "illegal"),
    ("strategy", strategy_visiting(lambda s, t: advance(t.system, s, sevens(s))), "illegal"),
    (
        "strategy",
        strategy_visiting(lambda s, t: t.roll_in(s, having(Policy, choose=sevens)())),
        "illegal action 7",
    ),
    ("strategy", strategy_visiting(lambda s, t: t.imitate(s)), "yield and return policies"),
    ("strategy", having(Strategy, train=lambda self, training: training.initial), "must yield"),
]


@pytest.mark.parametrize(("kind", "component", "cause"), FAULTS)
def test_the_faulty_plugin_is_named(plug, kind, component, cause):
    plug(kind, "culprit", component)
    settings = {"preset": "paper", "learner.name": "table", "rollout.batch_size": 40}
    with pytest.raises(PluginError, match=f"^{kind} 'culprit' .*{cause}"):
        train(PARITY, {**settings, f"{kind}.name": "culprit"}, jobs=2)


@pytest.mark.parametrize("measure", [boom, lambda *_: float("nan")])
def test_a_faulty_metric_is_named(plug, measure):
    plug("metric", "culprit", having(Exact, measure=measure))
    with pytest.raises(PluginError, match=r"^metric 'culprit'"):
        evaluate(PARITY, [""] * 12, {"metrics": ["culprit"]})


@pytest.mark.parametrize(
    "align",
    [
        boom,
        lambda self, pairs, seed: None,
        lambda self, pairs, seed: [[0] for pair in pairs],
        lambda self, pairs, seed: [[99] * len(pair.words) for pair in pairs],
        lambda self, pairs, seed: [[float("nan")] * len(pair.words) for pair in pairs],
    ],
)
def test_a_faulty_aligner_is_named(plug, align):
    plug("aligner", "culprit", having(Aligner, align=align))
    with pytest.raises(PluginError, match=r"^aligner 'culprit'"):
        train("demo", {"aligner.name": "culprit", "split.train_rows": 10})
