"""The recurrent learners, under every strategy and on every task."""

import csv

import attrs
import numpy as np
import pytest

from il_nlg.core import (
    Batch,
    Corpus,
    Examples,
    Fitting,
    InputError,
    Mixture,
    Row,
    Saved,
    Scorer,
    Training,
    advance,
    begin,
    combine,
    configure,
    evaluate,
    finish,
    load,
    prepare,
    run_epochs,
    train,
)
from il_nlg.plugins.kit import paths_of, updater_for
from il_nlg.plugins.kit.trial import Chance
from tests.plugins.learners.neural.known_answers import COMMON, REWARDED, ROLLING_OUT, Task
from tests.toys import Sequence, checkpoints

torch = pytest.importorskip("torch")

SMALL = {"learner.hidden": 48, "learner.embedding": 24, "learner.rounds": 2, "learner.batch": 8}


def cloned(data, changes=()):
    settings = {"preset": "neural", "split.train_rows": 40, **SMALL, **dict(changes)}
    (corpus, *_), resolved = configure(data, settings)
    corpus = attrs.evolve(corpus, splits={"train": corpus.splits["train"]})
    groundwork = prepare(corpus, resolved, 0)
    training = Training(groundwork.system, groundwork.instances, resolved, 0)
    training.initial = training.latest = groundwork.initial
    return corpus, settings, groundwork, training


@pytest.fixture(scope="module")
def generation():
    return cloned("demo", {"learner.rounds": 5})


@pytest.fixture(scope="module")
def tagging():
    return cloned("demo-tagging")


@pytest.fixture(scope="module")
def tokenwise():
    return cloned("demo", {"preset": "sc-lstm", "loss.penalties": "none"})


@pytest.fixture
def run(request):
    return request.getfixturevalue(request.param)


def start_of(groundwork, count):
    states = begin(groundwork.system, Batch(groundwork.instances[:count]))
    assert not len(states.history.values)
    return states


@pytest.fixture(scope="module", params=["neural", "sc-lstm"])
def task(request):
    learner = {"hidden": 16, "embedding": 8, "rounds": 2, "dropout": 0.0}
    learner |= {"rate": 0.03, "cost_rate": 0.01}
    return Task({"preset": request.param, "learner": learner, "epochs": 15})


@pytest.mark.slow
@pytest.mark.parametrize("strategy", ROLLING_OUT)
def test_each_strategy_turns_the_clone_to_the_wording_that_is_rewarded(task, strategy):
    assert task.texts(strategy) == [COMMON, REWARDED]


def test_dagger_teaches_an_untrained_policy_the_common_wording(task):
    before, after = task.texts("dagger", untrained=True)
    assert before != after == COMMON


@pytest.mark.parametrize("run", ["generation", "tagging"], indirect=True)
def test_the_clone_beats_chance_by_far_and_survives_saving(run, tmp_path):
    corpus, settings, groundwork, training = run
    chance, expert = training.mean_loss(Chance()), training.mean_loss(training.expert)
    assert training.mean_loss(groundwork.initial) < (chance + expert) / 2
    model = next(run_epochs(groundwork, corpus, configure(corpus, settings)[1], 0)).model
    inputs = [row.input for row in corpus.splits["train"][:10]]
    model.save(tmp_path / "model")
    assert load(tmp_path / "model").predict(inputs) == model.predict(inputs)


class FromScratch(Scorer):
    """Carries nothing: it runs the network over each state's whole path, as training does."""

    log_probabilities = True

    def __init__(self, policy):
        self.policy = policy

    @torch.no_grad()
    def scores(self, system, states, actions):
        scores, network = [], self.policy.network
        for row, legal in enumerate(actions.lists()):
            previous, symbols, _ = paths_of(system, states[row : row + 1])
            inputs = self.policy.inputs(previous.values[:, None], symbols)
            hidden, _ = network.unroll(inputs, lambda values: values)
            scores.append(network.output(hidden[-1, 0]).numpy()[legal])
        return np.concatenate(scores)


