"""The model's checker as a loss, which needs no reference."""

from typing import Any

import attrs

from il_nlg.core import Array, InputError, States, TextLoss, option
from il_nlg.plugins.losses.overlap import Bleu, Writer

MOST_FAULTS = 3.0
"""More count no more, or one wild sample would outweigh a whole minibatch."""


@attrs.frozen
class CheckLoss(TextLoss):
    """The faults that the model's checker expects; and where there is a reference, 1 - BLEU."""

    bleu: float = option(1.0, "The weight of 1 - BLEU, which keeps the corpus's style", minimum=0)

    def loss(self, system: Any, input: Any, text: str) -> float:
        if not system.checker:
            raise InputError("loss 'check' needs a checker: set checker.name=counts, or a loss")
        return min(system.checker.risk(input, text), MOST_FAULTS)

    def losses(self, system: Any, states: States) -> Array:
        losses, taught = super().losses(system, states), ~states.textless
        if self.bleu and taught.any() and isinstance(system, Writer):
            losses[taught] += self.bleu * Bleu("all").losses(system, states[taught])
        return losses
