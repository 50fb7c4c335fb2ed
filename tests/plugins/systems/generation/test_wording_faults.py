"""A few rows of fixed wording come back as they were written, and never with another's facts."""

import json

import pytest

from il_nlg.core import InputError, load, train
from tests.ferries import WHOLE, corpus_of

TOWNS = ["Bath", "York", "Leeds"]
WISHES = ["questions", "wishes", "requests", "needs", "topics", "issues"]
DAYS = ["Friday", "Sunday", "Tuesday"]


def trained(pairs):
    return train(corpus_of(pairs), {**WHOLE, "checker.name": "none"}, jobs=1)


def filled(templates, *values):
    """A row of each pair of templates for each tuple of values."""
    return [(mr.format(*own), text.format(*own)) for mr, text in templates for own in values]


def triples(*facts):
    return json.dumps({"triples": facts}).replace('{"', '{{"').replace("]]}", "]]}}")


CROSSED = {
    "acts": [
        ("cancel(pier={0}) keep(day={1})", "Nothing sails from {0} but boats run on {1}."),
        ("cancel(day={1}) keep(pier={0})", "Nothing sails on {1} but boats run from {0}."),
    ],
    "three of one act": [
        ("go(to={0}) go(to={2};day={1}) go(to={3};day={1}s)", "{0} and {3} on {1}s and {2} on {1}"),
        ("go(to={0};day={1}) go(to={2}) go(to={3})", "{0} on {1} and later both {2} and {3}"),
    ],
    "linked triples": [
        (
            triples(["{0}", "state", "{2}"], ["{0}", "country", "{3}"], ["{2}", "leader", "{1}"]),
            "{0} is in {2} which {1} leads and in {3}.",
        ),
        (
            triples(["{0}", "state", "{2}"], ["{0}", "country", "{3}"], ["{3}", "leader", "{1}"]),
            "{0} is in {2} and in {3} whose leader is {1}.",
        ),
    ],
}


@pytest.mark.parametrize("case", CROSSED)
def test_inputs_that_differ_in_whose_an_item_is_get_their_own_wording(case, tmp_path):
    values = zip(TOWNS, DAYS, ["Kent", "Fife", "Powys"], ["Peru", "Chad", "Laos"], strict=True)
    trained(filled(CROSSED[case], *values)).save(tmp_path / "model")
    mrs, texts = zip(*filled(CROSSED[case], ("Ely", "Monday", "Avon", "Mali")), strict=True)
    assert load(tmp_path / "model").generate(mrs) == list(texts)


REFUNDS = [
    ("refund(order={0};reason=damaged)", "We refunded order {0} because it arrived damaged."),
    ("refund(order={0};reason=cancelled)", "We refunded order {0} because you cancelled it."),
]
DELAYS = [
    ("delay(order={0};reason=wx)", "Order {0} is delayed by bad weather."),
    ("delay(order={0};reason=cs)", "Order {0} is delayed by a customs check."),
]
STATES = [
    ("tell(order={0};state=packed)", "Good news: order {0} is now packed."),
    ("tell(order={0};state=lost)", "We are sorry to say that order {0} is now lost."),
]
MIXED = [
    ("wait(order={0};why=fog)", "Order {0} waits for the fog to lift."),
    ("wait(order={0};why=ice)", "Order {0} waits until the ice has melted."),
    ("wait(order={0};why=cs)", "Order {0} waits at customs."),
]
CODES = {
    "in the text": (REFUNDS, "refund(order=7;reason=stolen)", "arrived you cancelled damaged"),
    "reworded": (DELAYS, "delay(order=7;reason=strike)", "bad weather customs check"),
    "the only one": (DELAYS[:1], "delay(order=7;reason=strike)", "bad weather"),
    "of two acts": (REFUNDS + DELAYS, "delay(order=7;reason=strike)", "bad customs you arrived"),
    "far from their words": (STATES, "tell(order=7;state=found)", "good news sorry packed lost"),
    "of both kinds": (MIXED, "wait(order=7;why=snow)", "lift melted customs"),
}


