"""scikit-learn's SGD classifier, trained to rank the best action above its strongest rival."""

import math

import attrs
import numpy as np

from il_nlg.core import Array, KeyIndex, option
from il_nlg.plugins.learners.linear.fitting import LinearFit
from il_nlg.plugins.learners.linear.linear_learner import LinearLearner
from il_nlg.plugins.learners.linear.updates import find_violations

EXAMPLES_A_ROUND = 4000
FEWEST_ROUNDS = 40


@attrs.frozen
class Sgd(LinearLearner):
    """SGDClassifier with hinge loss on pairs of actions; the cost sets each pair's margin."""

    step: float = option(0.01, "The constant learning rate", minimum=1e-6, maximum=10)
    passes: int = option(3, "Passes over the examples in each fit", minimum=1, maximum=1000)
    average: bool = option(True, "Average the weights over rounds")

    def descend(self, fit: LinearFit, seed: int, jobs: int) -> None:
        # Rivals change as the weights do, so they are chosen anew for each round of examples.
        order = fit.shuffled(self.passes, seed)
        rounds = max(FEWEST_ROUNDS, math.ceil(len(order) / EXAMPLES_A_ROUND))
        for number, examples in enumerate(np.array_split(order, rounds)):
            self._round(fit, examples, number / rounds)

    def take_step(self, fit: LinearFit, clock: int) -> None:
        self._round(fit, fit.examples, clock)

    def _round(self, fit: LinearFit, examples: Array, time: float) -> None:
        from scipy.sparse import csr_matrix
        from sklearn.linear_model import SGDClassifier

        # A single violator is listed twice below, so there must be room for two.
        scratch, vector = fit.scratch(), fit.vector(max(len(examples), 2))
        ends, margins = np.zeros(len(examples) + 1, np.int32), np.zeros(len(examples))
        fit.run(find_violations, examples, scratch, vector, ends, margins)
        violators = examples[margins > 0]
        # The estimator needs both classes, so there must be two pairs, and every other is mirrored.
        violators = np.repeat(violators, 2) if len(violators) == 1 else violators
        ends, margins = np.zeros(len(violators) + 1, np.int32), np.zeros(len(violators))
        fit.run(find_violations, violators, scratch, vector, ends, margins)
        if not ends[-1]:
            return
        labels = np.resize([1, -1], len(violators))
        touched = KeyIndex()
        columns, positions = touched.add(vector.positions[: ends[-1]]), touched.keys()
        # Hinge loss wants a margin of 1: dividing a pair by its margin, and weighting it by the
        # margin's square, asks for that margin at an unchanged step.
        values = vector.values[: ends[-1]] * np.repeat(labels / margins, np.diff(ends))
        pairs = csr_matrix((values, columns, ends), (len(violators), len(positions)))
        entries = fit.table.entries
        before = entries["weight"][positions].astype(np.float64)
        estimator = SGDClassifier(
            penalty=None,
            fit_intercept=False,
            learning_rate="constant",
            eta0=self.step,
            max_iter=1,
            tol=None,
            shuffle=False,
            random_state=0,
        )
        estimator.fit(pairs, labels, coef_init=before.copy(), sample_weight=margins**2)
        entries["weight"][positions] = estimator.coef_[0]
        entries["lag"][positions] += (estimator.coef_[0] - before) * time
