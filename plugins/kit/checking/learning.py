"""Checks that training learns, repeats and can be stored."""

import attrs
import numpy as np

from il_nlg.core import Examples, States
from il_nlg.plugins.kit.trial import Chance, Trial, reloaded, require

LEAST_GAIN = 0.05
"""The share of the way from a poor clone to the expert that a strategy must go."""


def follows_costs(trial: Trial) -> None:
    """The cheapest action is the one after the expert's, so imitation alone can't find it."""

    def shifted(start: States) -> Examples:
        states = training.roll_in(start, training.expert)
        legal = system.actions(states)
        places = np.flatnonzero(
            legal.values == training.expert.choose(system, states)[legal.owners]
        )
        costs = np.ones(len(legal.values))
        costs[legal.offsets[:-1] + (places + 1 - legal.offsets[:-1]) % legal.sizes] = 0
        return Examples(states, legal, costs, np.ones(len(states)), rolled_out=True)

    training, system = trial.training(), trial.groundwork.system
    policy, examples = training.fit(training.collect(shifted)), shifted(trial.start())
    missed = examples.cost_of(policy.choose(system, examples.states)).mean()
    require(missed < 0.5, f"it misses the cheapest action in {missed:.0%} of its own examples")


def leaves_the_earlier_policy_unchanged(trial: Trial) -> None:
    training, system, states = trial.training(), trial.groundwork.system, trial.start()
    data = training.demonstrations()
    earlier, legal = training.fit(data), system.actions(states)
    before = np.array(earlier.scores(system, states, legal))
    training.fit(data, start=earlier)
    require(np.array_equal(earlier.scores(system, states, legal), before), "its scores changed")


def stops_after_its_epochs(trial: Trial) -> None:
    require(trial.checkpoints[-1].epoch == "final", "it yields more than once an epoch")


def learns(trial: Trial) -> None:
    """A learner or strategy must get halfway from chance to the expert; the others, somewhere."""
    training = trial.training()
    expert, chance = training.mean_loss(training.expert), training.mean_loss(Chance())
    if trial.component.kind == "loss" and not trial.settings.build("loss").needs_reference:
        chance = max(chance, trial.checkpoints[0].training_loss())  # The clone may suit it worse.
    floor = (expert + chance) / 2 if trial.component.kind in ("strategy", "learner") else chance
    # A strategy that spoils its policy may still return the clone, so its last epoch counts too.
    judged = (
        trial.checkpoints[-2:] if trial.component.kind == "strategy" else trial.checkpoints[-1:]
    )
    loss = max(map(trial.loss_of, judged))
    require(loss < floor, f"the training loss is {loss:.3g}, and must be below {floor:.3g}")


def improves_on_a_poor_clone(trial: Trial) -> None:
    """A good clone leaves nothing to learn, so this one has seen a single instance."""
    if "epochs" in trial.settings.build("strategy").idle_options():
        return
    first, *epochs, final = trial.checkpoints_from(trial.poor_groundwork())
    require(epochs, "it runs no epoch")
    training, before = trial.training(), first.training_loss()
    floor = before - LEAST_GAIN * (before - training.mean_loss(training.expert))
    # Validation may rightly prefer the clone.
    judged = [epochs[-1]] if final.validated else [epochs[-1], final]
    after = max(checkpoint.training_loss() for checkpoint in judged)
    require(
        after < floor,
        f"the training loss goes from {before:.3g} to {after:.3g}, and must fall below {floor:.3g}",
    )


def repeats_whatever_the_batches_and_threads(trial: Trial) -> None:
    again = attrs.evolve(trial, changes={**trial.changes, "rollout.batch_size": 30}, jobs=2)
    first, second = (
        [point.model.predict(trial.inputs) for point in run.checkpoints] for run in (trial, again)
    )
    require(first == second, "a second run with the same seed gave other outputs")


def survives_saving(trial: Trial) -> None:
    model = trial.checkpoints[-1].model
    outputs = reloaded(model).predict(trial.inputs)
    require(outputs == model.predict(trial.inputs), "the loaded model gives other outputs")
