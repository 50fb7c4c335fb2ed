import json

import openpyxl
import pytest

from il_nlg.core import Corpus, InputError, Row
from il_nlg.plugins.mr_files.output_files import read_outputs
from il_nlg.plugins.nlg import parse_mr

B, A = "name[Café], wifi[yes]", "name[Oak]"
CORPUS = Corpus("tiny", "generation", {"test": [Row(parse_mr(mr), "text") for mr in (B, A, B)]})
FIRST, SECOND = 'Café, "the best"', "Oak is; good"


@pytest.fixture
def read(tmp_path):
    def run(name, content, **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_outputs(tmp_path / name, CORPUS, "test", **options)

    return run


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("rows.txt", f"{FIRST}\n{SECOND}\n{FIRST}"),
        ("distinct.txt", f"{FIRST}\n{SECOND}\n"),
        ("blank last line", f"{FIRST}\n{SECOND}\n\n"),
        ("spaced.txt", f"\n{FIRST}\n\n{SECOND} \n\n{FIRST}\n"),
        ("windows.txt", f'\ufeffCafe\u0301, "the best"\r\n{SECOND}\r\n'),
        ("column.csv", f'Output\n"Café, ""the best"""\n{SECOND}\n'),
        ("table.tsv", f'MR\toutput\n{A}\t{SECOND}\n"{B}"\t{FIRST}\n'),
        ("bare.tsv", f"{A}\t{SECOND}\n{B}\t{FIRST}\n"),
        (
            "saved.csv",
            f'Results\n\nRef; Output ;MR\nx;"{SECOND}";{A}\n;;\nx;"Café,\n""the best""";{B}\n',
        ),
        (
            "from generate --json.txt",
            "".join(
                json.dumps({"mr": mr, "text": text, "variants": [text], "doubts": []}) + "\n"
                for mr, text in [(B, FIRST), ("", None), (A, SECOND), (B, FIRST)]
            ),
        ),
        ("a list", json.dumps([{"output": FIRST}, {"output": SECOND}], indent=1)),
        ("respelt.txt", f"mr\ttext\n(wifi=TRUE;name=café)\t{FIRST}\n{A}\t{SECOND}\n"),
        (
            "lines.jsonl",
            f'{{"mr": "{A}", "text": "{SECOND}"}}\n{{"mr": "{B}", "text": "Café, \\"the best\\""}}',
        ),
    ],
)
def test_every_form_gives_the_same_outputs(read, caplog, name, content):
    assert read(name, content) == [FIRST, SECOND, FIRST]
    assert not caplog.text


def test_a_table_without_a_header_keeps_its_quotes(read):
    assert read("a.tsv", f'{A}\t"Oak" is good\n{B}\t"Big\n')[:2] == ['"Big', '"Oak" is good']


def test_outputs_are_matched_to_several_acts_and_triples_however_spelt(tmp_path):
    mrs = ["a(b=c) d()", '[["Oak_Inn", "town", "Ely"], ["Ely", "age", "9"]]']
    corpus = Corpus("tiny", "generation", {"test": [Row(parse_mr(mr), "text") for mr in mrs]})
    (tmp_path / "out.jsonl").write_text(
        '{"mr": ["Ely | age | 9", "Oak Inn | town | Ely"], "text": "Two"}\n'
        '{"mr": "a(b=C) & d()", "text": "One"}'
    )
    assert read_outputs(tmp_path / "out.jsonl", corpus, "test") == ["One", "Two"]


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in (("MR", "Output"), (A, SECOND), (B, FIRST)):
        book.active.append(row)
    book.save(tmp_path / "out.xlsx")
    assert read_outputs(tmp_path / "out.xlsx", CORPUS, "test") == [FIRST, SECOND, FIRST]


def test_rows_of_one_mr_may_have_their_own_outputs(read):
    assert read("a.tsv", f"mr\toutput\n{B}\tone\n{A}\ttwo\n{B}\tthree\n") == ["one", "two", "three"]


def test_empty_and_unused_outputs_are_pointed_out(read, caplog):
    assert read("a.txt", "one\n\nthree\n") == ["one", "", "three"]
    assert read("a.txt", "\n\n\n") == ["", "", ""]
    assert "empty for 1 of 3 rows" in caplog.text
    read("a.tsv", f"mr\toutput\n{B}\tone\n{A}\ttwo\nname[Elm]\tthree\n")
    assert "1 outputs are for MRs outside" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("one\n", r"1 outputs for the 3 rows \(2 distinct MRs\)"),
        (f'question,answer\n"{B}",one\n{A},two\n', ":1: this looks like a table"),
        ("", "0 outputs for the 3 rows"),
        ("one\tuno\ntwo\tdos\n", ":1: the line has a tab"),
        (f"mr\toutput\n{A}\tone\n", "1 of the 2 MRs of tiny; the first without one is name.Café"),
        (f"mr\toutput\n{A}\tone\nname[\ttwo\n", "a.txt:3: "),
        (f"mr\toutput\n{B}\tone\n{A}\ttwo\n{A}\tthree\n", ":4: another output for the MR of .*:3"),
        (f"mr\toutput\tprediction\n{A}\tone\ttwo\n", "output and prediction"),
        ("Café\nOak\n".encode("cp1252"), ":1: not UTF-8 .* --encoding"),
    ],
)
def test_what_cannot_be_matched_is_explained(read, content, message):
    with pytest.raises(InputError, match=message):
        read("a.txt", content)


def test_another_encoding_can_be_named(read):
    assert read("a.txt", "Café\nOak\n".encode("cp1252"), encoding="cp1252")[0] == "Café"
