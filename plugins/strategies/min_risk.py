"""Minimum risk training (Shen et al. 2016), by REINFORCE with the samples' mean as its baseline."""

from typing import Literal

import attrs
import numpy as np

from il_nlg.core import Epochs, Policy, States, Strategy, Training, option, walk
from il_nlg.plugins.kit import Sampling, branched, updater_for


@attrs.frozen
class MinRisk(Strategy):
    """Sample whole outputs from the policy, and descend their expected loss."""

    samples: int = option(6, "Outputs sampled for each instance", minimum=2, maximum=1000)
    batch: int = option(16, "Instances in an update", minimum=1)
    keep: Literal["best", "last"] = option("best", "Return the best on validation, or the last")

    def train(self, training: Training) -> Epochs:
        live = updater_for(training, training.initial)
        policies: list[Policy] = [training.initial]
        for _ in training.epochs:
            for start in training.minibatches(self.batch):
                samples = branched(start, self.samples)
                taken = [
                    (states.copy(), actions, states.rows)
                    for states, actions in walk(training.system, samples, Sampling(live))
                ]
                # The expected loss's gradient is the mean of loss * grad log p(sample). Taking off
                # the other samples' mean loss leaves that unbiased, and removes most of its noise.
                losses = training.losses(samples).reshape(-1, self.samples)
                gains = (losses.mean(1, keepdims=True) - losses) / (self.samples - 1)
                gains *= [[instance.weight] for instance in start.batch.instances]
                if taken:
                    states, actions, sample = zip(*taken, strict=True)
                    weights = gains.ravel()[np.concatenate(sample)]
                    live.reinforce(States.join(states), np.concatenate(actions), weights)
            policies.append(training.own(live.snapshot()))
            yield policies[-1]
        # An untrained first policy is never returned.
        trained = policies if training.cloned else policies[1:] or policies
        return training.best(trained) if self.keep == "best" else policies[-1]

    def idle_options(self) -> dict[str, str]:
        unused = ("top_k", "min_probability", "remember", "batch_size", "depth", "sample")
        reason = "min-risk samples whole outputs, and costs no single action"
        idle = {f"rollout.{name}": reason for name in (*unused, "expert_budget")}
        idle["learner.cost_passes"] = "min-risk takes one step for each minibatch"
        idle["learner.anchor"] = "min-risk costs no single action, and so anchors none"
        return idle
