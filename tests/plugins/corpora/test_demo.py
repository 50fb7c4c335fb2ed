import os
import subprocess
import sys
from collections import defaultdict

import pytest

from il_nlg.core import open_corpus
from il_nlg.plugins.nlg import mr_shapes


@pytest.fixture(scope="module")
def demo():
    return open_corpus("demo")


def test_the_demo_has_every_kind_of_value_and_says_that_it_is_synthetic(demo):
    rows = demo.splits["train"]
    items = [(item, row) for row in rows for item in row.input.items]
    assert sum(map(len, demo.splits.values())) == 1500
    assert {item.special for item, _ in items} == {None, "", "yes", "no", "dont_care", "none"}
    assert any(item.special is None and item.value not in row.reference for item, row in items)
    assert any(len(dict(row.input.items)) < len(row.input.items) for row in rows)
    assert any(not row.input.items for row in rows)
    assert "synthetic" in demo.notice


def test_held_out_rows_have_new_shapes_but_nothing_new_to_name(demo):
    def names(split):
        mrs = [row.input for row in demo.splits[split]]
        return {mr.act for mr in mrs} | {(i.attribute, i.special) for mr in mrs for i in mr.items}

    for split in ("valid", "test"):
        assert set(mr_shapes(demo, demo.splits[split])) - set(mr_shapes(demo, demo.splits["train"]))
        assert names(split) <= names("train")


def test_gold_spans_hold_their_verbatim_values(demo):
    spans = [
        (row.input.items[item], row.reference[start:stop])
        for row in demo.splits["train"]
        for item, start, stop in row.annotation
    ]
    verbatim = [
        (item, words) for item, words in spans if item.attribute in ("name", "venue", "time")
    ]
    assert len(verbatim) > 500
    assert all(item.value in words for item, words in verbatim)


def test_many_words_of_the_tagging_demo_are_ambiguous():
    rows = open_corpus("demo-tagging").splits["train"]
    tokens = [token for row in rows for token in zip(row.input, row.reference, strict=True)]
    tags = defaultdict(set)
    for word, tag in tokens:
        tags[word].add(tag)
    assert sum(len(tags[word]) > 1 for word, _ in tokens) > len(tokens) / 4


def test_the_demos_do_not_depend_on_the_hash_seed():
    code = "from il_nlg.core import open_corpus\n"
    code += "print(ascii([open_corpus(name).splits for name in ('demo', 'demo-tagging')]))"
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", code], env={**os.environ, "PYTHONHASHSEED": seed}
        )
        for seed in "12"
    )
    assert first == second
