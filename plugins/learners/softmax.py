"""A softmax over the legal actions, trained by AdaGrad: on log loss, then on expected cost."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import attrs
import numpy as np

from il_nlg.core import Array, Scorer, System, option
from il_nlg.plugins.learners.kernels import Descent, add_free_actions, softmax_updates
from il_nlg.plugins.learners.linear import Encoded, Fitting, LinearLearner
from il_nlg.plugins.learners.policy import LinearPolicy

REPLICAS = 2
"""Descents in different orders, whose weights are averaged. Each can have a core of its own."""


@attrs.frozen
class Softmax(LinearLearner):
    """Log loss of the best actions for a new classifier; then the expected cost of roll-outs."""

    passes: int = option(2, "Passes on log loss", minimum=1, maximum=1000)
    step: float = option(0.08, "AdaGrad's step on log loss", minimum=0)
    cost_passes: int = option(2, "Passes on expected cost", minimum=1, maximum=1000)
    cost_step: float = option(0.1, "AdaGrad's step on expected cost", minimum=0)
    dropout: float = option(
        0.0, "The share of features hidden from each step on log loss", minimum=0, maximum=0.9
    )
    damping: float = option(0.1, "x", minimum=0)
    cost_damping: float = option(0.01, "x", minimum=0)
    average: bool = option(True, "Average the weights over updates")

    def fit(
        self,
        system: System,
        data: Sequence[Encoded],
        start: LinearPolicy | None,
        seed: int,
        jobs: int,
    ) -> Scorer:
        fitting = Fitting(system, data, start)
        # A feature gets weights only for actions that it has seen to be the best: few, and enough.
        fitting.run(add_free_actions, np.unique(fitting.examples))
        fitting.compact()
        rolled_out = any(part.rolled_out for part in data)
        if start is None or not rolled_out:
            descent = Descent(False, self.step, self.damping, self.dropout, seed)
            self._descend(fitting, descent, self.passes, jobs)
            fitting.table.entries["weight"] *= 1 - self.dropout
        if rolled_out:
            descent = Descent(True, self.cost_step, self.cost_damping, 0.0, seed)
            self._descend(fitting, descent, self.cost_passes, jobs)
        return fitting.policy(averaged=False)

    def _descend(self, fitting: Fitting, descent: Descent, passes: int, jobs: int) -> None:
        def replica(number: int) -> Array:
            seed = descent.seed * REPLICAS + number
            table = fitting.table._replace(entries=fitting.table.entries.copy())
            kept = np.empty(fitting.most_features, np.int32)
            order, scratch = fitting.shuffled(passes, seed), fitting.scratch()
            softmax_updates(
                table, order, fitting.problem, scratch, kept, descent._replace(seed=seed)
            )
            return table.entries["weight"] - self.average * table.entries["lag"]

        with ThreadPoolExecutor(jobs) as pool:
            weights = list(pool.map(replica, range(REPLICAS)))
        fitting.table.entries["weight"] = np.mean(weights, axis=0)
