import json

import pytest

from il_nlg.core import InputError, Layer, configure, open_corpus
from il_nlg.plugins.mr_files.output_files import match_outputs

PAIRS = """mr,ref
inform(name='oak inn';food=thai),"oak inn serves
thai food"
inform(name=elm;food=greek),elm serves very good greek food
inform(name=тихое),тихое кафе у реки
"""
RIGHT = "oak inn serves thai food\nelm serves very good greek food\nтихое кафе у реки\n"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "pairs.csv").write_text(PAIRS, "utf-8")
    return tmp_path


def test_a_file_without_splits_is_scored_whole(il_nlg, folder):
    (folder / "out.txt").write_text(RIGHT + "\n", "utf-8")
    done = il_nlg("evaluate", "pairs.csv", "out.txt", "--json", cwd=folder)
    found = json.loads(done.stdout)
    assert (found["bleu"], found["rouge"], found["err"], done.stderr) == (100, 100, 0, "")
    assert found["nist"] > 0
    assert found["signature"].startswith("data:pairs|split:all|protocol:exact|")
    assert found["subsets"]["unique"]["rows"] == 2
    assert found["subsets"]["non-overlapping"]["bleu"] is None


def test_too_few_outputs_give_both_counts(il_nlg, folder):
    (folder / "out.txt").write_text("one\ntwo\n")
    done = il_nlg("evaluate", "pairs.csv", "out.txt", cwd=folder, status=2)
    assert done.stderr.startswith("error: out.txt: 2 outputs for the 3 rows of pairs;")


def test_terminal_escapes_in_outputs_are_spelt_out(il_nlg, folder):
    (folder / "out.txt").write_text(RIGHT.replace("thai", "\x1b]0;x\x07\x9b2J"), "utf-8")
    shown = il_nlg("evaluate", "pairs.csv", "out.txt", "--faults", cwd=folder).stdout
    assert r"oak inn serves \x1b]0;x\x07\u009b2J food" in shown


@pytest.mark.slow
def test_the_table_with_faults_and_a_plugins_metric(il_nlg, tmp_path):
    (tmp_path / "rows.py").write_text(
        "from il_nlg.core import Metric, hookimpl\n"
        "class Count(Metric):\n"
        "    def statistics(self, corpus, split, outputs): return [[1] for _ in outputs]\n"
        "    def total(self, sums): return sums[0]\n"
        "@hookimpl\n"
        "def register_components(registry): registry.add('metric', 'count', Count)\n"
    )
    rows = open_corpus("demo").splits["valid"]
    options = ("--split", "valid", "--faults", "--plugin", "rows.py", "--set", "metrics=[count]")
    outputs = "[bold]It is.\n" * len(rows)
    done = il_nlg("evaluate", "demo", "/dev/stdin", *options, stdin=outputs, cwd=tmp_path)
    *faults, header, full, unique, unseen, signature = map(str.split, done.stdout.splitlines())
    assert header == ["subset", "rows", "BLEU", "ROUGE", "NIST", "ERR", "UNJUDGED", "COUNT"]
    assert (full[1], full[-3], full[-1]) == (str(len(rows)), "100.00", f"{len(rows)}.00")
    assert (unique[0], unseen[0]) == ("unique", "non-overlapping")
    assert "split:valid" in signature[0]
    assert (faults[1], faults[2][:2]) == (["[bold]It", "is."], ["left", "out:"])
    assert "synthetic" in done.stderr


def test_outputs_for_the_rows_that_training_holds_out_are_recognised(tmp_path):
    data, outputs = tmp_path / "pairs.csv", tmp_path / "out.txt"
    data.write_text("mr,ref\n" + "".join(f"n[{n}],it is {n}\n" for n in range(100)))

    def match(count, split):
        outputs.write_text("text here\n" * count)
        corpus, name, _ = match_outputs(str(data), Layer({}), split, [outputs], "utf-8")
        return name, corpus.splits[name]

    [held_out], _ = configure(data)
    assert match(10, "test") == ("test", held_out.splits["test"])
    assert match(10, "valid") == ("valid", held_out.splits["valid"])
    assert match(100, None)[0] == match(100, "test")[0] == "all"
    with pytest.raises(InputError, match=r"7 outputs for the 100 rows .* add --split test"):
        match(7, None)
    with pytest.raises(InputError, match="unknown split 'tset'"):
        match(10, "tset")


@pytest.mark.parametrize(("split", "warned"), [("test", False), ("valid", True)])
def test_the_outputs_of_another_split_are_noticed(tmp_path, caplog, split, warned):
    texts = [row.reference for row in open_corpus("demo").splits[split]]
    (path := tmp_path / "out.txt").write_text("\n".join(texts), "utf-8")
    match_outputs("demo", Layer({}), "test", [path], "utf-8")
    assert ("another split" in caplog.text) == warned
