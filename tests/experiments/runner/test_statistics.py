"""The tests are calibrated on simulated arms, whose true difference is known."""

import numpy as np
import pytest
from scipy import stats

from il_nlg.experiments.runner.report.ranking import comparison_groups
from il_nlg.experiments.runner.report.statistics import (
    LEVEL,
    detectable,
    difference,
    holm,
    interval,
)
from il_nlg.experiments.runner.store.estimates import Estimate


def ratio(sums):
    return sums[0] / sums[1]


def simulate(draw, gains, seed_noise, input_noise, seeds=3, groups=20):
    """Arms scored on one sample of inputs. As in real corpora, a few inputs have many rows."""
    sizes, ease = np.ceil(draw.lognormal(1, 1.2, groups)), draw.normal(70, 15, groups)
    arms = []
    for gain in gains:
        knack = ease + gain + draw.normal(0, input_noise, groups)
        scores = knack + draw.normal(0, seed_noise, (seeds, 1)) + draw.normal(0, 1, (seeds, groups))
        sums = {seed: np.c_[line * sizes, sizes] for seed, line in enumerate(scores)}
        arms.append(Estimate.of(sums, sizes, ratio))
    return arms


def share_with_a_claim(trials, gains, **noise):
    draw, claims = np.random.default_rng(0), 0
    for _ in range(trials):
        first, *others = simulate(draw, gains, **noise)
        claims += min(holm([difference(arm, first).p for arm in others], len(others))) < LEVEL
    return claims / trials


@pytest.mark.parametrize(("seed_noise", "input_noise"), [(3, 0), (0, 6), (1, 3), (2, 3)])
def test_equal_arms_are_told_apart_about_one_time_in_twenty_at_most(seed_noise, input_noise):
    share = share_with_a_claim(600, [0, 0], seed_noise=seed_noise, input_noise=input_noise)
    assert share <= 0.065


def false_alarms(arm, trials, focus, arms=4, folds=1, **noise):
    """The share of families that claim a difference. Arms are equal within each of two values."""
    draw, claims = np.random.default_rng(0), []
    for _ in range(trials):
        entries = [
            # Validation is as lucky as the test under cross-validation, and blind to it otherwise.
            arm(str(n), one.mean if folds > 1 else draw.random(), 0, estimate=one, folds=folds,
                focus={"within": ("key",), **focus}, varied={"key": str(n // arms)})
            for n, one in enumerate(simulate(draw, [0] * arms + [30] * arms, **noise))
        ]  # fmt: skip
        for board in comparison_groups(entries)[0].boards:
            claims.append(any(one.reliable for one in board.comparisons))
    return np.mean(claims)


@pytest.mark.parametrize(("focus", "folds"), [({}, 1), ({"pairs": "all"}, 1), ({}, 5)])
def test_each_family_has_a_false_alarm_one_time_in_twenty_at_most(arm, focus, folds):
    assert false_alarms(arm, 200, focus, folds=folds, seed_noise=2, input_noise=3) <= 0.05


@pytest.mark.parametrize(("seeds", "family"), [(3, 1), (3, 10), (5, 4)])
def test_the_detectable_gap_is_detected_four_times_in_five(seeds, family):
    def scores(values):
        return Estimate(dict(enumerate(values)), [0, 0], 2)

    nothing, noise = scores([0] * seeds), stats.zscore(np.arange(seeds), ddof=1)
    gap = detectable(scores(noise), nothing, family)
    drawn = np.random.default_rng(0).normal(gap, 1, (4000, seeds))
    power = np.mean(stats.ttest_1samp(drawn, 0, axis=1).pvalue < LEVEL / family)
    assert power == pytest.approx(0.8, abs=0.025)


def test_a_planted_difference_is_found():
    assert share_with_a_claim(200, [0, 7], seed_noise=0.7, input_noise=2) > 0.9


def test_with_seeds_alone_it_is_the_paired_t_test():
    one, other = [70.0, 72.5, 71.0, 73.0], [69.0, 70.0, 70.5, 70.0]
    found = difference(*(Estimate(dict(enumerate(s)), [0, 0], 2) for s in (one, other)))
    wanted = stats.ttest_rel(one, other)
    assert found.p == pytest.approx(wanted.pvalue)
    assert found.value + found.margin == pytest.approx(wanted.confidence_interval().high)


def test_with_other_seeds_it_is_unpaired_and_more_cautious_than_welch_s_test():
    one, other = {0: 70.0, 1: 72.5, 2: 71.0}, {5: 69.0, 6: 60.0}
    wanted = stats.ttest_ind(list(one.values()), list(other.values()), equal_var=False).pvalue
    found = difference(Estimate(one, [0, 0], 2), Estimate(other, [0, 0], 2)).p
    assert wanted < found < 1.1 * wanted


def test_with_rows_alone_it_is_the_t_interval_of_a_mean():
    scores = np.random.default_rng(1).normal(50, 10, 30)
    found = interval(Estimate.of({0: np.c_[scores, np.ones(30)]}, np.ones(30), ratio))
    assert found.margin == pytest.approx(stats.t.ppf(0.975, 29) * stats.sem(scores))


def test_one_group_of_rows_shows_nothing():
    one, other = (Estimate.of({0: np.array([[score, 1]])}, np.ones(1), ratio) for score in (90, 10))
    assert difference(one, other).p == 1


def test_holm_s_correction():
    assert holm([0.04, 0.01, 0.03, 0.005], 4) == pytest.approx([0.06, 0.03, 0.06, 0.02])
    assert holm([0.01, 0.5], 3) == pytest.approx([0.03, 1.0])
