"""What a few approved rows vouch for, and what they must not be taken to."""

import copy
import datetime
import itertools
import json
import random

import pytest

from il_nlg.plugins.nlg import parse_mr
from il_nlg.plugins.nlg.approved import Wording


def wording_of(rows):
    return Wording.of((parse_mr(mr), text) for mr, text in rows)


def says(rows, mr):
    return wording_of(rows).say(parse_mr(mr))


SHIPPED = [
    ("sent(order=11;to=Ely)", "Order 11 is on its way to Ely."),
    ("sent(order=12;to=Ayr;days=3)", "Order 12 is on its way to Ayr. It takes 3 days."),
]
LISTS = [
    ("late(item=Mug;day=Monday)", "Your Mug is late. It comes on Monday."),
    ("late(item=Pan;item=Pot)", "Your Pan and Pot are late."),
]
REASONS = [
    (f"refund(order={order};reason={reason})", f"We refunded order {order} because {why}.")
    for order, (reason, why) in enumerate(
        2 * [("damaged", "it arrived damaged"), ("cancelled", "you cancelled it")], 11
    )
]


@pytest.mark.parametrize(
    ("rows", "mr", "text"),
    [
        (SHIPPED, "sent(to=St Ives;order=7)", "Order 7 is on its way to St Ives."),
        (
            SHIPPED,
            "sent(order=7;to=Hull;days=14)",
            "Order 7 is on its way to Hull. It takes 14 days.",
        ),
        (
            REASONS,
            "refund(order=7;reason=cancelled)",
            "We refunded order 7 because you cancelled it.",
        ),
        (LISTS, "late(item=Jug;item=Lid)", "Your Jug and Lid are late."),
        ([("f(a=Ely)", "Hello,\n\nsee Ely.\nBye")], "f(a=Ayr)", "Hello,\n\nsee Ayr.\nBye"),
        ([("f(n=Ada)", "Ask Dr. Ada, e.g. at 9 a.m.")], "f(n=Bo)", "Ask Dr. Bo, e.g. at 9 a.m."),
        ([("f(d=2027-10-14)", "Am 14. Oktober.")], "f(d=2027-03-20)", "Am 20. März."),
        ([("f(d=2027-10-14)", "Dne 14. října.")], "f(d=2027-01-20)", "Dne 20. ledna."),
        ([("f(p=1200.5)", "It is €1,200.50.")], "f(p=3.2)", "It is €3.20."),
        ([("f(n=2041)", "Pay INV2041.")], "f(n=3117)", "Pay INV3117."),
        ([("f(c=東京;n=3)", "東京まで3分です。")], "f(c=大阪;n=25)", "大阪まで25分です。"),
        (
            [("f(t=Kim;t=Emma)", "Read “Kim” and “Emma”.")],
            "f(t=Ada;t=Cal)",
            "Read “Ada” and “Cal”.",
        ),
        ([("f(n=3)", "Są 3 wolne stoły.")], "f(n=4)", "Są 4 wolne stoły."),
        ([("f(a=Ely)", "Hi!\n---\nSee Ely.")], "f(a=Ayr)", "Hi!\n---\nSee Ayr."),
        ([("f(n=Will)", "Will, it will rain.")], "f(n=Ada)", "Ada, it will rain."),
    ],
)
def test_a_sentence_serves_other_values(rows, mr, text):
    assert says(rows, mr) == text


