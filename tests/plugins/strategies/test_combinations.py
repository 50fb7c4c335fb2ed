"""Any part goes with any other, and an algorithm from outside needs no change in the core."""

import pytest

from il_nlg.core import Corpus, load, open_corpus, train
from il_nlg.experiments.benchmarks import plain_plugins
from tests.toys import PARITY, Table, checkpoints

STRATEGIES = ["lols", "searn", "dagger", "v-dagger", "aggrevate", "cloning"]
LEARNERS = ["arow", "sgd", "softmax"]
TASKS = [("demo", "bleu"), ("demo", "rouge"), ("demo", "harmonic"), ("demo-tagging", "hamming")]


@pytest.fixture(scope="module")
def corpora():
    return {name: open_corpus(name) for name in ("demo", "demo-tagging")}


@pytest.mark.parametrize(("data", "loss"), TASKS)
@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("strategy", STRATEGIES)
def test_trains_saves_loads_and_generates(corpora, strategy, learner, data, loss, tmp_path):
    corpus = corpora[data]
    rows = corpus.splits["train"][:15]
    small = Corpus(
        data, corpus.system, {"train": rows, "valid": rows[:4]}, protocol=corpus.protocol
    )
    names = {"strategy.name": strategy, "learner.name": learner, "loss.name": loss}
    model = train(small, {**names, "epochs": 1}, jobs=1)
    inputs = [row.input for row in rows[:8]]
    outputs = model.generate(inputs)
    model.save(tmp_path / "model")
    assert all(outputs)
    assert len(set(outputs)) > 3
    assert outputs == model.generate(inputs) == load(tmp_path / "model").generate(inputs)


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
