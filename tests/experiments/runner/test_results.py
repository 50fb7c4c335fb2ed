"""What a finished experiment leaves in its folder, and when that is used again."""

import json
import shutil
from statistics import fmean, stdev
from types import SimpleNamespace

import pytest

from il_nlg.experiments.runner.store.folder import Folder

EXPERIMENT = """\
seeds = [0, 1]
[[arm]]
name = "lols"
[[arm]]
name = "dagger"
strategy.name = "dagger"
[[arm]]
name = "outside"
baseline = { name = "outputs", test = "outside.txt" }
"""


def select(rows, **wanted):
    return [row for row in rows if wanted.items() <= row.items()]


def entries(lab):
    return {
        one["arm"]: one for one in json.loads((lab.out / "summary.json").read_text())["entries"]
    }


@pytest.fixture(scope="module")
def finished(new_lab):
    lab = new_lab()
    lab.write(EXPERIMENT)
    (lab.path / "outside.txt").write_text("x y z\n" * 30)
    return lab, lab.run().stdout


def test_results_have_a_row_for_each_policy_and_split(finished):
    rows = finished[0].rows()
    assert ",".join(rows[0]) == (
        "arm,corpus,seed,fold,epoch,split,subset,seconds,rollouts,expert_calls,"
        "strategy.name,baseline.name,baseline.test,hits,train_loss,cpu_seconds"
    )
    lols = select(rows, arm="lols", seed="1", split="test")
    assert [row["epoch"] for row in lols] == ["0", "1", "final"]
    # 40 rows of three words, with two actions for each.
    assert [row["rollouts"] for row in lols] == ["0", "240", "240"]
    assert lols[0]["expert_calls"] == "120"
    assert 0 < float(lols[0]["seconds"]) < float(lols[1]["seconds"]) <= float(lols[2]["seconds"])
    assert {row["strategy.name"] for row in lols} == {"lols"}
    outside = [(row["seed"], row["epoch"], row["hits"]) for row in select(rows, arm="outside")]
    assert outside == [("0", "final", "0.0"), ("1", "final", "0.0")]


def test_the_printed_table_has_the_mean_and_spread_of_the_results(finished):
    lab, printed = finished
    hits = [float(r["hits"]) for r in select(lab.rows(), arm="dagger", split="test", epoch="final")]
    assert f"{fmean(hits):.2f} ±{stdev(hits):.2f}" in printed
    assert "outside against" in printed
    assert "reliably worse" in printed
    assert "Made-up data" in printed


def test_saved_outputs_score_the_same_with_evaluate(finished):
    lab = finished[0]
    outputs = next(lab.out.glob("runs/lols-on-toy-seed-1-*/test.txt"))
    done = lab.il_nlg("evaluate", "toy", outputs, "--json", "--plugin", lab.path / "toy.py")
    (row,) = select(lab.rows(), arm="lols", seed="1", split="test", epoch="final")
    assert json.loads(done.stdout)["hits"] == pytest.approx(float(row["hits"]), abs=0.01)


@pytest.mark.parametrize(
    ("file", "old", "new", "reused"),
    [
        ("experiment.toml", 'name = "lols"', 'name = "renamed"\n# a comment', 5),
        ("experiment.toml", '.name = "dagger"', ' = { name = "dagger", decay = 0.5 }', 3),
        ("outside.txt", "x y z", "x y w", 4),
        ("toy.py", "# noqa", "#  noqa", 0),
        ("experiment.toml", "seeds", 'corpus.extra = "w1"\nseeds', 0),
    ],
    ids=["a name", "settings", "an outputs file", "plugin source", "data"],
)
def test_only_what_a_change_can_affect_is_run_again(finished, file, old, new, reused):
    lab, outside = finished[0], finished[0].path / "outside.txt"
    originals = {path: path.read_text() for path in (lab.path / file, outside)}
    assert old in originals[lab.path / file]
    (lab.path / file).write_text(originals[lab.path / file].replace(old, new))
    try:
        listed = lab.run("--dry-run").stdout.splitlines()
    finally:
        for path, text in originals.items():
            path.write_text(text)
    assert len(listed) == 5
    assert sum(line.endswith("(finished)") for line in listed) == reused


@pytest.mark.slow
def test_old_results_are_kept_and_a_damaged_run_is_done_again(lab):
    lab.write("")
    lab.run()
    first, (record,) = (lab.out / "results.csv").read_bytes(), lab.finished()
    scores = lab.scores()
    lab.run("--set", "epochs=2")
    assert [path.read_bytes() for path in lab.out.glob("earlier/*/results.csv")] == [first]
    assert len(lab.finished()) == 2
    record.with_name("test.txt").write_text("cut sh")
    assert "is damaged" in lab.run().stderr
    assert lab.scores() == scores


