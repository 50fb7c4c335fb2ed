"""Weighs each question's signs, by logistic regression on held-out pairs and spoilt ones."""

import math
from collections.abc import Sequence

import attrs
import numpy as np

from il_nlg.core import Array
from il_nlg.plugins.checkers.counts.questions import Question

TRUST = 2.0
"""How hard the weights are pulled towards their priors, which decide when rows are few."""


@attrs.define
class SignLists:
    right: list[Sequence[float]] = attrs.field(factory=list)
    spoilt: list[Sequence[float]] = attrs.field(factory=list)
    texts: int = 0
    """The people's texts that were asked."""


def learn_scale(question: Question, examples: SignLists, prior: Array) -> Array:
    """A weight for each sign, and a bias such that a positive sum is a doubt."""
    from scipy.optimize import minimize
    from scipy.special import expit

    if not examples.spoilt:
        return prior
    signs = np.array([[*own, 1] for own in (*examples.right, *examples.spoilt)], float)
    faulty = np.arange(len(signs)) >= len(examples.right)
    # As if each text had been spoilt once, and then at the odds that a doubt needs.
    counts = np.where(faulty, examples.texts / len(examples.spoilt) / question.odds, 1)

    def loss(weights: Array) -> tuple[float, Array]:
        sums, moved = signs @ weights, weights - prior
        misses = counts @ (np.logaddexp(0, sums) - faulty * sums)
        slope = (counts * (expit(sums) - faulty)) @ signs
        return misses + TRUST * moved @ moved / 2, slope + TRUST * moved

    # No sign may count for a text, or a loss could be lowered by making that sign worse.
    bounds = [(0, None)] * (len(prior) - 1) + [(None, None)]
    return minimize(loss, prior, jac=True, method="L-BFGS-B", bounds=bounds).x


def first_scale(question: Question) -> Array:
    return np.array(
        [
            *question.prior[:-1],
            0.5 * question.excusable,
            question.prior[-1] - math.log(question.odds),
        ]
    )
