"""Intervals and paired tests that count both the seeds and the sampling of the test rows.

The variance of a mean score is its variance over seeds plus its jackknife variance over groups of
rows. Noise that depends on both is in both terms, which errs on the side of caution.
"""

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from il_nlg.core import Array
from il_nlg.experiments.runner.store.estimates import Estimate

LEVEL = 0.05
POWER = 0.8
LEAST_P = 1e-12

Variance = tuple[float, float]
"""One source of variance, and its degrees of freedom."""


class Inference(NamedTuple):
    value: float
    margin: float
    """Half the width of the 95% interval; NaN if the rows are too few to tell."""
    p: float
    """Two-sided, for the hypothesis that the value is 0."""

    def ends(self, low: float, high: float) -> tuple[float, float]:
        """Those of the interval, cut off at the limits. Without a margin, both are the value."""
        margin = 0.0 if math.isnan(self.margin) else self.margin
        start, end = max(self.value - margin, low), min(self.value + margin, high)
        return min(start, self.value), max(end, self.value)


def interval(estimate: Estimate) -> Inference:
    seeds = _seeds(list(estimate.by_seed.values()))
    return _infer(estimate.mean, [seeds, _rows(np.array(estimate.left_out), estimate.groups)])


def difference(one: Estimate, other: Estimate) -> Inference:
    """`one` minus `other`, paired by rows and, if they have the same ones, by seeds."""
    return _infer(one.mean - other.mean, _paired(one, other))


def detectable(one: Estimate, other: Estimate, family: int) -> float:
    """The true gap that would be called reliable four times in five, in a family of so many tests.

    It takes the noise to be as it was seen, and the test to face Holm's strictest level.
    """
    return math.sqrt(
        sum(part * _shift(degrees, LEVEL / family) ** 2 for part, degrees in _paired(one, other))
    )


def holm(p_values: Sequence[float], family: int) -> list[float]:
    """Holm's correction, for these tests out of a family of at least as many."""
    corrected, highest = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(np.argsort(p_values)):
        highest = corrected[index] = min(1.0, max(highest, (family - rank) * p_values[index]))
    return corrected


def _paired(one: Estimate, other: Estimate) -> list[Variance]:
    if one.by_seed.keys() == other.by_seed.keys():
        seeds = [_seeds([score - other.by_seed[seed] for seed, score in one.by_seed.items()])]
    else:
        seeds = [_seeds(list(arm.by_seed.values())) for arm in (one, other)]
    return [*seeds, _rows(np.subtract(one.left_out, other.left_out), one.groups)]


@functools.cache
def _shift(degrees: float, level: float) -> float:
    """By how many standard errors a mean must be off for a t test to have the wanted power."""
    from scipy.optimize import brentq
    from scipy.special import chdtri, ndtr, stdtrit

    # The noncentral t, as a mean over quantiles of the estimated error: scipy's fails far out.
    errors = np.sqrt(chdtri(degrees, (np.arange(1000) + 0.5) / 1000) / degrees)
    needed = -stdtrit(degrees, level / 2) * errors
    return float(brentq(lambda shift: ndtr(shift - needed).mean() - POWER, 0, needed.max() + 9))


def _seeds(scores: Sequence[float]) -> Variance:
    count = len(scores)
    return (float(np.var(scores, ddof=1)) / count, count - 1) if count > 1 else (0.0, 1)


def _rows(left_out: Array, groups: float) -> Variance:
    count = len(left_out)
    return (count - 1) * float(left_out.var()) if count > 1 else math.nan, max(groups - 1, 1)


def _infer(value: float, variances: Sequence[Variance]) -> Inference:
    from scipy.optimize import brentq
    from scipy.special import stdtrit

    # Banerjee (1961) gives each source its own t. With three seeds, Satterthwaite's pooled
    # degrees of freedom would claim a difference between equal arms up to one time in eight.
    def margin(level: float) -> float:
        return math.sqrt(
            sum(part * stdtrit(degrees, level / 2) ** 2 for part, degrees in variances)
        )

    gap = abs(value)
    if math.isnan(margin(LEVEL)) or gap < 1e-9:
        return Inference(value, margin(LEVEL), 1.0)
    p = LEAST_P if gap >= margin(LEAST_P) else brentq(lambda p: margin(p) - gap, LEAST_P, 1)
    return Inference(value, margin(LEVEL), p)