@pytest.mark.parametrize(
    "change",
    [
        lambda record: record["epochs"][-1]["scores"].update({"test/full/hits": 99.9}),
        lambda record: record.update(epochs=[]),
        lambda record: record.update(files=[]),
        lambda record: record.pop("checksum"),
    ],
    ids=["a score", "no epochs", "no files", "no checksum"],
)
def test_an_edited_record_counts_as_damaged(finished, change, caplog):
    path = next(finished[0].out.glob("runs/dagger-*/run.json"))
    run = SimpleNamespace(fingerprint=path.parent.name.rpartition("-")[2])
    folder, original = Folder(finished[0].out), path.read_text()
    record = json.loads(original)
    try:
        path.write_text(json.dumps(record, indent=8))  # Another layout is no edit.
        assert folder.has(run)
        change(record)
        path.write_text(json.dumps(record))
        assert not folder.has(run)
    finally:
        path.write_text(original)
    assert "is damaged, so its run is done again" in caplog.text


def test_an_arm_s_file_gives_the_same_runs_from_any_folder(finished, tmp_path):
    lab = finished[0]
    for name, count in (("dagger", 2), ("outside", 1)):
        copy = shutil.copy(lab.out / f"arms/toy-{name}.toml", tmp_path)
        done = lab.il_nlg("run", copy, "--out", lab.out, "--dry-run", cwd=tmp_path)
        assert [line.endswith("(finished)") for line in done.stdout.splitlines()] == [True] * count
        assert "warning" not in done.stderr


@pytest.mark.slow
def test_waiting_costs_no_cpu_time_and_the_expert_can_be_an_arm(lab):
    lab.write(
        '[[arm]]\nname = "sleepy"\nstrategy = { name = "scripted", act = "sleep" }\n'
        '[[arm]]\nbaseline.name = "expert"\n'
    )
    lab.run()
    (row,) = select(lab.rows(), arm="sleepy", epoch="final", split="test")
    assert 0 < float(row["cpu_seconds"]) < float(row["seconds"]) - 0.9
    assert "CPU seconds" in (lab.out / "figures/toy-costs.svg").read_text("utf-8")
    assert {row["hits"] for row in select(lab.rows(), arm="expert")} == {"100.0"}


@pytest.mark.slow
def test_arms_that_differ_in_their_decoder_share_training_unless_it_validates(lab):
    arms = '[[arm]]\nname = "lols"\n[[arm]]\nname = "dagger"\nstrategy.name = "dagger"\n'
    lab.env["TOY_LOSSES"] = "1"
    alone = []
    for decoder in ("greedy", "stubborn"):
        lab.write(f'grid.decoder.name = ["{decoder}"]\n{arms}')
        lab.run()
        alone += lab.scores()
    losses = len(lab.events("loss"))
    shutil.rmtree(lab.out)
    lab.write(f'grid.decoder.name = ["greedy", "stubborn"]\n{arms}')
    lab.run()
    assert sorted(lab.scores(), key=str) == sorted(alone, key=str)
    assert len({row["hits"] for row in select(alone, arm="lols, stubborn", split="test")}) == 1
    assert len({row["hits"] for row in select(alone, arm="lols, greedy", split="test")}) > 1
    assert len(lab.events("loss")) - losses < 0.75 * losses


def test_folds_are_pooled_and_each_makes_its_choices_on_its_own_validation_rows(lab):
    lab.write(
        'seeds = [0, 1]\nreport.epoch = "best"\nsplit = { folds = 3, valid_share = 0.3 }\n'
        '[[arm]]\nname = "tuned"\nstrategy.name = "dagger"\ntune.epochs = [0, 3]\n'
    )
    lab.run()
    records = {}
    for path in lab.finished():
        record = json.loads(path.read_text())
        best = max(reversed(record["epochs"]), key=lambda e: e["scores"]["valid/full/hits"])
        size = len(path.with_name("test.txt").read_text().splitlines())
        records[record["settings"]["epochs"], record["fold"], record["seed"]] = best["scores"], size
    assert len(records) == 12

    def validation(epochs, fold):
        return fmean(records[epochs, fold, seed][0]["valid/full/hits"] for seed in (0, 1))

    chosen = [3 if validation(3, fold) > validation(0, fold) else 0 for fold in range(3)]
    assert set(chosen) == {0, 3}
    assert {(int(row["fold"]), int(row["epochs"])) for row in lab.rows()} == set(enumerate(chosen))
    tested = entries(lab)["tuned"]["subsets"]["full"]
    assert tested["rows"] == 110
    for seed in (0, 1):
        scores, sizes = zip(*(records[e, fold, seed] for fold, e in enumerate(chosen)), strict=True)
        pooled = fmean([one["test/full/hits"] for one in scores], sizes)
        assert tested["estimates"]["hits"]["by_seed"][str(seed)] == pytest.approx(pooled)
    assert f"| {chosen.count(3)} of 3 |" in (lab.out / "tables/toy-tuning.md").read_text("utf-8")
    assert "[tune]\nepochs = [0, 3]" in (lab.out / "arms/toy-tuned.toml").read_text("utf-8")
