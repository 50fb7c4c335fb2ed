"""Trains the recurrent policies: on log loss at first, and then on the costs of roll-outs."""

import copy
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch

from il_nlg.core import Fitting, System
from il_nlg.plugins.learners.neural.descent import BETAS, Descent, Minibatches
from il_nlg.plugins.learners.neural.lstm_options import UNVALIDATED_ROUNDS, LstmOptions
from il_nlg.plugins.learners.neural.networks import Dropout, Network, reading_penalty
from il_nlg.plugins.learners.neural.neural_policy import NeuralPolicy
from il_nlg.plugins.learners.neural.objectives import (
    IMPOSSIBLE,
    Listed,
    Objective,
    expected_cost,
    log_loss,
    straying,
)
from il_nlg.plugins.learners.neural.sequences import Sequences

WEIGHT_DECAY, GRADIENT_CLIP = 0.01, 5.0
AVERAGED_UPDATES = 100
"""The weights that are kept are a running mean over about this many updates."""
SHORTEST_ROUND, LONGEST_ROUND = 30, 400
"""A round is a pass over the examples, but no fewer and no more updates than these."""
HEAVIEST = 4
"""A path that stands for more rows than this is visited several times in a pass."""
LENGTH_JITTER = 6
MOST_SYMBOLS = 100_000
"""Of the symbols that occur more than once, the commonest get an embedding."""


class LstmDescent(Descent):
    """Trains a copy of `start` with AdamW, and keeps a running mean of its weights."""

    policy: NeuralPolicy

    def __init__(
        self,
        learner: Any,
        system: System,
        start: NeuralPolicy,
        seed: int,
        rate: float,
        dropout: float = 0.0,
    ) -> None:
        super().__init__(learner, system, start.copy(), seed)
        self.from_untrained = not start.symbols.size
        self._rate, self._anchor, self._start = rate, learner.anchor, start.network
        self._dropout = Dropout(dropout, torch.Generator(start.device).manual_seed(seed))
        self._restart()

    def _restart(self) -> None:
        self._weights = list(self.policy.network.parameters())
        self._mean, self._updates = copy.deepcopy(self.policy.network), 0
        self._adam = torch.optim.AdamW(
            self._weights, self._rate, BETAS, weight_decay=WEIGHT_DECAY, fused=True
        )

    def step(self, batch: Sequences, objective: Objective) -> None:
        if not batch.path_count:
            return
        # The room doubles, because AdamW has to start afresh whenever the network grows.
        room = 2 * self.policy.network.sizes.symbols
        if self.from_untrained and self.policy.learn_symbols(batch.symbols.values, room):
            self._restart()
        self._adam.zero_grad()
        (self._loss(batch, objective) / batch.path_count).backward()
        torch.nn.utils.clip_grad_norm_(self._weights, GRADIENT_CLIP)
        self._adam.step()
        self._updates += 1
        # At first the mean forgets faster, or it would be mostly the weights of the start.
        share = max(1 / AVERAGED_UPDATES, 5 / (self._updates + 4))
        for mean, weights in zip(self._mean.parameters(), self._weights, strict=True):
            mean.data.lerp_(weights.data, share)

    def snapshot(self) -> NeuralPolicy:
        return NeuralPolicy(self._mean, self.policy.symbols.keys()).copy()

    def _loss(self, batch: Sequences, objective: Objective) -> torch.Tensor:
        tensor, targets = self.policy.tensor, batch.targets
        logs, mrs = self._read(self.policy.network, batch)
        losses = objective(Listed.of(targets, logs, targets.actions.values))
        if self._anchor and objective is expected_cost:
            with torch.no_grad():
                at_start, _ = self._read(self._start, batch)
            losses = losses + self._anchor * straying(logs, at_start)
        loss = losses @ tensor(targets.weights)
        if mrs is None or batch.rolled_out:
            return loss
        # Only labelled paths run to their end, by which they should have used up the MR.
        penalties = reading_penalty(mrs, tensor(batch.previous.sizes))
        return loss + penalties @ tensor(batch.path_weights)

    def _read(self, network: Network, batch: Sequences) -> tuple[torch.Tensor, torch.Tensor | None]:
        """Each example's log probabilities, and what an SC-LSTM has left of the MR."""
        tensor = self.policy.tensor
        hidden, mrs = network.unroll(self.policy.inputs(*batch.padded()), self._dropout)
        cells = batch.steps.values.astype(np.int64) * batch.path_count + batch.steps.owners
        logits = network.output(self._dropout(hidden.flatten(0, 1).index_select(0, tensor(cells))))
        illegal = tensor(np.unpackbits(batch.illegal, 1, logits.shape[1]))
        return logits.add(illegal, alpha=IMPOSSIBLE).log_softmax(1), mrs


def fit(
    learner: Any, system: System, data: Sequence[Sequences], start: NeuralPolicy, run: Fitting
) -> NeuralPolicy:
    """Log loss of the cheapest actions for a new policy; then the expected cost of roll-outs."""
    policy = start.copy()
    if not any(part.path_count for part in data):
        return policy
    paths, untrained = Sequences.join(data), not policy.symbols.size
    batches, per_pass = _minibatches(paths, learner.batch, run.seed)
    if untrained:
        keys, counts = np.unique(paths.symbols.values, return_counts=True)
        commonest = np.argsort(-counts, kind="stable")[:MOST_SYMBOLS]
        policy.learn_symbols(keys[commonest[counts[commonest] > 1]])
    if untrained or not paths.rolled_out:
        descent = LstmDescent(learner, system, policy, run.seed, learner.rate, learner.dropout)
        policy = _best_round(descent, batches, per_pass, learner, run)
    if paths.rolled_out:
        descent = LstmDescent(learner, system, policy, run.seed, learner.cost_rate)
        updates = learner.cost_passes * per_pass
        list(descent.run(batches, expected_cost, updates, "fitting costs", run.progress))
        policy = descent.snapshot()
    return policy


def _minibatches(paths: Sequences, size: int, seed: int) -> tuple[Iterator[Sequences], int]:
    """Endless minibatches, and how many of them make a pass."""
    visits = np.ceil(paths.path_weights / HEAVIEST)
    weights = paths.targets.weights / visits[paths.steps.owners]
    lighter = paths._replace(targets=paths.targets._replace(weights=weights))
    visited = np.repeat(np.arange(paths.path_count), visits.astype(int))
    order = Minibatches(paths.previous.sizes[visited], size, LENGTH_JITTER, seed)
    return (lighter.take(visited[numbers]) for numbers in order), order.per_pass


def _best_round(
    descent: LstmDescent,
    batches: Iterator[Sequences],
    per_pass: int,
    options: LstmOptions,
    run: Fitting,
) -> NeuralPolicy:
    """Descend on log loss, with early stopping if there are validation rows."""
    length = min(max(per_pass, SHORTEST_ROUND), LONGEST_ROUND)
    best, best_merit, best_round = None, -np.inf, 0
    for done in descent.run(batches, log_loss, options.rounds * length, "fitting", run.progress):
        rounds, into_next = divmod(done, length)
        if into_next or rounds <= UNVALIDATED_ROUNDS or not run.validate:
            continue
        latest = descent.snapshot()
        if (merit := run.validate(latest)) >= best_merit:
            best, best_merit, best_round = latest, merit, rounds
        elif rounds - best_round >= options.patience:
            break
    return best or descent.snapshot()
