"""A reward is a plain function of an input and its final text."""

import re
from pathlib import Path

import attrs
import numpy as np
import pytest

from il_nlg.core import (
    InputError,
    Layer,
    PluginError,
    configure,
    evaluate,
    load,
    prepare,
    resolve,
    run_epochs,
    train,
)
from il_nlg.plugins.systems.generation import format_mr, parse_mr
from tests.ferries import corpus_of, ferry_pairs
from tests.tiny_models import save_tiny_model, tiny_settings
from tests.toys import PARITY

PAGE = Path(__file__).parents[2] / "docs/rewards.md"
PAIRS = list(ferry_pairs())[::6]
FERRIES = corpus_of(PAIRS, valid=PAIRS[:4], test=PAIRS[:4])
ROLLING_OUT = ["lols", "searn", "v-dagger", "aggrevate", "min-risk"]


@pytest.mark.slow
def test_the_tutorials_reward_changes_the_outputs(tmp_path, monkeypatch):
    page = PAGE.read_text("utf-8")
    name, code = re.search(r'```python title="(.+?)"\n(.*?)```', page, re.DOTALL).groups()
    monkeypatch.chdir(tmp_path)
    Path(name).write_text(code)
    given = {"loss.name": re.search(r"loss\.name=(\S+)", page)[1], "split.train_rows": 120}
    groundwork = None
    for strategy in ("min-risk", "lols"):
        (corpus,), settings = configure("demo", {**given, "strategy.name": strategy})
        corpus = attrs.evolve(corpus, splits={k: rows[:120] for k, rows in corpus.splits.items()})
        groundwork = groundwork or prepare(corpus, settings, 0)
        clone, *_, final = run_epochs(groundwork, corpus, settings, 0)
        reward, inputs = settings.build("loss").reward, [row.input for row in corpus.splits["test"]]
        before, after = (
            np.mean(list(map(reward, inputs, point.model.predict(inputs))))
            for point in (clone, final)
        )
        assert after > 0.95 * before < 0


@pytest.mark.parametrize("strategy", ROLLING_OUT)
def test_higher_is_better_under_every_strategy(plug, strategy):
    def ones(word, text):
        return text.count("1")

    settings = {"strategy.name": strategy, "loss.name": ones, "epochs": 8}
    clone, model = (train(PARITY, {**settings, **more}, jobs=1) for more in ({"epochs": 0}, {}))
    before, after = (evaluate(PARITY, one, {"loss.name": ones})["reward"] for one in (clone, model))
    assert after > before + 0.5


@pytest.fixture(scope="module")
def presets(tmp_path_factory):
    """Gives the settings of a preset, made small."""

    def settings(name):
        if name in ("paper", "best"):
            return {"preset": name}
        pytest.importorskip("torch")
        if name == "pretrained":
            tiny = tiny_settings(save_tiny_model(tmp_path_factory.mktemp("tiny")))
            return {**tiny, "learner.fewest_updates": 1, "learner.most_updates": 2}
        small = {"hidden": 8, "embedding": 8, "rounds": 1}
        return {"preset": name, "learner": small, "strategy.name": "min-risk"}

    return settings


@pytest.mark.parametrize("preset", ["paper", "best", "neural", "sc-lstm", "pretrained"])
def test_it_sees_real_inputs_and_final_texts_with_or_without_references(presets, preset):
    own, seen = "offer(pier='Far Jetty';cafe=yes)", []
    settings = {"loss.name": lambda mr, text: seen.append((mr, text)) or 0, "epochs": 1}
    settings |= {"rollout.inputs": [own], "checker.name": "none"}
    train(FERRIES, {**presets(preset), **settings}, jobs=1)
    inputs = {mr for mr, _ in seen}
    assert {parse_mr(own)} < inputs <= {parse_mr(own), *(parse_mr(mr) for mr, _ in PAIRS)}
    assert not [text for _, text in seen if "<pier>" in text]
    if preset in ("paper", "best"):  # The others have hardly learned to say anything.
        assert any("ferry leaves Far Jetty" in text for _, text in seen)


