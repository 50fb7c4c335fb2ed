"""A small training run around one component, for the checks to look at."""

import contextlib
import functools
import itertools
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from il_nlg.core import (
    Array,
    Batch,
    Checkpoint,
    Component,
    Corpus,
    Groundwork,
    InputError,
    Instance,
    Model,
    PluginError,
    Policy,
    Settings,
    States,
    System,
    Teacher,
    Training,
    begin,
    combine,
    configure,
    get_registry,
    load,
    open_corpus,
    prepare,
    run_epochs,
    uniform,
)

ROWS, EPOCHS = 80, 2


def require(condition: Any, otherwise: str) -> None:
    if not condition:
        raise AssertionError(otherwise)


def reloaded(model: Model) -> Model:
    with tempfile.TemporaryDirectory() as folder:
        model.save(Path(folder, "model"))
        return load(Path(folder, "model"))


class Chance(Policy):
    """Takes any legal action."""

    def choose(self, system: System, states: States) -> Array:
        legal, draws = system.actions(states), uniform(combine(states.draws, states.steps))
        return legal.values[legal.offsets[:-1] + (draws * legal.sizes).astype(np.int64)]


@attrs.frozen(slots=False)
class Trial:
    component: Component
    data: str | None
    changes: dict[str, Any] = attrs.field(factory=dict)
    jobs: int = 1

    @functools.cached_property
    def _configured(self) -> tuple[Corpus, Settings]:
        kind, name = self.component.kind, self.component.name
        chosen: dict[str, Any] = {"metrics": [name]} if kind == "metric" else {f"{kind}.name": name}
        changes = self.changes
        if kind == "teacher":  # It plays no part in training, so its options are not settings.
            chosen, changes = {}, {}
        small = {"preset": "paper", "epochs": EPOCHS, "split.train_rows": ROWS}
        system = _system_for(self.component)
        if kind == "strategy":
            small["learner.name"] = _learner_for(name, system)
        own, learner = _swapped_for(system)
        small |= learner
        data = self.data or _corpus_for(own)
        folds, settings = configure(data, {**small, **chosen, **changes})
        return folds[0], settings

    @property
    def corpus(self) -> Corpus:
        return self._configured[0]

    @property
    def settings(self) -> Settings:
        return self._configured[1]

    @functools.cached_property
    def groundwork(self) -> Groundwork:
        return prepare(self.corpus, self.settings, 0, self.jobs)

    @functools.cached_property
    def checkpoints(self) -> list[Checkpoint]:
        return self.checkpoints_from(self.groundwork)

    def checkpoints_from(self, groundwork: Groundwork) -> list[Checkpoint]:
        """The initial policy, the epochs and the final one; cut short if there are more."""
        run = run_epochs(groundwork, self.corpus, self.settings, 0, self.jobs)
        return list(itertools.islice(run, self.settings.epochs + 2))

    def loss_of(self, checkpoint: Checkpoint) -> float:
        """On the training instances. A strategy may train for its decoder, so the better counts."""
        model, greedy = checkpoint.model, checkpoint.training_loss()
        if self.component.kind != "strategy" or not model.decoder:
            return greedy
        start = begin(model.system, Batch([i for i in self.groundwork.instances if not i.textless]))
        found, _ = model.decoder.search(model.system, model.policy, start, 1)
        return min(greedy, float(self.training().losses(found).mean()))

    def poor_groundwork(self) -> Groundwork:
        """The groundwork, with a clone that has seen one instance."""
        groundwork = self.groundwork
        training = Training(groundwork.system, groundwork.instances[:1], self.settings, 0)
        return attrs.evolve(groundwork, initial=training.fit(training.demonstrations()))

    @property
    def inputs(self) -> list[Any]:
        """Inputs from every split."""
        return [row.input for rows in self.corpus.splits.values() for row in rows[:ROWS]]

    def learned(self) -> tuple[System, Sequence[Instance]]:
        """A system and its instances, with no policy trained."""
        system, aligner = self.settings.build("system"), self.settings.build("aligner")
        system.meet(self.settings.build("learner"), self.corpus.descriptions)
        return system, system.learn(self.corpus.splits["train"], aligner, 0)

    def teacher(self) -> Teacher:
        """The component, with the options that were given as `teacher.NAME`."""
        options = {key.removeprefix("teacher."): value for key, value in self.changes.items()}
        return self.component.load()(**options)

    def training(self, **rollout: Any) -> Training:
        """The primitives, as a strategy gets them."""
        groundwork, settings = self.groundwork, self.settings
        settings = attrs.evolve(settings, rollout=attrs.evolve(settings.rollout, **rollout))
        rows = self.corpus.splits["train"]
        training = Training(groundwork.system, groundwork.instances, settings, 0, rows=rows)
        training.initial = training.latest = groundwork.initial
        return training

    def start(self) -> States:
        """The first states of some instances, in a batch that has cached nothing."""
        if self.settings.build("loss").needs_reference:
            states = begin(self.groundwork.system, Batch(self.groundwork.instances[:: ROWS // 10]))
        else:  # An epoch's instances have the inputs that such a loss reads.
            training = self.training()
            training.epoch = 1
            states = next(training.minibatches(10))
        _ = states.history  # Starts the recording, which a recurrent learner needs.
        return states


def _system_for(component: Component) -> str:
    """The system that the component says it is for, or that its own package uses it with."""
    if component.kind == "system":
        return component.name
    if component.kind == "teacher":
        return "generation"
    if systems := component.load().systems:
        return systems[0]
    if component.kind in ("strategy", "learner", "decoder"):
        return "tagging"
    for system in get_registry().components("system"):
        if system.distribution == component.distribution:
            task = system.load()
            if component.name in (*task.parts.values(), *task.metrics):
                return system.name
    return "generation"


def _learner_for(strategy: str, system: str) -> str:
    """That of a preset for this strategy and system, or else one that can do all that is asked."""
    for preset in get_registry().components("preset"):
        with contextlib.suppress(PluginError):  # Another's broken preset is not on trial.
            values = preset.load().values
            own = values.get("strategy.name") == strategy and values.get("system.name") == system
            if own and "learner.name" in values:
                return values["learner.name"]
    return "softmax"


def _swapped_for(system: str) -> tuple[str, dict[str, str]]:
    """If a learner swaps a corpus's system for this one: that system, and the learner."""
    for learner in get_registry().components("learner"):
        with contextlib.suppress(PluginError):  # Another's broken learner is not on trial.
            for own, instead in getattr(learner.load(), "swaps_systems", {}).items():
                if instead == system:
                    return own, {"learner.name": learner.name}
    return system, {}


def _corpus_for(system: str) -> Corpus:
    known = {found.name for found in get_registry().components("corpus")}
    task = get_registry().find("system", system).load()
    for name in filter(known.__contains__, (system, f"demo-{system}", "demo")):
        corpus = open_corpus(name)
        own = get_registry().find("system", corpus.system).load()
        # Systems that are scored alike take the same rows.
        if issubclass(task, own) or task.metrics == own.metrics:
            return attrs.evolve(corpus, system=system)
    raise InputError(f"no corpus is called {system!r}: name one for this system with --data")
