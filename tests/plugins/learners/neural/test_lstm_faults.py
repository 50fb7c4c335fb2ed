"""The LSTM where it meets other parts."""

import attrs
import numpy as np
import pytest

from il_nlg.core import Expert, InputError, configure, evaluate, train
from tests.ferries import corpus_of

pytest.importorskip("torch")

ROWS = {"split.train_rows": 30}
SMALL = {"learner.hidden": 32, "learner.embedding": 16, "learner.rounds": 2, "learner.batch": 8}


@pytest.fixture(scope="module")
def tagger():
    return train("demo-tagging", {"preset": "neural", "epochs": 0, **ROWS, **SMALL}, jobs=1)


@pytest.mark.parametrize(
    "settings", [{"strategy.name": "lols"}, {"strategy.name": "dagger", "rollout.batch_size": 1}]
)
def test_its_policy_serves_as_the_expert_of_a_linear_student(plug, tagger, settings):
    @attrs.frozen
    class Distilled(Expert):
        def choose(self, system, states):
            return tagger.policy.choose(system, states)

    plug("expert", "distilled", Distilled)
    student = train("demo-tagging", {"expert.name": "distilled", "epochs": 1, **ROWS, **settings})
    own, teachers = (evaluate("demo-tagging", model)["accuracy"] for model in (student, tagger))
    assert own > 0.9 * teachers > 50


@pytest.mark.parametrize(
    ("preset", "strategy", "option", "value"),
    [
        ("neural", "min-risk", "anchor", 0.5),
        ("neural", "min-risk", "cost_passes", 3),
        ("neural", "lols", "cost_passes", 3),
        ("neural", "dagger", "anchor", 0.5),
        ("neural", "dagger", "cost_rate", 0.5),
        ("sc-lstm", "cloning", "anchor", 0.5),
        ("pretrained", "cloning", "cost_rate", 0.5),
    ],
)
def test_an_option_that_the_strategy_never_uses_gets_a_warning(
    caplog, preset, strategy, option, value
):
    settings = {"preset": preset, "strategy.name": strategy, f"learner.{option}": value}
    configure(corpus_of([("bye()", "Bye")]), settings)
    assert f"learner.{option} has no effect" in caplog.text


def test_patience_gets_a_warning_only_if_there_are_too_few_rounds_to_stop_early(caplog):
    for rounds, idle in [(7, False), (6, True)]:
        settings = {"preset": "neural", "learner.rounds": rounds, "learner.patience": 1}
        configure(corpus_of([("bye()", "Bye")]), settings)
        assert ("learner.patience has no effect" in caplog.text) == idle


def test_weights_that_diverged_replace_no_model(tagger, tmp_path):
    tagger.save(tmp_path / "model")
    earlier = (tmp_path / "model").read_bytes()
    diverged = attrs.evolve(tagger, policy=tagger.policy.copy())
    diverged.policy.network.output.bias.data.fill_(np.nan)
    with pytest.raises(InputError, match="training diverged"):
        diverged.save(tmp_path / "model")
    assert (tmp_path / "model").read_bytes() == earlier
