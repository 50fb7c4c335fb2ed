"""AggreVaTe (Ross and Bagnell 2014)."""

from typing import Any, Literal

import attrs

from il_nlg.core import Epochs, Examples, Policy, States, Training, option
from il_nlg.plugins.kit.iterating import Iterating
from il_nlg.plugins.strategies.dagger import DECAY_HELP, expert_mix


@attrs.frozen
class Aggrevate(Iterating):
    """Learn the expert's cost-to-go in every state visited so far; keep the best on validation."""

    decay: float = option(0.3, DECAY_HELP, minimum=0, maximum=1)
    roll_in: Literal["mix", "learned"] = option(
        "mix", "Roll in with the per-step mix, or with the learned policy alone as LOLS does"
    )

    def train(self, training: Training) -> Epochs:
        def visit(start: States, driver: Policy) -> Examples:
            return training.roll_out(training.roll_in(start, driver), training.expert)

        policies = self.policies(training)
        data: list[Any] = []
        for _ in training.epochs:
            mix = expert_mix(training, policies.last, self.decay)
            data = data + training.collect(visit, mix if self.roll_in == "mix" else policies.last)
            yield policies.fit(data)
        return policies.kept()

    def idle_options(self) -> dict[str, str]:
        return {"decay": "the expert never rolls in"} if self.roll_in == "learned" else {}
