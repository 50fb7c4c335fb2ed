"""The expert for tagging, which can be made to err."""

import attrs
import numpy as np

from il_nlg.core import Array, Batch, Expert, Ragged, States, combine, option, uniform
from il_nlg.plugins.systems.tagging import Tagging


@attrs.frozen
class Tags(Expert):
    """Gives the correct tag, except on the tokens that noise has spoilt."""

    systems = ("tagging",)
    recurrent = False

    noise: float = option(
        0.0,
        "The share of tokens for which it always gives the same wrong tag",
        minimum=0,
        maximum=1,
    )

    def choose(self, system: Tagging, states: States) -> Array:
        starts, answers = states.batch.cached(self, lambda: self._answers(system, states.batch))
        return answers[starts[states.instances] + system.positions(states)]

    def action_costs(self, system: Tagging, states: States, actions: Ragged) -> Array | None:
        """No tag changes what the later ones cost. A noisy expert does not know the costs."""
        if self.noise:
            return None
        return actions.values != np.repeat(self.choose(system, states), actions.sizes)

    def _answers(self, system: Tagging, batch: Batch) -> Ragged:
        correct, count = system.correct_tags(batch), system.action_count
        owners = correct.owners
        positions = np.arange(len(owners)) - correct.offsets[owners]
        keys = combine(np.array([one.key for one in batch.instances], np.int64)[owners], positions)
        shifts = 1 + (uniform(combine(keys, 2)) * (count - 1)).astype(np.int32)
        return Ragged(
            correct.offsets, (correct.values + shifts * (uniform(keys) < self.noise)) % count
        )
