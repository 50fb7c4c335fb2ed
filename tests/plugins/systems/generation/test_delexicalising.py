"""Which values become placeholders, where they are found, and how they are filled in again."""

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from il_nlg.core import Corpus, InputError, Row, configure, train
from il_nlg.plugins.nlg import MR, Item
from tests.ferries import WHOLE, corpus_of, ferry_pairs


def learned(pairs, **options):
    corpus = corpus_of(pairs)
    settings = configure(corpus, {"preset": "paper", "system": options, **WHOLE})[1]
    system = settings.build("system")
    instances = system.learn(corpus.splits["train"], settings.build("aligner"), 0)
    return system, {" ".join(instance.reference.words) for instance in instances}


@pytest.mark.parametrize(
    ("mr", "text", "expected"),
    [
        (
            "name[Raja Indian Cuisine], food[Indian]",
            "Raja Indian Cuisine has Indian food.",
            "<name> has <food> food",
        ),
        ("say(grade=a)", "An a+ lamp beats grade a", "an a+ lamp beats grade <grade>"),
        (
            "say(price=moderate)",
            "Moderately lit, moderate in price",
            "moderately lit , <price> in price",
        ),
        (
            "say(ports=4)",
            "A 4.5 kg box of 14 with 4 ports",
            "a 4.5 kg box of 14 with <ports> ports",
        ),
        ("say(name=Oak)", "Oak's door", "<name> 's door"),
        ("say(a=x;a=y)", "y then x", "<a> then <a>"),
        ("say(place='दिल्ली')", "यह दिल्ली में है", "यह <place> में है"),
    ],
)
def test_a_value_is_found_only_where_it_stands_as_itself(mr, text, expected):
    assert expected in learned([(mr, text)])[1]


def test_neighbours_tell_the_value_a_from_the_article():
    pairs = [(f"say(grade={g})", f"It is a lamp of grade {g} today") for g in "abcd"]
    assert learned(pairs)[1] == {"it is a lamp of grade <grade> today"}


def test_kinds_are_learned_and_can_be_overridden():
    kinds = learned(list(ferry_pairs()))[0].describe()
    assert kinds["size"] == {"s": "constant", "xl": "constant"}
    assert kinds["cafe"] == {"yes": "yes/no", "no": "yes/no"}
    assert set(kinds["pier"].values()) == {"verbatim", "empty"}
    overridden = learned(list(ferry_pairs()), constants=["pier"])[0].describe()
    assert overridden["pier"]["old quay"] == "constant"
    with pytest.raises(InputError, match=r"unknown attribute 'peir' \(did you mean 'pier'"):
        learned(list(ferry_pairs()), constants=["peir"])


def test_a_list_is_split_only_if_writers_split_it():
    lists = [(a, b) for a in ("jazz", "folk", "pop") for b in ("soul", "punk", "ska")]
    split = [(f"play(styles[{a}, {b}])", f"We play {a} and {b}.") for a, b in lists]
    whole = [(f"play(styles[{a}, {b}])", f"We play {a}, {b}.") for a, b in lists]
    assert learned(whole)[1] == {"we play <styles>"}
    assert train(corpus_of(split)).generate(["play(styles[dub, opera])"]) == [
        "We play dub and opera."
    ]


def test_inflected_forms_are_used_where_they_were_seen():
    towns = {"Praha": "Praze", "Ostrava": "Ostravě", "Opava": "Opavě", "Jihlava": "Jihlavě"}
    pairs = [(f"rain(town={town})", f"Prší v {form}.") for town, form in towns.items()]
    pairs += [(f"sun(town={town})", f"{town} má slunce.") for town in towns]
    mrs = ["rain(town=Praha)", "sun(town=Praha)", "rain(town=Brno)"]
    assert train(corpus_of(pairs)).generate(mrs) == [
        "Prší v Praze.",
        "Praha má slunce.",
        "Prší v Brno.",
    ]


def test_articles_and_suffixes_follow_the_value():
    pairs = [
        (f"sell(one={a};many={b})", f"the shop has a {a} and two {b} -s")
        for a in ("pen", "cup")
        for b in ("hat", "mug")
    ]
    mr = ["sell(one=umbrella;many=brush)", "sell(one=uniform;many=battery)"]
    assert train(corpus_of(pairs)).generate(mr) == [
        "the shop has an umbrella and two brushes",
        "the shop has a uniform and two batteries",
    ]
    plain = train(corpus_of(pairs), {"system.english": "off"})
    assert plain.generate(mr[:1]) == ["the shop has a umbrella and two brush -s"]


VALUE = st.text("abcXYZ09é <>,.'+-_", min_size=1, max_size=12).map(lambda v: " ".join(v.split()))


@settings(max_examples=40)
@given(VALUE, VALUE)
def test_refilling_undoes_delexicalising(first, second):
    assume(first.strip(",.") and second.strip(",.") and first.lower() not in second.lower())
    assume(second.lower() not in first.lower())
    mr, text = MR("go", (Item("from", first), Item("to", second))), f"Jdi {first} ku {second} teď!"
    model = train(Corpus("one", "generation", {"train": [Row(mr, text)]}), {"epochs": 0})
    assert model.generate([mr]) == [text]
    other = MR("go", (Item("from", "Q"), Item("to", "W")))
    assert model.generate([other]) == ["Jdi Q ku W teď!"]


@pytest.mark.parametrize(("words", "warned"), [(300, False), (301, True)])
def test_a_phrase_that_would_be_cut_gets_a_warning(words, warned, caplog):
    learned([("tell()", " ".join(f"w{n}" for n in range(words)))])
    assert ("301 words for an act alone, but a phrase is cut after 300" in caplog.text) == warned
