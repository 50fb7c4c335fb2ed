"""SEARN (Daumé III, Langford and Marcu 2009)."""

import attrs

from il_nlg.core import Epochs, Examples, Mixture, Policy, States, Strategy, Training, option


@attrs.frozen
class Searn(Strategy):
    """Blend a new classifier into a stochastic mixture each epoch; return it less the expert."""

    decay: float = option(
        0.3, "The newest classifier's share of the mixture", minimum=0.001, maximum=1
    )

    def train(self, training: Training) -> Epochs:
        def visit(start: States, mix: Policy) -> Examples:
            return training.roll_out(training.roll_in(start, mix), mix)

        # The first iteration, in which the expert alone acts, is the cloning of the initial policy.
        members: list[Policy] = [training.expert, training.initial]
        weights = [1 - self.decay, self.decay]
        for _ in training.epochs:
            members.append(training.fit(training.collect(visit, Mixture(members, weights))))
            weights = [weight * (1 - self.decay) for weight in weights] + [self.decay]
            yield members[-1]
        return Mixture(members[1:], weights[1:])
