"""The epoch loop: from a corpus and settings to a series of models."""

import contextlib
import time
from collections.abc import Iterator, Sequence
from weakref import WeakKeyDictionary

import attrs
import numpy as np

from il_nlg.core.arrays import Array
from il_nlg.core.asking import Answers
from il_nlg.core.blame import blaming_plugins
from il_nlg.core.data import Corpus, Row
from il_nlg.core.errors import InputError, PluginError, StopTraining
from il_nlg.core.model import Model
from il_nlg.core.parts import Progress
from il_nlg.core.policies import Policy, Scorer
from il_nlg.core.rewards import TextLoss
from il_nlg.core.settings import Settings
from il_nlg.core.sources import parsed_inputs
from il_nlg.core.states import Instance
from il_nlg.core.system import System
from il_nlg.core.training import Training, wants_clone
from il_nlg.core.validation import Validation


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
    """The wall and CPU seconds up to the initial policy's fit."""
    cloned: bool = True
    """If not, the initial policy is fitted to no data."""
    answers: Answers = attrs.field(factory=Answers)

    @staticmethod
    def depends_on(settings: Settings) -> dict[str, object]:
        values = settings.as_dict()
        kinds = ("split", "system", "aligner", "checker", "expert", "learner")
        return {"clone": wants_clone(settings), **{kind: values.get(kind) for kind in kinds}}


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
    note: str = ""
    """What the user should be told of the final policy, if anything."""

    @blaming_plugins()
    def training_loss(self) -> float:
        return self._training.mean_loss(self.model.policy, counted=False)


def _clocks() -> Array:
    return np.array([time.perf_counter(), time.process_time()])


@blaming_plugins()
def prepare(
    corpus: Corpus, settings: Settings, seed: int, jobs: int = 1, progress: Progress | None = None
) -> Groundwork:
    """Learn the system from the training rows, and clone the expert if the strategy wants that."""
    if not (rows := corpus.splits.get("train")):
        raise InputError(f"{corpus.name}: there are no training rows")
    system, aligner, started = settings.build("system"), settings.build("aligner"), _clocks()
    system.meet(settings.build("learner"), corpus.descriptions)
    instances = system.learn(rows, aligner, seed)
    if (checker := settings.build("checker")) and checker.judges_outputs:
        checker.learn(rows, corpus.descriptions, seed)
        system.checker = checker
    _fail_early(system, settings, rows[0])
    before_cloning = (_clocks() - started).tolist()
    validate = Validation(corpus, settings, system, instances, None, jobs).for_learners()
    training = Training(system, instances, settings, seed, None, jobs, progress, validate)
    initial = _initial_policy(training)
    seconds, cpu_seconds = (_clocks() - started).tolist()
    work = seconds, training.tally.counts["expert_calls"], cpu_seconds, before_cloning
    return Groundwork(system, instances, initial, *work, training.cloned, training.expert.answers)


def _fail_early(system: System, settings: Settings, row: Row) -> None:
    """Try what only the epochs use, as cloning may take long."""
    loss = settings.build("loss")
    if settings.build("strategy").uses_loss and not loss.needs_reference:
        parsed_inputs(system, settings.rollout.inputs)
        if isinstance(loss, TextLoss):
            loss.loss(system, row.input, system.show(row.reference))


def _initial_policy(training: Training) -> Scorer:
    return training.fit(training.demonstrations() if training.cloned else [])


def run_epochs(
    groundwork: Groundwork,
    corpus: Corpus,
    settings: Settings,
    seed: int,
    jobs: int = 1,
    progress: Progress | None = None,
) -> Iterator[Checkpoint]:
    """Run the strategy. Yields the initial policy, each epoch's, and the one that it returns.

    After StopTraining, the latest policy is the final one.
    """
    with blaming_plugins():
        run = _Run(groundwork, corpus, settings, seed, jobs, progress)
    training, policy = run.training, run.training.initial
    yield from run.checkpoint(0, policy)
    with blaming_plugins():
        epochs = settings.build("strategy").train(training)
    if not isinstance(epochs, Iterator):
        raise PluginError(f"{settings.label('strategy')} must yield the policy of each epoch")
    while not training.stopped:
        training.epoch += 1
        with blaming_plugins():
            try:
                policy = next(epochs)
            except StopTraining:
                break
            except StopIteration as stop:
                policy = stop.value
                break
        yield from run.checkpoint(training.epoch, policy)
    yield from run.checkpoint("final", policy)


class _Run:
    """Sets up a strategy's training, and keeps the time that validation and checkpoints omit."""

    def __init__(
        self,
        groundwork: Groundwork,
        corpus: Corpus,
        settings: Settings,
        seed: int,
        jobs: int,
        progress: Progress | None,
    ) -> None:
        system, instances = groundwork.system, groundwork.instances
        reused = groundwork.cloned == wants_clone(settings)
        spent = (groundwork.seconds, groundwork.cpu_seconds)
        self._started = _clocks() - (spent if reused else groundwork.before_cloning)
        self._earlier_calls = groundwork.expert_calls if reused else 0
        self._validated = False
        self._merits: WeakKeyDictionary[Policy, float] = WeakKeyDictionary()
        if decoder := settings.build("decoder"):
            decoder.learn(system, instances)
            system = system.with_decoder(decoder)
        self._validation = Validation(corpus, settings, system, instances, decoder, jobs)
        validate = self._merit if corpus.splits.get("valid") else None
        self.training = training = Training(
            *(system, instances, settings, seed, validate, jobs, progress),
            validate_greedily=self._validation.for_learners(),
            rows=corpus.splits.get("train", ()),
        )
        if reused:
            training.expert.answers = groundwork.answers.copy()
        initial = groundwork.initial if reused else _initial_policy(training)
        training.initial = training.latest = initial
        values = {**settings.as_dict(), "seed": seed}
        self._model = Model(system, initial, values, corpus.notice, decoder)

    def checkpoint(self, epoch: int | str, policy: Policy) -> Iterator[Checkpoint]:
        """A generator, so that the clock stands while the caller looks at the checkpoint."""
        training, counts = self.training, self.training.tally.counts
        if not isinstance(policy, Policy):
            raise PluginError(
                f"{training.settings.label('strategy')} must yield and return policies"
            )
        model = attrs.evolve(self._model, policy=policy)
        work = counts["rollouts"], counts["expert_calls"] + self._earlier_calls
        note = self._note_on(policy) if epoch == "final" else ""
        with self._off_the_clock() as (seconds, cpu):
            yield Checkpoint(epoch, model, seconds, *work, training, cpu, self._validated, note)

    def _note_on(self, final: Policy) -> str:
        training = self.training
        is_clone = training.cloned and final is training.initial
        if not (is_clone and self._validated and final in self._merits):
            return ""
        measure = self._validation.metric or training.settings.label("loss")
        return f"kept the clone: no epoch did as well on validation, by {measure}"

    def _merit(self, policy: Policy) -> float:
        self._validated = True
        with self._off_the_clock():
            if policy not in self._merits:
                self._merits[policy] = self._validation.merit(policy)
        return self._merits[policy]

    @contextlib.contextmanager
    def _off_the_clock(self) -> Iterator[list[float]]:
        """Gives the wall and CPU seconds so far."""
        spent = _clocks() - self._started
        yield spent.tolist()
        self._started = _clocks() - spent