@pytest.mark.parametrize("case", CODES)
def test_each_code_keeps_its_wording_and_lends_none_to_a_new_one(case):
    templates, new, barred = CODES[case]
    model = trained(filled(templates, (11,), (12,)))
    mrs, texts = zip(*filled(templates, (35,)), strict=True)
    assert model.generate(mrs) == list(texts)
    ((output,),) = model.write([model.read(new)])
    assert not set(barred.split()) & set(output.raw.split())
    assert "7" in output.text
    assert new.rpartition("=")[2][:-1] in output.text
    assert output.doubts


def test_codes_are_found_though_no_two_rows_have_the_same_attributes():
    ways = {"card": "to your card", "bank": "by bank transfer"}
    extras = {"": "", ";day=Friday": " on Friday", ";to=Ann": ", Ann", ";ref=A1": " under A1"}
    pairs = [
        (f"pay(sum={n}{n};way={way}{extra})", f"You get {n}{n} {ways[way]}{extras[extra]}.")
        for n, (way, extra) in enumerate(zip(2 * ["card"] + 2 * ["bank"], extras, strict=True), 1)
    ]
    pairs.append(("pay(sum=9;way=cs;day=Sunday;to=Bo)", "You get 9 at the till on Sunday, Bo."))
    mrs, texts = zip(*pairs, strict=True)
    assert trained(pairs).generate(mrs) == list(texts)


def test_a_row_that_is_made_up_teaches_no_loose_end():
    templates = [
        ("sent(order={0};name=Bo{0};item=pot{0})", "Hi Bo{0}, pot{0} is sent. Your order is {0}."),
        ("sent(order={0};name=Bo{0})", "Hi Bo{0}, it is sent. Your order is {0}."),
    ]
    model = trained(filled(templates, *zip(range(10, 20))))
    assert model.generate(["sent(name=Al;item=mug)"]) == ["Hi Al, mug is sent."]


def test_a_yes_and_a_no_are_learned_from_single_rows():
    templates = [
        ("plant(name={0};toxic=yes)", "{0} will harm a cat."),
        ("plant(name={0};toxic=no)", "{0} is safe for pets."),
    ]
    mrs, texts = zip(*filled(templates, ("Yew",)), strict=True)
    assert trained(filled(templates, ("Ivy",))).generate(mrs) == list(texts)


AGREEMENT = {
    "a noun": (
        [
            ("hold(days=1)", "We keep it for 1 day."),
            ("hold(days=3)", "We keep it for 3 days."),
            ("hold(days=5)", "We keep it for 5 days."),
        ],
        {"hold(days=14)": "We keep it for 14 days."},
    ),
    "a verb": (
        [
            ("ship(item=mug)", "Your mug has shipped."),
            ("ship(item=pan;item=pot)", "Your pan and pot have shipped."),
            ("ship(item=cup;item=jug)", "Your cup and jug have shipped."),
        ],
        {"ship(item=bowl)": "Your bowl has shipped."},
    ),
    "at a distance": (
        [
            ("due(count=1)", "1 of the books that you borrowed is due."),
            ("due(count=6)", "6 of the books that you borrowed are due."),
        ],
        {"due(count=1 200)": "1 200 of the books that you borrowed are due."},
    ),
    "of two values": (
        [
            ("stay(guests=1;nights=3)", "A room for 1 guest, 3 nights."),
            ("stay(guests=2;nights=1)", "A room for 2 guests, 1 night."),
            ("stay(guests=4;nights=5)", "A room for 4 guests, 5 nights."),
        ],
        {"stay(guests=1;nights=1)": "A room for 1 guest, 1 night."},
    ),
    "three forms": (
        [(f"mam(pocet={n})", f"Zbývá {n} {word}.") for n, word in [(1, "den"), (3, "dny")]]
        + [("mam(pocet=8)", "Zbývá 8 dnů.")],
        {"mam(pocet=4)": "Zbývá 4 dny.", "mam(pocet=1 million)": "Zbývá 1 million dnů."},
    ),
}


