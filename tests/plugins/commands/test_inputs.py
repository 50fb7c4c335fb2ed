import openpyxl
import pytest

from il_nlg.core import InputError
from il_nlg.plugins.commands.inputs import read_inputs
from il_nlg.plugins.systems.generation import Generation
from il_nlg.plugins.systems.tagging import Tagging


class Ferries(Generation):
    def describe(self):
        return {name: {} for name in ("pier", "time", "input", "target", "fare (eur)")}


@pytest.fixture
def read(tmp_path):
    """The text of each line, or its number and error."""

    def run(name, content=None, system=Ferries, encoding="utf-8", sheet=""):
        if content is not None:
            (tmp_path / name).write_text(content)
        return [
            text if isinstance(text, str) else f"{place.rpartition(':')[2]}: {text}"
            for lines in read_inputs(tmp_path / name, system(), encoding, sheet)
            for place, text in lines
        ]

    return run


@pytest.mark.parametrize(
    ("content", "mrs"),
    [
        ("act,pier,time\ngo,A,\nask,?,N/A\n", ["go(pier=A)", "ask(pier)"]),
        ("To say\n\n#;Pier;pier;ref1\n1;A;B;Go.\n", ["pier[A], pier[B]"]),
        ("pier\nA\n", ["pier[A]"]),
        ("act\nbye\n", ["bye()"]),
        ("input,target,text\nusb,B,Go.\n", ["input[usb], target[B]"]),
        ("fare (eur),notes (old)\n5,\n", ['{"fare (eur)": "5"}']),
        ("input,pier,mr\nx,B,go(pier=A)\n", ["go(pier=A)"]),
        ("dialogue_act,text\ngo(pier=A),Go.\n", ["go(pier=A)"]),
        ("id,da\n1,bye()\n", ["bye()"]),
        ("id,mr\n", []),
        ("ask(fare,pier,time)\nbye()\n", ["ask(fare,pier,time)", "bye()"]),
        ("pier[A], time[9]\n", ["pier[A], time[9]"]),
    ],
)
def test_a_csv_file_gives_its_mrs(read, content, mrs):
    assert read("a.csv", content) == mrs


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "\nquay,hour\nA,9\n", "2: 'quay,hour' is no MR, nor a header with a column"),
        ("a.csv", "quay\nA\n", "attributes: fare (eur), input, pier"),
        ("a.txt", "pier\ttime\nA\t9\n", "a file whose name ends in .csv or"),
        ("a.csv", "id,mr\n1,\n", "2: the row has nothing under 'mr'"),
        ("a.csv", "id,pier\n1,\n", "2: the MR is empty"),
        ("a.csv", "pier\n#REF!\n", "2: 'pier' holds the spreadsheet error"),
    ],
)
def test_what_is_no_mr_gets_its_cause(read, name, content, message):
    assert message in next(filter(None, read(name, content)))


def test_rival_columns_and_codecs_that_are_not_for_text_are_refused(read):
    with pytest.raises(InputError, match="mr and mrs are rivals"):
        read("a.csv", "mr,mrs\na(),b()\n")
    with pytest.raises(InputError, match="unknown encoding 'hex'"):
        read("a.txt", "a()\n", encoding="hex")


def test_a_sheet_can_be_chosen(read, tmp_path):
    book = openpyxl.Workbook()
    for title in "AB":
        sheet = book.create_sheet(title)
        sheet.append(["pier"])
        sheet.append([title])
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="choose with --sheet"):
        read("a.xlsx")
    assert read("a.xlsx", sheet="B") == ["pier[B]"]


def test_sentences_to_tag_are_not_taken_for_a_header(read):
    assert read("a.csv", "Well, act, now\n", Tagging) == ["Well, act, now"]
    assert read("a.csv", "id,input\n1,Go now\n", Tagging) == ["Go now"]
