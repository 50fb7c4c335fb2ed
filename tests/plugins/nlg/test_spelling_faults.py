"""Generated sentences keep the trained spelling, and a rendering never changes a value."""

import datetime
import itertools

import pytest

from il_nlg.core import load, train
from tests.ferries import WHOLE, corpus_of

TOWNS = ["Leeds", "York", "Bath", "Hull", "Derby", "Dover", "Luton", "Wells"]
MOIS = ["janvier", "février", "mars", "avril", "mai", "juin"]
FRENCH = {1: "une", 2: "deux", 3: "trois", 4: "quatre", 5: "cinq", 8: "huit"}
SPANISH = {1: "una", 2: "dos", 3: "tres", 5: "cinco", 7: "siete"}
ENGLISH = {2: "two", 3: "three", 5: "five", 7: "seven", 8: "eight"}
AMOUNTS = [1200, 15.5, 80, 2500.25, 7, 310.1, 45, 9999, 12.75, 640, 3.2, 18000]
STAMPS = [datetime.datetime(2027, n, 2 * n, 8 + n, 5 * (n % 3)) for n in range(1, 13)]


def in_towns(text):
    """A text with {} for a town: what to train on, and what to expect."""
    pairs = [(f"tell(town={town})", text.replace("{}", town)) for town in (*TOWNS[:4], "Ely")]
    return pairs[:-1], pairs[-1:]


def by_rule(rule, trained, new):
    """`rule(value)` gives an MR and its text."""
    return list(map(rule, trained)), list(map(rule, new))


def euros(amount):
    return f"pay(eur={amount})", f"You owe €{amount:,.2f} today."


def clock(time):
    return f"{time.hour % 12 or 12}:{time:%M %p}"


def vacancies(trained, new, text="Ann needs {}."):
    return by_rule(
        lambda job: (f"job(role='{job.split(' ', 1)[1]}')", text.format(job)), trained, new
    )


