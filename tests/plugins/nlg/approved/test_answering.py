"""Choosing what to ask, looking at an answer, and what an answer does to earlier outputs."""

from random import Random

import pytest

from il_nlg.core import InputError
from il_nlg.experiments.benchmarks.approving import shop
from il_nlg.experiments.benchmarks.approving.jobs import examples
from il_nlg.plugins.nlg import Item, parse_mr
from il_nlg.plugins.nlg.approved import Chooser, Wording, review, rewritten, sentences_of

ROWS = [
    (parse_mr("sent(order=11;to=Ely)"), "Order 11 is off to Ely. Thanks!"),
    (parse_mr("sent(order=12;to=Ayr;days=3)"), "Order 12 is off to Ayr. It takes 3 days. Thanks!"),
]


def refunds(seed, count):
    """One act of the shop, so that a few dozen rows approve much."""
    drawn = examples(shop, 8 * count, Random(seed))
    return [(one.mr, one.text) for one in drawn if one.mr.act == ("refund", "ready")[seed % 2]][
        :count
    ]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_no_answer_spoils_an_approved_output_that_was_right(seed):
    pairs = refunds(seed, 120)
    rows, watched, right = pairs[:60], pairs[60:], set()
    for size in range(len(rows) + 1):
        wording = Wording.of(rows[:size])
        assert [wording.say(mr) for mr, _ in right] == [text for _, text in right]
        right |= {(mr, text) for mr, text in watched if wording.say(mr) == text}
    assert len(right) > len(watched) / 3


@pytest.mark.slow
def test_chosen_answers_approve_more_than_random_ones_and_nothing_wrong():
    pairs = refunds(0, 500)
    traffic, new = pairs[:300], pairs[300:]
    chooser, asked = Chooser([mr for mr, _ in traffic]), []
    for _ in range(12):
        wording = Wording.of(traffic[index] for index in asked)
        asked += [choice.position for choice in chooser.choose(wording, 5, skip=asked)]
    assert len(set(asked)) == 60
    chosen, random = Wording.of(traffic[index] for index in asked), Wording.of(traffic[:60])
    assert all(chosen.say(mr) in (None, text) for mr, text in new)
    shares = [Chooser([mr for mr, _ in new]).coverage(one) for one in (chosen, random)]
    assert shares[0] > shares[1] + 0.1


def test_the_commonest_need_is_asked_first_and_only_once():
    mrs = [parse_mr(f"{act}(n={n})") for n in range(2, 9) for act in "abbbcc"]
    chooser, nothing = Chooser(mrs), Wording.of([])
    first, second, third = chooser.choose(nothing, 3)
    assert [(mrs[one.position].act, one.serves) for one in (first, second, third)] == [
        ("b", 21),
        ("c", 14),
        ("a", 7),
    ]
    assert mrs[chooser.choose(nothing, pending=[first.position])[0].position].act == "c"


def test_spare_answers_test_a_frequent_value_and_then_end():
    rows = [(parse_mr(f"f(a={a})"), f"To {a}.") for a in ("Ely", "Eye")]
    mrs = [parse_mr(f"f(a={a})") for a in 10 * ["Ely", "Eye", "Earth"]]
    (choice,) = Chooser(mrs).choose(Wording.of(rows), 5)
    assert (mrs[choice.position].items[0].value, choice.serves) == ("Earth", 0)
    assert Chooser(mrs).serves(Wording.of(rows)) == {"To {a}.": 30}


def test_a_review_names_new_sentences_missing_values_and_clashes():
    wording = Wording.of(ROWS)
    fine = review(
        wording, parse_mr("sent(order=5;to=Rye;by=UPS)"), "Order 5 is off to Rye. UPS has it."
    )
    assert [(one.template, one.is_new) for one in fine.sentences] == [
        ("Order {order} is off to {to}.", False),
        ("{by} has it.", True),
    ]
    assert review(wording, parse_mr("sent(order=5;to=home)"), "Order 5 is off home.").missing == []
    assert (fine.missing, fine.clashes) == ([], [])
    poor = review(wording, parse_mr("sent(order=5;to=Rye)"), "Order 5 has left. Thanks!")
    assert poor.missing == [Item("to", "Rye")]
    assert [(one.row, one.message[-22:]) for one in poor.clashes] == [(0, "Order 5 is off to Rye.")]


def test_a_sentence_is_listed_with_its_rows_and_can_be_rewritten_in_all():
    wording = Wording.of(ROWS)
    opening, thanks, _ = sentences_of(wording)
    assert thanks.uses == [(0, "Thanks!"), (1, "Thanks!")]
    assert rewritten(wording, opening, "Ely will get order 11.") == {
        0: "Ely will get order 11. Thanks!",
        1: "Ayr will get order 12. It takes 3 days. Thanks!",
    }
    with pytest.raises(InputError, match="'Ely'"):
        rewritten(wording, opening, "Order 11 has left.")
