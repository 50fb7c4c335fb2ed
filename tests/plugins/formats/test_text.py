import json

import pytest

from il_nlg.core import InputError
from il_nlg.plugins.formats.json_files import json_records
from il_nlg.plugins.formats.text_files import MAX_ROW_LENGTH, numbered_lines, read_text


@pytest.fixture
def file(tmp_path):
    return tmp_path / "a.txt"


def test_marks_line_ends_and_accents_are_evened_out(file):
    file.write_bytes("\ufeffcafe\u0301\r\nb\rc\n".encode())
    assert read_text(file) == "café\nb\nc\n"


@pytest.mark.parametrize(("encoding", "line"), [("cp1252", 2), ("utf-16", 1), ("utf-16-le", 2)])
def test_another_encoding_is_refused_until_it_is_named(file, encoding, line):
    file.write_bytes("a\ncafé".encode(encoding))
    with pytest.raises(InputError, match=rf"a.txt:{line}: not UTF-8.*--encoding="):
        read_text(file, options="--")
    assert read_text(file, encoding) == "a\ncafé"


def test_a_missing_file_and_an_unknown_encoding(file):
    with pytest.raises(InputError, match=r"a\.txt: No such file"):
        read_text(file)
    file.write_text("a")
    with pytest.raises(InputError, match="unknown encoding 'morse'"):
        read_text(file, "morse")


def test_lines_are_numbered_and_limited(file):
    assert list(numbered_lines(file, "a\n\nb\u2028c\n")) == [(1, "a"), (2, ""), (3, "b\u2028c")]
    longest = "x" * MAX_ROW_LENGTH
    assert len(list(numbered_lines(file, f"a\n{longest}\n{longest}"))) == 3
    with pytest.raises(InputError, match=r"a.txt:2: .*limit of 100,000"):
        list(numbered_lines(file, f"a\n{longest}x\nb"))


def test_records_of_a_long_json_file_agree_with_the_json_module(file):
    records = [{"n": str(number), "text": "é" * (number % 700)} for number in range(2000)]
    found = list(json_records(file, json.dumps(records, indent=1)))
    assert found == [(2 + 4 * number, record) for number, record in enumerate(records)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[{"a": 1},\n{"a": 2}', ":2: the list is cut short"),
        ('[{"a": 1}]\n[{"a": 2}]', "more follows"),
        ('{"a": 1}\n{"a":\n oops}', ":3: not valid JSON"),
        ("\n" + '{"a":' * 11 + "1" + "}" * 11, ":2: nested more than the limit"),
    ],
)
def test_json_faults_have_their_line(file, text, message):
    with pytest.raises(InputError, match=message):
        list(json_records(file, text))
