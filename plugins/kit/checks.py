"""Small named checks of what the core expects from each kind of component."""

import itertools
import pkgutil
import tempfile
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import attrs
import numpy as np

from il_nlg.core import (
    Batch,
    Examples,
    InputError,
    PluginError,
    Preset,
    States,
    System,
    begin,
    finish,
    get_registry,
    load,
    score,
    unknown,
    walk,
)
from il_nlg.plugins.kit.probabilities import branched
from il_nlg.plugins.kit.trial import ROWS, Chance, Trial

Invariant = Callable[[Trial], None]
TRAINED = ("strategy", "learner", "loss", "expert", "aligner", "system")
_INVARIANTS: dict[str, list[Invariant]] = defaultdict(list)


@attrs.frozen
class Check:
    """Call it: it raises PluginError if the component fails. Its `str` suits a pytest id."""

    _trial: Trial
    _invariant: Invariant

    def __str__(self) -> str:
        component = self._trial.component
        return f"{component.kind} {component.name}: {self._invariant.__name__}"

    def __call__(self) -> None:
        try:
            self._invariant(self._trial)
        except Exception as error:
            ours = isinstance(error, AssertionError | InputError | PluginError)
            raise PluginError(f"{self}: {error if ours else repr(error)}") from error


def checks_for(
    name: str,
    kind: str | None = None,
    data: str | None = None,
    settings: Mapping[str, Any] | None = None,
) -> list[Check]:
    """The checks of every component called `name`. `data` replaces the demo corpus."""
    components = get_registry().components(kind)
    trials = [
        Trial(found, data, dict(settings or {})) for found in components if found.name == name
    ]
    if not trials:
        raise InputError(unknown(kind or "plugin", name, {found.name for found in components}))
    return [
        Check(trial, invariant)
        for trial in trials
        for invariant in (has_its_interface, *_INVARIANTS[trial.component.kind])
    ]


def _for(*kinds: str) -> Callable[[Invariant], Invariant]:
    def register(invariant: Invariant) -> Invariant:
        for kind in kinds:
            _INVARIANTS[kind].append(invariant)
        return invariant

    return register


def _require(condition: Any, otherwise: str) -> None:
    if not condition:
        raise AssertionError(otherwise)


def has_its_interface(trial: Trial) -> None:
    kind, loaded = trial.component.kind, trial.component.load()
    if kind == "command":
        _require(callable(loaded), "it must be a function or a typer.Typer")
    elif kind == "preset":
        _require(isinstance(loaded, Preset), "it must be a Preset")
    else:
        home = "il_nlg.plugins.nlg" if kind == "aligner" else "il_nlg.core"
        base = pkgutil.resolve_name(f"{home}:{'Source' if kind == 'corpus' else kind.title()}")
        subclass = isinstance(loaded, type) and issubclass(loaded, base)
        _require(subclass, f"it must be a subclass of {home}.{base.__name__}")
        missing = ", ".join(sorted(loaded.__abstractmethods__))
        _require(not missing, f"it must define {missing}")


@_for("aligner")
def labels_each_word_with_a_slot(trial: Trial) -> None:
    def align(pairs: Sequence[Any], seed: int) -> Any:
        alignments = trial.settings.build("aligner").align(pairs, seed)
        sizes = [len(pair.words) for pair in pairs]
        _require(list(map(len, alignments)) == sizes, "each word of each pair needs one label")
        for pair, labels in zip(pairs, alignments, strict=True):
            known = set(labels) <= set(range(-1, len(pair.frame.slots)))
            _require(known, f"{list(labels)} are not all indices into {pair.frame.slots}")
        return alignments

    rows = trial.corpus.splits["train"]
    trial.settings.build("system").learn(rows, SimpleNamespace(align=align), 0)


@_for("system")
def copies_of_states_are_independent(trial: Trial) -> None:
    # Without the trial's training, which such a fault would derail first.
    system, instances = trial.learned()
    states = begin(system, Batch(instances))
    before = repr(states.data.tolist())
    finish(system, states.copy(), Chance())
    _require(repr(states.data.tolist()) == before, "advancing a copy changed the original")


@_for("system")
def features_are_blind_to_the_reference(trial: Trial) -> None:
    def seen(states: States) -> list[Any]:
        if type(system).features is System.features:  # It serves only learners that observe.
            return [system.observe(live).lists() for live, _ in walk(system, states, Chance())]
        found = (system.features(live) for live, _ in walk(system, states, Chance()))
        return [(one.state.lists(), one.joint.lists(), one.joint_values.tolist()) for one in found]

    system, states = trial.groundwork.system, trial.start()
    blind = Batch([attrs.evolve(one, reference=None) for one in states.batch.instances])
    _require(seen(states) == seen(begin(system, blind)), "they change without the reference")


@_for("system")
def draws_from_the_states(trial: Trial) -> None:
    def outcome() -> str:
        finish(system, states := branched(begin(system, Batch(instances)), 8), Chance())
        return repr((system.outputs(states), states.steps.tolist()))

    system, instances = trial.learned()
    _require(outcome() == outcome(), "it has randomness that does not come from the states' draws")


