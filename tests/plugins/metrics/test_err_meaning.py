"""Faults that finding each value somewhere in the text does not show."""

import itertools

import attrs
import pytest

from il_nlg.core import Row, open_corpus
from il_nlg.plugins.metrics.err.rate import Err
from il_nlg.plugins.nlg import parse_mr

TOWNS = ("Ely", "Bath", "Hull", "Wells")


def pairs(mr, text, *columns):
    return [(mr.format(*row), text.format(*row)) for row in zip(*columns, strict=True)]


def journeys(mr, text):
    return pairs(mr, text, *zip(*itertools.permutations(TOWNS, 2), strict=True))


@pytest.mark.parametrize(
    ("mr", "right", "wrong"),
    [
        ("forecast(low=7)", "The low is 7 degrees.", "The low is -7 degrees."),
        ("forecast(low=7)", "The low is seven degrees.", "The low is minus 7 degrees."),
        ("forecast(low=-7)", "The low is −7.", "The low is 7."),
        ("bill(sum=$40)", "You owe $40.00.", "You owe -$40."),
        ("meet(hour=7)", "Meet at 7pm.", "Meet at 7:30."),
        ("runway(length=1219.0)", "It is 1,219 long.", "It is 1,219.5 long."),
        ("book(day=22)", "On the 22nd.", "On the 2nd."),
        ("open(date=2020-06-15)", "It opened on June 15th, 2020.", "It opened on 15 July 2020."),
    ],
)
def test_a_number_may_be_respelt_but_not_changed(faults, mr, right, wrong):
    assert faults(mr, right) == []
    [fault] = faults(mr, wrong, right)
    assert fault.startswith(("contradicted", "left out"))


def test_a_number_from_nowhere_is_invented(faults):
    assert faults("i(name=Oak)", "Oak has 12 rooms.", "Oak has rooms.") == ["invented: 12"]


def test_numbers_dates_and_endings_follow_the_language_of_the_texts(faults):
    train = [
        *pairs("f(n={})", "Mám {1} pokoje.", "234", ("dva", "tři", "čtyři")),
        *pairs(
            "f(town={})", "Je v {1}.", ("Brno", "Ostrava", "Plzeň"), ("Brně", "Ostravě", "Plzni")
        ),
        ("f(date=2001-03-04)", "Od 4. března 2001."),
    ]
    mr, right = "f(n=5;town=Praha;date=2020-06-15)", "V Praze mám pět pokojů od 15. června 2020."
    assert faults(mr, right, train=train) == []
    assert len(faults(mr, "V Brně mám šest pokojů od 15. května 2020.", right, train=train)) == 3


@pytest.mark.parametrize(
    ("mr", "text", "taught"),
    [
        ("go(from={};to={})", "The train goes from {} to {}.", False),
        ("go(from={};to={})", "The train goes from {} to {}.", True),
        ("win(a={};b={})", "Gestern hat {} gegen {} gewonnen.", True),
        ('{{"triples": [["{}", "isPartOf", "{}"]]}}', "{} belongs to {} now.", True),
    ],
)
def test_values_in_each_others_places_are_swapped(faults, mr, text, taught):
    train = journeys(mr, text) if taught else []
    mr, right = mr.format("Leeds", "York"), text.format("Leeds", "York")
    assert faults(mr, right, train=train) == []
    [fault] = faults(mr, text.format("York", "Leeds"), right, train=train)
    assert fault.startswith("swapped")


def test_another_order_of_the_phrases_is_no_swap(faults):
    train = journeys("go(start={};end={})", "The train goes from {} to {}.")
    assert faults("go(start=Leeds;end=York)", "A train goes to York from Leeds.", train=train) == []


@pytest.mark.parametrize(
    ("act", "denial", "claim"),
    [
        ("inform_no_match", "There are no inns in {}.", "There are many inns in {}."),
        ("empty", "We found nothing in {}.", "We found a lot in {}."),
        ("no_result", "Es gibt kein Hotel in {}.", "Es gibt viele Hotels in {}."),
    ],
)
def test_an_act_that_denies_must_be_heard_to(faults, act, denial, claim):
    towns = TOWNS * 3
    train = pairs(act + "(area={})", denial, towns) + pairs("inform(area={})", claim, towns)
    mr, right = f"{act}(area=York)", denial.format("York")
    assert faults(mr, right, train=train) == []
    assert faults(mr, claim.format("York"), right, train=train) == [f"left out: {act}()"]


def test_a_value_must_not_be_denied_without_cause(faults):
    found = faults("inform(area=York)", "There are no inns in York.", "There are inns in York.")
    assert found == ["contradicted: area=York"]


def inns(yes, no):
    """Texts for two yes/no attributes, of which `x1` is named in none."""
    return [
        (f"i(name={name};{attribute}={value})", text.format(name, thing))
        for name in TOWNS
        for attribute, thing in (("serves_alcohol", "alcohol"), ("x1", "tennis"))
        for value, text in (("True", yes), ("False", no))
    ] + pairs("i(name={})", "{} is nice.", TOWNS)


@pytest.mark.parametrize(
    ("yes", "no"),
    [
        ("{} offers {}.", "{} does not offer {}."),
        ("{} propose du {}.", "{} ne propose pas de {}."),
        ("{} má {}.", "{} nemá {}."),
    ],
)
@pytest.mark.parametrize(("attribute", "thing"), [("serves_alcohol", "alcohol"), ("x1", "tennis")])
def test_the_words_for_yes_and_no_are_learned(faults, yes, no, attribute, thing):
    train, texts = (
        inns(yes, no),
        {"True": yes.format("Oak", thing), "False": no.format("Oak", thing)},
    )
    for value, said in itertools.product(texts, texts):
        expected = [f"contradicted: {attribute}={value}"] * (value != said)
        mr = f"i(name=Oak;{attribute}={value})"
        assert faults(mr, texts[said], texts[value], train=train) == expected
    assert faults("i(name=Oak)", texts["True"], "Oak is nice.", train=train) != []


