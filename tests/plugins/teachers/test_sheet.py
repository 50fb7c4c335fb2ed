import csv
import io
import re

import openpyxl
import pytest

from il_nlg.core import InputError
from il_nlg.plugins.teachers.sheet import SheetTeacher
from il_nlg.plugins.teaching import teach
from tests.plugins.teachers.scripted import Scripted

PROPOSALS = {
    "go(to='Évry; sud')": 'Go to "Évry; sud",\nnow.',
    "sum(a=1)": "=1+1",
    "ack()": "",
    "bye()": "-Bye\x1b",
    "ask(day)": "Day?",
}
GO, SUM, ACK, BYE, ASK = PROPOSALS


def rows_of(path):
    if path.suffix == ".csv":
        return list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))))
    names, *rows = openpyxl.load_workbook(path).active.values
    return [dict(zip(names, (cell or "" for cell in row), strict=True)) for row in rows]


def save(path, rows, encoding="utf-8", above=(), **dialect):
    grid = [*above, list(rows[0]), *(list(row.values()) for row in rows)]
    if path.suffix == ".csv":
        with path.open("w", encoding=encoding, newline="") as file:
            csv.writer(file, **dialect).writerows(grid)
        return
    book = openpyxl.Workbook()
    for row in grid:
        book.active.append(row)
    for cell in (cell for row in book.active for cell in row if cell.data_type == "f"):
        cell.data_type = "s"
    book.save(path)


@pytest.fixture
def run(tmp_path):
    def teach(name="q.csv", budget=None, **options):
        teaching = Scripted(tmp_path, PROPOSALS, budget)
        SheetTeacher(source=name and str(tmp_path / name), **options).teach(teaching)
        return teaching.answers

    return teach


def test_the_first_run_writes_a_workbook_in_which_nothing_is_a_formula(run, tmp_path):
    assert run("", budget=4) == {}
    sheet = openpyxl.load_workbook(tmp_path / "answers-questions.xlsx").active
    assert (sheet.max_row, sheet["C3"].value, sheet["C3"].data_type) == (5, "=1+1", "s")
    assert {cell.number_format for row in sheet for cell in row} == {"@"}


def test_nothing_in_a_csv_file_is_a_formula(run, tmp_path):
    run()
    cells = [cell for row in rows_of(tmp_path / "q.csv") for cell in row.values()]
    assert "'=1+1" in cells
    assert not any(cell.startswith(tuple("=+-@")) for cell in cells)


@pytest.mark.parametrize(
    ("name", "how", "options"),
    [
        ("q.xlsx", {}, {}),
        ("q.xlsx", {"above": [["For Ann"], []]}, {}),
        ("q.csv", {"encoding": "utf-8-sig", "delimiter": ";", "above": [["sep=;"]]}, {}),
        ("q.csv", {"encoding": "cp1252", "quoting": csv.QUOTE_ALL}, {"encoding": "cp1252"}),
        ("q.csv", {"encoding": "utf-16", "delimiter": "\t"}, {"encoding": "utf-16"}),
    ],
)
def test_a_filled_sheet_is_read_back_however_it_was_saved(run, tmp_path, name, how, options):
    run(name)
    go, total, ack, bye, ask = rows_of(path := tmp_path / name)
    go["ok or skip"], total["ok or skip"], bye["ok or skip"] = " OK", "x", "Skip"
    ack["text"] = "OK "
    reordered = [
        {"Notes": "hm", **dict(reversed(row.items()))} for row in (ask, bye, ack, total, go)
    ]
    save(path, reordered, **how)
    filled = path.read_bytes()
    assert run(name, **options) == {GO: PROPOSALS[GO], SUM: "=1+1", ACK: "OK", BYE: None}
    assert path.with_stem("q-read-1").read_bytes() == filled
    assert [row["mr"] for row in rows_of(path)] == [ASK]


@pytest.mark.parametrize("name", ["q.csv", "q.xlsx"])
def test_a_sheet_without_answers_is_left_as_it_is(run, tmp_path, name, capsys):
    run(name)
    written = (tmp_path / name).read_bytes()
    assert run(name, budget=1) == {}
    assert (tmp_path / name).read_bytes() == written
    assert "has no answers yet" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"proposed": "Edited."}, "the proposal has changed"),
        ({"mr": "go(to='?vry; sud')", "text": "Go."}, "the MR has changed"),
        ({"mr": "go(to", "code": "", "text": "Go."}, "malformed MR"),
        ({"ok or skip": "no"}, "'no' is neither ok nor skip"),
        ({"ok or skip": "skip", "text": "Go."}, "the row has a text, but is marked skip"),
        ({"ok or skip": "ok", "proposed": ""}, "there is no proposal"),
        ({"text": "#NAME?"}, "'text' holds the spreadsheet error"),
        ({"mr": ASK, "code": "", "text": "When?"}, "an earlier row has another answer"),
    ],
)
def test_an_unclear_row_is_named_and_the_others_are_kept(run, tmp_path, cells, message):
    run()
    go, *_, ask = rows_of(path := tmp_path / "q.csv")
    save(path, [ask | {"text": "Which day?"}, go | cells])
    filled, teaching = path.read_bytes(), Scripted(tmp_path, PROPOSALS)
    with pytest.raises(InputError, match=rf"q\.csv:3: {message}"):
        SheetTeacher(source=str(path)).teach(teaching)
    assert (teaching.answers, path.read_bytes()) == ({ASK: "Which day?"}, filled)


def test_another_table_is_never_taken_for_the_sheet(run, tmp_path):
    (tmp_path / "data.csv").write_text("mr,text\nbye(),Bye.\n")
    with pytest.raises(InputError, match="no sheet of questions"):
        run("data.csv")
    with pytest.raises(InputError, match="a file each"):
        run("answers.csv")
    assert [path.name for path in tmp_path.iterdir()] == ["data.csv"]


def test_teach_goes_from_no_rows_to_a_model_through_a_sheet(tmp_path, caplog):
    towns = ["Ely", "Ayr", "Rye"]
    (inputs := tmp_path / "inputs.txt").write_text("\n".join(f"go(to={to})" for to in towns))
    files = {"inputs": inputs, "answers": tmp_path / "a.csv", "out": tmp_path / "model"}
    options = {"teacher": "sheet", "budget": 1, "settings": {"epochs": 0}, "jobs": 1}
    assert teach(**files, **options).model is None
    [row] = rows_of(path := tmp_path / "a-questions.xlsx")
    [town] = (to for to in towns if to in row["facts"])
    save(path, [row | {"text": f"Off to {town}!"}])
    assert teach(**files, **options).model.generate([row["mr"]]) == [f"Off to {town}!"]
    assert "a-questions.xlsx" not in caplog.text
    save(path, [row | {"text": "Off to Hull!"}])
    teach(**files, **options)
    assert re.search(rf"a-questions\.xlsx:2: .*{town}", caplog.text)
