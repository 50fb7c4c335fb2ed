"""What a finished experiment leaves in its folder, and when that is used again."""

import json
from statistics import fmean, stdev

import pytest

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
        "strategy.name,baseline.name,baseline.test,hits,train_loss"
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
    assert "Made-up data." in printed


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


def test_folds_are_pooled_and_choices_are_made_on_validation(lab):
    lab.write(
        'seeds = [0, 1]\nreport.epoch = "best"\nsplit = { folds = 3, valid_share = 0.3 }\n'
        '[[arm]]\nname = "tuned"\nstrategy.name = "dagger"\ntune.epochs = [0, 3]\n'
    )
    lab.run()
    records = {path: json.loads(path.read_text()) for path in lab.finished()}
    assert len(records) == 12

    def pooled(epochs, seed, split):
        """Weighted by rows, at each fold's best epoch."""
        hits = rows = 0
        for path, record in records.items():
            if (record["settings"]["epochs"], record["seed"]) == (epochs, seed):
                best = max(reversed(record["epochs"]), key=lambda e: e["scores"]["valid/full/hits"])
                size = len(path.with_name(f"{split}.txt").read_text().splitlines())
                hits, rows = hits + size * best["scores"][f"{split}/full/hits"], rows + size
        return hits / rows

    valid = {epochs: fmean(pooled(epochs, seed, "valid") for seed in (0, 1)) for epochs in (0, 3)}
    assert valid[3] > valid[0]
    entry = entries(lab)["tuned"]
    assert entry["tuning"] == pytest.approx({"epochs=3": valid[3], "epochs=0": valid[0]})
    assert entry["subsets"]["full"]["rows"] == 110
    assert entry["subsets"]["full"]["estimates"]["hits"]["by_seed"] == pytest.approx(
        {str(seed): pooled(3, seed, "test") for seed in (0, 1)}
    )
    assert {(row["epochs"], row["fold"]) for row in lab.rows()} == {("3", f) for f in "012"}
