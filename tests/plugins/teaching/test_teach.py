"""The loop, with teachers that are functions."""

import contextlib
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from il_nlg.core import InputError, PluginError, Teacher, load
from il_nlg.plugins.formats.locks import locked
from il_nlg.plugins.teaching import teach
from tests import parcels
from tests.parcels import QUICK, house, rows_of, write_inputs


class Writer(Teacher):
    approves = True

    def __init__(self, style=house):
        self.style, self.asked = style, []

    def answer(self, question):
        self.asked.append(question.input)
        return self.style(question.input)


class Machine(Writer):
    approves = False


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_inputs(Path("inputs.jsonl"), parcels.inputs(200))
    usual = {"inputs": "inputs.jsonl", "answers": "answers.csv", "out": "model", "settings": QUICK}
    return lambda teacher, data=None, **own: teach(data, teacher=teacher, jobs=1, **(usual | own))


def approved_texts(some):
    model = load("model")
    return [model.system.approved_text(model.system.parse(json.dumps(given))) for given in some]


def test_from_no_rows_new_inputs_get_the_house_style(run):
    outcome = run(writer := Writer(), budget=40)
    assert 0 < len(writer.asked) == outcome.settled <= 40
    assert [(json.loads(row["mr"]), row["text"]) for row in rows_of(Path("answers.csv"))] == [
        (given, house(given)) for given in writer.asked
    ]
    new = list(parcels.inputs(50, seed=1))
    assert approved_texts(new) == list(map(house, new))
    assert outcome.approved == outcome.held_out > 20


def test_each_run_asks_new_questions_and_says_what_changed(run):
    first = run(writer := Writer(), budget=1)
    second = run(writer, budget=8)
    assert len({json.dumps(given) for given in writer.asked}) == len(writer.asked) == 9
    assert (first.compared, first.changes) == (0, [])
    assert first.approved < second.approved
    assert rows_of(Path("answers.changes.csv")) == [one._asdict() for one in second.changes]
    assert second.changes[0].before != second.changes[0].after
    assert load("model").generate([second.changes[0].mr]) == [second.changes[0].after]


def test_a_new_act_is_asked_about_even_if_it_is_held_out(run):
    run(Writer())
    rare = [{"act": f"act{number}", "town": "Ely"} for number in range(12)]
    write_inputs(Path("inputs.jsonl"), rare)
    outcome = run(Writer(lambda given: f"Ely has {given['act']}."))
    assert approved_texts(rare) == [f"Ely has act{number}." for number in range(12)]
    # Their own answers say nothing about new inputs.
    assert outcome.held_out > outcome.approved == 0


def test_a_pass_is_remembered_and_does_not_use_up_the_budget(run):
    run(writer := Writer(lambda given: None if given["act"] == "sent" else house(given)), budget=12)
    late = [given for given in parcels.inputs(50, seed=1) if given["act"] == "late"]
    assert approved_texts(late) == list(map(house, late))
    assert all("late" in row["text"] for row in rows_of(Path("answers.csv")))
    run(writer, budget=12)
    assert len({json.dumps(given) for given in writer.asked}) == len(writer.asked)


def test_a_models_answers_train_if_they_pass_the_checker_and_await_a_person(run):
    known = [(json.dumps(given), house(given)) for given in parcels.inputs(40, seed=2)]
    Path("rows.tsv").write_text("mr\ttext\n" + "".join(f"{mr}\t{text}\n" for mr, text in known))

    def careless(given):
        return house({**given, "order": 7} if given["order"] % 3 == 0 else given)

    settings = {**QUICK, "checker.name": "counts"}
    outcome = run(machine := Machine(careless), "rows.tsv", budget=15, settings=settings)
    wrong = [careless(given) for given in machine.asked if given["order"] % 3 == 0]
    assert wrong
    assert [row.reference for row in outcome.rejected] == wrong
    assert {row["approved"] for row in rows_of(Path("answers.csv"))} == {"no"}
    assert outcome.approved == 0
    run(writer := Writer(), "rows.tsv", budget=1)
    assert writer.asked[0] in machine.asked
    assert [row["approved"] for row in rows_of(Path("answers.csv"))].count("yes") == 1


