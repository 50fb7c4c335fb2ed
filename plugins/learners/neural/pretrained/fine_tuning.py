"""Trains a transformer: on log loss at first, and then on the costs of roll-outs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from il_nlg.core import Fitting, Ragged, System
from il_nlg.plugins.learners.neural.descent import BETAS, Descent, Minibatches
from il_nlg.plugins.learners.neural.objectives import (
    IMPOSSIBLE,
    Listed,
    Objective,
    expected_cost,
    log_loss,
)
from il_nlg.plugins.learners.neural.pretrained.texts import CostedText
from il_nlg.plugins.learners.neural.pretrained.transformer_policy import TransformerPolicy
from il_nlg.plugins.learners.neural.targets import Targets
from il_nlg.plugins.networks.devices import uses_bfloat16
from il_nlg.plugins.networks.weights import round_as_stored

WARM_UP = 10
"""The updates over which the step grows, while AdamW's estimates are still noise."""
SMALLEST_SIZE = 0.02
"""The size that a weight's step is a share of, for those that start near zero."""
COVERAGE_SIZE = 15.0
"""The size that the coverage biases count as, since they have far to go."""
HEAVIEST = 4
"""A text counts as no more rows than this, or a stock phrase would swamp its minibatch."""
LENGTH_JITTER = 12
PIECES_AT_ONCE = 2500
"""A larger minibatch is put through the network in parts, to bound the memory."""


class FineTuning(Descent):
    """Trains a float32 copy of `start` with AdamW. Gradients may come from one in bfloat16."""

    def __init__(self, learner: Any, system: System, start: TransformerPolicy, seed: int) -> None:
        self._exact = self._working = start.network.copy(torch.float32)
        if uses_bfloat16(learner.precision, self._exact.model.device):
            self._working = start.network.copy(torch.bfloat16)
        super().__init__(learner, system, TransformerPolicy(self._working), seed)
        self.from_untrained = not start.network.tuned
        self.rate = learner.rate if self.from_untrained else learner.cost_rate
        self._pairs = list(zip(self._exact.trainable(), self._working.trainable(), strict=True))
        # T5's weights differ a hundredfold in size, so each gets its own step, as in Adafactor.
        groups = [{"params": [one], "size": self._size(one)} for one in self._exact.trainable()]
        self._adam = torch.optim.AdamW(groups, 0.0, BETAS, weight_decay=0.0, fused=True)
        self._updates = 0

    def step(self, batch: Sequence[CostedText], objective: Objective) -> None:
        if not batch:
            return
        parts = 1 + sum(text.length for text in batch) // PIECES_AT_ONCE
        for first in range(min(parts, len(batch))):
            (self._loss(batch[first::parts], objective) / len(batch)).backward()
        self._updates += 1
        for group in self._adam.param_groups:
            group["lr"] = self.rate * group["size"] * min(1, self._updates / WARM_UP)
        for exact, working in self._pairs:
            exact.grad = None if working.grad is None else working.grad.float()
        self._adam.step()
        for exact, working in self._pairs:
            exact.grad = working.grad = None
            working.data.copy_(exact.data)
        self.policy = TransformerPolicy(self._working)  # The old one's cache is of old weights.

    def snapshot(self) -> TransformerPolicy:
        network = self._exact.copy(torch.float32)._replace(tuned=True)
        round_as_stored(network.trainable())
        return TransformerPolicy(network)

    def _size(self, weights: torch.Tensor) -> float:
        if weights is self._exact.model.coverage:
            return COVERAGE_SIZE
        return max(float(weights.data.square().mean().sqrt()), SMALLEST_SIZE)

    def _loss(self, texts: Sequence[CostedText], objective: Objective) -> torch.Tensor:
        network, tensor = self._working, self._working.tensor
        read = network.read([text.prompt for text in texts], [text.history for text in texts])
        cells = [row * read.shape[1] + text.states.steps for row, text in enumerate(texts)]
        outputs = read.flatten(0, 1).index_select(0, tensor(np.concatenate(cells)))
        legal = Ragged.join(self.system.actions(text.states) for text in texts)
        logits, column = network.logits(outputs, legal.values)
        illegal = np.full(logits.shape, IMPOSSIBLE, np.float32)
        illegal[legal.owners, column[legal.values]] = 0
        logs = (logits + tensor(illegal)).log_softmax(1)
        targets = Targets.join([text.targets for text in texts])
        losses = objective(Listed.of(targets, logs, column[targets.actions.values]))
        return losses @ tensor(targets.weights).clamp(-HEAVIEST, HEAVIEST)


def fit(
    learner: Any,
    system: System,
    texts: Sequence[CostedText],
    start: TransformerPolicy,
    run: Fitting,
) -> TransformerPolicy:
    """Several passes on log loss for a new policy; one gentler pass for a tuned one."""
    if not texts:
        return TransformerPolicy(start.network)
    descent = FineTuning(learner, system, start, run.seed)
    lengths = np.array([text.length for text in texts])
    order = Minibatches(lengths, learner.batch, LENGTH_JITTER, run.seed)
    updates, objective = order.per_pass, log_loss
    if descent.from_untrained:
        updates = max(learner.passes * order.per_pass, learner.fewest_updates)
    elif any(text.rolled_out for text in texts):
        objective = expected_cost
    updates, first_rate = min(updates, learner.most_updates), descent.rate
    batches = ([texts[number] for number in numbers] for numbers in order)
    for done in descent.run(batches, objective, updates, "fine-tuning", run.progress):
        descent.rate = first_rate * (1 - done / updates)
    return descent.snapshot()
