import csv
import datetime
import io

import openpyxl
import pytest

from il_nlg.core import InputError
from il_nlg.plugins.formats.tables import NoHeaderError, read_table, write_csv

EXPECTED = [{"mr": "a(b=é;c)", "text": 'One, "two".'}, {"mr": "d()", "text": "Three"}]
CLEAN = 'mr,text\na(b=é;c),"One, ""two""."\nd(),Three\n'
OBJECTS = '{"mr": "a(b=é;c)", "text": "One, \\"two\\"."}', '{"MR ": "d()", "Text": " Three"}'


def read(path, content=None, **options):
    if content is not None:
        path.write_bytes(content.encode())
    return read_table(path, lambda names: {"mr", "text"} <= set(names), **options)


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


@pytest.mark.parametrize(
    ("name", "content"),
    {
        "clean.csv": CLEAN,
        "windows.CSV": "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "decomposed.csv": CLEAN.replace("é", "e\u0301"),
        "titled.csv": f'"Ferry" pairs, 2024\n,\n\n{CLEAN}',
        "gaps.csv": CLEAN.replace("\n", "\n\n , \n"),
        "spaced.csv": CLEAN.replace("mr,text", " MR , Text ").replace("),", "), "),
        "joined.csv": CLEAN.replace("d()", "\ufeffMR,text\nd()"),
        "indexed.csv": ',mr,text,\n0,a(b=é;c),"One, ""two"".",\n1,d(),Three',
        "semicolons.csv": 'sep=;\nmr;text\n"a(b=é;c)";"One, ""two""."\nd();Three\n',
        "tabs.tsv": 'mr\ttext\na(b=é;c)\tOne, "two".\nd()\tThree\n',
        "list.json": f"[{OBJECTS[0]},\n{OBJECTS[1]}]",
        "wrapped.json": f'{{"data": [{OBJECTS[0]}, {OBJECTS[1]}]}}',
        "lines.jsonl": f"\ufeff{OBJECTS[0]}\r\n\r\n{OBJECTS[1]}\r\n",
        "lines.json": f"{OBJECTS[0]}\n{OBJECTS[1]}",
    }.items(),
    ids=lambda value: value[:16],
)
def test_saved_forms_read_like_the_clean_file(tmp_path, name, content):
    assert [record.cells for record in read(tmp_path / name, content)] == EXPECTED


def test_a_record_knows_the_line_where_it_starts(tmp_path):
    records = read(tmp_path / "a.csv", 'title\nmr,text\n\na(),"two\nlines"\nb(),x\n')
    assert [(one.line, one.text("text")) for one in records] == [(4, "two\nlines"), (6, "x")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("mr,text\na(),One, two\n", "a.csv:2: 'two' is in a column with no name"),
        ("mr,text,\na(),One, two\n", "a.csv:2: 'two' is in a column with no name"),
        ('mr,text\na(),x\nb(),"cut short\nc(),y\n', 'a.csv:3: a cell that starts with "'),
        ("mr;text\nmr,text\n", "could be ',' or ';'; use only one in the header"),
    ],
)
def test_what_could_be_misread_is_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path / "a.csv", content)


@pytest.mark.parametrize("text_first", [False, True])
def test_a_tsv_keeps_quotes_that_enclose_no_whole_cell(tmp_path, text_first):
    texts = ['"Big screens', "Small ones", 'It is 40"', '"Zizzi" is a pub.', '"A" or "B"', '"']
    rows = [["mr", "text"], *(["a()", text] for text in texts)]
    content = "".join("\t".join(row[::-1] if text_first else row) + "\n" for row in rows)
    records = read(tmp_path / "a.tsv", content)
    assert [(one.line, one.text("text")) for one in records] == list(enumerate(texts, 2))


def test_a_tsv_from_a_spreadsheet_is_unquoted(tmp_path):
    texts = ['"Zizzi" is a pub.', "Two\nlines", 'It is 40"', "A\ttab", '"\n"']
    file = io.StringIO()
    csv.writer(file, "excel-tab").writerows([["mr", "text"], *(["a()", text] for text in texts)])
    assert [one.text("text") for one in read(tmp_path / "a.tsv", file.getvalue())] == texts


def test_an_unusual_separator_must_be_named(tmp_path):
    with pytest.raises(NoHeaderError, match="starts with 'mr~text'"):
        read(tmp_path / "a.csv", "mr~text\na()~x\n")
    assert read(tmp_path / "a.csv", separator="~")[0].cells == {"mr": "a()", "text": "x"}


def test_a_repeated_column_loses_nothing(tmp_path):
    [record] = read(tmp_path / "a.csv", "mr,text,text\na(),x,y\n")
    assert record.cells["text"] == ["x", "y"]
    with pytest.raises(InputError, match=r"a.csv:2: expected one value for 'text'"):
        record.text("text")


def test_written_text_is_no_formula_and_reads_back(tmp_path):
    texts = ["=1+1", "+1", "-x", "@y", "'=already", "'tis", "50% & up"]
    content = write_csv([["mr", "text"], *([-1.5, text] for text in texts)])
    rows = list(csv.reader(io.StringIO(content.decode())))[1:]
    assert all(number == "-1.5" and text[0] not in "=+-@" for number, text in rows)
    assert [one.text("text") for one in read(tmp_path / "a.csv", content.decode())] == texts


def test_the_sheet_with_the_header_is_found_or_must_be_named(tmp_path):
    rows = [["Ferries"], [], [None, "MR", "Text"], *([None, *one.values()] for one in EXPECTED)]
    workbook(path := tmp_path / "a.xlsx", notes=[["hello"]], pairs=rows)
    assert [(one.line, one.cells) for one in read(path)] == list(enumerate(EXPECTED, 4))
    workbook(path, old=rows[:4], new=rows)
    with pytest.raises(InputError, match=r"'old' or 'new'; keep only one"):
        read(path)
    assert len(read(path, sheet="new")) == 2


@pytest.mark.parametrize(
    ("value", "style", "shown", "warned"),
    [
        (3.0, "General", "3", False),
        (0.1 + 0.2, "General", "0.3", False),
        (4.5, "0.00", "4.50", False),
        (2134, "00000", "02134", False),
        (2.5, "0", "3", False),
        (1.005, "0.00", "1.01", False),
        (-7, "000", "-007", False),
        (0.25, "0%", "25%", False),
        (True, "General", "true", False),
        (1234.5, '"£"#,##0.00', "1234.5", True),
        (datetime.date(2024, 1, 31), "dd/mm/yyyy", "2024-01-31", True),
        (datetime.time(9, 0), "h:mm", "09:00", True),
    ],
)
def test_cells_read_as_shown_or_with_a_warning(tmp_path, caplog, value, style, shown, warned):
    book = workbook(path := tmp_path / "a.xlsx", pairs=[["mr", "text"], ["a()", value]])
    book["pairs"]["B2"].number_format = style
    book.save(path)
    assert read(path)[0].text("text") == shown
    assert ("make them text" in caplog.text) == warned


def test_workbook_traps(tmp_path, caplog):
    book = workbook(
        path := tmp_path / "a.xlsx", pairs=[["mr", "text"], ["a()", "x"], [None, "=A2"]]
    )
    book["pairs"].merge_cells("A2:A3")
    book.save(path)
    with pytest.raises(InputError, match=r"a.xlsx:3: cell B3 is a formula with no result"):
        read(path)
    assert "merged cells A2:A3" in caplog.text
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(InputError, match=r"not a readable \.xlsx"):
        read(path)
