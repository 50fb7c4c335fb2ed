"""The table of answers, as users save it and as a crash leaves it."""

import openpyxl
import pytest

from il_nlg.core import InputError
from il_nlg.plugins.nlg import parse_mr
from il_nlg.plugins.teaching.answers import Answer, AnswersTable, Status

ODD_TEXTS = ['=1+1, "Zoë"; a\tb', "Two\nlines.", "'@ quoted"]


def put(table, mr, text, status=Status.APPROVED):
    table.put({parse_mr(mr): Answer(mr, text, status)})


def texts_in(path):
    return [answer.text for answer in AnswersTable(path).answers().values()]


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.xlsx"])
def test_answers_are_read_back_as_they_were_added_changed_and_removed(tmp_path, name):
    table = AnswersTable(path := tmp_path / name)
    for number, text in enumerate(["Gone.", *ODD_TEXTS, "Old."]):
        put(table, f"go(to={number})", text)
    put(table, "go(to=4)", "New.", Status.DRAFT)
    table.put({parse_mr("go(to=0)"): None})
    assert texts_in(path) == [*ODD_TEXTS, "New."]
    assert [row.reference for row in AnswersTable(path).rows(Status.APPROVED)] == ODD_TEXTS


def test_a_spreadsheet_finds_no_formula(tmp_path):
    for name in ("a.csv", "a.xlsx"):
        put(AnswersTable(tmp_path / name), "go()", "=1+1")
    assert '"\'=1+1"' in (tmp_path / "a.csv").read_text()
    assert openpyxl.load_workbook(tmp_path / "a.xlsx").active["B2"].data_type == "s"


def test_a_users_layout_and_later_edits_are_kept(tmp_path):
    (path := tmp_path / "a.csv").write_bytes(b"Wording\r\nText;Note;MR\r\nHi.;mine;hi()")
    put(table := AnswersTable(path), "go()", "Go.")
    with path.open("ab") as file:
        file.write(b"Bye.;;bye()\r\n")
    put(table, "hi()", "Hello.")
    assert path.read_bytes() == (
        b"Wording\r\nText;Note;MR\r\nHello.;mine;hi()\r\nGo.;;go()\r\nBye.;;bye()\r\n"
    )


def test_a_row_that_is_cut_anywhere_is_whole_or_not_used(tmp_path):
    put(table := AnswersTable(path := tmp_path / "a.csv"), "hi()", "Héllo.")
    start = path.stat().st_size
    put(table, "go(to=Zoë)", "Go to Zoë. Now.")
    whole = path.read_bytes()
    for stop in range(start, len(whole)):
        path.write_bytes(whole[:stop])
        put(AnswersTable(path), "bye()", "Bye.")
        survivors = ["Go to Zoë. Now."] if stop == len(whole) - 1 else []
        assert texts_in(path) == ["Héllo.", *survivors, "Bye."]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a,b\n1,2\n", "expected a header"),
        (b"mr,text\ngo(,Go.\n", r"a\.csv:2: malformed MR"),
        (b"mr,text,approved\ngo(),Go.,Anna\n", r"a\.csv:2: approved must be"),
        (b"mr,text\ngo(),Caf\xe9.\n", r"a\.csv:2: not UTF-8"),
    ],
)
def test_a_table_that_cannot_be_read_is_refused_with_its_line(tmp_path, content, message):
    (path := tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(InputError, match=message):
        AnswersTable(path)