@pytest.mark.parametrize(
    ("rows", "mr"),
    [
        (SHIPPED, "sent(order=7;to=Hull;days=1)"),
        (SHIPPED, "sent(order=7;to=Hull;days=0)"),
        (SHIPPED, "sent(order=7)"),
        (SHIPPED, "sent(order=7;to=Hull;gift=yes)"),
        (SHIPPED, "lost(order=7;to=Hull)"),
        (SHIPPED, "sent(order=7;to=home)"),
        (SHIPPED, "sent(order=7;to=Ajax N.V.)"),
        (SHIPPED, "sent(order=7;to=Hull) sent(order=8;to=Ayr)"),
        (LISTS, "late(item=Jug;item=Lid;day=Friday)"),
        (LISTS, "late(item=Jug;item=Lid;item=Cup)"),
        (LISTS, "late(item='Jug, large')"),
        (LISTS, "late(item='Jug and Lid';day=Friday)"),
        ([("f(n=3)", "Są 3 wolne stoły.")], "f(n=5)"),
        (REASONS, "refund(order=7;reason=lost)"),
        (REASONS[:1], "refund(order=7;reason=cancelled)"),
        ([("f(why=wx)", "Bad weather.")], "f(why=cs)"),
        ([("f(job=Cook)", "We need a Cook.")], "f(job=Editor)"),
        ([("f(v=Lyon)", "Près de Lyon.")], "f(v=Arles)"),
        ([("f(d=2027-10-14)", "On 14\u00a0October 2027.")], "f(d=2027-03-20)"),
        ([("f(p=900)", "It is €900.")], "f(p=1200)"),
        ([("f(p=2.25)", "It is €2.25.")], "f(p=2.255)"),
        ([("f(d=2027-03-14)", "Le 14 mars.")], "f(d=2027-03-01)"),
        ([("f(d=2027-03-03)", "On 03/03/2027.")], "f(d=2027-04-05)"),
        ([("f(t=9:30)", "At 9:30 am.")], "f(t=12:00)"),
        ([("f(a=2;b=2)", "2 adults, 2 children.")], "f(a=3;b=4)"),
        ([("f(h=24)", "In 24 hours, or 24 if late.")], "f(h=48)"),
        ([("a(x=Ely) b(y=Ayr)", "Not Ely but Ayr.")], "a(y=Ayr) b(x=Ely)"),
        ([("a(x=Ely) b(y=Ayr)", "Not Ely but Ayr.")], "b(y=Ayr) a(x=Ely)"),
    ],
)
def test_in_doubt_it_approves_less(rows, mr):
    wording = wording_of(rows)
    assert wording.say(parse_mr(mr)) is None
    assert [wording.say(parse_mr(mr)) for mr, _ in rows] == [text for _, text in rows]


def test_a_sum_that_lost_its_last_zero_needs_a_row_of_its_own():
    rows = [(f"pay(sum={sum})", f"Bring €{sum}.") for sum in ("46.25", "33.10", "33")]
    assert says(rows, "pay(sum=12.75)") == "Bring €12.75."
    assert says(rows, "pay(sum=33.1)") is None
    assert says([*rows, ("pay(sum=8.5)", "Bring €8.50.")], "pay(sum=33.1)") == "Bring €33.10."


def test_linked_triples_keep_their_facts_apart():
    def triples(state, country, led):
        return json.dumps({"triples": [[state, "in", country], [led, "leader", "Ada"]]})

    rows = [(triples("Ohio", "Peru", "Peru"), "Ohio is in Peru, which Ada leads.")]
    assert says(rows, triples("Utah", "Chad", "Chad")) == "Utah is in Chad, which Ada leads."
    assert says(rows, triples("Utah", "Chad", "Utah")) is None
    assert says(rows, triples("Utah", "Chad", "Mali")) is None


def test_a_quoted_list_of_any_length_shares_its_sentences_proof():
    rows = [
        ("f(t=Kim;t=Emma;day=Monday)", "We have “Kim” and “Emma”. Come on Monday."),
        ("f(t=Kim;t=Emma;t=Ada)", "We have “Kim”, “Emma” and “Ada”."),
    ]
    said = says(rows, "f(t=Cal;t=Kim;t=Ada;day=Friday)")
    assert said == "We have “Cal”, “Kim” and “Ada”. Come on Friday."


