import itertools
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from il_nlg.core import open_corpus
from il_nlg.experiments.benchmarks.quality.planted_faults import verdicts
from il_nlg.plugins.metrics.err.rate import Err
from il_nlg.plugins.nlg import Protocol

SIGNALS = {"wifi": ("wifi",), "parking": ("parking",), "pool": ("pool",), "dogs": ("dogs",)}


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("oak inn serves thai food", []),
        ("Oak Inn's food is Thai.", []),
        ("oak inn serves food", ["left out: food=thai"]),
        ("soak inn serves thailand", ["left out: name=oak inn", "left out: food=thai"]),
        ("oak inn serves thai thai food", ["repeated: thai"]),
        ("oak inn serves greek food", ["contradicted: food=thai"]),
        ("oak inn serves thai food by the mill", ["invented: the mill"]),
    ],
)
def test_each_kind_of_fault(faults, output, expected):
    train = [("inform(name=elm;food=greek;near='the mill')", "elm , by the mill , is greek")]
    mr = "inform(name='oak inn';food=thai)"
    assert faults(mr, output, "oak inn serves thai food", train=train) == expected


def test_the_rate_is_faults_over_values(corpus_of, measure):
    corpus = corpus_of([("a[one], b[two], c[dontcare]", "one two"), ("a[six], b[ten]", "six ten")])
    assert measure("err", corpus, ["one two", "six ten"]) == 0
    assert measure("err", corpus, ["one", "six ten"]) == 25
    assert measure("err", corpus, ["", ""]) == 100


@pytest.mark.parametrize(
    ("mr", "right", "wrong"),
    [
        (
            "name[Raja Indian Cuisine], food[Indian]",
            "Raja Indian Cuisine is Indian.",
            "Raja Indian Cuisine is good.",
        ),
        ("eco rating[a]", "It is a set with an eco rating of A.", "It is a set."),
        ("grade[a+]", "It has grade a+", "It has grade a++"),
        (
            "price[moderate]",
            "Prices are moderate, and it is moderately busy.",
            "It is moderately busy.",
        ),
        ("hours[5]", "It lasts 5.", "It lasts 3.5 or 5.5."),
        ("नाम[राम]", "राम यहाँ है", "रामू यहाँ है"),
        ("power[44 watt]", "It draws 44 watts.", "It draws 144 watts."),
        ("extras[remote and stand]", "It has a stand and a remote.", "It has a remote."),
    ],
)
def test_a_value_is_found_only_where_it_stands_as_itself(faults, mr, right, wrong):
    assert faults(mr, right) == []
    assert faults(mr, wrong, right)[0].startswith(("left out", "contradicted"))


def test_a_longer_value_is_another_value(faults):
    train = [("os[os 8 pro]", "it runs os 8 pro")]
    assert faults("os[os 8]", "on os 8 pro", "on os 8", train=train) == ["contradicted: os=os 8"]


@pytest.mark.parametrize(
    ("act", "text", "yes", "no"),
    [
        ("inform", "It has wifi.", "wifi", ""),
        ("inform", "It has no wifi, parking or pool.", "", "wifi parking pool"),
        ("inform", "It has wifi, parking and a pool.", "wifi parking pool", ""),
        ("inform", "It has wifi but no parking or pool.", "wifi", "parking pool"),
        ("inform", "It doesn't allow dogs or have wifi.", "", "dogs wifi"),
        ("inform", "It does not allow dogs and has wifi.", "wifi", "dogs"),
        ("inform", "It has neither wifi nor parking. It allows dogs.", "dogs", "wifi parking"),
        ("inform", "It has no wifi and dogs are allowed.", "dogs", "wifi"),
        ("inform", "It has wifi and dogs are not allowed.", "wifi", "dogs"),
        (
            "inform",
            "Dogs and parking are not allowed, but there is a pool.",
            "pool",
            "dogs parking",
        ),
        ("inform", "A place without wifi, with parking.", "parking", "wifi"),
        ("inform", "It does not come with wifi.", "", "wifi"),
        ("inform", "it does not allow dogs they offer parking", "parking", "dogs"),
        ("inform", "there is no pool we have wifi", "wifi", "pool"),
        ("inform", "Why not try its pool?", "pool", ""),
        ("inform", "I don't think they have wifi.", "", "wifi"),
        ("inform", "It is not only cheap, it has free wifi.", "wifi", ""),
        ("inform", "If you do not care about price, it has a pool.", "pool", ""),
        ("inform_only_match", "The only match for cheap, no wifi and north is Oak.", "", "wifi"),
        ("inform_only_match", "There is no place for dogs but Oak.", "dogs", ""),
        ("inform_no_match", "There is no place for dogs.", "dogs", ""),
        ("inform_no_match", "I can't find any that do not allow dogs.", "", "dogs"),
        ("inform_only_match", "It is the only one with no pool.", "", "pool"),
    ],
)
def test_a_flip_of_any_one_value_is_found(faults, act, text, yes, no):
    truth = {**dict.fromkeys(yes.split(), "yes"), **dict.fromkeys(no.split(), "no")}
    for flipped in (None, *truth):
        values = truth | ({flipped: "no" if truth[flipped] == "yes" else "yes"} if flipped else {})
        mr = f"{act}({';'.join(map('='.join, values.items()))})"
        expected = [f"contradicted: {flipped}={values[flipped]}"] if flipped else []
        assert faults(mr, text, protocol=Protocol(signals=SIGNALS)) == expected


