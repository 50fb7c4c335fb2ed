"""LOLS (Chang et al. 2015) as Algorithm 2 of Lampouras and Vlachos (2016) has it."""

import functools
from collections.abc import Callable, Iterator
from typing import Literal

import attrs
import numpy as np

from il_nlg.core import (
    Epochs,
    Examples,
    Mixture,
    Policy,
    States,
    Training,
    advance,
    option,
)
from il_nlg.plugins.kit import updater_for
from il_nlg.plugins.kit.iterating import CONTINUES_HELP, Iterating, Keep, PolicySeries

CLONING_OPTIONS = ("passes", "rounds", "patience", "dropout", "fewest_updates", "most_updates")
"""What learners use only to fit a new policy."""


@attrs.frozen
class Lols(Iterating):
    """Roll in with the learned policy, roll out with it or the expert; average the policies."""

    roll_in: Literal["learned", "expert"] = option("learned", "The policy that rolls in")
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
    update_every: int = option(
        0, "Instances between updates: 1 as in Chang et al.; 0 for once an epoch", minimum=0
    )
    continues: bool = option(True, CONTINUES_HELP)
    keep: Keep = option(  # noqa: RUF009
        "mean", "Return the last policy, the mean of all, or the best on validation of the means"
    )

    def train(self, training: Training) -> Epochs:
        policies = self.policies(training)
        live = updater_for(training, training.initial) if self.update_every else None
        for epoch in training.epochs:
            share = self._expert_share(epoch)
            if live is None:
                yield policies.fit(training.collect(self._visit, training, policies.last, share))
                continue
            for start in training.minibatches(self.update_every):
                if examples := list(self._visit(start, training, live, share)):
                    live.update(Examples.join(examples))
            yield policies.add(training.own(live.snapshot()))
        return policies.kept()

    def _expert_share(self, epoch: int) -> float:
        if self.schedule == "fixed":
            return self.expert_probability
        return (1 - self.decay) ** (epoch - 1)

    def _visit(
        self, states: States, training: Training, learned: Policy, expert_share: float
    ) -> Iterator[Examples]:
        mix = Mixture([training.expert, learned], [expert_share, 1 - expert_share], per_step=False)
        cost = functools.partial(
            training.roll_out, policy=mix, shared_draws=self.draw == "per-step"
        )
        if self.roll_in == "expert":
            yield cost(training.roll_in(states, training.expert))
        elif self.correction == "off":
            yield cost(training.roll_in(states, learned))
        else:
            yield from _corrected(training, states, learned, cost, self.correction)

    def policies(self, training: Training) -> PolicySeries:
        """What LOLS returns is a mean, and so is its best."""
        keep = "best-mean" if self.keep == "best" else self.keep
        return PolicySeries(training, training.cloned, self.continues, keep)

    def idle_options(self) -> dict[str, str]:
        unused = "decay" if self.schedule == "fixed" else "expert_probability"
        idle = {unused: f"strategy.schedule is {self.schedule!r}"}
        shares = {self._expert_share(epoch) for epoch in (1, 2)}
        if shares <= {0, 1}:
            idle["draw"] = "all roll-outs of an epoch have the same policy"
        if self.roll_in == "expert" and self.correction != "off":
            idle["correction"] = "the expert rolls in"
        if self.update_every:
            idle["continues"] = "each update trains the last policy further"
            whole_fits = ("cost_passes",) if self.clone else ("cost_passes", *CLONING_OPTIONS)
            idle |= {f"learner.{name}": "each update makes one pass" for name in whole_fits}
        return idle


def _corrected(
    training: Training,
    states: States,
    learned: Policy,
    cost: Callable[[States], Examples],
    patience: int,
) -> Iterator[Examples]:
    """Roll in with sequence correction: soon after a costly action, jump to the expert's path."""
    system, guides = training.system, states.copy()
    steps_taken, steps_since_mistake = 0, np.full(len(states), -1)
    while len(going := np.flatnonzero(~system.finished(states))):
        live = states[going]
        yield (examples := cost(live))
        actions = learned.choose(system, live)
        advance(system, live, actions)
        steps_taken += 1
        astray = (steps_since_mistake[going] >= 0) | (examples.cost_of(actions) > 0)
        steps_since_mistake[going] += astray
        overdue = (steps_since_mistake[going] >= patience) | system.finished(live)
        due = going[astray & overdue]
        # The expert walks its path only as far as a correction needs.
        behind = guides[due]
        while len(behind := behind[(behind.steps < steps_taken) & ~system.finished(behind)]):
            advance(system, behind, training.expert.choose(system, behind))
        states[due].replace(guides[due])
        steps_since_mistake[due] = -1
