"""The learner `pretrained` with its system, expert, loss and decoder, on a tiny T5."""

import json
import re
import shutil

import attrs
import numpy as np
import pytest

from il_nlg.core import (
    Batch,
    InputError,
    Model,
    Training,
    begin,
    configure,
    finish,
    get_registry,
    load,
    prepare,
    run_epochs,
    train,
    walk,
)
from il_nlg.plugins.kit import Sampling, branched, checks_for
from il_nlg.plugins.kit.trial import Chance
from il_nlg.plugins.nlg import parse_mr
from il_nlg.plugins.systems.subword import Prompt
from tests.ferries import PIERS, corpus_of, ferry_pairs
from tests.plugins.learners.neural.known_answers import COMMON, REWARDED, ROLLING_OUT, Task
from tests.tiny_models import save_tiny_model, tiny_settings

torch = pytest.importorskip("torch")

CORPUS = corpus_of(list(ferry_pairs()))
INPUTS = [row.input for row in CORPUS.splits["train"][:54:5]]


def settings_for(tiny, **changes):
    return configure(CORPUS, tiny_settings(tiny) | changes)[1]


@pytest.fixture(scope="module")
def cloned(tiny):
    return prepare(CORPUS, settings_for(tiny), 0)


def points(cloned, tiny, **changes):
    return list(run_epochs(cloned, CORPUS, settings_for(tiny, **changes), 0))


@pytest.fixture(scope="module")
def model(cloned, tiny):
    return points(cloned, tiny)[-1].model


def training_for(cloned, tiny, **changes):
    training = Training(cloned.system, cloned.instances, settings_for(tiny, **changes), 0)
    training.initial = training.latest = cloned.initial
    return training


@pytest.mark.slow
def test_it_learns_to_say_what_the_mr_says(model):
    assert model.generate(["offer(pier='Old Quay';time=7:45;cafe=no)", "bye()"]) == [
        "A ferry leaves Old Quay at 7:45. There is no cafe.",
        "Bye now",
    ]


@pytest.fixture(scope="module")
def task(tiny):
    steps = {"learner.fewest_updates": 80, "learner.batch": 2, "learner.cost_rate": 0.01}
    return Task(tiny_settings(tiny) | steps | {"epochs": 2})


@pytest.mark.slow
@pytest.mark.parametrize("strategy", ROLLING_OUT)
def test_each_strategy_turns_the_clone_to_the_wording_that_is_rewarded(task, strategy):
    assert task.texts(strategy) == [COMMON, REWARDED]


def test_dagger_teaches_an_untrained_policy_the_common_wording(task):
    before, after = task.texts("dagger", untrained=True)
    assert before != after == COMMON


@pytest.mark.parametrize("loss", ["check", "bleu", "rouge", "harmonic"])
def test_each_loss_ranks_the_expert_the_policy_and_chance(cloned, tiny, loss):
    training = training_for(cloned, tiny, **{"loss.name": loss})
    expert, own, chance = map(training.mean_loss, (training.expert, cloned.initial, Chance()))
    assert expert <= own + 0.05 < chance / 2


@pytest.mark.parametrize("name", ["greedy", "beam", "checked"])
def test_each_decoder_says_the_values(model, name):
    decoder = get_registry().find("decoder", name).load()()
    [text] = attrs.evolve(model, decoder=decoder).generate(["offer(pier='Mill Dock';time=9:15)"])
    assert text == "A ferry leaves Mill Dock at 9:15."


@pytest.mark.parametrize(
    "value", ["Žďár 港口 🚢", "</s> <unk>", "The Very Long Pier Of St. Mary-le-Bow No. 12", "a"]
)
def test_a_value_is_copied_exactly_whatever_the_tokenizer_knows(model, value):
    [[output]] = model.write([parse_mr(json.dumps({"act": "offer", "pier": value}))], 1)
    assert f" {value}" in output.text


def test_a_value_that_is_also_a_word_is_said_once_in_any_case(tiny):
    days = ["today", "Monday", "Friday", "Sunday", "Tuesday"]
    pairs = [(f"offer(day={day})", f"A ferry leaves {day}.") for day in days]
    pairs += [(f"act{n}()", f"There is {'no ' * n}ferry today.") for n in range(1, 5)]
    model = train(corpus_of(pairs), tiny_settings(tiny) | {"epochs": 0, "learner.most_updates": 1})
    brief = model.system.instance_for(parse_mr("offer(day=Today)")).input
    assert (
        brief.read(["ferry", "today"]) == brief.read(["ferry", "<Today>"]) == ("ferry", "<Today>")
    )
    unrelated = model.system.instance_for(parse_mr("offer(day=Ferry)")).input
    assert unrelated.read(["ferry"]) == ("ferry",)