@pytest.mark.parametrize(
    ("mr", "text", "expected"),
    [
        ("wifi[yes]", "It is nice.", ["left out: wifi=yes"]),
        ("wifi[yes]", "It has wifi and has wifi.", ["repeated: wifi"]),
        ("wifi[yes]", "It has wifi and a pool.", ["invented: pool"]),
        ("wifi[yes]", "You don't care about wifi.", ["contradicted: wifi=yes"]),
        ("wifi[yes]", "You don't care about price and wifi.", ["contradicted: wifi=yes"]),
        ("wifi[yes]", "You don't care about price and want wifi.", []),
        ("wifi[dontcare]", "You don't care about wifi.", []),
        ("select(wifi=yes;wifi=no)", "With or without wifi?", []),
    ],
)
def test_other_faults_of_yes_and_no(faults, mr, text, expected):
    train = [("pool[yes]", "It has a pool.")]
    assert faults(mr, text, protocol=Protocol(signals=SIGNALS), train=train) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Oak is a pricey, poorly rated restaurant for adults.", []),
        ("Oak has high prices and one star. Children are not welcome.", []),
        ("Oak is not cheap and not kid-friendly, with a low customer rating.", []),
        (
            "Oak has a low price and high rating, and is family friendly.",
            ["pricerange=high", "customer rating=low", "familyfriendly=no"],
        ),
        (
            "Oak has a high rating and is not for families.",
            ["pricerange=high", "customer rating=low"],
        ),
    ],
)
def test_keywords_apply_to_any_corpus_with_the_attributes_of_e2e(faults, text, expected):
    mr = "name[Oak], priceRange[high], customer rating[low], familyFriendly[no]"
    assert [fault.split(": ")[1] for fault in faults(mr, text)] == expected


def test_bagel_placeholders_may_be_bare(faults):
    arguments = {"reference": "X1 is by X2.", "protocol": Protocol("bagel")}
    assert faults("i(name=X1,near=X2)", "X is by X.", **arguments) == []
    assert faults("i(name=X1,near=X2)", "X is good.", **arguments) == ["left out: near=X2"]


def german():
    """`code` is never said, and nothing in the texts tells the two values of `hund` apart."""
    wlan, preis = {"yes": "mit WLAN", "no": "ohne WLAN"}, {"tief": "billig", "hoch": "teuer"}
    choices = itertools.product(
        ("Adler", "Linde", "Krone", "Post"), wlan, preis, ("yes", "no"), "12"
    )
    return [
        (
            f"name[{name}], wlan[{w}], preis[{p}], hund[{hund}], code[c{code}]",
            f"{name} ist {preis[p]} und kommt {wlan[w]}.",
        )
        for name, w, p, hund, code in choices
    ]


def test_wordings_are_learned_in_any_language_and_the_rest_is_not_judged(faults, corpus_of):
    mr, right = (
        "name[Post], wlan[no], preis[tief], hund[no], code[c1]",
        "Post ist billig, ohne WLAN.",
    )
    assert faults(mr, right, train=german()) == []
    assert faults(mr, "Post kommt mit WLAN.", right, train=german()) == [
        "contradicted: wlan=no",
        "left out: preis=tief",
    ]
    assert Err().signature(corpus_of(german())) == "err:v2-learned|err-skips:code,hund"


def test_an_attributes_own_name_is_a_signal_even_in_a_few_rows(faults):
    train = [("name[Elm], has wifi[no]", "Elm has no wifi."), ("name[Ash]", "Ash has rooms.")]
    found = faults("name[Oak], has wifi[yes]", "Oak lacks wifi.", "Oak has wifi.", train=train)
    assert found == ["contradicted: has wifi=yes"]


WORDS = "no not non and or , . with that is are allowed free care wifi dogs _ oak 's n't +"


@given(
    st.lists(st.sampled_from(WORDS.split()), max_size=8), st.sampled_from(["a", "no_match", "only"])
)
def test_any_string_of_words_gets_a_verdict(faults, words, act):
    found = faults(f"{act}(wifi=no)", " ".join(words), "No wifi.", Protocol(signals=SIGNALS))
    assert ("left out: wifi=no" in found) == ("wifi" not in words)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["demo", "sf-hotel", "tv", "bagel", "e2e", "dstc8-restaurants"])
def test_planted_faults_are_found_and_peoples_texts_mostly_pass(request, name):
    if name != "demo":
        request.getfixturevalue("real_data")
    shares = {
        kind: fmean(bool(faults) for _, faults in cases)
        for kind, cases in verdicts(open_corpus(name), "valid", rounds=1, texts=250).items()
    }
    # Many writers of E2E, and some of tv, did leave values out.
    assert shares.pop("people's texts") < {"e2e": 0.4, "tv": 0.11}.get(name, 0.08)
    assert shares.pop("items added to the MR") > 0.85
    assert len(shares) >= 3
    assert min(shares.values()) > 0.9
