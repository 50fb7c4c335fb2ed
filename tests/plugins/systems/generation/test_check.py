"""The learned check: what it finds, what it lets pass, and that it changes no text."""

import pytest

from il_nlg.core import configure, load, train
from il_nlg.experiments.benchmarks.quality.doubts import RIGHT, checker_of, planted, shares
from il_nlg.plugins.nlg import parse_mr
from tests.ferries import WHOLE, corpus_of, ferry_pairs

MR = parse_mr("offer(pier='Far Jetty';time=4:05;cafe=no;wifi=yes)")
TEXT = "A ferry leaves Far Jetty at 4:05. It has wifi. There is no cafe."
SPOILT = [
    (TEXT.replace(" at 4:05", ""), "missing", "time=4:05"),
    (TEXT.replace("4:05", "4:06"), "invented", "4:06"),
    (TEXT.replace(" It has wifi.", ""), "missing", "wifi=yes"),
    ("A ferry leaves Far Jetty at 4:05. It has a cafe and wifi.", "turned", "cafe=no"),
    (TEXT.replace("Far Jetty at 4:05", "4:05 at Far Jetty"), "misattached", "pier=Far Jetty"),
    (TEXT.replace("A ferry", "A roomy ferry"), "invented", "roomy"),
    (f"{TEXT} It has wifi.", "broken", "repeated"),
    (TEXT.replace("no cafe", "no"), "broken", "break off at 'There is no'"),
    ("", "missing", "empty"),
]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("check") / "model"
    train(corpus_of(list(ferry_pairs())), {**WHOLE, "epochs": 0}).save(path)
    return load(path)


@pytest.mark.parametrize("text", [TEXT, TEXT.lower().replace(".", " .")])
def test_a_right_text_with_new_values_passes_however_it_is_tokenised(model, text):
    assert model.system.checker.faults(MR, text) == []
    assert model.system.checker.risk(MR, text) < 0.2


@pytest.mark.parametrize("pier", ["A", "Ferry", "It"])
def test_a_new_value_may_be_a_common_word(model, pier):
    mr, text = parse_mr(f"offer(pier={pier};wifi=yes)"), f"A ferry leaves {pier}. It has wifi."
    assert model.system.checker.faults(mr, text) == []


@pytest.mark.parametrize(("text", "kind", "named"), SPOILT)
def test_a_doubt_says_which_item_and_what_is_wrong(model, text, kind, named):
    faults = model.system.checker.faults(MR, text)
    assert any(one.kind == kind and named in one.message for one in faults), faults
    assert model.system.checker.risk(MR, text) > 0.5


def test_it_changes_no_text_and_doubts_no_pin(model):
    plain = train(corpus_of(list(ferry_pairs())), {**WHOLE, "epochs": 0, "system.checked": False})
    inputs = [parse_mr(mr) for mr, _ in list(ferry_pairs())[:54]]
    assert plain.predict(inputs) == model.predict(inputs)
    model.system.pin(asking := parse_mr("ask(pier)"), "Whence 77?")
    assert model.write([asking], 1)[0][0].doubts == ()


def test_on_real_texts_it_catches_most_planted_faults_and_few_right_texts(real_data):
    corpus = configure("dstc8-restaurants")[0][0]
    found = shares(checker_of(corpus, "best"), planted(corpus, "valid"))
    assert found.pop(RIGHT) < 12
    assert sum(found.values()) / len(found) > 75
