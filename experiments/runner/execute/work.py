"""What a worker does: prepare groundwork, or train and score runs. It touches no run folder."""

import functools
import pickle
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

import attrs
import cloudpickle
import numpy as np

from il_nlg.core import (
    Array,
    Checkpoint,
    Corpus,
    Groundwork,
    Model,
    Output,
    Policy,
    prepare,
    run_epochs,
    score,
)
from il_nlg.experiments.runner.execute.assessment import RunOutputs, SplitOutputs, assess
from il_nlg.experiments.runner.execute.compiling import COMPILER
from il_nlg.experiments.runner.plan.runs import SCORED_SPLITS, Run, baseline_outputs
from il_nlg.experiments.runner.plan.user_code import UserCode
from il_nlg.experiments.runner.store.records import Epoch, RunResult

Goal = Literal["groundwork", "outputs", "result"]
Written = Mapping[str, Output]
"""A policy's output by the `repr` of each input. Only a checker that reranks has seen it."""


@attrs.frozen(eq=False)
class Task:
    """All that a worker needs, as it may share no disk with us."""

    runs: Sequence[Run]
    """They differ only in their decoders, and lack their corpus."""
    corpus: bytes
    """Pickled, as it can only be read once the user's code is loaded."""
    user_code: UserCode
    threads: int
    groundwork: bytes | None
    goal: Goal


def perform(task: Task) -> Sequence[RunResult | RunOutputs] | bytes | None:
    """Pickled groundwork (None if it can't be pickled), or what the goal names for each run.

    If the training turns out to depend on the decoder, only the first run is done.
    """
    run, corpus = task.runs[0], unpack(task.corpus)
    found: Sequence[RunOutputs]
    if run.seed is None:
        texts = run.outputs or baseline_outputs(corpus, run.settings)
        outputs = {split: SplitOutputs(one, {}) for split, one in texts.items()}
        found = [RunOutputs([(Epoch("final"), outputs)], 0)]
    else:
        groundwork, initial = pickle.loads(task.groundwork) if task.groundwork else (None, {})
        groundwork = groundwork or _prepare(task, run.seed, corpus)
        if task.goal == "groundwork":
            return _packed(task, run.seed, corpus, groundwork)
        found = _train(task, run.seed, corpus, groundwork, initial)
    if task.goal == "outputs":
        return found
    return [
        assess(run, corpus, one, task.threads) for run, one in zip(task.runs, found, strict=False)
    ]


@functools.lru_cache(2)
def unpack(corpus: bytes) -> Corpus:
    """Kept between runs, along with what the metrics have cached in it."""
    return pickle.loads(corpus)


def _prepare(task: Task, seed: int, corpus: Corpus) -> Groundwork:
    before = COMPILER.spent
    groundwork = prepare(corpus, task.runs[0].settings, seed, task.threads)
    spent = np.array([groundwork.seconds, groundwork.cpu_seconds]) - (COMPILER.spent - before)
    seconds, cpu_seconds = spent.clip(0).tolist()
    return attrs.evolve(groundwork, seconds=seconds, cpu_seconds=cpu_seconds)


def _packed(task: Task, seed: int, corpus: Corpus, groundwork: Groundwork) -> bytes | None:
    """With the initial policy's outputs under one decoder, which most runs will have too."""
    run, initial = task.runs[0], {}
    model = next(run_epochs(groundwork, corpus, run.settings, seed, task.threads)).model
    if model.policy is groundwork.initial:
        initial[_decoder(run)] = _decode(model, corpus, task.threads)
    try:
        return cloudpickle.dumps((groundwork, initial))
    except (pickle.PicklingError, TypeError):
        return None


def _decoder(run: Run) -> str:
    return repr(run.settings.choices.get("decoder"))