def test_no_policy_at_all_can_write_another_rows_name_or_number(model):
    system, mr = model.system, parse_mr("offer(pier='Far Jetty';time=4:05)")
    finish(
        system, states := branched(begin(system, Batch([system.instance_for(mr)])), 200), Chance()
    )
    texts = " ".join(output.text for output in system.written([mr] * 200, states))
    assert "Far Jetty" in texts
    rest = texts.replace("Far Jetty", " ").replace("4:05", " ")
    assert not re.search(r"\d|Far|Jetty|" + "|".join(" ".join(PIERS).split()), rest)


def test_the_checked_decoder_drops_no_value_even_of_an_untrained_network(cloned, model, tiny):
    untrained = training_for(cloned, tiny).fit([])
    for mr, text in zip(INPUTS, attrs.evolve(model, policy=untrained).predict(INPUTS), strict=True):
        assert all(value in text for name, value in mr.items if name in ("pier", "time"))


@pytest.mark.parametrize(
    ("mr", "doubt"),
    [
        ("offer(pier='Old Quay';fare=£3)", "attribute 'fare'"),
        ("warn(pier='Old Quay')", "act 'warn'"),
    ],
)
def test_what_training_never_had_is_said_with_a_doubt(model, mr, doubt):
    [[output]] = model.write([parsed := model.read(mr)], 1)
    assert all(item.value in output.text for item in parsed.items)
    assert f"training never had the {doubt}, so it is worded from its name" in output.doubts


def test_a_value_is_not_covered_by_a_longer_one_that_holds_it():
    from il_nlg.plugins.learners.neural.pretrained.coverage import kinds

    size, time, six, pm, other = range(10, 15)
    prompt = Prompt((size, six, time, six, pm), ((0, 1, 2, (six,)), (2, 3, 5, (six, pm))))
    text = [other, six, pm, other, six]
    whole = kinds(prompt, text, np.arange(6), 5)
    assert (whole[:, 0] > 1).tolist() == [False, False, True, False, False, True]
    assert (whole[:, 2] > 1).tolist() == [False, False, False, True, True, True]
    for step in range(6):
        assert (kinds(prompt, text[:step], np.array([step]), 5) == whole[step]).all()


def test_a_fused_name_is_parted_and_a_yes_is_covered_by_its_telling_word(tiny):
    pairs = [(mr.replace("wifi=", "haswifi="), text) for mr, text in ferry_pairs()]
    few = {"epochs": 0, "learner.most_updates": 1}
    system = train(corpus_of(pairs), tiny_settings(tiny) | few).system
    brief = system.instance_for(parse_mr("offer(haswifi=yes)")).input
    [(start, middle, _, cue)] = brief.prompt.items
    assert brief.prompt.pieces[start:middle][:2] == brief.pieces("has") + brief.pieces("wifi")
    assert cue == brief.pieces("wifi")


def test_the_fast_path_scores_as_the_library_does(cloned):
    system, policy = cloned.system, cloned.initial
    start = branched(begin(system, Batch(cloned.instances[:40:10])), 3)
    assert not len(start.history.values)
    prompts = [instance.input.prompt for instance in start.batch.instances]
    compared = 0
    for states, _ in walk(system, start, Chance()):
        if states.steps.max() % 4 == 0:  # The steps between must be caught up on.
            legal, histories = system.actions(states), states.history.lists()
            prefixes = [(n, *own) for n, own in zip(states.instances, histories, strict=True)]
            with torch.no_grad():
                logits, columns = policy.network.logits(
                    policy.plainly(prompts, prefixes), legal.values
                )
            plain = logits.numpy()[legal.owners, columns[legal.values]]
            np.testing.assert_allclose(policy.scores(system, states, legal), plain, atol=2e-3)
            compared += len(states)
    assert compared > 40


def test_textless_mrs_are_rolled_out_only_with_a_loss_that_needs_no_reference(tiny):
    own = ["offer(pier='Far Jetty';size=xl;wifi=no)"]
    untrained = {"system.mrs": own, "learner.fewest_updates": 0, "learner.most_updates": 1}
    groundwork = prepare(CORPUS, settings_for(tiny, **untrained), 0)

    def visited(**changes):
        training = training_for(groundwork, tiny, **{"rollout.instances": 0, **changes})
        training.epoch = 1
        return {one.input.input for s in training.minibatches(99) for one in s.batch.instances}

    assert parse_mr(own[0]) in visited()
    assert parse_mr(own[0]) not in visited(**{"loss.name": "bleu"})
    assert parse_mr(own[0]) not in visited(**{"rollout.textless": False})


