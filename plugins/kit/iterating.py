"""The choices that every algorithm leaves open: how to start, to go on, and what to return."""

from collections.abc import Sequence
from typing import Any, Literal

import attrs

from il_nlg.core import Policy, Scorer, Strategy, Training, option

Keep = Literal["last", "best", "mean", "best-mean"]
KEEP_HELP = (
    "Return the last policy, the best on validation, the mean of all, "
    "or the best on validation of the means so far"
)
COST_OPTIONS = ("learner.cost_passes", "learner.cost_step", "learner.cost_rate", "learner.anchor")
"""What learners use only on the costs of roll-outs."""
CONTINUES_HELP = "Train the last policy further, rather than a new one each epoch"


@attrs.frozen
class Iterating(Strategy):
    """A subclass restates an option to give it another default."""

    clone: bool = option(True, "Start from a clone of the expert, rather than untrained")
    continues: bool = option(False, CONTINUES_HELP)
    keep: Keep = option("best", KEEP_HELP)  # noqa: RUF009

    def starts_from_clone(self) -> bool:
        return self.clone

    def policies(self, training: Training) -> "PolicySeries":
        return PolicySeries(training, training.cloned, self.continues, self.keep)


class PolicySeries:
    """The policies of a run, from the initial one to the last."""

    def __init__(self, training: Training, clone: bool, continues: bool, keep: str) -> None:
        self._training, self._continues, self._keep = training, continues, keep
        self.last: Scorer = training.initial
        self.trained = [self.last] if clone else []
        """An untrained first policy is left out, so it is never averaged in or returned."""
        self._best_mean: list[Policy] = [*self.trained]

    def fit(self, data: Sequence[Any]) -> Scorer:
        return self.add(self._training.fit(data, self.last if self._continues else None))

    def add(self, policy: Scorer) -> Scorer:
        self.trained.append(policy)
        self.last = policy
        if self._keep == "best-mean":
            mean = self._training.average(self.trained)
            self._best_mean = [self._training.best([*self._best_mean, mean])]
        return policy

    def kept(self) -> Policy:
        if self._keep == "last" or not self.trained:
            return self.last
        if self._keep == "mean":
            return self._training.average(self.trained)
        return self._training.best(self._best_mean if self._keep == "best-mean" else self.trained)
