"""`il_nlg.experiments.run`, as notebooks and scripts call it."""

import csv
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from il_nlg.core import InputError
from il_nlg.experiments import run

DOCS = Path(__file__).parents[3] / "docs/experiments.md"
(CELL,) = re.findall(r"```python\n(.*?)```", DOCS.read_text("utf-8"), re.DOTALL)
NOTEBOOK = """
import json, sys
from IPython.core.interactiveshell import InteractiveShell

shell = InteractiveShell.instance()
for cell in json.load(sys.stdin):
    done = shell.run_cell(cell, store_history=True)
    done.raise_error()
shown = shell.display_formatter.format(done.result)[0]
with open("shown.json", "w") as file:
    json.dump({**shown, "rows": done.result.rows}, file)
"""


def python(folder, *arguments, stdin=None, **env):
    done = subprocess.run(
        [sys.executable, *arguments],
        input=stdin,
        cwd=folder,
        env={**os.environ, "IPYTHONDIR": str(folder), **env},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "already taken" not in done.stderr
    return [int(count) for count in re.findall(r"(\d+) of \d+ runs to do", done.stderr)]


@pytest.mark.slow
def test_the_notebook_of_the_docs_runs_resumes_and_notices_an_edit(tmp_path):
    assert python(tmp_path, "-c", NOTEBOOK, stdin=json.dumps([CELL]), PYTHONHASHSEED="1") == [6]
    edited = CELL.replace("collect(visit, policy)", "collect(visit, training.expert)")
    cells = json.dumps([CELL, edited])
    assert python(tmp_path, "-c", NOTEBOOK, stdin=cells, PYTHONHASHSEED="2") == [0, 3]
    shown = json.loads((tmp_path / "shown.json").read_text())
    assert re.search(r"<table>.*Test accuracy.*forgetful.*</table>", shown["text/html"], re.DOTALL)
    assert "reliabl" in shown["text/plain"]
    with (tmp_path / "runs/forgetful/results.csv").open(encoding="utf-8") as file:
        saved = list(csv.DictReader(file))
    assert [{key: str(value) for key, value in row.items()} for row in shown["rows"]] == saved
    assert min(row["accuracy"] for row in shown["rows"]) > 80
    arm = (tmp_path / "runs/forgetful/arms/demo-tagging-forgetful.toml").read_text("utf-8")
    assert arm.startswith('# Put "strategy forgetful" in a plugin file')


@pytest.mark.slow
def test_a_script_needs_no_guard_for_its_main_part(tmp_path):
    (tmp_path / "script.py").write_text(CELL.replace("[0, 1, 2]", "[0]").replace(": 2,", ": 0,"))
    assert python(tmp_path, "script.py") == [2]


@pytest.mark.parametrize(
    ("experiment", "message"),
    [
        ({"epocs": 1}, "experiment: unknown key 'epocs'"),
        ({"strategy": {"name": dict}}, r"<class 'dict'> can't be a setting; register"),
        ({"seeds": range(2), "data": Path("absent")}, "no file or folder absent"),
        ("compare_algoritms", "did you mean 'compare_algorithms'"),
    ],
)
def test_a_bad_experiment_raises_and_leaves_nothing(tmp_path, experiment, message):
    with pytest.raises(InputError, match=message):
        run(experiment, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()
