"""`verify` judges anyone's texts, from a table as people save it."""

import json

import pytest
import typer
from typer.testing import CliRunner

from il_nlg.core import InputError, train
from il_nlg.plugins.commands.verify import command
from tests.ferries import WHOLE, corpus_of, ferry_pairs

RIGHT, WRONG = "A ferry leaves Old Quay at 9:15.", "A ferry leaves Old Quay."
MR = "offer(pier=Old Quay;time=9:15)"
TABLES = {
    "plain.csv": f"mr,text\n{MR},{RIGHT}\n{MR},{WRONG}\n",
    "titled.tsv": f"Outputs of May\n\nMR\tOutput\n{MR}\t{RIGHT}\n\n{MR}\t{WRONG}\n",
    "both.csv": f"mr,ref,output\n{MR},{WRONG},{RIGHT}\n{MR},{RIGHT},{WRONG}\n",
    "wide.csv": "\ufeffAct;Pier;Time;Text\n"
    + "".join(f"offer;Old Quay;9:15;{text}\n" for text in (RIGHT, WRONG)),
}


def saved(folder, **settings):
    train(corpus_of(list(ferry_pairs())), {**WHOLE, "epochs": 0, **settings}).save(folder / "model")
    return folder / "model"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return saved(tmp_path_factory.mktemp("verify"))


def verify(model, path, content, *flags):
    path.write_text(content, encoding="utf-8")
    app = typer.Typer()
    app.command()(command)
    done = CliRunner().invoke(app, [str(model), str(path), *flags], catch_exceptions=False)
    return done.stdout.splitlines()


@pytest.mark.parametrize("name", TABLES)
def test_each_row_gets_its_doubts(model, tmp_path, name):
    right, wrong = map(json.loads, verify(model, tmp_path / name, TABLES[name], "--json"))
    assert (right["text"], right["doubts"]) == (RIGHT, [])
    assert "time=9:15 is missing" in wrong["doubts"]


def test_an_empty_text_is_a_fault_and_no_skipped_row(model, tmp_path):
    [line] = verify(model, tmp_path / "a.csv", f"mr,text\n{MR},\n")
    assert line.endswith("a.csv:2: the text is empty")


def test_a_malformed_mr_is_refused_with_its_line(model, tmp_path):
    with pytest.raises(InputError, match=r"a\.csv:3"):
        verify(model, tmp_path / "a.csv", f"mr,text\n{MR},{RIGHT}\noffer(pier='Old,{RIGHT}\n")


def test_a_model_without_a_check_says_how_to_get_one(tmp_path):
    with pytest.raises(InputError, match=r"checker\.name=counts"):
        verify(saved(tmp_path, preset="paper"), tmp_path / "a.csv", TABLES["plain.csv"])


@pytest.mark.parametrize(("texts", "status"), [([RIGHT], 0), ([WRONG, RIGHT], 2)])
def test_strict_exits_2_for_any_doubt_and_still_prints_each_row(model, tmp_path, texts, status):
    (path := tmp_path / "a.csv").write_text("mr,text\n" + "".join(f"{MR},{t}\n" for t in texts))
    app = typer.Typer()
    app.command()(command)
    done = CliRunner().invoke(app, [str(model), str(path), "--strict"], catch_exceptions=False)
    assert (done.exit_code, len(done.stdout.splitlines())) == (status, len(texts))
    assert CliRunner().invoke(app, [str(model), str(path)]).exit_code == 0