def test_the_check_loss_charges_what_the_models_checker_expects(plug):
    from il_nlg.core import Checker, Fault

    class Fussy(Checker):
        def faults(self, input, text):
            return [Fault("broken", "it is a ferry")] * ("ferry" in text)

    plug("checker", "fussy", Fussy)
    settings = {"loss": {"name": "check", "bleu": 0}, "checker.name": "fussy", "epochs": 0}
    (corpus,), resolved = configure(corpus_of(PAIRS[:-1], test=PAIRS[:1]), settings)
    assert next(run_epochs(prepare(corpus, resolved, 0), corpus, resolved, 0)).training_loss() == 1
    with pytest.raises(InputError, match="needs a checker"):
        train(FERRIES, {**settings, "checker.name": "none"})


def test_a_stored_model_never_runs_the_file(plug, tmp_path):
    file, mark = tmp_path / "mine.py", tmp_path / "mark"
    file.write_text("def score(input, text): return 0")
    train(PARITY, {"loss.name": f"{file}:score", "epochs": 1}, jobs=1).save(tmp_path / "model")
    file.write_text(f"open({str(mark)!r}, 'w').close()\ndef score(input, text): return 0")
    model = load(tmp_path / "model")
    assert len(model.generate(["ab"])[0]) == 2
    assert "exact" in evaluate(PARITY, model)
    with pytest.raises(InputError, match="a model never runs that"):
        resolve([Layer({"loss": model.settings["loss"]})], "sequence")
    assert not mark.exists()


@pytest.mark.parametrize(
    ("code", "name", "error", "message"),
    [
        ("", "absent.py:f", InputError, "there is no file absent.py"),
        ("", "mine.py", InputError, "name the function too"),
        ("def score(a, b): pass", "mine.py:scor", InputError, "did you mean 'score'"),
        ("def f(a, b) pass", "mine.py:f", InputError, "can't be run: SyntaxError"),
        ("import sys; sys.exit(3)", "mine.py:f", InputError, "can't be run: SystemExit"),
        ("def f(a): return 0", "mine.py:f", PluginError, "takes 1 positional argument"),
        ("def f(a, b):\n  return 1 / 0", "mine.py:f", PluginError, r"ZeroDiv.*mine.py:2\)"),
        ("def f(a, b): pass", "mine.py:f", PluginError, "finite number, and gave None"),
        ("def f(a, b): return '1'", "mine.py:f", PluginError, "finite number, and gave '1'"),
        ("def f(a, b): return float('nan')", "mine.py:f", PluginError, "finite number"),
    ],
)
def test_a_faulty_reward_is_named_before_cloning(
    plug, tmp_path, monkeypatch, code, name, error, message
):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(code)
    reports = []
    with pytest.raises(error, match=message):
        train(PARITY, {"loss.name": name}, progress=lambda *report: reports.append(report))
    assert not reports


def test_a_later_layer_replaces_a_reward_and_a_reward_takes_no_options():
    reward = Layer({"loss.name": lambda mr, text: 0})
    assert not resolve([reward, Layer({"loss.name": "rouge"})], "generation").rewards
    assert resolve([Layer({"loss.references": "all"}), reward], "generation").rewards
    with pytest.raises(InputError, match="a reward has no option 'references'"):
        resolve([reward, Layer({"loss.references": "all"})], "generation")


def test_an_input_that_the_model_cannot_say_is_refused():
    lines = [format_mr(FERRIES.splits["train"][0].input), "offer(peir=Ely)"]
    settings = {"preset": "paper", "loss.name": lambda mr, text: 0, "rollout.inputs": lines}
    with pytest.raises(InputError, match=r"input 2 of those without texts: .*'pier'"):
        train(FERRIES, settings)


@pytest.mark.parametrize(
    ("key", "value", "settings", "reason"),
    [
        ("rollout.inputs", ["bye()"], {}, "loss 'bleu' needs references"),
        ("rollout.inputs", ["bye()"], {"strategy.name": "dagger"}, "makes no roll-outs"),
        ("system.mrs", ["bye()"], {"preset": "pretrained", "strategy.name": "dagger"}, "roll-outs"),
        ("learner.anchor", 0.5, {"preset": "neural", "strategy.name": "min-risk"}, "min-risk"),
        ("learner.anchor", 0.5, {"preset": "sc-lstm"}, "cloning"),
        ("learner.cost_passes", 2, {"preset": "neural"}, "each update makes one pass"),
    ],
)
def test_a_key_without_effect_gets_its_reason(caplog, key, value, settings, reason):
    if "preset" in settings:
        pytest.importorskip("transformers")
    resolve([Layer({**settings, key: value})], "generation")
    assert re.search(f"{key} has no effect: .*{reason}", caplog.text)
