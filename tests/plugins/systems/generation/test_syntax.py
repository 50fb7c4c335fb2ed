import random
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from il_nlg.core import InputError
from il_nlg.plugins.nlg import (
    MR,
    SUBJECT,
    Acts,
    Item,
    Triple,
    Triples,
    format_mr,
    meaning_of,
    parse_mr,
    parts_of,
)

SYNTAXES = ("semicolons", "commas", "brackets", "json")


def mr(act, *items):
    return MR(act, tuple(Item(*item.split("=", 1)) for item in items))


@pytest.mark.parametrize(
    "text",
    [
        "offer(pier='North Dock';cafe=yes)",
        'offer(pier="North Dock",cafe=yes)',
        " Offer ( PIER = North  Dock , cafe = yes ) \r\n",
        "\ufeffoffer(pier=‘North Dock’; cafe=“yes”;)",
        "offer(pier[North Dock], cafe[yes])",
        "offer(pier[North Dock] cafe[yes])",
        '{"act": "offer", "pier": "North Dock", "cafe": true}',
        '{"offer": {"pier": "North Dock", "cafe": "yes"}}',
        '{"act": "offer", "attributes": {"pier": ["North Dock"], "cafe": "yes"}}',
        '{"Intent": "offer", "slots": [["pier", "North Dock"], ["cafe", "yes"]]}',
    ],
)
def test_every_syntax_gives_the_same_mr(text):
    assert parse_mr(text) == mr("offer", "pier=North Dock", "cafe=yes")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("offer ( pier = north dock )", mr("offer", "pier=north dock")),
        ("?more()", mr("?more")),
        ("?ask(pier, day)", mr("?ask", "pier", "day")),
        ("ask(pier=,day='')", mr("ask", "pier", "day")),
        ("pick(day=mon;day=tue)", mr("pick", "day=mon", "day=tue")),
        (
            "a(hull=red , white stripe;length=3.5 m)",
            mr("a", "hull=red , white stripe", "length=3.5 m"),
        ),
        ("a(fare=1,200, pier=Quay (old))", mr("a", "fare=1,200", "pier=Quay (old)")),
        ("a(pier='O'Neil's';crew=the boys')", mr("a", "pier=O'Neil's", "crew=the boys'")),
        ("a(note='x;y=z, (w')", mr("a", "note=x;y=z, (w")),
        (r'a(b="say \"hi\", go",c="C:\dir")', mr("a", 'b=say "hi", go', r"c=C:\dir")),
        ("a(b[y, z], c[])", mr("a", "b=y, z", "c")),
        ("Guest Rating[5 [of 5]], x[a (b]", mr("", "guest rating=5 [of 5]", "x=a (b")),
        ('{"day": ["mon", "tue"], "fare": 4.50}', mr("", "day=mon", "day=tue", "fare=4.50")),
        ('{"day": "mon", "day": "tue", "pier": null}', mr("", "day=mon", "day=tue", "pier")),
        ("сказать(место=Cafe\u0301)", mr("сказать", "место=Café")),
    ],
)
def test_odd_values(text, expected):
    assert parse_mr(text) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" ", "is empty"),
        ("()", "is empty"),
        ("the ferry leaves, at noon", "expected act"),
        ("offer(pier=x", "do not pair up"),
        ("pier[x", "do not pair up"),
        ("offer(pier='x;day=y)", "quote"),
        ("offer(pier='x' day='y')", "separator"),
        ("offer(pier=x day=y)", "separator"),
        ("offer(=x)", "missing name"),
        ("offer(pier=x,day)", "'day' may be an attribute or part of a value"),
        ("offer(pier=x) ask(day", "do not pair up"),
        ("offer(pier=x) ask(day=mon,am)", "'am' may be an attribute"),
        ("offer(pier=x), day[mon]", "malformed"),
        ('{"act": ["offer", "ask"], "pier": "x"}', "belong to 'offer'"),
        ('{"offer": {}, "ask": {}, "pier": "x"}', "belong to 'offer'"),
        ("[]", "is empty"),
        ('{"triples": [["a", "b", "c"], ["a", "b"]]}', "triple 2 must be"),
        ('{"triples": [["a", "b", " "]]}', "triple 1 must be"),
        ("a() " * 101, "limit of 100 acts"),
        (("a(" + "b;" * 51 + ")") * 2, "102 attributes"),
        ('{"pier": "x"', "as JSON"),
        ('{"act": "a", "pier": [["x"]]}', "nested"),
        ("a(b=\0)", "not a character"),
        ('{"a": "\\ud800"}', "no character"),
        ("a(b=" + "x" * 10_000 + ")", "limit of 10,000"),
        ("a(" + "b;" * 101 + ")", "limit of 100"),
        ("a" + "[" * 11 + "]" * 11, "limit on nested brackets"),
        ('{"a":' * 1500, "limit of 10 levels"),
    ],
    ids=lambda value: value[:30],
)
def test_faults_are_named(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_mr(text)


@pytest.mark.parametrize(
    "text",
    [
        *(f"inform(name='Oak Inn'){gap}request(time)" for gap in (" ", "", " & ", "@", ", ", ";")),
        "inform ( name = Oak Inn ) @ request ( time = ? )",
        "inform(name[Oak Inn]) and request(time[])",
        '[{"act": "inform", "name": "Oak Inn"}, {"request": {"time": "?"}}]',
        '{"inform": {"name": "Oak Inn"}, "request": {"time": ""}}',
        '{"acts": [{"act": "INFORM", "slot": "name", "values": ["Oak Inn"]},'
        ' {"act": "REQUEST", "slot": "time", "values": []}]}',
    ],
)
def test_every_spelling_of_several_acts(text):
    assert parse_mr(text) == Acts((mr("inform", "name=Oak Inn"), mr("request", "time")))
    assert format_mr(parse_mr(text)) == "inform(name='Oak Inn') request(time)"


def test_one_act_stays_an_mr():
    assert parse_mr('[{"act": "bye"}]') == mr("bye")
    assert parse_mr("a(b='x) & c(y')") == mr("a", "b=x) & c(y")
    assert parse_mr("a(b=Lido (north) and Pier (old))") == mr("a", "b=Lido (north) and Pier (old)")
    assert parse_mr("a(b=x (y) z (w)) c()") == Acts((mr("a", "b=x (y) z (w)"), mr("c")))


@pytest.mark.parametrize(
    "text",
    [
        '{"triples": [["Oak_Inn", "location", "Ely"]]}',
        '[["Oak_Inn", "location", "Ely"]]',
        '["Oak_Inn | location | Ely"]',
        '{"triples": [{"subject": "Oak_Inn", "predicate": "location", "object": "Ely"}]}',
    ],
)
def test_every_spelling_of_triples(text):
    assert parse_mr(text) == Triples((Triple("Oak_Inn", "location", "Ely"),))


def test_triples_are_parted_by_subject_and_spelt_as_text():
    triples = parse_mr(
        r"""[["Oak_Inn", "cityServed", "Ely,_Fens"], ["Ely,_Fens", "ICAO_Code", "\"E_1\"@en"],
        ["Oak Inn", "rooms", 12], ["Oak_Inn", "mail", "a_b@c.org"]]"""
    )
    assert parts_of(triples) == (
        mr("", f"{SUBJECT}=Oak Inn", "city served=Ely, Fens", "rooms=12", "mail=a_b@c.org"),
        mr("", f"{SUBJECT}=Ely, Fens", "icao code=E_1"),
    )
    assert meaning_of(Triples(triples.triples[::-1])) == meaning_of(triples)


def test_a_known_attribute_may_stand_alone_after_a_comma():
    known = {"kids_allowed", "dog friendly"}
    assert parse_mr("inform(area=Mill,kids_allowed,name='Oak Inn')", known) == mr(
        "inform", "area=Mill", "kids_allowed", "name=Oak Inn"
    )
    assert parse_mr("a(b=1,200, Dog friendly)", known) == mr("a", "b=1,200", "dog friendly")
    assert parse_mr("a(b='x,kids_allowed')", known) == mr("a", "b=x,kids_allowed")


def tidy(text):
    return unicodedata.normalize("NFC", " ".join(text.split()))


SIGNS = st.sampled_from([*"'\"()[]{}=;,\\ ‘’“”a", "='", "',", "act", "slots"])
LETTERS = st.characters(categories=("L", "N", "P", "S"))
VALUES = st.lists(SIGNS | LETTERS, max_size=8).map("".join).map(tidy)
NAMES = st.from_regex(r"\??[a-zя_]{1,3}( [a-z]{1,3})?", fullmatch=True) | VALUES.map(
    lambda name: tidy(name.lower())
).filter(bool)
MRS = st.builds(
    MR, st.just("") | NAMES, st.lists(st.builds(Item, NAMES, VALUES), max_size=4).map(tuple)
).filter(any)


TERMS = VALUES.filter(bool)
ACTS = st.builds(Acts, st.lists(MRS, min_size=2, max_size=3).map(tuple))
FACTS = st.builds(Triple, TERMS, TERMS, TERMS)
TRIPLES = st.builds(Triples, st.lists(FACTS, min_size=1, max_size=3).map(tuple))


@pytest.mark.slow
@pytest.mark.parametrize("syntax", [*SYNTAXES, None])
@given(MRS | ACTS | TRIPLES)
def test_any_mr_survives_printing_and_parsing(syntax, original):
    assert parse_mr(format_mr(original, syntax)) == original


def test_each_syntax_is_really_written():
    assert [format_mr(mr("go", "to=A b", "by=sea"), syntax) for syntax in SYNTAXES] == [
        "go(to='A b';by=sea)",
        'go(to="A b",by=sea)',
        "go(to[A b], by[sea])",
        '{"act": "go", "to": "A b", "by": "sea"}',
    ]


def test_fuzzing_gives_a_sound_mr_or_one_clear_line():
    source, outcomes = random.Random(0), set()
    seeds = [format_mr(mr("go", "to=A, b's", "by", "at=(3)"), syntax) for syntax in SYNTAXES]
    seeds += ["go(to='A') & ask(by, at[3])", '[{"go": {}}, {"act": "a", "slot": "b"}]']
    seeds += ['{"triples": [["A_b", "to", "c"], "d | e | f"]}']
    for _ in range(20_000):
        text = list(source.choice(seeds))
        for _ in range(source.randint(1, 4)):
            at = source.randrange(len(text) + 1)
            noise = source.choices("'\"()[]{}=;,:\\ \n\0\ud800é1", k=source.randint(0, 2))
            text[at : at + source.randint(0, 3)] = noise
        try:
            parsed = parse_mr("".join(text))
        except InputError as error:
            outcomes.add(f"{len(str(error).encode().splitlines())} line")
        else:
            outcomes.add("parsed")
            assert all(parse_mr(format_mr(parsed, syntax)) == parsed for syntax in SYNTAXES)
    assert outcomes == {"parsed", "1 line"}


@pytest.mark.parametrize("attribute", ["mr", "input"])
def test_an_attribute_that_is_named_like_a_column_of_mrs_stays_one(attribute):
    assert parse_mr(f'{{"{attribute}": "Smith"}}') == MR("", (Item(attribute, "Smith"),))
    odd = MR("", (Item(attribute, "usb(3)"),))
    assert parse_mr(f'{{"{attribute}": "usb(3)"}}', {attribute}) == odd
    assert parse_mr(format_mr(odd, "json")) == odd
