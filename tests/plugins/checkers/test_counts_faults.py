"""Faults that the checker once passed, and right texts that it once doubted."""

import datetime
import itertools
import random

import pytest

from il_nlg.core import train
from il_nlg.plugins.systems.generation import parse_mr
from tests.ferries import WHOLE, corpus_of

PLACES = ["Leeds", "York", "Derby", "Spain", "Norway", "Dover", "Truro", "Wells"]
GOODS = ["mug", "lamp", "kettle", "chair", "clock", "vase"]


def pairs():
    draw = random.Random(0)
    for place, goods in zip(2 * PLACES, itertools.cycle(GOODS)):
        number, day = draw.randrange(11, 3000), datetime.date(2027, 3, draw.randrange(1, 29))
        yield f"ship(city={place})", f"Your parcel is now in {place}."
        yield f"cancel(pier={place})", f"Nothing sails from {place} today."
        yield f"stock(goods={goods})", f"We have more {goods}s again."
        yield f"balance(bal={number})", f"Your balance is ${number}."
        yield f"refund(eur={number})", f"We paid back €{number:,.2f} to you."
        yield f"hold(date={day})", f"We keep it until March {day.day}."
        yield (
            f"call(at={13 + number % 9}:{day.day + 10})",
            f"We call at {1 + number % 9}:{day.day + 10} pm.",
        )
        yield "bye()", "Thank you and goodbye."


@pytest.fixture(scope="module")
def model():
    return train(corpus_of(list(pairs())), {**WHOLE, "epochs": 0})


def doubts(model, mr, text):
    return [fault.message for fault in model.system.checker.faults(parse_mr(mr), text)]


@pytest.mark.parametrize(
    ("value", "said"),
    [
        ("Austria", "Australia"),
        ("Bath", "Bathgate"),
        ("Niger", "Nigeria"),
        ("New Port", "New Porto"),
        ("Old Bathgate", "Old Bath"),
    ],
)
def test_another_name_with_the_same_start_is_no_form_of_the_value(model, value, said):
    assert doubts(model, f"ship(city='{value}')", f"Your parcel is now in {value}.") == []
    found = doubts(model, f"ship(city='{value}')", f"Your parcel is now in {said}.")
    assert any(f"city={value}" in doubt for doubt in found)


def test_only_the_endings_that_training_had_are_allowed(model):
    for goods, plural in ("pan", "pans"), ("dish", "dishes"), ("battery", "batteries"):
        assert doubts(model, f"stock(goods={goods})", f"We have more {plural} again.") == []
    assert "goods=pan is missing" in doubts(model, "stock(goods=pan)", "We have more panels again.")


@pytest.mark.parametrize(
    ("mr", "text"),
    [
        (
            "cancel(pier=Ely) cancel(pier=Hull)",
            "Nothing sails from Ely today. Nothing sails from Hull today.",
        ),
        (
            "ship(city=Ely) ship(city=Hull) ship(city=Rye) bye()",
            "Your parcel is now in Ely. Your parcel is now in Hull. Your parcel is now in Rye. "
            "Thank you and goodbye.",
        ),
    ],
)
def test_an_act_that_the_mr_has_again_may_be_worded_again_but_no_more_often(model, mr, text):
    assert doubts(model, mr, text) == []
    for sentence in text.split(". "):
        found = doubts(model, mr, f"{sentence.rstrip('.')}. {text}")
        assert any("is repeated" in doubt for doubt in found)


@pytest.mark.parametrize(
    ("value", "right", "wrong"),
    [
        ("-5", "$-5", "$5"),
        ("-120", "-$120", "$120"),
        ("-7.5", "$−7.50", "$-75"),
        ("5", "$5", "$-5"),
    ],
)
def test_a_minus_sign_counts_on_either_side_of_the_currency(model, value, right, wrong):
    assert doubts(model, f"balance(bal={value})", f"Your balance is {right}.") == []
    found = doubts(model, f"balance(bal={value})", f"Your balance is {wrong}.")
    assert f"bal={value} is missing" in found


@pytest.mark.parametrize(("value", "rounded"), [("0.004", "0.00"), ("2.665", "2.66")])
def test_a_rounded_amount_is_not_the_value(model, value, rounded):
    assert doubts(model, "refund(eur=4321.5)", "We paid back €4,321.50 to you.") == []
    assert doubts(model, f"refund(eur={value})", f"We paid back €{value} to you.") == []
    found = doubts(model, f"refund(eur={value})", f"We paid back €{rounded} to you.")
    assert f"eur={value} is missing" in found


@pytest.mark.parametrize("date", ["2027-02-30", "2027-13-01", "2027-04-31T10:00:00Z"])
def test_a_date_that_the_calendar_lacks_gets_a_doubt_whoever_wrote_the_text(model, date):
    assert doubts(model, "hold(date=2028-02-29)", "We keep it until February 29.") == []
    [[output]] = model.write([parse_mr(f"hold(date='{date}')")])
    for found in output.doubts, doubts(model, f"hold(date='{date}')", f"We keep it until {date}."):
        assert any(f"date={date}" in doubt and "calendar" in doubt for doubt in found)


def test_a_time_that_the_day_lacks_gets_a_doubt(model):
    assert doubts(model, "call(at=23:10)", "We call at 11:10 pm.") == []
    assert "at=25:10 is no time of day" in doubts(model, "call(at=25:10)", "We call at 25:10.")


def test_the_only_row_of_an_act_is_not_accused_of_another_acts_words():
    rows = [*pairs(), ("greet()", "Thank you and welcome.")]
    model = train(corpus_of(rows), {**WHOLE, "epochs": 0})
    assert doubts(model, *rows[-1]) == []
    found = doubts(model, "ship(city=Ely)", "Your parcel is now in Ely. Thank you and goodbye.")
    assert any("bye" in doubt for doubt in found)


def test_one_value_is_not_expected_to_bring_the_words_of_a_list():
    def pair(*towns):
        listed = f"{', '.join(towns[:-1])} and {towns[-1]} are" if towns[1:] else f"{towns[0]} is"
        return f"shut({';'.join(f'port={town}' for town in towns)})", f"{listed} closed today."

    towns = ["Ely", "Hull", "Deal", "Rye", "Looe", "Bude", "Ayr", "Wick"]
    rows = [pair(*towns[start : start + size]) for start in range(5) for size in (1, 2, 3)]
    model = train(corpus_of([*rows, *3 * [("bye()", "Bye now.")]]), {**WHOLE, "epochs": 0})
    assert doubts(model, *pair("Wick")) == []
