"""What a researcher plugs in is honoured, and the work is counted truly."""

import numpy as np
import pytest

from il_nlg.core import (
    Batch,
    Corpus,
    Expert,
    Loss,
    PluginError,
    Row,
    StopTraining,
    Strategy,
    begin,
    configure,
    evaluate,
    finish,
    get_registry,
    load,
    open_corpus,
    prepare,
    run_epochs,
    train,
)
from il_nlg.plugins.kit import Sampling, branched, plain_loss
from tests.toys import PARITY, Copy, Sequence, checkpoints

ITERATING = ["lols", "searn", "dagger", "v-dagger", "aggrevate"]
RUNS = [{"name": name, "clone": clone} for name in ITERATING for clone in (True, False)]
RUNS += [{"name": "cloning"}, {"name": "min-risk"}, {"name": "lols", "update_every": 4}]


@pytest.fixture
def seen(plug):
    """Each state that the experts `one-by-one` and `batched` are asked about."""
    states = []

    class OneByOne(Copy):
        def act(self, task, state, reference):
            states.append(state)
            return super().act(task, state, reference)

    class Batched(Expert):
        def choose(self, system, asked):
            return OneByOne().choose(system, asked)

    plug("expert", "one-by-one", OneByOne)
    plug("expert", "batched", Batched)
    return states


@pytest.mark.parametrize("expert", ["one-by-one", "batched"])
@pytest.mark.parametrize("budget", [0, 30])
@pytest.mark.parametrize("strategy", RUNS, ids=lambda one: "-".join(map(str, one.values())))
def test_the_reported_calls_are_those_that_the_expert_saw(seen, strategy, budget, expert):
    settings = {"strategy": strategy, "expert.name": expert, "learner.name": "softmax"}
    settings |= {"epochs": 2, "rollout": {"expert_budget": budget, "batch_size": 16}}
    (corpus,), resolved = configure(PARITY, {"preset": "paper", **settings})
    for point in run_epochs(prepare(corpus, resolved, 0, 2), corpus, resolved, 0, 2):
        assert point.expert_calls == len(seen)
        assert point.epoch != 0 or bool(seen) == strategy.get("clone", True)
    assert seen


@pytest.mark.parametrize("strategy", ITERATING)
def test_a_deterministic_expert_is_asked_once_about_a_state(seen, strategy):
    checkpoints(PARITY, {"strategy.name": strategy, "expert.name": "one-by-one"}, jobs=2)
    assert len(seen) == len(set(seen)) > 0


def test_dagger_retraces_the_clones_data_without_asking(plug, seen):
    fits = []

    class Recording(get_registry().find("learner", "table").load()):
        def train(self, examples, model):
            fits.append(sorted((one.features, one.costs) for one in examples))
            return super().train(examples, model)

    class Again(Strategy):
        def train(self, training):
            yield (policy := training.fit(training.demonstrations()))
            return policy

    plug("learner", "recording", Recording)
    plug("strategy", "again", Again)
    names = {"strategy.name": "again", "learner.name": "recording", "expert.name": "batched"}
    checkpoints(PARITY, names)
    assert fits[0] == fits[1]
    assert len(seen) == len(fits[0])


@pytest.mark.parametrize("clone", [True, False])
def test_groundwork_serves_a_strategy_that_starts_the_other_way(seen, clone):
    def run(prepared_with):
        settings = {"strategy.name": "dagger", "expert.name": "one-by-one", "epochs": 1}
        (corpus,), first = configure(PARITY, {**settings, "strategy.clone": prepared_with})
        _, second = configure(PARITY, {**settings, "strategy.clone": clone})
        points = run_epochs(prepare(corpus, first, 0), corpus, second, 0)
        return [(point.expert_calls, point.training_loss()) for point in points]

    assert run(not clone) == run(clone)


class Sampler(Strategy):
    """Judges four whole samples of each instance."""

    starts_from_clone = False
    counts_for_itself = False

    def train(self, training):
        for start in training.minibatches(8):
            finish(training.system, samples := branched(start, 4), Sampling(training.initial))
            training.losses(samples)
            if self.counts_for_itself:
                training.tally.add("rollouts", len(samples))
        yield training.initial
        return training.initial


def test_starts_from_clone_may_be_an_attribute(plug, seen):
    plug("strategy", "sampler", Sampler)
    checkpoints(PARITY, {"strategy.name": "sampler", "expert.name": "one-by-one"})
    assert not seen


@pytest.mark.parametrize("counts", [False, True])
def test_the_core_counts_a_strangers_roll_outs(plug, counts):
    members = {"counts_for_itself": counts, "starts_from_clone": lambda self: True}
    plug("strategy", "sampler", type("Cloned", (Sampler,), members))
    points = checkpoints(PARITY, {"strategy.name": "sampler"})
    points[0].training_loss()
    assert [point.rollouts for point in points] == [0, 4 * 40, 4 * 40]


NOISY = [Row("xy", "00"), Row("xy", "00"), Row("xy", "00"), Row("xy", "11")]
ZEROS = Corpus("zeros", "sequence", {"train": NOISY * 40, "valid": NOISY[:1]})


class CountsZeros(Loss):
    def losses(self, system, states):
        return np.array([output.count("0") for output in system.outputs(states)])


@pytest.mark.parametrize("loss", [plain_loss(lambda said, _: said.count("0")), CountsZeros])
@pytest.mark.parametrize("strategy", ["lols", "aggrevate", "min-risk"])
def test_validation_goes_by_the_users_loss_and_not_the_tasks_metric(plug, caplog, strategy, loss):
    plug("loss", "zeros", loss)
    model = train(ZEROS, {"strategy.name": strategy, "loss.name": "zeros"}, jobs=1)
    assert model.generate(["xy"]) == ["11"]
    assert "kept the clone" not in caplog.text


