"""Learning by small steps, for strategies that update after each instance or minibatch."""

from il_nlg.core import (
    Array,
    Examples,
    InputError,
    Learner,
    Ragged,
    Scorer,
    States,
    System,
    Training,
    label,
)


class Updater(Scorer):
    """A policy that is trained in place, from `start`, which stays as it is.

    This one fits anew at each update, which suits any learner that continues but is slow. A learner
    with a faster way defines `updater(system, start, seed)` to return a subclass.
    """

    def __init__(self, learner: Learner, system: System, start: Scorer, seed: int) -> None:
        self.learner, self.system, self.policy, self.seed = learner, system, start, seed

    def scores(self, system: System, states: States, actions: Ragged) -> Array:
        return self.policy.scores(system, states, actions)

    def completion_keys(self, system: System, states: States) -> Array | None:
        return self.policy.completion_keys(system, states)

    def update(self, examples: Examples) -> None:
        """Take a step towards these costs."""
        if not self.learner.continues:
            raise InputError(f"{label(self.learner)} can't be trained by minibatch")
        data = [self.learner.encode(self.system, examples)]
        self.policy = self.learner.fit(self.system, data, self.policy, self.seed, 1)

    def reinforce(self, states: States, actions: Array, weights: Array) -> None:
        """Take a step up the sum of each action's log probability times its weight."""
        raise InputError(f"{label(self.learner)} can't follow the gradient of an expected loss")

    def snapshot(self) -> Scorer:
        """The policy as it is now, which later updates leave alone. Pass it to `training.own`."""
        return self.policy


def updater_for(training: Training, start: Scorer) -> Updater:
    """An updater of the run's learner. It also ranks the actions for `rollout.top_k`."""
    learner, seed = training.learner, training.seed % 2**32
    arguments = (training.system, start, seed)
    updater = learner.updater(*arguments) or Updater(learner, *arguments)
    training.latest = training.own(updater)
    return updater
