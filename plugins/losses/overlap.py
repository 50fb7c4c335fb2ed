"""Losses for generation: BLEU, ROUGE, and their harmonic mean with 1 - ERR.

All are smoothed, or most actions would tie at the worst loss. An exact match costs 0.
"""

from collections.abc import Sequence
from typing import ClassVar, Literal

import attrs
import numpy as np

from il_nlg.core import Array, Loss, Ragged, States, option
from il_nlg.plugins.losses.faults import error_rates, mark_penalised
from il_nlg.plugins.losses.ngrams import ORDERS, Pools, count_overlaps
from il_nlg.plugins.systems.generation import Generation, targets_of

A_LITTLE = 0.01
SMOOTHING = np.array([A_LITTLE, 1, 1, 1])


def bleu(overlaps: Array) -> Array:
    lengths = overlaps["length"]
    ngrams = np.maximum(lengths[:, None] - np.arange(ORDERS), 0)
    precision = np.sqrt(np.sqrt(((overlaps["matches"] + SMOOTHING) / (ngrams + SMOOTHING)).prod(1)))
    return precision * np.exp(np.minimum(1 - overlaps["closest_length"] / lengths, 0))


def rouge(overlaps: Array) -> Array:
    return (overlaps["recalled"] + 1) / (overlaps["to_recall"] + 1)


@attrs.frozen
class OverlapLoss(Loss):
    systems: ClassVar[Sequence[str]] = ("generation",)

    references: Literal["own", "all"] = option(
        "own", "The instance's own reference, or all of its MR's"
    )
    penalties: Literal["all", "words", "none"] = option(
        "all",
        "Section 3.2's penalties; `words` leaves out the one on attributes' dictionaries",
    )

    def floors(self, system: Generation, states: States, actions: Ragged) -> Array | None:
        if self.penalties == "none":
            return None
        marks = np.zeros(len(actions.values), np.bool_)
        targets, tables = targets_of(system, states), system.codebook.tables
        mark_penalised(
            states.data,
            states.rows,
            states.instances,
            actions,
            targets,
            tables,
            self.penalties == "all",
            marks,
        )
        return marks

    def _overlaps(self, system: Generation, states: States, outputs: Ragged) -> Array:
        instances = states.batch.instances

        def pooled() -> tuple[Array, Pools]:
            pools = {id(one.reference.pool): one.reference.pool for one in instances}
            numbers = {key: number for number, key in enumerate(pools)}
            references = [
                system.codebook.encode(words) for pool in pools.values() for words in pool
            ]
            bounds = np.cumsum([0, *map(len, pools.values())])
            pool_of = np.array([numbers[id(one.reference.pool)] for one in instances])
            return pool_of, Pools(Ragged.of(references), bounds)

        if self.references == "own":
            own = Pools(targets_of(system, states).words, np.arange(len(instances) + 1))
            return count_overlaps(outputs, states.instances, own)
        pool_of, pools = states.batch.cached(Pools, pooled)
        return count_overlaps(outputs, pool_of[states.instances], pools)


@attrs.frozen
class Bleu(OverlapLoss):
    """One minus sentence BLEU-4."""

    def losses(self, system: Generation, states: States) -> Array:
        return 1 - bleu(self._overlaps(system, states, system.tokens(states)))


@attrs.frozen
class Rouge(OverlapLoss):
    """One minus ROUGE-4 recall."""

    def losses(self, system: Generation, states: States) -> Array:
        return 1 - rouge(self._overlaps(system, states, system.tokens(states)))


@attrs.frozen
class Harmonic(OverlapLoss):
    """One minus the harmonic mean of sentence BLEU-4, ROUGE-4 and 1 - ERR."""

    def losses(self, system: Generation, states: States) -> Array:
        outputs, errors = system.tokens(states), np.empty(len(states))
        overlaps, targets = self._overlaps(system, states, outputs), targets_of(system, states)
        error_rates(
            states.data,
            states.rows,
            states.instances,
            outputs,
            targets,
            system.codebook.tables,
            errors,
        )
        said = 1 - errors / (1 + A_LITTLE)
        return 1 - 3 / (1 / np.maximum(bleu(overlaps), 1e-12) + 1 / rouge(overlaps) + 1 / said)
