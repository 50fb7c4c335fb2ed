"""The epoch loop: from a corpus and settings to a series of models."""

import time
from collections.abc import Iterator, Sequence
from weakref import WeakKeyDictionary

import attrs

from il_nlg.core.blame import blaming_plugins
from il_nlg.core.data import Corpus
from il_nlg.core.errors import InputError, PluginError
from il_nlg.core.model import Model
from il_nlg.core.policies import Policy, Scorer
from il_nlg.core.scoring import score
from il_nlg.core.settings import Settings
from il_nlg.core.states import Instance
from il_nlg.core.system import System
from il_nlg.core.training import Progress, Training


@attrs.frozen(eq=False)
class Groundwork:
    """What comes before the first epoch. Runs with equal `depends_on` settings can share it."""

    system: System
    instances: Sequence[Instance]
    initial: Scorer
    seconds: float
    expert_calls: int

    @staticmethod
    def depends_on(settings: Settings) -> dict[str, object]:
        values = settings.as_dict()
        return {
            kind: values.get(kind) for kind in ("split", "system", "aligner", "expert", "learner")
        }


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

    @blaming_plugins()
    def training_loss(self) -> float:
        return self._training.mean_loss(self.model.policy)


@blaming_plugins()
def prepare(
    corpus: Corpus, settings: Settings, seed: int, jobs: int = 1, progress: Progress | None = None
) -> Groundwork:
    """Learn the system from the training rows, and clone the expert."""
    if not corpus.splits.get("train"):
        raise InputError(f"{corpus.name}: there are no training rows")
    system, aligner = settings.build("system"), settings.build("aligner")
    started = time.perf_counter()
    instances = system.learn(corpus.splits["train"], aligner, seed)
    training = Training(system, instances, settings, seed, None, jobs, progress)
    initial = training.fit(training.demonstrations())
    seconds = time.perf_counter() - started
    return Groundwork(system, instances, initial, seconds, training.tally.counts["expert_calls"])


def run_epochs(
    groundwork: Groundwork,
    corpus: Corpus,
    settings: Settings,
    seed: int,
    jobs: int = 1,
    progress: Progress | None = None,
) -> Iterator[Checkpoint]:
    """Run the strategy. Yields the initial policy, each epoch's, and the one that it returns."""
    seconds, notice = groundwork.seconds, corpus.notice
    merits: WeakKeyDictionary[Policy, float] = WeakKeyDictionary()

    def model_of(policy: Policy) -> Model:
        if not isinstance(policy, Policy):
            raise PluginError(f"{settings.label('strategy')} must yield and return policies")
        return Model(groundwork.system, policy, {**settings.as_dict(), "seed": seed}, notice)

    def validate(policy: Policy) -> float:
        nonlocal seconds
        if policy in merits:
            return merits[policy]
        started, first = time.perf_counter(), settings.metrics[0]
        outputs = model_of(policy).predict([row.input for row in corpus.splits["valid"]], jobs)
        scores = score(corpus, "valid", outputs, attrs.evolve(settings, metrics=(first,)))
        seconds -= time.perf_counter() - started
        merits[policy] = scores.merit()
        return merits[policy]

    def checkpoint(epoch: int | str, policy: Policy) -> Checkpoint:
        counts = training.tally.counts
        work = (seconds, counts["rollouts"], counts["expert_calls"])
        return Checkpoint(epoch, model_of(policy), *work, training)

    validator = validate if corpus.splits.get("valid") else None
    system, instances = groundwork.system, groundwork.instances
    training = Training(system, instances, settings, seed, validator, jobs, progress)
    training.initial = training.latest = groundwork.initial
    training.tally.add("expert_calls", groundwork.expert_calls)
    yield checkpoint(0, groundwork.initial)
    with blaming_plugins():
        epochs, finished = settings.build("strategy").train(training), False
    if not isinstance(epochs, Iterator):
        raise PluginError(f"{settings.label('strategy')} must yield the policy of each epoch")
    while not finished:
        training.epoch += 1
        started = time.perf_counter()
        with blaming_plugins():
            try:
                policy = next(epochs)
            except StopIteration as stop:
                policy, finished = stop.value, True
        seconds += time.perf_counter() - started
        yield checkpoint("final" if finished else training.epoch, policy)