CASES = {
    "a value opens the sentence": by_rule(
        lambda v: (f"f(day={v[0]};sky={v[1]})", f"{v[0].title()} will be {v[1]}."),
        itertools.product(["today", "Monday", "tomorrow"], ["sunny", "wet"]),
        [("today", "sunny"), ("tonight", "cold")],
    ),
    "a value opens a later sentence, unless a capital would change it": (
        [(f"f(item={v})", f"Good news. {v.title()} is back.") for v in ("tea", "jam", "rye")],
        [
            (f"f(item={v})", f"Good news. {said} is back.")
            for v, said in [("oil", "Oil"), ("eBay",) * 2]
        ],
    ),
    "values that are written in title case": by_rule(
        lambda town: (f"go(town='{town}')", f"We sail to {town.title()} daily."),
        ["leeds", "new york", "bath", "hull"],
        ["port talbot"],
    ),
    "addresses": in_towns("Visit {} at www.shop.example and write to help@shop.example."),
    "a value in an address": in_towns(
        "Track it at https://shop.example/to/{}?x=1 or shop.example."
    ),
    "abbreviations": in_towns("Send it from {}, e.g. to Dr. Lee by 9 a.m."),
    "abbreviations in German": in_towns("Fahren Sie z. B. nach {}, ca. zwei Std. ab Nr. 7."),
    "bold": in_towns("Your parcel in {} is **ready** now."),
    "other markdown": in_towns("## News from _{}_: see [the map](map.html), or run `go`."),
    "a range beside a spaced dash": by_rule(
        lambda v: (f"t(low={v};high={v + 8})", f"Expect {v}–{v + 8} degrees – dress well."),
        [6, 3, 12, 20],
        [5],
    ),
    "other dashes": in_towns("The ferry—a fast one—leaves {} — mind the gap."),
    "line breaks": in_towns("Hello,\n\nYour parcel is in {}.\nRegards,\nThe shop"),
    "a list in lines": in_towns("To do:\n- pack\n- go to {}\n  - by boat"),
    "spaces that French wants": in_towns("Départ de «\u00a0{}\u00a0» : êtes-vous prêt\u202f?"),
    "an ending of several marks": in_towns("Off to {} again?!"),
    "no spaces at all": by_rule(
        lambda town: (f"go(town={town})", f"船は{town}から出ます。"),
        ["東京", "大阪", "神戸"],
        ["横浜"],
    ),
    "a unit without a space": by_rule(
        lambda kg: (f"weigh(kg={kg})", f"It weighs {kg}kg in all."), [5, 12, 30, 7], [9]
    ),
    "the plural of a value": by_rule(
        lambda v: (f"sell(item={v[0]})", f"We have {v[1]} too."),
        [("mug", "mugs"), ("pan", "pans"), ("dish", "dishes"), ("pot", "pots")],
        [("bowl", "bowls"), ("battery", "batteries")],
    ),
    "money is not rounded": (
        list(map(euros, AMOUNTS)),
        [euros(4321.5), *((f"pay(eur={v})", f"You owe €{v} today.") for v in (0.004, 2.665))],
    ),
    "nor is it in German": (
        [(f"z(eur={v})", f"Das macht {f'{v:.2f}'.replace('.', ',')} Euro.") for v in AMOUNTS],
        [("z(eur=3.5)", "Das macht 3,50 Euro."), ("z(eur=1.999)", "Das macht 1,999 Euro.")],
    ),
    "a minus before the currency": by_rule(
        lambda v: (f"b(usd={v})", f"You have {'-' * (v < 0)}${abs(v):,.2f} now."),
        [5, -12.5, 1200, -3, 40, -2000, 7.25, 18],
        [-7, 9],
    ),
    "a value whose stop ends the sentence": by_rule(
        lambda firm: (f"x(firm='{firm}')", f"It is run by {firm.rstrip('.')}. It is open."),
        ["Ajax N.V.", "Oak", "Elm Ltd."],
        ["Yew", "Box Inc."],
    ),
    "whole amounts have no cents": by_rule(
        lambda v: (f"pay(usd={v})", f"It is ${v:.2f} now.".replace(".00", "")), AMOUNTS, [6, 6.5]
    ),
    "une chambre": by_rule(
        lambda n: (f"a(n={n})", f"Il reste {FRENCH[n]} chambre{'s' * (n > 1)}."),
        2 * [1, 2, 3, 4, 5],
        [1, 2, 8],
    ),
    "una mesa": by_rule(
        lambda n: (f"a(n={n})", f"Hay {SPANISH[n]} mesa{'s' * (n > 1)}."), [1, 2, 3, 5], [1, 7]
    ),
    "small numbers in words": by_rule(
        lambda n: (f"a(n={n})", f"We have {ENGLISH.get(n, n)} rooms."),
        [2, 3, 5, 7, 12, 14, 25, 40, 11],
        [8, 13],
    ),
    "le 1er janvier": by_rule(
        lambda v: (
            f"o(date=2027-{v[1]:02}-{v[0]:02})",
            f"On ouvre le {'1er' if v[0] == 1 else v[0]} {MOIS[v[1] - 1]}.",
        ),
        [(1, 3), *zip(range(2, 29, 3), itertools.cycle(range(1, 7)))],
        [(1, 1), (21, 2)],
    ),
    "a weekday before the date": by_rule(
        lambda day: (f"o(date={day:%F})", f"Come on {day:%a, %b} {day.day} please."),
        STAMPS,
        [datetime.date(2028, 2, 29)],
    ),
    "a German month that English shares": by_rule(
        lambda v: (f"o(tag=2027-{v[0]})", f"Es kommt am {v[1]} an."),
        [("04-05", "Montag, 5. April"), ("04-06", "Dienstag, 6. April")],
        [("05-07", "Freitag, 7. Mai")],
    ),
    "1:45 PM": by_rule(
        lambda time: (f"at(time={time:%H:%M})", f"It starts at {clock(time)} sharp."),
        STAMPS,
        [datetime.time(19, 5)],
    ),
    "1:45 p.m., which ends the sentence": by_rule(
        lambda t: (f"at(time={t:%H:%M})", f"Come at {clock(t)[:-1].lower().replace(':00', '')}.m."),
        STAMPS,
        [datetime.time(19, 5), datetime.time(7)],
    ),
    "a timestamp for a date": (
        [(f"due(on={day:%F})", f"It is due on {day:%B} {day.day}.") for day in STAMPS],
        [("due(on=2027-06-07T14:00:00Z)", "It is due on June 7.")],
    ),
    "timestamps": by_rule(
        lambda at: (f"due(at={at:%FT%T}+01:00)", f"Due {at.day} {at:%B} at {clock(at)}, we hope."),
        STAMPS,
        [datetime.datetime(2027, 6, 7, 14, 45)],
    ),
    "articles in short texts": vacancies(
        ["a cook", "an editor", "a driver", "an actor"],
        ["an hourly worker", "an EU adviser", "a European agent", "an usher", "a UX designer"],
    ),
    "articles with no English word around": vacancies(
        ["a cook", "an editor", "a driver", "an actor"],
        ["an SUV driver", "a NASA pilot", "an 18-hour guard", "a one-off cook", "an heir"],
        "Hiring {}!",
    ),
    "telephone numbers": by_rule(
        lambda n: (f"call(phone=41555501{n})", f"Call 415-555-01{n} today."), range(32, 38), [99]
    ),
    "book numbers": by_rule(
        lambda n: (f"book(isbn=38055602{n})", f"Its ISBN is 3-8055-602{n // 10}-{n % 10}."),
        range(60, 66),
        [17],
    ),
}


@pytest.mark.usefixtures("must_end")
@pytest.mark.parametrize("case", CASES)
def test_new_values_are_written_as_training_wrote_the_old(case, tmp_path):
    pairs, new = CASES[case]
    train(corpus_of(pairs), {"epochs": 0, **WHOLE}, jobs=1).save(tmp_path / "model")
    mrs, texts = zip(*pairs, *new, strict=True)
    assert load(tmp_path / "model").generate(mrs) == list(texts)
