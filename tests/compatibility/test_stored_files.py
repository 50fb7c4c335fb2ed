"""What users stored with a release opens whole. These files are never made anew.

All come from synthetic corpora, and each model's recorded outputs are those of its release.

Release 1 is commit f8bc165: `best` has a pin, `searn` is a mixture, and `margins` is AROW under
the `best` preset's beam.

Release 2 is commit 1f7163f: `best` has several acts, renderings and three pins, of which one is
for a single value. `pretrained` is a tiny T5 with a pin, and only its right sentences are recorded.
"""

import csv
import json
import shutil
from pathlib import Path

import pytest

from il_nlg.core import Model, load

HERE = Path(__file__).parent
MODELS = [
    *((1, name) for name in ("best", "searn", "tagger", "margins")),
    *((2, name) for name in ("best", "neural", "sc-lstm", "pretrained", "parser")),
]
NEED_TORCH = ("neural", "sc-lstm", "pretrained")
FAULTY = {
    (1, "best"): {30, 42, 43, 46, 64},
    (1, "margins"): {8, 10, 16, 17, 29, 33, 39, 53, 57, 61, 65, 74, 77, 81, 84, 92, 93, 100},
}
"""Lines whose text was broken or incomplete when recorded, and rests on a rule that is gone."""


@pytest.fixture
def files(release, tmp_path):
    shutil.unpack_archive(HERE / f"release_{release}/files.tar.xz", tmp_path, filter="data")
    return tmp_path


def recorded(release, name):
    lines = (HERE / f"release_{release}/{name}.jsonl").read_text("utf-8").splitlines()
    lines = [line for n, line in enumerate(lines, 1) if n not in FAULTY.get((release, name), ())]
    inputs, outputs = map(list, zip(*map(json.loads, lines), strict=True))
    if name == "parser":
        inputs = [(tuple(words), tuple(tags)) for words, tags in inputs]
    return inputs, outputs


@pytest.mark.parametrize(("release", "name"), MODELS)
def test_a_model_says_what_it_said_also_once_saved_again(files, release, name):
    if name in NEED_TORCH:
        pytest.importorskip("transformers")
    inputs, outputs = recorded(release, name)
    model = load(files / f"{name}.model")
    assert model.generate(inputs) == outputs
    if name != "pretrained":
        assert model.system.decode(model.policy, list(map(model.read, inputs))) == outputs
    model.save(files / "again")
    assert load(files / "again").generate(inputs) == outputs


@pytest.mark.parametrize(
    ("release", "mr", "trained"),
    [(1, "request(parking)", "parking"), (2, "ask(address)", "Where should we send it?")],
)
def test_a_stored_pin_can_be_taken_out(files, il_nlg, mr, trained):
    assert trained in il_nlg("pin", files / "best.model", mr, "--remove").stdout


@pytest.mark.parametrize("release", [2])
def test_a_stored_check_still_verifies(files, il_nlg):
    (files / "pairs.csv").write_text(
        "mr,text\n"
        "hold(item=mug;days=3),We keep the mug for 3 days.\n"
        "hold(item=mug;days=3),We keep the mug for days.\n"
    )
    printed = il_nlg("verify", files / "best.model", files / "pairs.csv", "--json").stdout
    right, wrong = (json.loads(line)["doubts"] for line in printed.splitlines())
    assert not right
    assert wrong


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.slow
@pytest.mark.parametrize(("release", "lols_bleu"), [(1, "32.00"), (2, "37.40")])
def test_a_run_folder_gives_its_report_again(files, il_nlg, lols_bleu):
    before = rows_of(files / "run/results.csv")
    (files / "run/report.html").unlink()
    printed = il_nlg("report", files / "run").stdout
    assert lols_bleu in printed
    assert "34.14" in printed
    after = rows_of(files / "run/results.csv")
    assert [{column: row[column] for column in before[0]} for row in after] == before
    (outputs,) = (files / "run/runs").glob("lols-*-seed-0-*/test.txt")
    page = (files / "run/report.html").read_text("utf-8")
    assert outputs.read_text("utf-8").splitlines()[0] in page


@pytest.mark.slow
@pytest.mark.parametrize("release", [1, 2])
def test_running_into_it_again_loses_none_of_its_runs(files, il_nlg):
    before = {path: path.read_bytes() for path in (files / "run/runs").glob("*/*")}
    il_nlg("run", files / "run.toml", "--out", files / "run", "--jobs", 1, "--set", "seeds=[0]")
    assert before == {path: path.read_bytes() for path in before}


@pytest.mark.parametrize("release", [1, 2])
def test_a_model_put_together_from_anothers_parts_is_saved_whole(files, release):
    inputs, outputs = recorded(release, "best")
    model = load(files / "best.model")
    Model(model.system, model.policy, model.settings).save(files / "again")
    assert load(files / "again").generate(inputs) == outputs
