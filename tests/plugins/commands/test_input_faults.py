"""Inputs that commands once misread, and what they once let through to the terminal."""

import json
import os
import subprocess
import sys

import pytest

from il_nlg.core import InputError, load, train
from il_nlg.plugins.commands.inputs import read_inputs
from il_nlg.plugins.systems.generation import explain
from il_nlg.plugins.systems.tagging import Tagging
from tests.ferries import WHOLE, corpus_of, ferry_pairs

CLONE = {**WHOLE, "epochs": 0}
STEERING = "\x1b]0;x\x07\x9b2J\u202e"
IN_ONE_PROCESS = """
import json, sys
from il_nlg.plugins.commands.main import main
for sys.argv[1:] in json.loads(sys.argv[1]):
    try:
        main()
    except SystemExit as exit:
        print("status", exit.code)
"""


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("ferries") / "model"
    train(corpus_of(ferry_pairs()), CLONE, jobs=1).save(path)
    return path


@pytest.mark.parametrize("first", ["input", "Mr", '"Go"'])
def test_a_taggers_first_line_is_a_sentence_like_any_other(tmp_path, first):
    (file := tmp_path / "a.txt").write_text(f"{first}\nGo now\n")
    groups = read_inputs(file, Tagging(), "utf-8", "")
    assert [text for lines in groups for _, text in lines] == [first, "Go now"]


@pytest.mark.parametrize(
    "row",
    [
        {"mr": "ask(pier)"},
        {"id": 1, "Meaning_Representation": "ask(pier)", "text": "Where?"},
        {"id": 1, "input": "ask(pier)"},
        {"mr": {"act": "ask", "pier": None}},
    ],
)
def test_a_json_row_is_read_as_its_mr(model, row):
    assert load(model).generate([json.dumps(row)]) == ["Which pier suits you?"]


@pytest.mark.skipif(not os.path.exists("/dev/zero"), reason="needs an endless file")
def test_an_endless_file_of_mrs_is_refused(il_nlg, tmp_path):
    done = il_nlg("train", "demo", "--mrs", "/dev/zero", "--out", tmp_path / "m", status=2)
    assert "larger than the limit" in done.stderr


@pytest.mark.parametrize("flag", ["--mrs", "--pins"])
def test_advice_on_an_encoding_names_no_option_that_is_of_no_use(il_nlg, tmp_path, flag):
    (file := tmp_path / "a.csv").write_text("mr,text\ngo(to=Évry),Go to Évry.\n", "cp1252")
    done = il_nlg("train", "demo", flag, file, "--out", tmp_path / "m", status=2)
    assert done.stderr.endswith("a.csv:2: not UTF-8 text; save it as UTF-8\n")


def test_a_model_that_writes_token_by_token_is_explained_but_refuses_a_reference():
    tokenwise = train(corpus_of(ferry_pairs()), {**CLONE, "system.name": "tokenwise"}, jobs=1)
    mr = tokenwise.read("ask(pier)")
    steps = explain(tokenwise, tokenwise.system, mr, None).steps
    assert [step.action for step in steps] == ["which", "pier", "suits", "you", "|"]
    with pytest.raises(InputError, match="can't align a reference"):
        explain(tokenwise, tokenwise.system, mr, "Which pier?")


def test_no_command_steers_the_terminal(tmp_path):
    rows = "".join(f"go(to={to}),Go {STEERING} to {to}.\n" for to in ("Ely", "Ayr", "Rye"))
    (data := tmp_path / "pairs.csv").write_text(f"mr,text\n{rows}", "utf-8")
    path = str(tmp_path / f"{STEERING}.model")
    commands = [
        ["train", str(data), "--out", path, "--set", "epochs=0", "--jobs", "1"],
        ["explain", path, "go(to=Hull)"],
        ["pin", path, "go(to=Hull)", f"To Hull {STEERING} now."],
        ["generate", path, "--json"],
    ]
    program = [sys.executable, "-c", IN_ONE_PROCESS, json.dumps(commands)]
    done = subprocess.run(program, input="go(to=Hull)", capture_output=True, encoding="utf-8")
    assert set("\x1b\x07\x9b\u202e").isdisjoint(done.stdout + done.stderr)
    *shown, as_json, _ = done.stdout.split("status 0\n")
    assert [r"\x1b" in one for one in shown] == [True] * 3
    assert json.loads(as_json)["text"] == f"To Hull {STEERING} now."
