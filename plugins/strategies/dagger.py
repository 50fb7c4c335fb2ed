"""DAgger (Ross, Gordon and Bagnell 2011) and V-DAgger (Vlachos and Clark 2014)."""

from typing import Any

import attrs

from il_nlg.core import Epochs, Examples, Mixture, Policy, States, Training, option
from il_nlg.plugins.kit.iterating import COST_OPTIONS, KEEP_HELP, Iterating, Keep

DECAY_HELP = "The expert acts with probability (1 - decay) ** epoch"


def expert_mix(training: Training, learned: Policy, decay: float) -> Policy:
    """Draws the expert or the learned policy at each step. Cloning counts as epoch 0."""
    probability = (1 - decay) ** training.epoch
    return Mixture([training.expert, learned], [probability, 1 - probability])


@attrs.frozen
class Dagger(Iterating):
    """Learn the expert's action in every state visited so far; keep the best on validation."""

    uses_loss = False

    decay: float = option(0.3, DECAY_HELP, minimum=0, maximum=1)

    def train(self, training: Training) -> Epochs:
        def visit(start: States, mix: Policy) -> Examples:
            return training.imitate(training.roll_in(start, mix))

        policies = self.policies(training)
        data = training.demonstrations() if training.cloned else []
        for _ in training.epochs:
            data = data + training.collect(visit, expert_mix(training, policies.last, self.decay))
            yield policies.fit(data)
        return policies.kept()

    def idle_options(self) -> dict[str, str]:
        idle = dict.fromkeys(COST_OPTIONS, "DAgger learns the expert's actions, not costs")
        if self.continues:  # `pretrained` takes any further steps at this rate.
            del idle["learner.cost_rate"]
        return idle


@attrs.frozen
class VDagger(Iterating):
    """DAgger on costs from roll-outs with the same mix as the roll-in; keep the last policy."""

    decay: float = option(0.3, DECAY_HELP, minimum=0, maximum=1)
    keep: Keep = option("last", KEEP_HELP)  # noqa: RUF009

    def train(self, training: Training) -> Epochs:
        def visit(start: States, mix: Policy) -> Examples:
            return training.roll_out(training.roll_in(start, mix), mix)

        policies = self.policies(training)
        data: list[Any] = []
        for _ in training.epochs:
            data = data + training.collect(visit, expert_mix(training, policies.last, self.decay))
            yield policies.fit(data)
        return policies.kept()
