"""The runner notices all that a result depends on, and takes what Python can give it."""

import json

import attrs
import pytest

from il_nlg.core import InputError, Layer, configure, get_registry, open_corpus
from il_nlg.experiments import run
from il_nlg.experiments.runner.execute.work import Task, perform
from il_nlg.experiments.runner.plan.experiment import read_experiment
from il_nlg.experiments.runner.plan.fingerprints import versions
from il_nlg.experiments.runner.plan.runs import plan
from il_nlg.experiments.runner.report import figures
from tests.ferries import corpus_of, ferry_pairs
from tests.tiny_models import save_tiny_model, tiny_settings

PAIRS = list(ferry_pairs())
FERRIES = corpus_of(PAIRS[::3], valid=PAIRS[1::18], test=PAIRS[2::18])


def planned(experiment):
    return plan(read_experiment(experiment, Layer({})))


def test_an_edited_schema_makes_runs_stale(tmp_path):
    def fingerprint(description):
        slots = [{"name": "pier", "description": description}]
        for split in ("train", "test"):
            (tmp_path / split).mkdir(exist_ok=True)
            (tmp_path / split / "dialogues_001.json").write_text(json.dumps(dialogues))
            schema = [{"service_name": "Ferries_1", "slots": slots}]
            (tmp_path / split / "schema.json").write_text(json.dumps(schema))
        return planned({"data": tmp_path}).runs[0].fingerprint

    frames = [{"actions": [{"act": "OFFER", "slot": "pier", "values": ["Ely"]}]}]
    turns = [{"speaker": "SYSTEM", "utterance": "Go to Ely.", "frames": frames}]
    dialogues = [{"dialogue_id": "1", "services": ["Ferries_1"], "turns": turns}]
    assert fingerprint("The quay") == fingerprint("The quay") != fingerprint("The town")


def test_an_edited_reward_makes_runs_stale_and_lies_beside_its_experiment(tmp_path):
    def fingerprints(value):
        (tmp_path / "mine.py").write_text(f"def score(input, text): return {value}")
        return [one.fingerprint for one in planned(tmp_path / "mine.toml").runs]

    arms = '[[arm]]\nloss.name = "mine.py:score"\n[[arm]]\nbaseline.name = "expert"'
    (tmp_path / "mine.toml").write_text(f'data = "demo-tagging"\n{arms}')
    assert fingerprints(1) == fingerprints(1)
    assert not {*fingerprints(1)} & {*fingerprints(2)}


def test_records_name_the_neural_libraries():
    pytest.importorskip("transformers")
    assert {"torch", "transformers"} <= versions().keys()


@pytest.mark.slow
def test_a_corpus_and_a_reward_may_be_given_in_python(tmp_path, monkeypatch):
    monkeypatch.setattr(figures, "_saved", lambda *_: [])
    rows = open_corpus("demo-tagging").splits["train"]
    splits = {"train": rows[:40], "valid": rows[40:50], "test": rows[50:60]}
    corpus = attrs.evolve(open_corpus("demo-tagging"), name="mine", splits=splits)
    arms = [
        {"name": "nouns", "loss.name": lambda words, tags: tags.count("NOUN")},
        {"name": "clone", "strategy.name": "cloning"},
    ]
    result = run({"arm": arms, "epochs": 2}, tmp_path, data=corpus, jobs=1)
    last = [row for row in result.rows if (row["epoch"], row["split"]) == ("final", "test")]
    nouns, clone = last
    assert (nouns["corpus"], nouns["loss.name"]) == ("mine", "function:<lambda>")
    assert nouns["reward"] > clone["reward"] > 0
    assert nouns["accuracy"] < clone["accuracy"]
    assert "“nouns” ranks first" in (tmp_path / "report.html").read_text("utf-8")
    assert '"corpus mine"' in (tmp_path / "arms/mine-nouns.toml").read_text("utf-8")


def test_two_corpora_need_two_names(tmp_path):
    with pytest.raises(InputError, match="two corpora are named 'pairs'"):
        run({"data": [FERRIES, attrs.evolve(FERRIES)]}, tmp_path)


@pytest.mark.slow
def test_the_checker_sees_only_the_outputs_that_are_kept(monkeypatch):
    checked = []

    def doubted(self, input, output):
        checked.append(output.text)
        return output._replace(doubts=("hm",))

    counts = get_registry().find("checker", "counts").load()
    monkeypatch.setattr(counts, "doubted", doubted)
    monkeypatch.setattr(counts, "learn", lambda *_: None)
    strategy = {"name": "dagger", "clone": False, "keep": "last"}
    whole = planned({"data": FERRIES, "strategy": strategy, "epochs": 1})
    (one,) = whole.runs
    (result,) = perform(Task([one], one.fold.packed, whole.user_code, 1, None, "result"))
    assert {*checked} == {text for texts in result.outputs.values() for text in texts}
    assert result.record.doubts["test"][0] == ["hm"]


@pytest.mark.slow
def test_the_expert_arm_works_for_a_pretrained_model(tmp_path, caplog):
    settings = {**tiny_settings(save_tiny_model(tmp_path)), "baseline.name": "expert"}
    (corpus,), resolved = configure(FERRIES, settings)
    outputs = resolved.build("baseline").outputs_with(corpus, "test", resolved)
    assert outputs == [row.reference for row in corpus.splits["test"]]
    assert "can't follow" not in caplog.text