def test_variants_of_a_sentence_share_what_may_follow_them():
    rows = [
        ("f(far=no;tel=5522)", "Bring it back. Ring 5522."),
        ("f(far=no;ask=Ada)", "Bring it back. Ask Ada."),
        ("f(far=no;big=yes)", "Cart it back."),
        ("f(far=yes)", "Post it back."),
    ]
    assert says(rows, "f(far=no)") == "Bring it back."


def test_the_later_of_two_rows_for_one_input_counts():
    rows = [("f(a=Ely;b=3)", "Ely has 3."), ("f(b=3;a=Ely)", "Ely offers 3.")]
    assert says(rows, "f(a=Ayr;b=4)") == "Ayr offers 4."


def test_two_wordings_for_one_shape_serve_only_their_own_inputs():
    rows = [("f(a=Mug)", "Your Mug is here."), ("f(a=Scissors)", "Your Scissors are here.")]
    assert [says(rows, f"f(a={a})") for a in ("Mug", "Tongs")] == ["Your Mug is here.", None]


@pytest.mark.parametrize("exceptions", [1, 2])
def test_an_exception_for_one_value_casts_no_doubt_on_another_attributes_values(exceptions):
    inns = ["Oak", "Elm", "Ash", "Fir", "Yew", "Bay", "Box", "Fig", "Palm", "Pine", "Teak", "Lime"]
    days = itertools.cycle(["Monday", "Friday", "Sunday"])
    rows = [
        (f"f(inn={inn};day={day})", f"Try {inn}. Come {day}.")
        for inn in inns
        for day in [next(days)]
    ]
    for inn in ["Cedar", "Larch"][:exceptions]:
        rows.append((f"f(inn={inn};day=Easter)", f"Try {inn}. Come at Easter."))
    assert says(rows, "f(inn=Willow;day=Friday)") == "Try Willow. Come Friday."
    assert says(rows, "f(inn=Oak;day=Easter)") in (None, "Try Oak. Come at Easter.")


def test_where_writers_vary_the_last_text_of_the_shape_is_drafted():
    rows = [("f(a=Oak;b=Ely)", "Oak is in Ely."), ("f(a=Elm;b=Ayr)", "There is Elm, in Ayr.")]
    draft = wording_of(rows).draft(parse_mr("f(a=Ash;b=Rye)"))
    assert (draft.text, draft.approved) == ("There is Ash, in Rye.", False)


def test_pieces_that_never_met_at_a_value_are_not_spliced():
    rows = [
        ("f(a=Oak;n=3)", "There is an inn, the Oak, of 3 floors."),
        ("f(a=Elm;b=Ely)", "So the Elm is in Ely."),
        ("f(a=Fir;b=Ayr;n=4)", "So the Fir is in Ayr and has 4 floors."),
        ("f(c=Bo;a=Yew;n=5)", "Bo runs the Yew, of 5 floors."),
    ]
    assert wording_of(rows).draft(parse_mr("f(c=Al;a=Ash;b=Rye)")) is None


def test_sentences_that_never_met_are_spliced_but_not_approved():
    rows = [
        *SHIPPED,
        ("sent(order=13;to=Rye;by=UPS)", "Order 13 is on its way to Rye. UPS has it."),
    ]
    draft = wording_of(rows).draft(parse_mr("sent(order=5;to=Hull;by=DHL;days=2)"))
    assert not draft.approved
    assert sorted(one.text for one in draft.sentences) == [
        "DHL has it.",
        "It takes 2 days.",
        "Order 5 is on its way to Hull.",
    ]