@pytest.mark.parametrize("expert_share", [0, 0.5])
@pytest.mark.parametrize("run", ["generation", "tagging", "tokenwise"], indirect=True)
def test_costs_equal_those_of_single_roll_outs_from_scratch(run, expert_share):
    corpus, settings, groundwork, _ = run
    system, policy = groundwork.system, groundwork.initial
    changes = {"strategy.name": "lols", "rollout.top_k": 2, "rollout.min_probability": 0.0}
    resolved = configure(corpus, {**settings, **changes})[1]
    training = Training(system, groundwork.instances, resolved, 0)
    training.latest = policy

    def mixed(learned):
        return Mixture([training.expert, learned], [expert_share, 1 - expert_share])

    states = training.roll_in(start_of(groundwork, 2), mixed(policy))[::3]
    examples, expected = training.roll_out(states, mixed(policy)), []
    for row, actions in enumerate(examples.actions.lists()):
        state, losses = states[row : row + 1], []
        for action in actions:
            branch = start_of(groundwork, 2)[state.instances].copy()
            for taken in [*state.history.values, action]:
                advance(system, branch, np.array([taken]))
            branch.ledger.draw[:] = combine(state.draws, ~state.steps)
            finish(system, branch, mixed(FromScratch(policy)))
            losses.append(training.losses(branch)[0])
        expected += [loss - min(losses) for loss in losses]
    assert examples.costs.tolist() == pytest.approx(expected)
    assert max(expected) > 0


@pytest.mark.parametrize("run", ["generation", "tokenwise"], indirect=True)
def test_carried_scores_equal_those_of_whole_paths(run):
    groundwork, training = run[2:]
    system, policy = groundwork.system, groundwork.initial
    states = training.roll_in(start_of(groundwork, 3), Mixture([training.expert, policy], [1, 1]))
    legal = system.actions(states)
    plain = FromScratch(policy).scores(system, states, legal)
    assert policy.scores(system, states, legal) == pytest.approx(plain, abs=1e-4)


class Blind(Sequence):
    """Shows each letter alone, so that only a memory can tell what came before."""

    def state_features(self, state):
        return [state[0][len(state[1])]]


def test_it_remembers_what_no_feature_shows(plug):
    plug("system", "blind", Blind)
    words = [f"{number:06b}".replace("0", "a").replace("1", "b") for number in range(64)]
    rows = [Row(word, "-----" + word[0].upper()) for word in words]
    corpus = Corpus("recall", "blind", {"train": rows[::2], "valid": rows[::2], "test": rows[1::2]})
    scores = [
        evaluate(corpus, train(corpus, {"strategy.name": "cloning", **learner}, jobs=1))["exact"]
        for learner in ({"learner.name": "softmax"}, {"learner.name": "lstm", "learner.rounds": 5})
    ]
    assert scores[0] <= 0.5
    assert scores[1] == 1


@pytest.mark.parametrize("by_minibatch", [False, True])
def test_it_learns_from_the_size_of_costs_and_not_just_the_best_action(plug, by_minibatch):
    """Nine times in ten `a` is best, by 1. The tenth time it costs 100."""
    rows = [Row("x", "a")] * 9 + [Row("x", "b")]
    corpus = Corpus("cliff", "sequence", {"train": rows})
    learner = {"name": "lstm", "hidden": 8, "rounds": 1, "cost_passes": 60, "cost_rate": 0.02}
    settings = configure(corpus, {"preset": "paper", "learner": learner})[1]
    groundwork = prepare(corpus, settings, 0)
    system, start = groundwork.system, start_of(groundwork, 10)
    training = Training(system, groundwork.instances, settings, 0)
    costs = np.array([0, 1] * 9 + [100, 0], float)
    examples = Examples(start, system.actions(start), costs, np.full(10, 100.0), rolled_out=True)
    if by_minibatch:
        live = updater_for(training, groundwork.initial)
        for _ in range(60):
            live.update(examples)
        policy = live.snapshot()
    else:
        policy = training.fit(training.collect(lambda _: examples), start=groundwork.initial)
    assert system.decode(policy, ["x"]) == ["b"]
    assert system.decode(groundwork.initial, ["x"]) == ["a"]


