"""DAgger (Ross, Gordon and Bagnell 2011) and V-DAgger (Vlachos and Clark 2014)."""

from typing import Any

import attrs

from il_nlg.core import Epochs, Examples, Mixture, Policy, States, Strategy, Training, option

DECAY_HELP = "The expert acts with probability (1 - decay) ** epoch"


def expert_mix(training: Training, learned: Policy, decay: float) -> Policy:
    """Draws the expert or the learned policy at each step. Cloning counts as epoch 0."""
    probability = (1 - decay) ** training.epoch
    return Mixture([training.expert, learned], [probability, 1 - probability])


@attrs.frozen
class Dagger(Strategy):
    """Learn the expert's action in every state visited so far; keep the best on validation."""

    uses_loss = False

    decay: float = option(0.3, DECAY_HELP, minimum=0, maximum=1)

    def train(self, training: Training) -> Epochs:
        def visit(start: States, mix: Policy) -> Examples:
            return training.imitate(training.roll_in(start, mix))

        policies, data = [training.initial], training.demonstrations()
        for _ in training.epochs:
            data = data + training.collect(visit, expert_mix(training, policies[-1], self.decay))
            policies.append(training.fit(data))
            yield policies[-1]
        return training.best(policies)


@attrs.frozen
class VDagger(Strategy):
    """DAgger on costs from roll-outs with the same mix as the roll-in; keep the last policy."""

    decay: float = option(0.3, DECAY_HELP, minimum=0, maximum=1)

    def train(self, training: Training) -> Epochs:
        def visit(start: States, mix: Policy) -> Examples:
            return training.roll_out(training.roll_in(start, mix), mix)

        policy = training.initial
        data: list[Any] = []
        for _ in training.epochs:
            data = data + training.collect(visit, expert_mix(training, policy, self.decay))
            policy = training.fit(data)
            yield policy
        return policy
