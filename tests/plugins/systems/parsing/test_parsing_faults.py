"""Parses and scores that were once silently wrong."""

import random

import pytest

from il_nlg.core import configure, evaluate, load, open_corpus, train

FEW = {"split.train_rows": 30, "epochs": 0}


@pytest.fixture(scope="module")
def parser(tmp_path_factory):
    train("demo-parsing", FEW, jobs=1).save(path := tmp_path_factory.mktemp("parser") / "model")
    return load(path)


def test_a_parser_without_labels_is_chosen_and_reported_by_uas_alone():
    settings = {**FEW, "system.labels": "none"}
    assert configure("demo-parsing", settings)[1].metrics == ("uas",)
    assert configure("demo-parsing", FEW)[1].metrics == ("las", "uas")
    model = train("demo-parsing", settings, jobs=1)
    assert list(evaluate("demo-parsing", model, settings)) == ["uas"]


@pytest.mark.parametrize("tags", ["_ _ _", "DT NN VBZ", "det noun verb"])
def test_tags_that_training_never_had_get_a_warning(parser, caplog, tags):
    words = ("the", "goat", "see")
    parser.generate([(words, ("DET", "NOUN", "VERB")), (words, ("DET", "SYM", "VERB"))])
    assert not caplog.text
    parser.generate([(words, tuple(tags.split()))])
    assert "tags that training never had" in caplog.text


def test_the_relation_root_goes_with_head_0_and_no_other(parser):
    draws = random.Random(0)
    rows = open_corpus("demo-parsing").splits["test"]
    tokens = [token for row in rows for token in zip(*row.input, strict=True)]
    jumbled = [tuple(zip(*draws.sample(tokens, 8), strict=True)) for _ in range(300)]
    for output in parser.generate(jumbled):
        rooted = [arc for arc in output.split() if arc.startswith("0:") or arc.endswith(":root")]
        assert rooted == ["0:root"]


@pytest.mark.parametrize(
    ("heads", "fault"),
    [("2 1 0", "a cycle"), ("1 3 0", "a cycle"), ("0 3 0", "several roots"), ("9 3 0", "a head")],
)
def test_outputs_that_are_no_trees_are_scored_with_a_warning(tmp_path, caplog, heads, fault):
    arcs = enumerate((2, 3, 0), 1)
    sentence = "".join(f"{word}\tw\t_\tX\t_\t_\t{head}\tdep\t_\t_\n" for word, head in arcs)
    (gold := tmp_path / "gold.conllu").write_text(f"{sentence}\n{sentence}")
    outputs = [" ".join(f"{head}:dep" for head in one.split()) for one in ("2 3 0", heads)]
    scores = evaluate(gold, outputs, {"system.name": "parsing"}, split="train")
    assert scores["uas"] == pytest.approx(100 * 5 / 6)
    assert f"1 of 2 outputs have {fault}" in caplog.text
    assert "the first is output 2" in caplog.text