def test_a_failing_teacher_loses_nothing_and_the_run_goes_on(run):
    def tiring(given):
        if len(writer.asked) == 4:
            raise PluginError("tired")
        return house(given)

    with pytest.raises(PluginError, match="tired"):
        run(writer := Writer(tiring), budget=5)
    assert approved_texts(writer.asked[:3]) == list(map(house, writer.asked[:3]))
    assert run(Writer(), budget=5).settled == 2


DYING = """
import json, os, signal
from tests.parcels import house

def answer(given):
    with open("asked", "a+") as log:
        log.seek(0)
        if len(log.readlines()) == 3 and "DIE" in os.environ:
            os.kill(os.getpid(), signal.SIGKILL)
        print(json.dumps(given), file=log)
    return house(given)
"""


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_the_same_command_resumes_after_a_kill(run, il_nlg):
    Path("style.py").write_text(DYING)
    command = "teach --inputs inputs.jsonl --answers answers.csv --out model --budget 7 --jobs 1"
    command += " --teacher style.py:answer --preset paper --set epochs=0"
    env = {"PYTHONPATH": str(Path(parcels.__file__).parents[1])}
    program = Path(sys.executable).with_name("il-nlg")
    killed = subprocess.run([program, *command.split()], env={**os.environ, **env, "DIE": ""})
    assert killed.returncode == -signal.SIGKILL
    assert len(rows_of(Path("answers.csv"))) == 3
    printed = il_nlg(*command.split(), env=env).stdout
    asked = Path("asked").read_text().splitlines()
    assert [row["mr"] for row in rows_of(Path("answers.csv"))] == asked
    assert len(set(asked)) == 7
    assert "played no part in choosing" in printed


@pytest.mark.parametrize(
    ("own", "message"),
    [
        ({"answers": "inputs.jsonl"}, "a file of their own"),
        ({"answers": "answers.json"}, "ends in .csv"),
        ({"out": "inputs.jsonl"}, "is no model"),
        ({"settings": {"epoch": 1}}, "unknown key 'epoch'"),
        ({"data": "demo-tagging"}, "another task"),
    ],
)
def test_a_mistake_is_refused_before_the_first_question(run, own, message):
    with pytest.raises(InputError, match=message):
        run(writer := Writer(), **own)
    assert not writer.asked


def test_the_teacher_and_its_options_are_checked(run):
    with pytest.raises(InputError, match="did you mean 'page'"):
        run("pag")
    with pytest.raises(InputError, match=r"teacher\.port must be at most"):
        run("page", settings={"teacher.port": 70_000})
    with pytest.raises(InputError, match="replace its teacher"):
        run("model")
    with pytest.raises(PluginError, match="not int"):
        run(Writer(lambda _: 7))


def test_a_sheet_with_a_bad_row_does_not_shrink_the_next(run):
    run("sheet.csv", budget=3)
    rows = rows_of(Path("sheet.csv"))
    for last_mark in ("?", "skip"):
        lines = [f"{row['mr']}\t{house(json.loads(row['mr']))}\t\t" for row in rows[:2]]
        lines.append(f"{rows[2]['mr']}\t\t{last_mark}\t")
        Path("sheet.csv").write_text("\n".join(["mr\ttext\tok or skip\tproposed", *lines]))
        with contextlib.suppress(InputError):
            run("sheet.csv", budget=3)
        assert len(rows_of(Path("answers.csv"))) == 2
    assert len({row["mr"] for row in [*rows, *rows_of(Path("sheet.csv"))]}) == 6


def test_two_runs_do_not_share_a_table(run):
    with locked(Path("answers.csv")), pytest.raises(InputError, match="another il-nlg command"):
        run(Writer())
