"""SEARN (Daumé III, Langford and Marcu 2009)."""

from typing import Literal

import attrs

from il_nlg.core import Epochs, Examples, Mixture, Policy, States, Training, option
from il_nlg.plugins.kit.iterating import KEEP_HELP, Iterating


@attrs.frozen
class Searn(Iterating):
    """Blend a new classifier into a stochastic mixture each epoch; return it less the expert."""

    decay: float = option(
        0.3, "The newest classifier's share of the mixture", minimum=0.001, maximum=1
    )
    keep: Literal["mixture", "last", "best", "mean", "best-mean"] = option(  # type: ignore[assignment]
        "mixture", f"{KEEP_HELP}; or their mixture"
    )

    def train(self, training: Training) -> Epochs:
        def visit(start: States, mix: Policy) -> Examples:
            return training.roll_out(training.roll_in(start, mix), mix)

        # A clone stands for the first iteration, in which the expert alone acts.
        policies = self.policies(training)
        weights = [1 - self.decay, self.decay] if training.cloned else [1.0]
        for _ in training.epochs:
            mix = Mixture([training.expert, *policies.trained], weights)
            yield policies.fit(training.collect(visit, mix))
            weights = [weight * (1 - self.decay) for weight in weights] + [self.decay]
        if self.keep == "mixture" and policies.trained:
            return Mixture(policies.trained, weights[1:])
        return policies.kept()
