"""The model's checker as a loss, which needs no reference."""

from collections.abc import Sequence
from typing import Any

import attrs

from il_nlg.core import Array, Checker, InputError, States, TextLoss, option
from il_nlg.plugins.losses.overlap import Bleu, Writer

MOST_FAULTS = 3.0
"""More count no more, or one wild sample would outweigh a whole minibatch."""


@attrs.frozen
class CheckLoss(TextLoss):
    """The faults that the model's checker expects; and where there is a reference, 1 - BLEU."""

    bleu: float = option(1.0, "The weight of 1 - BLEU, which keeps the corpus's style", minimum=0)
    impartial: bool = option(False, "Leave the detector out, so that it can judge the policy")

    def loss(self, system: Any, input: Any, text: str) -> float:
        return min(self._checker(system).risk(input, text), MOST_FAULTS)

    def losses_of(self, system: Any, pairs: Sequence[tuple[Any, str]]) -> list[float]:
        self._checker(system).foresee(pairs)
        return super().losses_of(system, pairs)

    def losses(self, system: Any, states: States) -> Array:
        losses, taught = super().losses(system, states), ~states.textless
        if self.bleu and taught.any() and isinstance(system, Writer):
            losses[taught] += self.bleu * Bleu("all").losses(system, states[taught])
        return losses

    def _checker(self, system: Any) -> Checker:
        checker: Checker | None = system.checker
        if not checker:
            raise InputError("loss 'check' needs a checker: set checker.name=counts, or a loss")
        return checker.guide if self.impartial else checker
