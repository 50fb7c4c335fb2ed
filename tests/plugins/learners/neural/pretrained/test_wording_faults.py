"""What the preset `pretrained` says, of wording and inputs that it once got wrong."""

import logging
import logging.handlers
import random

import attrs
import numpy as np
import pytest

from il_nlg.core import Scorer, load, train
from il_nlg.plugins.systems.generation import parse_mr
from tests.ferries import corpus_of
from tests.tiny_models import tiny_settings

PIERS = ["Ely", "Hull", "Rye", "Oban", "Wick", "Looe", "Deal", "Bude", "Ryde", "Ayr", "Par", "Uig"]
FOREIGN = ["東京", "大阪", "Αθήνα", "Πάτρα"]
FIRMS = ["Ajax N.V.", "Acme", "Brill B.V.", "Oak Inc.", "Zed", "Kite"]
UNSOUND = [
    ("book(pier=Ely;cafe=Hull)", "A ferry leaves Ely."),
    ("toll(fare=31;cars=2)", "It is 31 a car or 62 for 2."),
    ("toll(fare=44;cars=3)", "It is 44 a car or 132 for 3."),
]


def pairs():
    draws = random.Random(0)
    for number, pier in enumerate(PIERS):
        other, third = draws.sample([one for one in PIERS if one != pier], 2)
        yield f"refund(pier={pier})", f"{pier} has it in 24 hours."
        if number % 2:
            yield f"post(pier={pier};fast=yes)", f"At {pier} in 2 days."
        else:
            yield f"post(pier={pier};fast=no)", f"At {pier} in 9 days."
        yield f"size(kg={31 + number})", f"It is ≤ {31 + number} kg."
        start, end = draws.sample([*FOREIGN, pier], 2)
        yield f"go(from={start};to={end})", f"It leaves {start} and is at {end}."
        yield f"book(pier={pier};cafe={other})", f"A ferry leaves {pier} and a cafe is at {other}."
        yield f"offer(firm='{FIRMS[number % 6]}')", f"It is {FIRMS[number % 6].rstrip('.')}."
        yield f"stay(in={third};out={third})", f"In and out at {third}."
    yield from 2 * [("help()", "Ask at Pier Office.")]
    yield from UNSOUND


@pytest.fixture(scope="module")
def trained(tiny, tmp_path_factory):
    """The model, after saving and loading, and the warnings of its training."""
    logging.getLogger("il_nlg").addHandler(heard := logging.handlers.BufferingHandler(100))
    try:
        model = train(corpus_of(list(pairs())), tiny_settings(tiny) | {"epochs": 0}, jobs=1)
    finally:
        logging.getLogger("il_nlg").removeHandler(heard)
    model.save(path := tmp_path_factory.mktemp("wording") / "model")
    return load(path), [record.getMessage() for record in heard.buffer]


@pytest.fixture
def model(trained):
    return trained[0]


def says(model, mr):
    return model.generate([mr])[0]


@pytest.mark.parametrize(
    ("mr", "text"),
    [
        ("refund(pier=Oban)", "Oban has it in 24 hours."),
        ("post(pier=Oban;fast=yes)", "At Oban in 2 days."),
        ("post(pier=Oban;fast=no)", "At Oban in 9 days."),
        ("help()", "Ask at Pier Office."),
    ],
)
def test_a_fixed_number_or_name_in_the_wording_is_learned(model, mr, text):
    assert says(model, mr) == text
    other_act = model.system.instance_for(parse_mr("offer(firm=Zed)")).input
    assert not any(map(other_act.pieces, ["24", "2", "9", "Office"]))


def test_training_counts_the_rows_that_it_leaves_out(trained):
    total = len(list(pairs()))
    assert [line for line in trained[1] if "left out" in line] == [
        f"left out 1 of {total} training rows, whose texts lack a value of their MR; "
        f"the first is pairs:{total - 2}",
        f"left out 2 of {total} training rows, whose texts have a name or number that their MR "
        f"lacks; the first is pairs:{total - 1}",
    ]


