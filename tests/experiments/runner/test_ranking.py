"""Which arms are compared, in which families, and what is said of them."""

from pathlib import Path

from il_nlg.experiments.runner.report.ranking import comparison_groups
from il_nlg.experiments.runner.store.estimates import Estimate
from il_nlg.experiments.runner.store.folder import Folder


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


def test_the_finding_counts_the_verdicts(arm):
    (board,) = boards(arm("top", 70, 90), arm("low", 60, 10), arm("lower", 50, 5))
    assert board.finding.endswith("Against “top” in test hits, 2 arms are reliably worse.")


def test_the_expert_is_the_rival_only_if_it_is_named(arm):
    expert = arm("expert", 99, 99, settings={"split": {}, "baseline": {"name": "expert"}})
    (board,) = boards(expert, arm("top", 70, 70), arm("low", 1, 1))
    assert board.finding.startswith(
        "“top” ranks first on validation, the expert aside. Against “top”"
    )


def test_lower_can_be_better_and_one_seed_proves_nothing(arm):
    lower = {"lower_is_better": ["hits"]}
    found = verdicts(arm("many", 9, 9, **lower), arm("few", 1, 1, **lower))
    assert found == {("many", "few"): "reliably worse"}
    (board,) = boards(arm("a", 9, 90, seeds=1), arm("b", 1, 10, seeds=1))
    assert "no reliable difference, as one seed is too few to tell" in str(board.comparisons[0])
    assert board.finding.endswith("shows no reliable difference. One seed is too few to tell.")


def test_no_difference_comes_with_the_gap_that_could_have_been_detected(arm):
    (board,) = boards(arm("top", 70, 50), arm("same", 65, 50), arm("low", 1, 1), arm("two", 1, 50))
    same, low, twin = board.comparisons
    assert str(same).endswith(f"could have detected {same.detectable:.2f})")
    assert f"could have detected a gap of {same.detectable:.2f}." in board.finding
    assert same.detectable > same.gap.margin
    assert (low.detectable, twin.detectable) == (None, None)
    assert twin.verdict == "identical scores"


def test_arms_are_compared_at_equal_training_sizes():
    (board,) = boards(*Folder(Path(__file__).with_name("folder_format_1")).read_summary().entries)
    sizes = [(one.entry.train_rows, one.rival.train_rows) for one in board.comparisons]
    assert sizes == [(40, 40), (10, 10)]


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