@pytest.mark.parametrize("case", AGREEMENT)
def test_agreement_is_learned_from_single_rows(case):
    pairs, new = AGREEMENT[case]
    expected = dict(pairs) | new
    assert trained(pairs).generate(list(expected)) == list(expected.values())


@pytest.mark.parametrize(
    ("lead", "other", "expected"),
    [
        ("No,", "It will be cold in {0}.", "No, it will be cold in Ely."),
        ("Sorry:", "I expect frost in {0}.", "Sorry: I expect frost in Ely."),
        ("No,", "{0} will be cold.", "No, Ely will be cold."),
    ],
)
def test_an_act_that_leads_into_another_does_so_in_a_new_combination(lead, other, expected):
    templates = [("no() dry(city={0})", lead + " it won't rain in {0}."), ("cold(city={0})", other)]
    model = train(corpus_of(filled(templates, *zip(TOWNS))), WHOLE, jobs=1)
    ((output,),) = model.write([model.read("no() cold(city=Ely)")])
    assert not any("(act)" in doubt for doubt in output.doubts)
    assert model.generate(["no() cold(city=Ely)", "no()", "dry(city=Ely)"]) == [
        expected,
        lead[:-1] + ".",
        "It won't rain in Ely.",
    ]


RARE_ROWS = {
    "a word that is mostly another attribute's": (
        ("delay(order={0};cause=storm {0}0)", "Order {0} is delayed by storm {0}0."),
        ("refund(order={0};day=Friday)", "We refunded order {0}. It will reach you by Friday."),
    ),
    "a word that seldom ends a sentence": (
        ("delay(order={0};cause=storm {0}0)", "Order {0} is delayed by storm {0}0."),
        ("ready(order={0})", "Order {0} is ready, so please come by."),
    ),
    "a phrase that is said twice": (
        ("delay(order={0};cause=storm {0}0)", "Order {0} is delayed by storm {0}0."),
        ("ready(order={0})", "We will let you know of order {0} and we will let you pay later."),
    ),
}


@pytest.mark.parametrize("case", RARE_ROWS)
def test_no_rule_bars_the_wording_of_a_rare_act(case):
    common, rare = RARE_ROWS[case]
    others = filled([("ship(order={0})", "Order {0} is on its way.")], *zip(range(50, 90)))
    model = trained(filled([common], *zip(range(10, 50))) + others + filled([rare], (99,)))
    ((mr, text),) = filled([rare], (7,))
    assert model.generate([mr]) == [text]


def test_a_model_writes_for_mrs_that_are_given_as_text():
    model = trained(filled([("go(to={0})", "Go to {0}.")], *zip(TOWNS)))
    assert [found[0].text for found in model.write(["go(to=Ely)", "go(to=Hull)"])] == [
        "Go to Ely.",
        "Go to Hull.",
    ]
    with pytest.raises(InputError):
        model.write(["go(to=Ely"])
    with pytest.raises(TypeError, match="takes a list of inputs"):
        model.write("go(to=Ely)")


def test_many_short_sentences_do_not_crowd_out_the_commonest():
    common = "Can I help you with anything else at all today?"
    texts = 20 * [common] + 4 * ["Is there more that I can help you with?"]
    texts += [f"{a} {b}?" for a in ("Any", "More", "Other", "New", "Further") for b in WISHES]
    clone = train(corpus_of([("more()", text) for text in texts]), {**WHOLE, "epochs": 0}, jobs=1)
    assert clone.generate(["more()"]) == [common]


def test_a_line_break_between_two_acts_comes_back():
    templates = [("hi(name={0}) due(day={1})", "Hello {0}.\nYour parcel comes on {1}.")]
    model = trained(filled(templates, *zip(TOWNS, DAYS, strict=True)))
    mr = "hi(name=Ely) due(day=Monday)"
    assert model.generate([mr]) == ["Hello Ely.\nYour parcel comes on Monday."]


def test_a_common_input_of_sf_hotel_gets_a_whole_sentence(real_data):
    model = train("sf-hotel", {"checker.name": "none", "epochs": 0}, jobs=1)
    (text,) = model.generate(["?reqmore()"])
    assert text == "can i help you with anything else"