@_for("learner", "system")
def remembered_roll_outs_equal_plain_ones(trial: Trial) -> None:
    def completions(memories: dict[Any, Any] | None) -> list[Any]:
        states = training.roll_in(branched(next(training.minibatches(10)), 8), Chance())
        finish(system, states, training.initial, memories)
        return list(system.outputs(states))

    training, system = trial.training(), trial.groundwork.system
    _require(
        completions({}) == completions(None), "states that go on differently have the same key"
    )


@_for("expert", "system")
def expert_acts_after_any_mistake(trial: Trial) -> None:
    training = trial.training()
    training.imitate(training.roll_in(trial.start(), Chance()))


@_for("loss")
def judges_each_state_alone(trial: Trial) -> None:
    def judge(selection: slice) -> list[float]:
        finish(system, states := trial.start(), Chance())
        return list(trial.settings.build("loss").losses(system, states[selection]))

    system = trial.groundwork.system
    together = judge(slice(None))
    alone = [judge(slice(index, index + 1))[0] for index in range(len(together))]
    _require(np.allclose(together, alone), "a state's loss depends on the others in its batch")


@_for("loss", "expert", "system")
def expert_beats_chance(trial: Trial) -> None:
    training = trial.training()
    expert, chance = training.mean_loss(training.expert), training.mean_loss(Chance())
    _require(expert < chance, f"the expert's loss is {expert:.3g}, and chance's {chance:.3g}")


@_for("learner")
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
    _require(missed < 0.5, f"it misses the cheapest action in {missed:.0%} of its own examples")


@_for("learner")
def leaves_the_earlier_policy_unchanged(trial: Trial) -> None:
    training, system, states = trial.training(), trial.groundwork.system, trial.start()
    data = training.demonstrations()
    earlier, legal = training.fit(data), system.actions(states)
    before = np.array(earlier.scores(system, states, legal))
    training.fit(data, start=earlier)
    _require(np.array_equal(earlier.scores(system, states, legal), before), "its scores changed")


@_for("strategy")
def stops_after_its_epochs(trial: Trial) -> None:
    _require(trial.checkpoints[-1].epoch == "final", "it yields more than once an epoch")


@_for(*TRAINED)
def learns(trial: Trial) -> None:
    """A learner or strategy must get halfway from chance to the expert; the others, somewhere."""
    training = trial.training()
    expert, chance = training.mean_loss(training.expert), training.mean_loss(Chance())
    floor = (expert + chance) / 2 if trial.component.kind in ("strategy", "learner") else chance
    loss = trial.checkpoints[-1].training_loss()
    _require(loss < floor, f"the training loss is {loss:.3g}, and must be below {floor:.3g}")


@_for("decoder")
def rivals_greedy_decoding(trial: Trial) -> None:
    """It must get most of the way from chance to what the policy does unaided."""

    def merit(outputs: Sequence[str]) -> float:
        return score(trial.corpus, "valid", outputs, trial.settings).merit()

    model, inputs = trial.checkpoints[0].model, [row.input for row in trial.corpus.splits["valid"]]
    unaided = attrs.evolve(model, decoder=get_registry().find("decoder", "greedy").load()())
    chance = merit(attrs.evolve(unaided, policy=Chance()).predict(inputs))
    floor, reached = (
        chance + 0.8 * (merit(unaided.predict(inputs)) - chance),
        merit(model.predict(inputs)),
    )
    _require(reached >= floor, f"it scores {reached:.3g}, and must reach {floor:.3g}")


@_for("decoder")
def decodes_each_input_alone(trial: Trial) -> None:
    model, inputs = trial.checkpoints[0].model, trial.inputs[:: ROWS // 4]
    alone = [model.predict([input])[0] for input in inputs]
    _require(model.predict(inputs) == alone, "an output depends on the others in its batch")


@_for(*TRAINED)
def repeats_whatever_the_batches_and_threads(trial: Trial) -> None:
    again = attrs.evolve(trial, changes={**trial.changes, "rollout.batch_size": 30}, jobs=2)
    first, second = (
        [point.model.predict(trial.inputs) for point in run.checkpoints] for run in (trial, again)
    )
    _require(first == second, "a second run with the same seed gave other outputs")


@_for("strategy", "learner", "system", "decoder")
def survives_saving(trial: Trial) -> None:
    model = trial.checkpoints[-1].model
    with tempfile.TemporaryDirectory() as folder:
        model.save(Path(folder, "model"))
        outputs = load(Path(folder, "model")).predict(trial.inputs)
    _require(outputs == model.predict(trial.inputs), "the loaded model gives other outputs")


@_for("metric")
def prefers_references_to_babble(trial: Trial) -> None:
    if not trial.component.load().judges_outputs:
        return
    system, name = trial.settings.build("system"), trial.component.name
    right = [system.show(row.reference) for row in trial.corpus.splits["train"]]
    babble = [
        " ".join(itertools.islice(itertools.cycle(other.split()[:3]), len(own.split())))
        for own, other in zip(right, [*right[1:], right[0]], strict=True)
    ]
    settings = attrs.evolve(trial.settings, metrics=(name,))
    good, bad = (score(trial.corpus, "train", x, settings).totals()[name] for x in (right, babble))
    better = good < bad if trial.component.load().lower_is_better else good > bad
    _require(better, f"references score {good:.3g} and babble {bad:.3g}; is lower_is_better right?")
