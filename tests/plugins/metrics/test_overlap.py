import itertools
import json
import math
from collections import Counter
from statistics import fmean
from types import SimpleNamespace

import pytest
import sacrebleu
from hypothesis import given, settings
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer

from il_nlg.core import open_corpus
from il_nlg.plugins.mr_files.output_files import read_outputs
from il_nlg.plugins.nlg import Protocol
from il_nlg.plugins.nlg.protocol.subsets import clusters, subsets

SENTENCE = st.lists(st.sampled_from(["a", "b", "кафе"]), min_size=4, max_size=9).map(" ".join)
CASES = st.lists(
    st.tuples(SENTENCE | st.just(""), st.lists(SENTENCE, min_size=1, max_size=3)),
    min_size=1,
    max_size=4,
)


def grams(text, order):
    words = text.split()
    return Counter(tuple(words[i : i + order]) for i in range(len(words) - order + 1))


def plain_nist(cases):
    texts = [reference for _, references in cases for reference in references]
    counts = sum((grams(text, n) for text in texts for n in range(1, 6)), Counter())
    counts[()] = sum(len(text.split()) for text in texts)
    score = 0
    for order in range(1, 6):
        information = total = 0
        for output, references in cases:
            for gram, count in grams(output, order).items():
                total += count
                if matched := min(count, max(grams(one, order)[gram] for one in references)):
                    information += matched * math.log2(counts[gram[:-1]] / counts[gram])
        score += information / max(total, 1)
    ratio = fmean(len(output.split()) for output, _ in cases) / (counts[()] / len(texts))
    return ratio and score * 0.5 ** (math.log(min(ratio, 1)) / math.log(1.5)) ** 2


@settings(max_examples=60)
@given(cases=CASES)
def test_scores_agree_with_the_libraries_and_the_plain_definition(corpus_of, measure, cases):
    corpus = corpus_of([(f"n[{n}]", one) for n, (_, texts) in enumerate(cases) for one in texts])
    outputs = [output for output, references in cases for _ in references]
    streams = list(itertools.zip_longest(*(references for _, references in cases)))
    bleu = sacrebleu.corpus_bleu([output for output, _ in cases], streams).score
    assert measure("bleu", corpus, outputs) == pytest.approx(bleu)
    scorer = RougeScorer(["rouge4"], tokenizer=SimpleNamespace(tokenize=str.split))
    rouge = fmean(scorer.score_multi(texts, one)["rouge4"].fmeasure for one, texts in cases)
    assert measure("rouge", corpus, outputs) == pytest.approx(100 * rouge)
    assert measure("nist", corpus, outputs) == pytest.approx(plain_nist(cases))


@pytest.mark.parametrize("text", ["тихое кафе у реки", "bye now"])
def test_a_text_has_rouge_100_against_itself(corpus_of, measure, text):
    assert measure("rouge", corpus_of([("bye()", text)]), [text]) == 100


def test_signs_in_a_value_count(corpus_of, measure):
    corpus = corpus_of([("eco[a++]", "it is rated a++")])
    assert measure("bleu", corpus, ["It is rated A++"]) == 100
    assert measure("rouge", corpus, ["it is rated a+"]) < 100


def test_empty_outputs_score_nothing_against_uneven_references(corpus_of, measure):
    corpus = corpus_of([("a[1]", "it has one a"), ("a[1]", "one a is there"), ("a[2]", "two of a")])
    assert [measure(name, corpus, [""] * 3) for name in ("bleu", "rouge", "nist")] == [0, 0, 0]


@pytest.mark.parametrize("second_mr", ["a[1]", "a[2]"])
def test_a_wrong_second_output_lowers_the_score(corpus_of, measure, second_mr):
    corpus = corpus_of([("a[1]", "it has just one a"), (second_mr, "there is some a here")])
    assert measure("bleu", corpus, ["it has just one a", "there is some a here"]) == 100
    assert measure("bleu", corpus, ["it has just one a", "nothing like that at all"]) < 60


PAIRS = [
    ("inform(name='oak inn';food=thai)", "oak inn serves good thai food"),
    ("inform(food=greek;name='elm')", "for greek food , try elm today"),
]
SWAPPED = ["for thai food , try oak inn today", "elm serves good greek food"]


