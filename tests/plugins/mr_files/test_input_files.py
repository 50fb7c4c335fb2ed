import pytest

from il_nlg.core import InputError
from il_nlg.plugins.mr_files.input_files import read_given
from il_nlg.plugins.nlg import format_mr

ROW = {"act": "go", "pier": "A"}


@pytest.mark.parametrize(
    ("name", "content", "given"),
    [
        ("a.txt", "MR\n\n go(pier=A) \n", "go(pier=A)"),
        ("a.csv", '"go(pier=A)"\n', "go(pier=A)"),
        ("a.csv", "To say\nid;mr\n1;go(pier=A)\n", "go(pier=A)"),
        ("a.csv", "To say\nid,Act,pier\n1,go,A\n", ROW),
        ("a.jsonl", '{"act": "go", "pier": "A"}\n', ROW),
        ("a.jsonl", '{"id": 7, "mr": "go(pier=A)"}\n', {"id": 7, "mr": "go(pier=A)"}),
    ],
)
def test_an_input_is_given_as_the_file_has_it(tmp_path, name, content, given):
    (file := tmp_path / name).write_text(content)
    [found] = read_given(file)
    assert (found.given, format_mr(found.mr)) == (given, "go(pier=A)")


def test_a_bad_line_among_mrs_is_not_taken_for_a_header(tmp_path):
    (file := tmp_path / "a.csv").write_text("ask(fare,pier)\npier, time\nbye()\n")
    with pytest.raises(InputError, match=r"a\.csv:2: malformed MR"):
        read_given(file)


@pytest.mark.parametrize(
    ("content", "value"),
    [
        ("Act;Price\nReady;27,90\n", "27,90"),
        ("Act\tPrice\nReady\t27,90\n", "27,90"),
        ("Orders, March;\nAct;Price\nReady;27,90\n", "27,90"),
        ("Act,Price\nReady,low; rising\n", "low; rising"),
    ],
)
def test_another_separator_in_a_cell_is_text(tmp_path, content, value):
    (file := tmp_path / "a.csv").write_text(content)
    [found] = read_given(file)
    assert found.given == {"act": "Ready", "price": value}
