"""Gradient descent on any torch policy: the order of minibatches, the loop, and the updater."""

import contextlib
import itertools
import math
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from typing import Any

import attrs
import numpy as np

from il_nlg.core import Array, Examples, Progress, States, StopTraining
from il_nlg.plugins.kit import Updater
from il_nlg.plugins.learners.neural.objectives import Objective, expected_cost, log_loss
from il_nlg.plugins.learners.neural.torch_learner import TorchLearner

BETAS = (0.9, 0.98)
"""AdamW's."""


@attrs.frozen(eq=False)
class Minibatches:
    """The numbers of the sequences in each minibatch: pass after pass, each in a new order."""

    lengths: Array
    size: int
    jitter: float
    """The lengths in a minibatch differ by about this much, so little of it is padding."""
    seed: int

    @property
    def per_pass(self) -> int:
        return math.ceil(len(self.lengths) / self.size)

    def __iter__(self) -> Iterator[Array]:
        random = np.random.default_rng(self.seed)
        while True:
            order = np.argsort(self.lengths + random.uniform(0, self.jitter, len(self.lengths)))
            batches = np.array_split(order, self.per_pass)
            for index in random.permutation(self.per_pass):
                yield batches[index]


class Descent(Updater):
    """A policy that takes one step of descent for each minibatch."""

    learner: TorchLearner
    from_untrained: bool
    """An untrained policy learns the cheapest actions, as expected cost has no gradient for it."""

    @abstractmethod
    def step(self, batch: Any, objective: Objective) -> None:
        """`batch` is what the learner's `encode` gives."""

    def update(self, examples: Examples) -> None:
        objective = expected_cost if examples.rolled_out and not self.from_untrained else log_loss
        self.step(self.learner.encode(self.system, examples), objective)

    def reinforce(self, states: States, actions: Array, weights: Array) -> None:
        sampled = attrs.evolve(Examples.labelled(states, actions), rolled_out=True)
        self.step(self.learner.encode_weighted(self.system, sampled, weights), log_loss)

    def run(
        self, batches: Iterable[Any], objective: Objective, count: int, label: str, tell: Progress
    ) -> Iterator[int]:
        """Take `count` steps, or fewer if training is stopped. Yields how many are done."""
        with contextlib.suppress(StopTraining):
            for done, batch in enumerate(itertools.islice(batches, count), 1):
                self.step(batch, objective)
                tell(label, done, count)
                yield done
