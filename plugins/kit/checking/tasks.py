"""Checks of what makes up a task: its system, aligner, expert and loss."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import attrs
import numpy as np

from il_nlg.core import Batch, Instance, System, begin, finish, walk
from il_nlg.plugins.kit.probabilities import branched
from il_nlg.plugins.kit.trial import Chance, Trial, require


def labels_each_word_with_a_slot(trial: Trial) -> None:
    def align(pairs: Sequence[Any], seed: int) -> Any:
        alignments = trial.settings.build("aligner").align(pairs, seed)
        sizes = [len(pair.words) for pair in pairs]
        require(list(map(len, alignments)) == sizes, "each word of each pair needs one label")
        for pair, labels in zip(pairs, alignments, strict=True):
            known = set(labels) <= set(range(-1, len(pair.frame.slots)))
            require(known, f"{list(labels)} are not all indices into {pair.frame.slots}")
        return alignments

    rows = trial.corpus.splits["train"]
    trial.settings.build("system").learn(rows, SimpleNamespace(align=align), 0)


def copies_of_states_are_independent(trial: Trial) -> None:
    # Without the trial's training, which such a fault would derail first.
    system, instances = trial.learned()
    states = begin(system, Batch(instances))
    before = repr(states.data.tolist())
    finish(system, states.copy(), Chance())
    require(repr(states.data.tolist()) == before, "advancing a copy changed the original")


def features_are_blind_to_the_reference(trial: Trial) -> None:
    def seen(instances: Sequence[Instance]) -> list[Any]:
        states = begin(system, Batch(instances))
        if type(system).features is System.features:  # It serves only learners that observe.
            return [system.observe(live).lists() for live, _ in walk(system, states, Chance())]
        found = (system.features(live) for live, _ in walk(system, states, Chance()))
        return [(one.state.lists(), one.joint.lists(), one.joint_values.tolist()) for one in found]

    system, instances = trial.groundwork.system, trial.start().batch.instances
    blind = [attrs.evolve(one, reference=None) for one in instances]
    require(seen(instances) == seen(blind), "they change without the reference")


def draws_from_the_states(trial: Trial) -> None:
    def outcome() -> str:
        finish(system, states := branched(begin(system, Batch(instances)), 8), Chance())
        return repr((system.outputs(states), states.steps.tolist()))

    system, instances = trial.learned()
    require(outcome() == outcome(), "it has randomness that does not come from the states' draws")


def remembered_roll_outs_equal_plain_ones(trial: Trial) -> None:
    def completions(memories: dict[Any, Any] | None) -> list[Any]:
        states = training.roll_in(branched(next(training.minibatches(10)), 8), Chance())
        finish(system, states, training.initial, memories)
        return list(system.outputs(states))

    training, system = trial.training(), trial.groundwork.system
    require(completions({}) == completions(None), "states that go on differently have the same key")


def expert_acts_after_any_mistake(trial: Trial) -> None:
    training = trial.training()
    training.imitate(training.roll_in(trial.start(), Chance()))


def judges_each_state_alone(trial: Trial) -> None:
    def judge(selection: slice) -> list[float]:
        finish(system, states := trial.start(), Chance())
        return list(trial.settings.build("loss").losses(system, states[selection]))

    system = trial.groundwork.system
    together = judge(slice(None))
    alone = [judge(slice(index, index + 1))[0] for index in range(len(together))]
    require(np.allclose(together, alone), "a state's loss depends on the others in its batch")


def expert_beats_chance(trial: Trial) -> None:
    if not trial.settings.build("loss").needs_reference:
        return  # Such a loss may want what no reference has.
    training = trial.training()
    expert, chance = training.mean_loss(training.expert), training.mean_loss(Chance())
    require(expert < chance, f"the expert's loss is {expert:.3g}, and chance's {chance:.3g}")
