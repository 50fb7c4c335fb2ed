"""Beam search for any system."""

from typing import Any

import attrs
import numpy as np

from il_nlg.core import (
    Array,
    Decoder,
    PluginError,
    Policy,
    Ragged,
    States,
    System,
    advance,
    label,
    option,
)
from il_nlg.plugins.kit.probabilities import SHARPNESS, SHARPNESS_HELP, log_probabilities

MAX_STEPS = 10_000
HOPELESS = 10.0
"""An action whose log probability is this far below its state's best is not tried."""


@attrs.frozen
class Beam(Decoder):
    """Keep the likeliest few paths of each input at every step."""

    width: int = option(10, "The paths kept; 1 is greedy", minimum=1, maximum=200)
    length_power: float = option(
        1.0,
        "Finished paths are ranked by log probability / steps ** this, or short ones always win",
        minimum=0,
        maximum=2,
    )
    sharpness: float = option(SHARPNESS, SHARPNESS_HELP, minimum=0.001)
    margin: float = option(
        0.0, "Drop a path this far below the best in log probability; 0 for never", minimum=0
    )

    def search(
        self, system: System, policy: Policy, start: States, count: int
    ) -> tuple[States, Array]:
        # A finished path keeps its place, so an input's beam narrows until it is empty.
        room = np.full(len(start.batch.instances), max(self.width, count))
        states, totals, finished, scores = start, np.zeros(len(start)), [], []
        for _ in range(MAX_STEPS):
            ended = np.asarray(system.finished(states), np.bool_)
            finished.append(states[ended].copy())
            scores.append(totals[ended] / np.maximum(states.steps[ended], 1) ** self.length_power)
            np.subtract.at(room, states.instances[ended], 1)
            if ended.all():
                return States.join(finished), np.concatenate(scores)
            states, totals = states[~ended], totals[~ended]
            legal = system.actions(states)
            chances = self.step_scores(system, policy, states, legal)
            # Sorting every action of a large vocabulary would cost more than scoring it.
            likely = np.flatnonzero(chances > legal.greatest(chances)[legal.owners] - HOPELESS)
            parents = legal.owners[likely]
            totals = totals[parents] + chances[likely]
            kept = _best_of_each(states.instances[parents], totals, room, self.margin)
            states, totals = states[parents[kept]].copy(), totals[kept]
            advance(
                system, states, np.asarray(legal.values[likely[kept]], np.int32), known_legal=True
            )
        raise PluginError(f"{label(system)} takes over {MAX_STEPS:,} steps")

    def step_scores(self, system: Any, policy: Policy, states: States, legal: Ragged) -> Array:
        """What each action adds to its path's score."""
        return log_probabilities(policy, system, states, legal, self.sharpness)


def _best_of_each(groups: Array, scores: Array, room: Array, margin: float) -> Array:
    """The indices of the `room[g]` highest scores in each group `g`, if near enough its best."""
    order = np.lexsort((-scores, groups))
    firsts = np.searchsorted(groups[order], groups[order])
    near = scores[order] >= scores[order[firsts]] - (margin or np.inf)
    return order[near & (np.arange(len(order)) - firsts < room[groups[order]])]