@pytest.mark.parametrize(("anchor", "chosen"), [(0.0, "b"), (1.0, "a")])
def test_an_anchor_keeps_it_from_an_action_that_the_clone_found_implausible(plug, anchor, chosen):
    """`b` costs a little less, but only one text in 200 has it."""
    corpus = Corpus("rare", "sequence", {"train": [Row("x", "a")] * 199 + [Row("x", "b")]})
    learner = {"name": "lstm", "hidden": 8, "rounds": 2, "cost_rate": 0.02, "anchor": anchor}
    settings = configure(corpus, {"preset": "paper", "learner": learner})[1]
    groundwork = prepare(corpus, settings, 0)
    system, start = groundwork.system, start_of(groundwork, 1)
    costs = np.array([0.1, 0]), np.array([0.1])
    live = updater_for(Training(system, groundwork.instances, settings, 0), groundwork.initial)
    for _ in range(100):
        live.update(Examples(start, system.actions(start), *costs, rolled_out=True))
    assert system.decode(live.snapshot(), ["x"]) == [chosen]


def test_it_learns_by_minibatch_from_nothing(tagging):
    training = tagging[3]
    live = updater_for(training, training.fit([]))
    before = training.mean_loss(live.snapshot())
    for _ in range(8):
        for start in training.minibatches(8):
            live.update(training.imitate(training.roll_in(start, training.expert)))
    assert training.mean_loss(live.snapshot()) < before / 4


def test_it_stops_on_validation_and_keeps_the_best(tagging):
    groundwork, training = tagging[2:]
    learner = attrs.evolve(training.learner, rounds=30, patience=2, batch=2)
    seen, told, merits = [], [], iter([1, 3, 2, 2.5, 9])
    validate = lambda policy: (seen.append(policy), next(merits))[1]  # noqa: E731
    fitting = Fitting(0, 1, lambda *report: told.append(report), validate)
    kept = learner.fit_with(groundwork.system, training.demonstrations(), None, fitting)
    assert (len(seen), kept) == (4, seen[1])
    assert [done for _, done, _ in told] == list(range(1, len(told) + 1))


def test_a_seed_gives_one_result_whatever_the_jobs():
    settings = {"preset": "neural", "split.train_rows": 30, "rollout.batch_size": 16, **SMALL}

    def weights(seed, jobs):
        policy = checkpoints("demo-tagging", settings, seed, jobs)[-2].model.policy
        return policy.save().arrays["output.weight"].tobytes()

    assert weights(0, 1) == weights(0, 2) != weights(1, 1)