@pytest.mark.parametrize(
    ("rows", "mr"),
    [
        ([("f(days=1)", "For 1 day.")], "f(days=14)"),
        (
            [
                ("f(price=Low)", "Prices are Low."),
                ("f(bar=no)", "There is no bar."),
                ("f(bar=no;at=Ely)", "It is in Ely, and dry."),
            ],
            "f(price=High;bar=no)",
        ),
        ([("f(why=wx)", "Bad weather."), ("f(why=cs)", "Customs.")], "f(why=strike)"),
        (LISTS, "late(item=Jug;item=Lid;day=Friday)"),
        ([("f(job=Cook)", "We need a Cook.")], "f(job=Editor)"),
    ],
)
def test_no_draft_borrows_words_that_may_belong_to_another_value(rows, mr):
    assert wording_of(rows).draft(parse_mr(mr)) is None


NOUNS = {
    "Tasse": "f",
    "Lampe": "f",
    "Uhr": "f",
    "Teller": "m",
    "Korb": "m",
    "Glas": "n",
    "Sieb": "n",
}


def gendered(draws):
    noun, kind = draws.choice(list(NOUNS)), draws.choices(("da", "weg"), (5, 1))[0]
    if kind == "da":
        return {"act": kind, "ding": noun}, f"Ihr{'e' * (NOUNS[noun] == 'f')} {noun} ist da."
    ending = {"f": "e", "m": "en", "n": ""}[NOUNS[noun]]
    return {"act": kind, "ding": noun}, f"Wir suchen Ihr{ending} {noun}."


def threshold(draws):
    total, gift = draws.randrange(2, 100), draws.random() < 0.5
    text = f"You pay {total}.{' It is wrapped.' * gift}{' Shipping is free.' * (total >= 50)}"
    return {"total": total, "gift": gift}, text


def this_or_that(draws):
    mr = {name: draws.random() < 0.3 for name in ("late", "torn", "wrong")}
    words = "".join(f" It was {name}." for name in mr if mr[name])
    order = draws.randrange(100, 999)
    return {**mr, "order": order}, f"{'Sorry! ' * any(mr.values())}This is order {order}.{words}"


def slavic(draws):
    count = draws.randrange(1, 40)
    few = count % 10 in (2, 3, 4) and not 10 < count < 20
    return {"n": count}, f"Masz {count} {'plik' if count == 1 else 'pliki' if few else 'plików'}."


def small_numbers_in_words(draws):
    count = draws.randrange(2, 30)
    words = ("two", "three", "four", "five", "six", "seven", "eight", "nine")
    return {"n": count}, f"We have {words[count - 2] if count < 10 else count} left."


def unsaid_identifier(draws):
    town = draws.choice(("Ely", "Ayr", "Rye"))
    return {"id": draws.randrange(10**5, 10**6), "town": town}, f"Welcome to {town}."


def counted_list(draws):
    items = draws.sample(("Jug", "Lid", "Cup", "Pan", "Pot", "Tin"), draws.randrange(1, 6))
    shown = ", ".join(items) if len(items) < 4 else f"{len(items)} things"
    return {"items": items}, f"Packed: {shown}."


def articles_in_a_list(draws):
    items = draws.sample(("jug", "urn", "cup", "pan", "apron", "tin"), draws.randrange(1, 3))
    return {
        "items": items
    }, f"Take {' and '.join(('an ' if i[0] in 'au' else 'a ') + i for i in items)}."


def plural_nouns(draws):
    plurals = {"mug": "mugs", "pan": "pans", "box": "boxes", "lid": "lids", "knife": "knives"}
    noun, count = draws.choice(list(plurals)), draws.choice((1, 2, 5))
    return {"noun": noun, "n": count}, f"Take {count} {noun if count == 1 else plurals[noun]}."


def relative_days(draws):
    day = draws.choice(("today", "tomorrow", "Monday", "Tuesday", "Friday"))
    when = day if day.islower() else f"on {day}"
    return draws.choice(
        (
            ({"act": "a", "day": day}, f"Come {when}."),
            ({"act": "b", "day": day}, f"{day.title()} is dry."),
        )
    )