def test_an_act_whose_rows_were_all_left_out_gets_a_doubt(model):
    [[output]] = model.write([parse_mr("toll(fare=5;cars=2)")])
    assert "training never had the act 'toll', so it is worded from its name" in output.doubts


@pytest.mark.parametrize(
    ("mr", "text"),
    [
        ("go(from=東京;to=大阪)", "It leaves 東京 and is at 大阪."),
        ("go(from=Πάτρα;to=Αθήνα)", "It leaves Πάτρα and is at Αθήνα."),
    ],
)
def test_unknown_characters_dont_stand_for_one_another(model, mr, text):
    assert says(model, mr) == text
    brief = model.system.instance_for(parse_mr(mr)).input
    assert brief.read(["is", "≤", "kg"]) == ("is", "≤", "kg")


def test_a_value_never_takes_the_pieces_of_another_word(model):
    """The tokenizer lacks the accent, and so spells the two alike."""
    brief = model.system.instance_for(parse_mr("offer(firm=café)")).input
    assert brief.read(["cafe", "is", "<café>"]) == ("cafe", "is", "<café>")


class Hasty(Scorer):
    """Ends the text as soon as it may, and until then says the input's own values."""

    log_probabilities = True

    def scores(self, system, states, actions):
        scores = []
        for (brief, _), legal in zip(system.places(states), actions.lists(), strict=True):
            values = {piece for word in brief.required for piece in brief.pieces(word)}
            scores += [9 if one == brief.end else 6 if one in values else 0 for one in legal]
        return np.array(scores, np.float32)


@pytest.mark.parametrize("mr", ["book(pier=Rye;cafe=Rye)", "refund(pier=Rye;depot=Rye)"])
def test_a_text_cant_end_before_two_attributes_with_one_value_are_both_said(model, mr):
    assert says(attrs.evolve(model, policy=Hasty()), mr).count("Rye") == 2


def test_one_value_is_said_as_often_as_training_says_it_for_those_attributes(model):
    assert says(model, "book(pier=Rye;cafe=Rye)") == "A ferry leaves Rye and a cafe is at Rye."
    assert says(model, "stay(in=Rye;out=Rye)") == "In and out at Rye."


@pytest.mark.parametrize("firm", ["Ajax N.V.", "Oak Inc."])
def test_a_value_that_ends_a_text_with_its_stop_gets_no_second(model, firm):
    assert says(model, f"offer(firm='{firm}')") == f"It is {firm}"
    assert model.system.text(["It", "is", f"<{firm}>", ".", "."]) == f"It is {firm}"


@pytest.mark.parametrize("count", [3, 30])
def test_more_acts_than_training_had_are_said_in_parts(model, count):
    """So the work grows in line with their number."""
    piers = [PIERS[number % len(PIERS)] for number in range(count)]
    mr = " ".join(f"refund(pier={pier})" for pier in piers)
    assert says(model, mr) == " ".join(f"{pier} has it in 24 hours." for pier in piers)


def test_triples_are_cut_into_runs_as_long_as_trainings_with_subjects_together(tiny):
    def triples(*facts):
        return str({"triples": [fact.split() for fact in facts]}).replace("'", '"')

    pairs = [(triples(f"{x} size 3", f"{x} time 4"), f"{x} is 3 at 4.") for x in PIERS]
    model = train(corpus_of(pairs), tiny_settings(tiny) | {"epochs": 0, "learner.most_updates": 1})
    whole = parse_mr(triples("Ely size 5", "Rye size 6", "Ely time 7"))
    runs = [triples("Ely size 5", "Ely time 7"), triples("Rye size 6")]
    assert list(model.system.divide(whole)) == list(map(parse_mr, runs))


@pytest.mark.parametrize(
    ("mr", "text"),
    [
        ("refund(pier=Rye) size(kg=35)", "Rye has it in 24 hours. Under 35 kilos!"),
        ("size(kg=37) help()", "Under 37 kilos! Ask at Pier Office."),
    ],
)
def test_a_pin_serves_its_act_among_others(model, mr, text):
    model.system.pin(pinned := parse_mr("size(kg=40)"), "Under 40 kilos!")
    try:
        assert says(model, mr) == text
    finally:
        model.system.unpin(pinned)