@pytest.mark.slow
def test_minimum_risk_learns_from_mrs_alone(tiny):
    changes = {"learner.fewest_updates": 100, "learner.cost_rate": 0.004, "loss.bleu": 0}
    changes |= {"rollout.instances": 240, "strategy.samples": 8}
    groundwork = prepare(CORPUS, settings_for(tiny, **changes), 0)
    blind = [attrs.evolve(one, reference=None) for one in groundwork.instances]
    groundwork = attrs.evolve(groundwork, instances=blind)
    first, *_, last = points(groundwork, tiny, **changes)
    risk = training_for(groundwork, tiny, **changes).mean_loss
    assert risk(Sampling(last.model.policy)) < 0.92 * risk(Sampling(first.model.policy))


@pytest.mark.slow
def test_a_saved_model_is_whole(tiny, tmp_path):
    folder = shutil.copytree(tiny, tmp_path / "source")
    model = train(CORPUS, tiny_settings(folder) | {"learner.fewest_updates": 30}, jobs=1)
    model.system.pin(parse_mr("ask(pier)"), "Where from?")
    model.save(tmp_path / "model")
    shutil.rmtree(folder)
    loaded = load(tmp_path / "model")
    assert loaded.generate(["ask(pier)"]) == ["Where from?"]
    before, after = ([own[0][:4] for own in m.write(INPUTS, 1)] for m in (model, loaded))
    assert before == after


@pytest.mark.slow
def test_the_same_seed_gives_the_same_weights_whatever_the_jobs(tiny, tmp_path):
    settings = tiny_settings(tiny) | {"learner.fewest_updates": 0, "rollout.instances": 8}
    for name, seed, jobs in [("a", 0, 1), ("b", 0, 2), ("c", 1, 1)]:
        policy = train(CORPUS, settings, seed=seed, jobs=jobs).policy
        torch.save(list(policy.network.trainable()), tmp_path / name)
    a, b, c = (torch.cat([w.flatten() for w in torch.load(tmp_path / n)]) for n in "abc")
    assert torch.equal(a, b)
    assert not torch.equal(a, c)


@pytest.mark.slow
def test_a_model_of_another_family_trains_by_the_plain_path(tmp_path):
    settings = tiny_settings(save_tiny_model(tmp_path / "bart", "bart"))
    train(CORPUS, settings | {"epochs": 0, "learner.fewest_updates": 240}).save(tmp_path / "model")
    [text] = load(tmp_path / "model").generate(["offer(pier='Far Jetty')"])
    assert text.startswith("A ferry leaves Far Jetty")


def test_a_models_own_code_is_never_run(tiny, tmp_path):
    folder, witness = shutil.copytree(tiny, tmp_path / "custom"), tmp_path / "ran"
    (folder / "own.py").write_text(f"open({str(witness)!r}, 'w')\n")
    config = json.loads((folder / "config.json").read_text())
    config |= {"model_type": "custom", "auto_map": {"AutoConfig": "own.Config"}}
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(InputError, match="holds no usable model"):
        train(CORPUS, tiny_settings(folder))
    assert not witness.exists()


def test_a_decoder_only_model_is_refused(tiny, tmp_path):
    folder = shutil.copytree(tiny, tmp_path / "causal")
    (folder / "config.json").write_text('{"model_type": "gpt2"}')
    with pytest.raises(InputError, match="no encoder-decoder model"):
        train(CORPUS, tiny_settings(folder))


@pytest.mark.parametrize("damage", [{"num_layers": 10**9}, {"d_model": 10**6}])
def test_a_file_that_asks_for_a_huge_network_is_refused(model, tiny, damage):
    learner = settings_for(tiny).build("learner")
    saved = learner.save(model.policy)
    saved.values["config"].update(damage)
    with pytest.raises(ValueError, match="don't fit"):
        learner.load(model.system, saved)


def test_an_mr_that_is_too_long_to_read_is_refused(model: Model):
    with pytest.raises(InputError, match=r"the MR has \d+ pieces, and the model reads 500"):
        model.generate([f"offer({';'.join(f'thing{n}=x{n}' for n in range(60))})"])


@pytest.mark.parametrize(
    ("kind", "name"), [("system", "subword"), ("expert", "pieces"), ("loss", "check")]
)
def test_its_parts_keep_their_contracts(tiny, kind, name):
    settings = tiny_settings(tiny) | {"learner.fewest_updates": 10, "split.train_rows": 10}
    # These need a network that has learned, which the tests above have.
    covered = ("learns", "repeats_whatever_the_batches_and_threads", "survives_saving")
    for check in checks_for(name, kind, settings=settings):
        if not str(check).endswith(covered):
            check()
