"""Which arms are compared, in which families, and what is said of them."""

import math
from pathlib import Path

import pytest

from il_nlg.experiments.runner.report.findings import details, headlines
from il_nlg.experiments.runner.report.ranking import comparison_groups
from il_nlg.experiments.runner.store.estimates import Estimate
from il_nlg.experiments.runner.store.folder import Folder

EXPERT = {"settings": {"split": {"train_rows": 10}, "baseline": {"name": "expert"}}}


def boards(*entries):
    (contest,) = comparison_groups(entries)
    return contest.boards


def verdicts(*entries):
    found = (one for board in boards(*entries) for one in board.comparisons)
    return {(one.entry.arm, one.rival.arm): one.verdict for one in found}


def test_validation_chooses_the_leader_whatever_the_test_scores_are(arm):
    assert verdicts(arm("lucky", 60, 90), arm("top", 70, 50), arm("same", 65, 50)) == {
        ("same", "top"): "no reliable difference",
        ("lucky", "top"): "reliably better",
    }


def test_the_findings_name_every_arm_with_its_score(arm):
    (board,) = boards(arm("aa", 70, 90), arm("bb", 60, 10), arm("cc", 50, 5), arm("dd", 40, 4))
    assert headlines(board) == [
        "“aa” ranks first on validation, with 70.00 hits, and scores 90.02 on test. "
        "It reliably beats the runner-up, “bb”: 90.02 against 10.02 (p < 0.001)."
    ]
    assert details(board) == [
        "Reliably worse than “aa” (90.02) in test hits: “cc” (5.02) and “dd” (4.02)."
    ]


@pytest.mark.parametrize("against", ["", "low", "expert"])
@pytest.mark.parametrize(
    ("score", "outcome"), [(99, "is reliably worse than"), (9, "reliably beats")]
)
def test_the_leader_meets_the_runner_up_and_the_expert_whoever_the_rival_is(
    arm, against, score, outcome
):
    focus = {"focus": {"against": against}}
    expert = arm("expert", score, score, **EXPERT, **focus)
    others = (arm(name, n, n, **focus) for name, n in (("top", 70), ("mid", 50), ("low", 1)))
    (board,) = boards(expert, *others)
    assert board.rival == (against or "top")
    (said,) = headlines(board)
    assert "It reliably beats the runner-up, “mid”: 70.03 against 50.03" in said
    assert f"It {outcome} the expert: 70.03 against {score}.06" in said
    assert board.family == "the 3 comparisons on toy"
    assert all(one.family == len(board.tests) for one in board.leader_comparisons)


def test_a_tie_on_validation_is_not_broken_by_the_test_scores(arm):
    (board,) = boards(arm("aa", 70, 10), arm("bb", 70, 90), arm("cc", 1, 50))
    assert board.winners == {"aa", "bb"}
    assert (
        "tie for first on validation, with 70.00 hits, and score 10.02 and 90.02"
        in (headlines(board)[0])
    )
    assert boards(arm("aa", 70, 10), arm("bb", 70, 90))[0].winners == set()


def test_an_arm_whose_score_is_not_a_number_ranks_last(arm):
    (board,) = boards(arm("broken", math.nan, 1), arm("top", 70, 70), arm("low", 1, 1))
    assert (board.winners, board.entries[-1].arm) == ({"top"}, "broken")


def test_lower_can_be_better_and_one_seed_proves_nothing(arm):
    lower = {"lower_is_better": ["hits"]}
    found = verdicts(arm("many", 9, 9, **lower), arm("few", 1, 1, **lower))
    assert found == {("many", "few"): "reliably worse"}
    (board,) = boards(arm("a", 9, 90, seeds=1), arm("b", 1, 10, seeds=1))
    assert str(board.comparisons[0]).endswith("difference (-80.00 hits; too few seeds to tell)")
    assert headlines(board)[0].endswith("90.00 against 10.00 (too few seeds to tell).")


def test_no_difference_comes_with_the_gap_that_could_have_been_detected(arm):
    (board,) = boards(arm("top", 70, 50), arm("same", 65, 50), arm("low", 1, 1), arm("two", 1, 50))
    same, low, twin = board.comparisons
    assert str(same).endswith(f"could have detected {same.detectable:.2f})")
    assert details(board)[-1].endswith(f"could have detected a gap of {same.detectable:.2f}.")
    assert same.detectable > same.gap.margin
    assert (low.detectable, twin.detectable) == (None, None)
    assert twin.verdict == "identical scores"


def test_arms_are_compared_at_equal_training_sizes():
    (board,) = boards(*Folder(Path(__file__).with_name("folder_format_1")).read_summary().entries)
    sizes = [(one.entry.train_rows, one.rival.train_rows) for one in board.comparisons]
    assert sizes == [(40, 40), (10, 10)]
    assert [line[:22] for line in headlines(board)] == [
        f"With {n} training rows:" for n in (40, 10)
    ]


def test_each_value_of_a_key_has_its_own_rival_and_family(arm):
    focus = {"within": ("quality",), "against_settings": (("name", "clone"),)}
    entries = [
        arm(
            f"{name}, {quality}",
            score,
            score,
            focus=focus,
            varied={"quality": quality, "name": name},
        )
        for quality, scores in (("good", (90, 80)), ("bad", (60, 10)))
        for name, score in zip(("lols", "clone"), scores, strict=True)
    ]
    entries.append(arm("fixed", 50, 50, focus=focus, varied={}))
    assert verdicts(*entries) == {
        ("lols, good", "clone, good"): "reliably better",
        ("fixed", "clone, good"): "reliably worse",
        ("lols, bad", "clone, bad"): "reliably better",
        ("fixed", "clone, bad"): "reliably better",
    }
    assert [board.family for board in boards(*entries)] == [
        f"the 2 comparisons on toy with quality = {quality}" for quality in ("good", "bad")
    ]


def test_a_rival_chosen_under_cross_validation_pays_for_every_pair(arm):
    def family(**changes):
        return boards(*(arm(name, len(name), 1, **changes) for name in ("a", "bb", "ccc")))[
            0
        ].family

    assert family() == family(folds=5, focus={"against": "a"}) == "the 2 comparisons on toy"
    assert family(folds=5).startswith("the 3 pairs of arms on toy, as the rival was chosen")


def test_arms_share_a_letter_unless_they_differ_reliably(arm):
    def noisy(name, score, wobble):
        estimate = Estimate({n: score + wobble * (-1) ** n for n in range(8)}, [score, score], 2)
        return arm(name, score, score, estimate=estimate, focus={"pairs": "all"})

    (board,) = boards(noisy("p", 90, 0), noisy("q", 85, 20), noisy("r", 80, 0.1), noisy("s", 9, 0))
    assert len(board.comparisons) == 6
    assert board.letters == {"p": "a", "q": "a b", "r": "b", "s": "c"}
