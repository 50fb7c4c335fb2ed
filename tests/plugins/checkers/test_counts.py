"""The checker `counts`: what it finds, what it lets pass, and what it stores."""

import copy
import math
import random

import pytest

from il_nlg.core import InputError, Saved, configure, get_registry, load, train
from il_nlg.experiments.benchmarks.quality.counts import RIGHT, checker_of, doubted, planted
from il_nlg.plugins.checkers.counts.tuning import WEIGHTS
from il_nlg.plugins.nlg import parse_mr
from tests.ferries import PIERS, WHOLE, corpus_of, ferry_pairs

MR = parse_mr("offer(pier='Far Jetty';time=4:05;cafe=no;wifi=yes)")
TEXT = "A ferry leaves Far Jetty at 4:05. It has wifi. There is no cafe."
SPOILT = [
    (TEXT.replace(" at 4:05", ""), "missing", "time=4:05"),
    (TEXT.replace("4:05", "4:06"), "invented", "4:06"),
    (TEXT.replace("A ferry", "A 2nd ferry"), "invented", "2nd"),
    (TEXT.replace(" It has wifi.", ""), "missing", "wifi=yes"),
    ("A ferry leaves Far Jetty at 4:05. It has a cafe and wifi.", "turned", "cafe=no"),
    (TEXT.replace("Far Jetty at 4:05", "4:05 at Far Jetty"), "misattached", "pier=Far Jetty"),
    (TEXT.replace("A ferry", "A roomy ferry"), "invented", "roomy"),
    (f"{TEXT} It has wifi.", "broken", "repeated"),
    (TEXT.replace("ferry leaves", "leaves ferry"), "broken", "broken at"),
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


def test_a_number_may_be_said_as_an_ordinal(model):
    mr = parse_mr("offer(pier='Quay 3')")
    assert model.system.checker.faults(mr, "A ferry leaves 3rd Quay.") == []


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


def test_words_for_an_item_that_the_mr_lacks_get_a_doubt(model):
    faults = model.system.checker.faults(
        parse_mr("offer(pier=Ely)"), "A ferry leaves Ely. It has wifi."
    )
    assert any(one.kind == "invented" and "wifi" in one.message for one in faults), faults


@pytest.mark.parametrize(
    "text", ["?", "Far Jetty", "4:05 4:05", "東京 から 大阪", "no no no", "-", "x " * 2000]
)
def test_any_text_gets_a_verdict(model, text):
    assert model.system.checker.faults(MR, text)
    assert 0.5 < model.system.checker.risk(MR, text) < math.inf


def test_a_detector_that_often_doubts_held_out_texts_is_made_more_cautious():
    def swap_bias(reversed_share):
        draw, pairs = random.Random(0), []
        for _ in range(1000):
            one, other = draw.sample(PIERS, 2)
            said = (other, one) if draw.random() < reversed_share else (one, other)
            pairs.append((f"sail(a='{one}';b='{other}')", "From {} to {}.".format(*said)))
        checker = checker_of(corpus_of(pairs))
        return checker.save().values["tuning"]["weights"]["swap"]["bias"]

    assert swap_bias(0.05) < swap_bias(0) == WEIGHTS["swap"]["bias"]


def test_in_a_language_that_inflects_a_new_ending_is_allowed_and_another_name_is_not():
    towns = {"Praha": "Praze", "Brno": "Brně", "Plzeň": "Plzni", "Olomouc": "Olomouci"}
    towns |= {"Ostrava": "Ostravě", "Liberec": "Liberci", "Tábor": "Táboře", "Kolín": "Kolíně"}
    pairs = [(f"ship(city={a})", f"Zásilka je nyní v {b}.") for a, b in towns.items()]
    checker, mr = checker_of(corpus_of(pairs)), parse_mr("ship(city=Pardubice)")
    assert checker.faults(mr, "Zásilka je nyní v Pardubicích.") == []
    assert checker.faults(mr, "Zásilka je nyní v Jihlavě.")


@pytest.mark.parametrize(
    "pairs", [[("bye()", "...")], [("at(pier=Ely)", "Ely")], [("ok()", "Yes")]]
)
def test_it_learns_from_a_single_row_of_any_kind(pairs):
    faults = checker_of(corpus_of(pairs)).faults(parse_mr("at(pier=Rye;cafe=no)"), "Hull it is")
    assert ("missing", "pier=Rye is missing") in faults


def reloaded(model, edit):
    values, arrays = copy.deepcopy(model.system.checker.save())
    edit(values, arrays)
    checker = get_registry().find("checker", "counts").load()()
    checker.load(Saved(values, arrays))
    return checker


def test_a_model_is_judged_by_its_own_stored_weights(model):
    def lenient(values, arrays):
        for weights in values["tuning"]["weights"].values():
            weights["bias"] = -100

    wrong = TEXT.replace("4:05", "4:06")
    assert reloaded(model, lambda *saved: None).faults(MR, wrong)
    assert reloaded(model, lenient).faults(MR, wrong) == []


def test_a_checker_of_a_later_version_is_refused(model):
    with pytest.raises(InputError, match="upgrade il-nlg"):
        reloaded(model, lambda values, arrays: values.update(version=99))


@pytest.mark.parametrize(
    "damage",
    [
        lambda values, arrays: values["tuning"]["weights"].pop("swap"),
        lambda values, arrays: values["tuning"]["weights"]["swap"].update(gain=math.nan),
        lambda values, arrays: values["tuning"]["weights"]["swap"].update(luck=1),
        lambda values, arrays: values["statistics"]["word_counts"]["given"].update(pier=-2),
        lambda values, arrays: values["statistics"]["word_rates"]["phrases"].pop(),
        lambda values, arrays: arrays[values["statistics"]["ranker"]["cells"]].fill(2**30),
        lambda values, arrays: arrays[values["statistics"]["ngrams"]["keys"]].fill(0),
        lambda values, arrays: arrays.popitem(),
    ],
)
def test_unsound_tables_are_refused_on_loading(model, damage):
    with pytest.raises(ValueError, match="checker"):
        reloaded(model, damage)


def test_on_real_texts_it_catches_most_planted_faults_and_few_right_texts(real_data):
    corpus = configure("dstc8-restaurants")[0][0]
    checker, cases = checker_of(corpus), planted(corpus, "valid", texts=150)
    shares = {kind: doubted(checker, own) / len(own) for kind, own in cases.items()}
    assert shares[RIGHT] < 0.12
    for kind in "values cut from the text", "changed numbers", "changed names":
        assert shares[kind] > 0.95
    for kind in "items added to the MR", "swaps of two values", "repeated sentences":
        assert shares[kind] > 0.85
