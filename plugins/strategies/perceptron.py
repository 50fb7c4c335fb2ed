"""The structured perceptron (Collins 2002), as Dušek and Jurčíček (2015) train their planner."""

from typing import Any, NamedTuple

import attrs
import numpy as np

from il_nlg.core import (
    Array,
    Decoder,
    Epochs,
    InputError,
    Policy,
    Ragged,
    States,
    Strategy,
    Training,
    advance,
    option,
)
from il_nlg.plugins.kit import Updater, updater_for


class Path(NamedTuple):
    """The actions that grow a tree."""

    instance: int
    sign: int
    """1 for a true tree, and -1 for its rival."""
    actions: list[int]
    stages: list[int]
    """For each action, how many of the compared trees have its node."""


@attrs.frozen
class Perceptron(Strategy):
    """Search; if the best wrong tree scores as well as the true one, step towards the true one."""

    systems = ("planning",)
    uses_loss = False
    uses_decoder = True

    differing_subtrees: bool = option(True, "Also compare the two trees at each stage of growth")
    batch: int = option(8, "Instances in an update", minimum=1)

    def starts_from_clone(self) -> bool:
        return False

    def train(self, training: Training) -> Epochs:
        if training.learner.log_probabilities is not False:
            raise InputError("the perceptron needs scores that add up: set learner.name=ranker")
        live, decoder = updater_for(training, training.initial), training.settings.build("decoder")
        policy: Policy = training.initial
        for _ in training.epochs:
            for start in training.minibatches(self.batch):
                if paths := self._paths(training.system, decoder, live, start):
                    _update(training.system, live, start, paths)
            policy = training.own(live.snapshot())
            yield policy
        return policy

    def _paths(self, system: Any, decoder: Decoder, policy: Policy, start: States) -> list[Path]:
        """For each instance, the paths of its true tree and of the best other one, if any."""
        found, scores = decoder.search(system, policy, start, 2)
        ranked, rivals = found[np.argsort(-scores, kind="stable")], dict[int, Any]()
        for instance, tree in zip(ranked.instances.tolist(), system.outputs(ranked), strict=True):
            if tree != start.batch.instances[instance].reference:
                rivals.setdefault(instance, tree)
        paths = []
        for instance, rival in sorted(rivals.items()):
            true = start.batch.instances[instance].reference
            shared = true.shared_with(rival)
            leaves = {1: true.derivation(shared), -1: rival.derivation(shared)}
            fewest = min(map(len, leaves.values())) - len(shared)
            stages = max(fewest, 1) if self.differing_subtrees else 1
            for sign, own in leaves.items():
                actions = [system.action(*leaf) for leaf in own]
                paths.append(Path(instance, sign, actions, _stages(len(shared), len(own), stages)))
        return paths


def _stages(shared: int, size: int, stages: int) -> list[int]:
    """A tree grows from the shared nodes in even stages: how many of those have each node."""
    own = size - shared
    return [stages] * shared + [stages - node * stages // own for node in range(own)]


def _update(system: Any, live: Updater, start: States, paths: list[Path]) -> None:
    """A tree's features are the sum of its actions', so each stage is one weighted sum."""
    taken = Ragged.of([path.actions for path in paths])
    states = _before_each(system, start[np.array([path.instance for path in paths])], taken)
    signs = np.array([path.sign for path in paths])[taken.owners]
    scores = live.scores(system, states, Ragged(np.arange(len(states) + 1), taken.values))
    margins = np.bincount(states.instances, signs * scores)
    weights = signs * np.concatenate([path.stages for path in paths])
    live.reinforce(states, taken.values, np.where(margins[states.instances] <= 0, weights, 0))


def _before_each(system: Any, starts: States, paths: Ragged) -> States:
    """The state in which each action of the paths is taken."""
    states = starts[paths.owners].copy()
    firsts: Array = paths.offsets[paths.owners]
    places = np.arange(len(states)) - firsts
    for step in range(places.max(initial=0)):
        later = np.flatnonzero(places > step)
        advance(system, states[later], paths.values[firsts[later] + step], known_legal=True)
    return states