def currencies(draws):
    amount, code = draws.randrange(100, 300_000) / 100, draws.choice(("EUR", "USD"))
    english = f"{amount:,.2f}"
    german = english.translate(str.maketrans(",.", ".,"))
    return {
        "sum": amount,
        "cur": code,
    }, f"Pay {english + ' $' if code == 'USD' else german + ' €'}."


def date_range(draws):
    first = datetime.date(2027, 1, 1) + datetime.timedelta(draws.randrange(300))
    last = first + datetime.timedelta(draws.randrange(1, 30))
    start = f"{first.day}" if first.month == last.month else f"{first.day} {first:%B}"
    return {"from": str(first), "to": str(last)}, f"From {start} to {last.day} {last:%B}."


def who_won(draws):
    home, away = draws.randrange(10, 40), draws.randrange(10, 40)
    verb = "won" if home > away else "lost" if home < away else "drew"
    return {"home": home, "away": away}, f"We {verb} {home} to {away}."


def computed_total(draws):
    price, count = draws.randrange(11, 60), draws.randrange(2, 9)
    flags = {name: True for name in ("gift", "rush", "bulk") if draws.random() < 0.4}
    words = "".join(f" It is {name}." for name in flags)
    return {"price": price, "n": count, **flags}, f"{count} at {price} make {count * price}.{words}"


@pytest.mark.parametrize(
    ("style", "least"),
    [
        *itertools.product(
            (
                *(gendered, threshold, this_or_that, slavic, small_numbers_in_words),
                *(unsaid_identifier, articles_in_a_list, plural_nouns, relative_days, currencies),
            ),
            [0.85],
        ),
        (counted_list, 0.5),
        (date_range, 0.3),
        (who_won, 0.7),
        (computed_total, 0),
    ],
    ids=lambda one: getattr(one, "__name__", ""),
)
def test_a_house_style_is_never_broken(style, least):
    """Each has wording that hangs on something other than which attributes there are."""
    draws = random.Random(0)
    pairs = [(json.dumps(mr), text) for mr, text in (style(draws) for _ in range(300))]
    wording = wording_of(pairs[:100])
    said = [(wording.say(parse_mr(mr)), text) for mr, text in pairs[100:]]
    assert [(ours, theirs) for ours, theirs in said if ours not in (None, theirs)] == []
    assert sum(ours is not None for ours, _ in said) >= least * len(said)


@pytest.mark.parametrize("style", [gendered, threshold, this_or_that, slavic, plural_nouns])
def test_a_row_that_shows_a_new_feature_approves_no_other_text_for_a_right_one(style):
    draws = random.Random(1)
    pairs = [(parse_mr(json.dumps(mr)), text) for mr, text in (style(draws) for _ in range(90))]
    right = set()
    for size in range(1, 41):
        wording = Wording.of(pairs[:size])
        assert [text for mr, text in right if wording.say(mr) not in (None, text)] == []
        right |= {(mr, text) for mr, text in pairs[40:] if wording.say(mr) == text}
    assert right


def test_it_says_the_same_once_saved_and_loaded():
    rows = [*SHIPPED, *LISTS, *REASONS, ("f(d=2027-03-14)", "Am 14. März.")]
    wording = wording_of(rows)
    loaded = Wording.load(json.loads(json.dumps(wording.save())))
    mrs = ["f(d=2027-05-11)", "late(item=Jug;item=Lid)", "refund(order=5;reason=damaged)"]
    said = [loaded.say(parse_mr(mr)) for mr in mrs]
    assert all(said)
    assert said == [wording.say(parse_mr(mr)) for mr in mrs]
    assert said == [copy.deepcopy(wording).say(parse_mr(mr)) for mr in mrs]


def test_a_saved_row_whose_values_are_elsewhere_is_refused():
    saved = json.loads(json.dumps(wording_of(SHIPPED).save()))
    saved["rows"][0][1] = "Another text altogether."
    with pytest.raises(ValueError, match="does not have a value"):
        Wording.load(saved)