def _train(
    task: Task, seed: int, corpus: Corpus, groundwork: Groundwork, initial: Mapping[str, Written]
) -> list[RunOutputs]:
    """Trains for the first run, and decodes each of its policies for every run."""

    def checkpoints(run: Run) -> Iterator[tuple[Checkpoint, Array]]:
        """Each with its two times, less those of compiling."""
        compiling, mark, spent = np.zeros(2), COMPILER.spent, np.zeros(2)
        for point in run_epochs(groundwork, corpus, run.settings, seed, task.threads):
            compiling += COMPILER.spent - mark
            spent = np.maximum(spent, np.array([point.seconds, point.cpu_seconds]) - compiling)
            yield point, spent
            mark = COMPILER.spent

    def outputs(run: Run, model: Model, points: Sequence[tuple[Epoch, Policy]]) -> RunOutputs:
        written: dict[Policy, Written] = {}
        if _decoder(run) in initial:
            written[groundwork.initial] = initial[_decoder(run)]
        for policy in dict.fromkeys(policy for _, policy in points if policy not in written):
            written[policy] = _decode(attrs.evolve(model, policy=policy), corpus, task.threads)
        return _collated(run, corpus, model, [(epoch, written[one]) for epoch, one in points])

    first, *others = task.runs
    points, times = [], []
    for point, spent in checkpoints(first):
        seconds, cpu_seconds = spent.round(4).tolist()
        work = (seconds, cpu_seconds, int(point.rollouts), int(point.expert_calls))
        epoch = Epoch(str(point.epoch), *work, point.training_loss(), note=point.note)
        points.append((epoch, point.model.policy))
        times.append(spent)
    found = [outputs(first, point.model, points)]
    for run in () if point.validated else others:
        # Its own first checkpoint has its decoder, and the time that this took to learn.
        own, own_start = next(checkpoints(run))
        retimed = []
        for (epoch, policy), spent in zip(points, times, strict=True):
            seconds, cpu_seconds = (spent - times[0] + own_start).round(4).tolist()
            epoch = attrs.evolve(epoch, seconds=seconds, cpu_seconds=cpu_seconds, scores={})
            retimed.append((epoch, policy))
        found.append(outputs(run, own.model, retimed))
    return found


def _inputs(corpus: Corpus) -> dict[str, Any]:
    rows = (row for split in SCORED_SPLITS for row in corpus.splits.get(split, ()))
    return {repr(row.input): row.input for row in rows}


def _decode(model: Model, corpus: Corpus, threads: int) -> Written:
    """Decodes each distinct input once."""
    inputs = _inputs(corpus)
    model = model if model.reranks else attrs.evolve(model, checker=None)
    found = model.write(list(inputs.values()), 1, threads)
    return {key: _bare(best) for key, (best, *_) in zip(inputs, found, strict=True)}


def _bare(output: Output) -> Output:
    """Without its state, which holds a whole batch in memory."""
    return output._replace(doubts=tuple(output.doubts), state=None)


def _collated(
    run: Run, corpus: Corpus, model: Model, points: Sequence[tuple[Epoch, Written]]
) -> RunOutputs:
    """The outputs by row. The checker sees only those that the run folder keeps."""
    splits = {split: corpus.splits.get(split, ()) for split in SCORED_SPLITS}
    keys = {split: [repr(row.input) for row in rows] for split, rows in splits.items() if rows}
    inputs, headline = _inputs(corpus), attrs.evolve(run.settings, metrics=run.settings.metrics[:1])
    checker = None if model.reranks else model.checker  # One that reranks has seen them already.

    def merit(number: int) -> float:
        texts = [points[number][1][key].text for key in keys["valid"]]
        return score(corpus, "valid", texts, headline).merit()

    @functools.cache
    def doubts(key: str, output: Output) -> list[str]:
        checked = checker.doubted(inputs[key], output) if checker else output
        return list(map(str, checked.doubts))

    def by_row(written: Written, keys: Sequence[str], kept: bool) -> SplitOutputs:
        if kept and checker:
            checker.foresee([(inputs[key], written[key].text) for key in keys])
        found = (doubts(key, written[key]) for key in keys) if kept else ()
        doubted = {row: some for row, some in enumerate(found) if some}
        return SplitOutputs([written[key].text for key in keys], doubted)

    final = len(points) - 1
    best = max(range(final, -1, -1), key=merit) if "valid" in keys else final
    policies = [
        (epoch, {split: by_row(written, keys[split], n in (best, final)) for split in keys})
        for n, (epoch, written) in enumerate(points)
    ]
    return RunOutputs(policies, best)
