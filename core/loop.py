"""The epoch loop: from a corpus and settings to a series of models."""

import contextlib
import time
from collections.abc import Iterator, Sequence
from typing import Any
from weakref import WeakKeyDictionary

import attrs
import numpy as np

from il_nlg.core.arrays import Array
from il_nlg.core.blame import blaming_plugins
from il_nlg.core.data import Corpus
from il_nlg.core.errors import InputError, PluginError
from il_nlg.core.model import Model
from il_nlg.core.parts import Progress
from il_nlg.core.policies import Policy, Scorer
from il_nlg.core.registry import BUILT_IN
from il_nlg.core.scoring import score
from il_nlg.core.settings import Choice, Settings
from il_nlg.core.states import Instance
from il_nlg.core.system import System
from il_nlg.core.training import Training


@attrs.frozen(eq=False)
class Groundwork:
    """What comes before the first epoch. Runs with equal `depends_on` settings can share it."""

    system: System
    instances: Sequence[Instance]
    initial: Scorer
    seconds: float
    expert_calls: int
    cpu_seconds: float = 0.0
    before_cloning: Sequence[float] = (0.0, 0.0)
    """The wall and CPU seconds that a strategy without a clone is charged."""

    @staticmethod
    def depends_on(settings: Settings) -> dict[str, object]:
        values = settings.as_dict()
        kinds = ("split", "system", "aligner", "checker", "expert", "learner")
        return {kind: values.get(kind) for kind in kinds}


@attrs.frozen(eq=False)
class Checkpoint:
    """A policy, and the work that it took from the start, without scoring."""

    epoch: int | str
    """0 for the initial policy, then 1 to N, then `final`."""
    model: Model
    seconds: float
    rollouts: int
    expert_calls: int
    _training: Training
    cpu_seconds: float = 0.0
    validated: bool = False
    """Whether the strategy has chosen by validation, and so depends on the decoder."""

    @blaming_plugins()
    def training_loss(self) -> float:
        return self._training.mean_loss(self.model.policy)


def _clocks() -> Array:
    return np.array([time.perf_counter(), time.process_time()])


def _validator(corpus: Corpus, settings: Settings, system: System, decoder: Any, jobs: int) -> Any:
    """Gives a policy's merit on the validation rows, greedily if no decoder is given; or None."""
    inputs = [row.input for row in corpus.splits.get("valid", ())]
    settings = attrs.evolve(settings, metrics=settings.metrics[:1])
    if not decoder and system.default_decoder():
        decoder = Choice("decoder", f"{BUILT_IN}:greedy", {}).build()

    def merit(policy: Policy) -> float:
        outputs = Model(system, policy, {}, decoder=decoder).predict(inputs, jobs)
        return score(corpus, "valid", outputs, settings).merit()

    return merit if inputs else None


@blaming_plugins()
def prepare(
    corpus: Corpus, settings: Settings, seed: int, jobs: int = 1, progress: Progress | None = None
) -> Groundwork:
    """Learn the system from the training rows, and clone the expert."""
    if not corpus.splits.get("train"):
        raise InputError(f"{corpus.name}: there are no training rows")
    system, aligner, started = settings.build("system"), settings.build("aligner"), _clocks()
    system.meet(settings.build("learner"), corpus.descriptions)
    instances = system.learn(corpus.splits["train"], aligner, seed)
    if (checker := settings.build("checker")) and checker.judges_outputs:
        checker.learn(corpus.splits["train"], corpus.descriptions, seed)
        system.checker = checker
    greedily, learned = _validator(corpus, settings, system, None, jobs), _clocks()
    training = Training(system, instances, settings, seed, None, jobs, progress, greedily)
    initial = training.fit(training.demonstrations())
    calls, (seconds, cpu) = training.tally.counts["expert_calls"], (_clocks() - started).tolist()
    return Groundwork(system, instances, initial, seconds, calls, cpu, (learned - started).tolist())


def run_epochs(
    groundwork: Groundwork,
    corpus: Corpus,
    settings: Settings,
    seed: int,
    jobs: int = 1,
    progress: Progress | None = None,
) -> Iterator[Checkpoint]:
    """Run the strategy. Yields the initial policy, each epoch's, and the one that it returns."""
    system, instances = groundwork.system, groundwork.instances
    merits: WeakKeyDictionary[Policy, float] = WeakKeyDictionary()
    started = _clocks()

    @contextlib.contextmanager
    def off_the_clock() -> Iterator[list[float]]:
        """Gives the wall and CPU seconds so far."""
        spent = _clocks() - started
        yield spent.tolist()
        started[:] = _clocks() - spent

    def validate(policy: Policy) -> float:
        training.tally.add("validations", 1)
        with off_the_clock():
            if policy not in merits:
                merits[policy] = merit(policy)
        return merits[policy]

    def checkpoint(epoch: int | str, policy: Policy) -> Iterator[Checkpoint]:
        if not isinstance(policy, Policy):
            raise PluginError(f"{settings.label('strategy')} must yield and return policies")
        model = Model(system, policy, {**settings.as_dict(), "seed": seed}, corpus.notice, decoder)
        counts = training.tally.counts
        work = counts["rollouts"], counts["expert_calls"] + groundwork.expert_calls * cloned
        with off_the_clock() as (seconds, cpu):
            yield Checkpoint(epoch, model, seconds, *work, training, cpu, "validations" in counts)

    with blaming_plugins():
        strategy, decoder = settings.build("strategy"), settings.build("decoder")
        cloned = strategy.starts_from_clone()
        earlier = groundwork.seconds, groundwork.cpu_seconds
        started -= earlier if cloned else groundwork.before_cloning
        if decoder:
            decoder.learn(system, instances)
            system = system.with_decoder(decoder)
        merit, greedily = (_validator(corpus, settings, system, d, jobs) for d in (decoder, None))
        judge = merit and validate
        training = Training(system, instances, settings, seed, judge, jobs, progress, greedily)
        training.initial = training.latest = groundwork.initial if cloned else training.fit([])
    yield from checkpoint(0, training.initial)
    with blaming_plugins():
        epochs, finished = strategy.train(training), False
    if not isinstance(epochs, Iterator):
        raise PluginError(f"{settings.label('strategy')} must yield the policy of each epoch")
    while not finished:
        training.epoch += 1
        with blaming_plugins():
            try:
                policy = next(epochs)
            except StopIteration as stop:
                policy, finished = stop.value, True
        yield from checkpoint("final" if finished else training.epoch, policy)