@pytest.mark.slow
@pytest.mark.parametrize("strategy", ["lols", "min-risk"])
def test_a_loss_of_length_shortens_the_default_presets_sentences(plug, strategy):
    plug("loss", "length", plain_loss(lambda said, _: len(said)))
    settings = {"strategy.name": strategy, "loss.name": "length", "split.train_rows": 80}
    clone, *_, final = checkpoints("demo", {"preset": "best", **settings, "checker.name": "none"})
    inputs = [row.input for row in open_corpus("demo").splits["test"][:60]]
    before, after = (len(" ".join(one.model.predict(inputs)).split()) for one in (clone, final))
    assert after < 0.97 * before


def test_training_says_when_it_keeps_the_clone(plug, caplog):
    """The loss is told by the reference: training's wants ones, validation's the clone's."""
    rows = {"train": [Row("xy", "01")] * 100, "valid": [Row("xy", "00")]}
    contrary = plain_loss(lambda said, wanted: said.count("0") if "1" in wanted else said != "01")
    plug("loss", "contrary", contrary)
    settings = {"strategy.name": "aggrevate", "loss.name": "contrary"}
    model = train(Corpus("contrary", "sequence", rows), settings, jobs=1)
    assert model.generate(["xy"]) == ["01"]
    assert "kept the clone: no epoch did as well on validation, by loss 'contrary'" in caplog.text


def imitating(policy, own_system=None):
    def choose(self, system, states):
        return policy.choose(own_system or system, states)

    return type("Imitating", (Expert,), {"choose": choose})


@pytest.fixture(scope="module")
def teacher(tmp_path_factory):
    path = tmp_path_factory.mktemp("teacher") / "model"
    train("demo", {"preset": "paper", "split.train_rows": 60, "epochs": 0}, jobs=1).save(path)
    return load(path)


@pytest.mark.parametrize("passes_its_own_system", [False, True])
def test_a_policy_refuses_another_systems_states(plug, teacher, passes_its_own_system):
    # Checked here, as without the check this test could bring the whole process down.
    assert getattr(teacher.policy, "fitted_to", None)
    own = teacher.system if passes_its_own_system else None
    plug("expert", "model", imitating(teacher.policy, own))
    with pytest.raises(PluginError, match="fitted to a system with other actions"):
        train("demo", {"preset": "paper", "split.train_rows": 20, "expert.name": "model"}, jobs=1)


def test_a_policy_refuses_a_system_that_numbers_the_same_actions_otherwise(plug):
    backwards = type("Sequence", (Sequence,), {"all_actions": lambda self, rows: "10"})
    plug("system", "backwards", backwards)
    model, other = (train(PARITY, {"system.name": name}) for name in ("sequence", "backwards"))
    states = begin(other.system, Batch([other.system.instance_for("ab")]))
    with pytest.raises(PluginError, match="fitted to a system with other actions"):
        model.policy.choose(other.system, states)


def test_a_policy_teaches_a_student_with_the_same_system(plug, teacher):
    plug("expert", "model", imitating(teacher.policy))
    settings = {"preset": "paper", "split.train_rows": 60, "expert.name": "model", "epochs": 0}
    inputs = [row.input for row in open_corpus("demo").splits["train"][:60]]
    said = zip(train("demo", settings).predict(inputs), teacher.predict(inputs), strict=True)
    assert np.mean([student == taught for student, taught in said]) > 0.6


def test_a_model_is_scored_on_its_own_split():
    settings = {"preset": "paper", "epochs": 0, "split": {"name": "unseen", "train_rows": 30}}
    (corpus, *_), _ = configure("demo", settings)
    model = train("demo", settings, jobs=1)
    outputs = model.predict([row.input for row in corpus.splits["test"]])
    assert evaluate("demo", model) == evaluate("demo", outputs, settings)


def test_a_parser_is_scored_as_a_parser(tmp_path):
    words = ["1\tgoats\t_\tNOUN\t_\t_\t2\tnsubj\t_\t_", "2\t{}\t_\tVERB\t_\t_\t0\troot\t_\t_"]
    for split, verb in (("train", "eat"), ("test", "run")):
        (tmp_path / f"{split}.conllu").write_text("\n".join(words).format(verb) + "\n\n")
    model = train(tmp_path, {"system.name": "parsing", "epochs": 0}, jobs=1)
    assert evaluate(tmp_path, model) == {"uas": 100, "las": 100}


@pytest.mark.parametrize(("strategy", "kept"), [("aggrevate", 1), ("min-risk", 2)])
def test_stopping_from_python_gives_the_model_so_far(plug, strategy, kept):
    """A strategy that updates by minibatch keeps the updates of the unfinished epoch too."""

    def progress(label, done, total):
        if label == "epoch 2":
            raise StopTraining

    (corpus,), settings = configure(PARITY, {"strategy.name": strategy, "epochs": 5})
    try:
        points = list(run_epochs(prepare(corpus, settings, 0), corpus, settings, 0, 1, progress))
    except StopTraining:
        points = []
    assert [point.epoch for point in points] == [*range(kept + 1), "final"]
    assert points[-1].model.policy is points[-2].model.policy


def test_sgd_learns_from_a_single_word():
    """Each of its rounds then has one example, which it lists twice."""
    rows = {"train": [Row(("goats",), ("NOUN",)), Row(("eat",), ("VERB",))]}
    settings = {"learner.name": "sgd", "epochs": 0, "split": {"valid_share": 0, "test_share": 0}}
    model = train(Corpus("two", "tagging", rows), settings, jobs=1)
    assert model.generate(["goats", "eat"]) == ["NOUN", "VERB"]