DAMAGE = {
    "a missing array": lambda values, arrays: arrays.pop("output.bias"),
    "a stray array": lambda values, arrays: arrays.update(more=np.zeros(1, np.float32)),
    "a short array": lambda values, arrays: arrays.update({"output.bias": np.zeros(1, "f")}),
    "NaN": lambda values, arrays: arrays["output.weight"].fill(np.nan),
    "integers": lambda v, arrays: arrays.update({"output.bias": arrays["output.bias"].astype(int)}),
    "too many keys": lambda values, arrays: arrays.update(keys=np.arange(10**5)),
    "keys that are floats": lambda values, arrays: arrays.update(keys=np.zeros(3)),
    "a huge network": lambda values, arrays: values.update(room=10**8),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
@pytest.mark.parametrize("run", ["tagging", "tokenwise"], indirect=True)
def test_damaged_weights_are_refused(run, damage):
    groundwork, training = run[2:]
    values, arrays = training.learner.save(groundwork.initial)
    values, arrays = dict(values), {name: array.copy() for name, array in arrays.items()}
    training.learner.load(groundwork.system, Saved(values, arrays))
    damage(values, arrays)
    with pytest.raises(ValueError, match=r"must be finite|don't fit"):
        training.learner.load(groundwork.system, Saved(values, arrays))


def test_a_missing_device_stops_training_but_not_loading(tagging, tmp_path):
    corpus, settings, groundwork, _ = tagging
    with pytest.raises(InputError, match=r"this machine has .*cpu, and no 'cuda:99'"):
        train(corpus, {**settings, "learner.device": "cuda:99"})
    with pytest.raises(InputError, match="must be auto, cpu"):
        train(corpus, {**settings, "learner.device": "gpu"})
    elsewhere = configure(corpus, {**settings, "learner.device": "cuda:99"})[1]
    model = next(run_epochs(groundwork, corpus, elsewhere, 0)).model
    model.save(tmp_path / "model")
    inputs = [row.input for row in corpus.splits["train"]]
    assert load(tmp_path / "model").predict(inputs) == model.predict(inputs)
    assert attrs.evolve(elsewhere.build("learner"), device="cpu").gpus() == 0


def test_the_reading_gate_uses_up_the_mr_bit_by_bit(tokenwise):
    groundwork, training = tokenwise[2:]
    system, policy = groundwork.system, groundwork.initial
    start = start_of(groundwork, 40)[-1:]
    previous, symbols, _ = paths_of(system, training.roll_in(start, training.expert))
    inputs = policy.inputs(previous.values[:, None], symbols)
    left = policy.network.unroll(inputs, lambda values: values)[1].sum((1, 2)).tolist()
    assert left[0] == 1 + len(start.batch.instances[-1].input.slots)
    assert left == sorted(left, reverse=True)
    assert left[-1] < 0.1 * left[0] < left[1]


def test_the_regularisers_have_wens_values():
    from il_nlg.plugins.learners.neural.networks import reading_penalty

    # One symbol, on a path of two steps and on one of a single step.
    mrs = torch.tensor([[1.0, 1.0], [0.5, 0.25], [0.0, 0.0]])[:, :, None]
    expected = [0 + 2 * 1e-4 * 100**0.5, 0.25 + 1e-4 * 100**0.75]
    assert reading_penalty(mrs, torch.tensor([2, 1])).tolist() == pytest.approx(expected)


@pytest.mark.slow
def test_the_preset_trains_and_generates_from_the_command_line(il_nlg, tmp_path):
    small = ["--set", "split.train_rows=40", "--set", "learner.rounds=2"]
    il_nlg("train", "demo", "--preset", "neural", "--out", tmp_path / "model", *small)
    (corpus, *_), settings = configure("demo", {"split.train_rows": 40})
    mrs = [row.input for row in corpus.splits["train"][:20]]
    lines = "".join(f"{settings.build('system').show(mr)}\n" for mr in mrs)
    outputs = il_nlg("generate", tmp_path / "model", stdin=lines).stdout.splitlines()
    named = [
        (item.value, text)
        for mr, text in zip(mrs, outputs, strict=True)
        for item in mr.items
        if item.attribute == "name"
    ]
    assert named
    assert all(name.lower() in text.lower() for name, text in named)


@pytest.mark.slow
def test_the_torch_scaffold_keeps_every_contract(il_nlg, tmp_path):
    il_nlg("plugins", "new", "my-gru", "--kind", "learner", "--torch", cwd=tmp_path)
    (about := tmp_path / "my-gru/src/my_gru-1.dist-info").mkdir()
    (about / "METADATA").write_text("Name: my-gru\nVersion: 1\n")
    (about / "entry_points.txt").write_text("[il_nlg]\nmy-gru = il_nlg_my_gru\n")
    done = il_nlg("plugins", "check", "my-gru", env={"PYTHONPATH": str(about.parent)})
    assert "follows_costs" in done.stdout


@pytest.mark.parametrize("strategy", ["lols", "dagger"])
def test_it_parses(strategy):
    settings = {"preset": "neural", "split.train_rows": 40, "strategy.name": strategy, **SMALL}
    model = train("demo-parsing", {**settings, "epochs": 1}, jobs=1)
    assert evaluate("demo-parsing", model)["uas"] > 70


@pytest.mark.slow
def test_the_shipped_comparison_runs_in_worker_processes(il_nlg, tmp_path):
    small = ["seeds=[0]", "epochs=1", "split.train_rows=20", 'grid.learner.name=["lstm"]']
    small += ['grid.decoder.name=["greedy"]', "learner.rounds=1"]
    arguments = [word for setting in small for word in ("--set", setting)]
    il_nlg("run", "imitation_helps", *arguments, "--jobs", 2, "--out", tmp_path / "run")
    with (tmp_path / "run/results.csv").open() as file:
        final = [row for row in csv.DictReader(file) if row["epoch"] == "final"]
    assert len({row["arm"] for row in final}) == 3
    assert {row["rollouts"] == "0" for row in final} == {True, False}
