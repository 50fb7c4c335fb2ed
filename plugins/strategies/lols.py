"""LOLS (Chang et al. 2015) as Algorithm 2 of Lampouras and Vlachos (2016) has it."""

from collections.abc import Iterator
from typing import Literal

import attrs
import numpy as np

from il_nlg.core import (
    Epochs,
    Examples,
    Mixture,
    Policy,
    States,
    Strategy,
    Training,
    advance,
    option,
)


@attrs.frozen
class Lols(Strategy):
    """Roll in with the learned policy, roll out with it or the expert; average the policies."""

    schedule: Literal["exponential", "fixed"] = option(
        "exponential", "How the expert's share of the roll-outs changes over the epochs"
    )
    decay: float = option(
        0.3, "Exponential: the share is (1 - decay) ** (epoch - 1)", minimum=0, maximum=1
    )
    expert_probability: float = option(0.5, "Fixed: the share", minimum=0, maximum=1)
    draw: Literal["per-step", "per-action"] = option(
        "per-step", "Draw the roll-out policy once for all actions of a step, or for each"
    )
    correction: Literal["off"] | int = option(
        0, "Sequence correction: E, the steps examined after a costly action", minimum=0
    )
    keep: Literal["mean", "best"] = option(
        "mean", "Return the mean of all policies or, of the means so far, the best on validation"
    )

    def train(self, training: Training) -> Epochs:
        policies = [training.initial]
        kept: Policy = training.initial
        for epoch in training.epochs:
            share = self._expert_share(epoch)
            mix = Mixture([training.expert, policies[-1]], [share, 1 - share], per_step=False)
            data = training.collect(self._visit, training, policies[-1], mix)
            policies.append(training.fit(data, start=policies[-1]))
            del data  # Or two epochs' examples would be in memory at once.
            if self.keep == "best":
                kept = training.best([kept, training.average(policies)])
            yield policies[-1]
        return training.average(policies) if self.keep == "mean" else kept

    def _expert_share(self, epoch: int) -> float:
        if self.schedule == "fixed":
            return self.expert_probability
        return (1 - self.decay) ** (epoch - 1)

    def _visit(
        self, states: States, training: Training, learned: Policy, mix: Policy
    ) -> Iterator[Examples]:
        system, shared = training.system, self.draw == "per-step"
        if self.correction == "off":
            yield training.roll_out(training.roll_in(states, learned), mix, shared_draws=shared)
            return
        # The expert walks alongside, so a correction is a jump to where it has got to.
        guides = states.copy()
        steps_since_mistake = np.full(len(states), -1)
        while len(going := np.flatnonzero(~system.finished(states))):
            live = states[going]
            examples = training.roll_out(live, mix, shared_draws=shared)
            yield examples
            actions = learned.choose(system, live)
            advance(system, live, actions)
            if len(guiding := guides[going[~system.finished(guides[going])]]):
                advance(system, guiding, training.expert.choose(system, guiding))
            astray = (steps_since_mistake[going] >= 0) | (examples.cost_of(actions) > 0)
            steps_since_mistake[going] += astray
            overdue = (steps_since_mistake[going] >= self.correction) | system.finished(live)
            due = going[astray & overdue]
            states[due].replace(guides[due])
            steps_since_mistake[due] = -1
