"""Behavioural cloning, which is also how every other strategy gets its initial policy."""

import attrs

from il_nlg.core import Epochs, Strategy, Training
from il_nlg.plugins.kit.iterating import COST_OPTIONS


@attrs.frozen
class Cloning(Strategy):
    """Learn the expert's actions on the expert's own paths, and run no epochs."""

    uses_loss = False

    def train(self, training: Training) -> Epochs:
        yield from ()
        return training.initial

    def idle_options(self) -> dict[str, str]:
        return dict.fromkeys(
            ("epochs", "rollout.expert_budget", *COST_OPTIONS), "cloning runs no epochs"
        )