def test_a_yes_that_people_often_omit_may_be_omitted_but_not_denied(faults):
    train = pairs("i(name={};wifi=yes)", "{} is nice.", TOWNS)
    train += pairs("i(name={};wifi=no)", "{} has no wifi.", TOWNS)
    mr, right = "i(name=Oak;wifi=yes)", "Oak is nice."
    assert faults(mr, right, train=train) == []
    assert faults(mr, "Oak has no wifi.", right, train=train) == ["contradicted: wifi=yes"]


def test_a_long_run_of_brackets_gets_a_verdict(faults):
    assert faults("i(name=Oak)", "(" * 20_000 + "Oak", "Oak is nice.") == []


@pytest.mark.parametrize(
    ("output", "left_out"),
    [
        ("(name: Oak Inn, food: thai)", 2),
        ("(Oak Inn, thai)", 2),
        ("inform(name='Oak Inn';food=thai)", 2),
        ("name[Oak Inn], food[thai]", 2),
        ("Oak Inn is good. ( food: thai )", 1),
        ("Oak Inn (which serves thai food) is good.", 0),
    ],
)
def test_an_item_that_is_only_listed_in_brackets_is_left_out(faults, output, left_out):
    found = faults("inform(name='Oak Inn';food=thai)", output, "Oak Inn serves thai food.")
    assert [fault.split(":")[0] for fault in found] == ["left out"] * left_out


def test_brackets_may_be_part_of_a_value(faults):
    assert faults("i(phone='(415) 555';town='Ely (Fens)')", "Ring (415) 555 in Ely (Fens).") == []


def test_each_of_several_acts_must_be_said(faults):
    parts = {
        "offer(name={})": "Try {}.",
        "request(time)": "When will you come?",
        "request(size)": "How many are you?",
        "req_more()": "Anything else?",
    }
    train = [
        (" ".join(acts).format(town), " ".join(map(parts.get, acts)).format(town))
        for town in TOWNS
        for size in (1, 2)
        for acts in itertools.combinations(parts, size)
    ]
    mr, right = (
        "offer(name=Oak) request(time) req_more()",
        "Try Oak. When will you come? Anything else?",
    )
    assert faults(mr, right, train=train) == []
    found = faults(mr, "Try Oak. How many are you?", right, train=train)
    assert found == ["left out: time", "left out: req_more()"]


def test_an_entity_of_several_triples_may_be_named_once_or_again(faults):
    mr = '{"triples": [["Café_Oak", "city", "Ely"], ["Ely", "country", "Wales"]]}'
    right = "Cafe Oak is in Ely, Wales."
    assert faults(mr, "Cafe Oak is in Ely, and Ely is in Wales.", right) == faults(mr, right) == []
    assert faults(mr, "Café Oak is in Ely.", right) == ["left out: country=Wales"]


def test_the_share_of_unjudged_items_is_reported(corpus_of, measure):
    rows = [(f"i(name={town};code=k{n % 2})", f"{town} is nice.") for n, town in enumerate(TOWNS)]
    corpus = corpus_of([*rows, ("i(name=Oak;town=York)", "Oak is in York.")])
    assert measure("unjudged", corpus, [""] * 5) == 40
    assert measure("err", corpus, [""] * 5) == 100


REAL = {
    "sf-hotel": [
        ("inform_no_match(area=soma)", "there are many hotels in soma", 1),
        ("inform_no_match(area=soma)", "there are no hotels in soma", 0),
        ("inform(name=oak;dogsallowed=none)", "oak allows dogs", 1),
        ("inform(name=oak;hasinternet=none)", "oak does not have internet", 1),
        ("inform(name=oak;hasinternet=dont_care)", "oak has internet", 1),
        ("inform(name=oak;dogsallowed=none)", "i do not know whether oak allows dogs", 0),
        (
            "inform(name=oak;dogsallowed=no;acceptscreditcards=yes)",
            "oak does not allow dogs they accept credit cards",
            0,
        ),
    ],
    "dstc8-restaurants": [
        ("inform(serves_alcohol=True)", "They do not have alcohol.", 1),
        ("inform(has_live_music=False)", "Yes, they have live music.", 1),
        ("inform(serves_alcohol=True)", "Yes, they do.", 0),
        ("inform(serves_alcohol=True)", "No, they don't.", 1),
        ("notify_failure()", "Your reservation has been made.", 1),
        ("notify_success()", "Sorry, I was unable to make the reservation.", 1),
    ],
    "bagel": [
        (
            "inform(name=X1;area=riverside;food=French)",
            "(name: X1, area: riverside, food: French)",
            3,
        ),
    ],
}


@pytest.mark.parametrize("name", REAL)
def test_faults_in_the_real_corpora(real_data, name):
    corpus, cases = open_corpus(name), REAL[name]
    # Each wrong text is its own reference too, which must not teach ERR to accept it.
    probe = [Row(parse_mr(mr), text) for mr, text, _ in cases]
    corpus = attrs.evolve(corpus, splits={**corpus.splits, "probe": probe})
    found = Err().faults(corpus, "probe", [text for _, text, _ in cases])
    assert [len(some) for some in found] == [count for *_, count in cases], found
