"""Any part goes with any other, and an algorithm from outside needs no change in the core."""

import functools

import attrs
import pytest

from il_nlg.core import (
    Corpus,
    Training,
    configure,
    load,
    open_corpus,
    prepare,
    run_epochs,
)
from il_nlg.experiments.benchmarks import plain_plugins
from tests.toys import PARITY, Table, checkpoints

STRATEGIES = ["lols", "searn", "dagger", "v-dagger", "aggrevate"]
LEARNERS = ["arow", "sgd", "softmax"]
TASKS = [("demo", "bleu"), ("demo", "rouge"), ("demo", "harmonic"), ("demo-tagging", "hamming")]


@functools.cache
def poor_start(data, learner):
    """A small corpus, and groundwork whose clone has seen too few of its rows."""
    corpus = open_corpus(data)
    rows = corpus.splits["train"][:15]
    small = Corpus(
        data, corpus.system, {"train": rows, "valid": rows[:4]}, protocol=corpus.protocol
    )
    (small,), settings = configure(small, {"learner.name": learner, "checker.name": "none"})
    groundwork = prepare(small, settings, 0)
    few = Training(groundwork.system, groundwork.instances[::3], settings, 0)
    return small, attrs.evolve(groundwork, initial=few.fit(few.demonstrations()))


@pytest.mark.slow
@pytest.mark.parametrize(("data", "loss"), TASKS)
@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("strategy", STRATEGIES)
def test_improves_on_the_clone_saves_loads_and_generates(strategy, learner, data, loss, tmp_path):
    corpus, groundwork = poor_start(data, learner)
    names = {"strategy.name": strategy, "learner.name": learner, "loss.name": loss}
    if strategy == "lols":  # Its roll-outs by so poor a policy would teach it little.
        names["strategy.schedule"] = "exponential"
    if strategy == "searn":  # A new classifier on one epoch's few costs would start too far back.
        names["strategy.continues"] = True
    _, settings = configure(corpus, {**names, "checker.name": "none", "epochs": 2})
    clone, *epochs, final = run_epochs(groundwork, corpus, settings, 0)
    assert min(one.training_loss() for one in epochs) < 0.97 * clone.training_loss()
    inputs = [row.input for row in corpus.splits["train"]]
    final.model.save(tmp_path / "model")
    assert final.model.generate(inputs) == load(tmp_path / "model").generate(inputs)


def test_coaching_runs_from_an_outside_file(il_nlg, tmp_path):
    settings = ["--set", "strategy.name=coaching", "--set", "split.train_rows=60"]
    model, plugin = tmp_path / "model", plain_plugins.__file__
    il_nlg("train", "demo-tagging", "--out", model, "--plugin", plugin, *settings)
    assert il_nlg("generate", model, stdin="they carry the kettle .\n").stdout == (
        "PRON VERB DET NOUN PUNCT\n"
    )


@pytest.mark.parametrize(("reach", "coached"), [(0, True), (1e9, False)])
def test_coaching_teaches_the_cheapest_action_or_the_one_within_reach(plug, reach, coached):
    labels = []

    class FondOfZero(Table):
        def train(self, examples, model):
            labels.append([example.costs.index(0) for example in examples])

        def score(self, model, example):
            return [1, 0]

    plug("learner", "fond", FondOfZero)
    strategy = {"name": "coaching", "reach": reach}
    settings = {"plugins": [plain_plugins.__file__], "strategy": strategy, "epochs": 1}
    checkpoints(PARITY, {**settings, "learner.name": "fond"})
    assert sum(labels[1]) == sum(labels[0]) * (2 if coached else 1) > 0
