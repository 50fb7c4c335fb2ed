"""Hamming loss, for tagging."""

import attrs
import numpy as np

from il_nlg.core import Array, Loss, Ragged, States, kernel
from il_nlg.plugins.systems.tagging import Tagging


@kernel
def _count_wrong(chosen: Array, rows: Array, correct: Ragged, owners: Array, wrong: Array) -> None:
    for index, row in enumerate(rows):
        tags = correct.values[correct.offsets[owners[index]] : correct.offsets[owners[index] + 1]]
        count = 0
        for position, tag in enumerate(tags):
            count += chosen[row, position] != tag
        wrong[index] = count


@attrs.frozen
class Hamming(Loss):
    """The number of wrong tags."""

    systems = ("tagging",)

    def losses(self, system: Tagging, states: States) -> Array:
        chosen, correct = system.chosen_tags(states), system.correct_tags(states.batch)
        wrong = np.empty(len(states))
        _count_wrong(chosen, states.rows, correct, states.instances, wrong)
        return wrong