@pytest.mark.parametrize(
    ("protocol", "pooled"), [("exact", False), ("delexicalised", True), ("rnnlg", True)]
)
def test_the_protocol_decides_which_texts_are_references(corpus_of, measure, protocol, pooled):
    assert (measure("bleu", corpus_of(PAIRS, Protocol(protocol)), SWAPPED) == 100) == pooled


def test_references_come_from_the_split_alone(corpus_of, measure):
    assert measure("rouge", corpus_of(PAIRS[:1], Protocol("rnnlg"), PAIRS[1:]), SWAPPED[:1]) == 0


@pytest.mark.parametrize("spellings", [(), (("hotels", "hotel -s"),)])
def test_finished_and_raw_text_score_alike(corpus_of, measure, spellings):
    raw = "sorry , oak 's 2 hotel -s cost 3.5 a night"
    corpus = corpus_of([("inform(count=2)", raw)], Protocol("rnnlg", spellings))
    for output in (raw, "Sorry, Oak’s 2 hotels cost 3.5 a night."):
        assert measure("bleu", corpus, [output]) == 100


def test_bagel_scores_any_placeholder_as_x_and_keeps_reordered_mrs_apart(corpus_of, measure):
    pairs = [("i(name=X1,near=X2)", "X1 is close to X2."), ("i(near=X2,name=X1)", "By X2, try X1.")]
    corpus = corpus_of(pairs, Protocol("bagel"))
    assert measure("rouge", corpus, ["X2 is close to X.", "X1 is close to X2."]) == 50


def test_dangling_ends_and_loops(corpus_of, measure):
    corpus = corpus_of([(mr, "text") for mr in ("n[1]", "n[2]", "n[3]", "eco[a]")])
    outputs = ["It is near the.", "It is good,", "It is good and it is good.", "It is rated A."]
    assert [measure(name, corpus, outputs) for name in ("dangling", "loops")] == [50, 25]


def test_nist_weighs_a_shared_pool_once_for_each_row(corpus_of, measure):
    pool = ["oak is a fine inn", "try oak , a fine inn"]
    pairs = [*(("i(name=oak)", text) for text in pool), ("bye()", "a fine day to you")]
    outputs = ["oak is a fine place", "try oak now", "a fine day"]
    expected = plain_nist(list(zip(outputs, [pool, pool, [pairs[2][1]]], strict=True)))
    corpus = corpus_of(pairs, Protocol("delexicalised"))
    assert measure("nist", corpus, outputs) == pytest.approx(expected)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "published"),
    [("sf-restaurant", 42.60), ("sf-hotel", 54.06), ("laptop", 37.61), ("tv", 39.19)],
)
def test_rnnlg_handcrafted_texts_score_as_published(real_data, measure, name, published):
    text = (real_data / "rnnlg" / name.removeprefix("sf-") / "test.json").read_text("utf-8")
    outputs = [row[2] for row in json.loads(text[text.index("\n[") :])]
    assert measure("bleu", open_corpus(name), outputs) == pytest.approx(published, abs=0.6)


@pytest.mark.slow
def test_e2e_entries_score_as_published(real_data, measure):
    corpus = open_corpus("e2e")
    tgen, sheff1 = (
        read_outputs(real_data / f"e2e/outputs/{name}.tsv", corpus, "test")
        for name in ("tgen", "sheff1")
    )
    found = [measure(*one) for one in (("bleu", corpus, tgen), ("bleu", corpus, sheff1))]
    assert [*found, measure("nist", corpus, tgen)] == pytest.approx([65.93, 60.15, 8.61], abs=0.005)


@pytest.mark.parametrize(("protocol", "pooled"), [("exact", False), ("delexicalised", True)])
def test_several_acts_share_references_in_any_order(corpus_of, measure, protocol, pooled):
    pairs = [
        ("offer(name=oak) deny(name=elm)", "try oak as elm is full"),
        ("deny(name=elm) offer(name=oak)", "elm is full , so try oak"),
        ("deny(name=ash) offer(name=yew)", "ash has closed but yew is open"),
        ("deny(name=oak) offer(name=elm) bye()", "no oak , so elm , and goodbye"),
    ]
    corpus = corpus_of(pairs, Protocol(protocol))
    outputs = [pairs[1][1], pairs[0][1], pairs[2][1], pairs[3][1]]
    assert measure("bleu", corpus, outputs) == 100
    outputs[2] = "try yew as ash is full"
    assert (measure("bleu", corpus, outputs) == 100) == pooled
    assert len(subsets(corpus, "test")["unique"]) == len(set(clusters(corpus, "test"))) == 2
