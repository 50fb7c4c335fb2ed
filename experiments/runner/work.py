"""What a worker does: prepare groundwork, or train and score one run. It touches no run folder."""

import functools
import pickle
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs
import cloudpickle
import numpy as np

from il_nlg.core import (
    Array,
    Corpus,
    Groundwork,
    Model,
    Policy,
    Scores,
    Settings,
    combine,
    get_registry,
    prepare,
    run_epochs,
    score,
)
from il_nlg.experiments.runner.compiling import COMPILER
from il_nlg.experiments.runner.fingerprints import digest, rows_digest, versions
from il_nlg.experiments.runner.plan import SCORED_SPLITS, Run, baseline_outputs
from il_nlg.experiments.runner.records import Epoch, Record, Result

GROUPS = 100
"""Clusters of rows are dealt into this many groups, which the jackknife leaves out in turn."""

Outputs = Mapping[str, Sequence[str]]
"""For each split, an output for each row."""


@attrs.frozen(eq=False)
class Task:
    """All that a worker needs, as it may share no disk with us."""

    run: Run
    """Without its corpus, which can only be unpacked once the plugins are loaded."""
    corpus: bytes
    plugins: Mapping[Path, bytes]
    threads: int
    groundwork: bytes | None
    prepare_only: bool


def perform(task: Task) -> Result | bytes | None:
    """A run's result or, for `prepare_only`, its groundwork: None if that can't be pickled."""
    run, corpus = task.run, unpack(task.corpus)
    if run.seed is None:
        outputs = run.outputs or baseline_outputs(corpus, run.settings)
        return _result(task, corpus, [(Epoch("final"), outputs)])
    if task.groundwork:
        groundwork, outputs = pickle.loads(task.groundwork)
    else:
        before = COMPILER.seconds
        groundwork = prepare(corpus, run.settings, run.seed, task.threads)
        seconds = max(groundwork.seconds - (COMPILER.seconds - before), 0)
        groundwork = attrs.evolve(groundwork, seconds=seconds)
        outputs = _predict(Model(groundwork.system, groundwork.initial, {}), corpus)
    if not task.prepare_only:
        return _result(task, corpus, list(_train(task, run.seed, corpus, groundwork, outputs)))
    try:
        return cloudpickle.dumps((groundwork, outputs))
    except (pickle.PicklingError, TypeError):
        return None


@functools.lru_cache(2)
def unpack(corpus: bytes) -> Corpus:
    """Kept between runs, along with what the metrics have cached in it."""
    return pickle.loads(corpus)


def _train(
    task: Task, seed: int, corpus: Corpus, groundwork: Groundwork, initial: Outputs
) -> Iterator[tuple[Epoch, Outputs]]:
    known: dict[Policy, Outputs] = {groundwork.initial: initial}
    compiling, mark, seconds = 0.0, COMPILER.seconds, 0.0
    for point in run_epochs(groundwork, corpus, task.run.settings, seed, task.threads):
        compiling += COMPILER.seconds - mark if point.epoch != 0 else 0
        seconds = max(seconds, round(point.seconds - compiling, 4))
        if (policy := point.model.policy) not in known:
            known[policy] = _predict(point.model, corpus)
        work = (seconds, int(point.rollouts), int(point.expert_calls))
        yield Epoch(str(point.epoch), *work, point.training_loss()), known[policy]
        mark = COMPILER.seconds


def _predict(model: Model, corpus: Corpus) -> Outputs:
    """Decodes each distinct input once."""
    splits = {split: rows for split in SCORED_SPLITS if (rows := corpus.splits.get(split))}
    inputs = {repr(row.input): row.input for rows in splits.values() for row in rows}
    texts = dict(zip(inputs, model.predict(list(inputs.values())), strict=True))
    return {split: [texts[repr(row.input)] for row in rows] for split, rows in splits.items()}


def _result(task: Task, corpus: Corpus, policies: Sequence[tuple[Epoch, Outputs]]) -> Result:
    run, settings = task.run, task.run.settings
    sums: defaultdict[str, list[Array]] = defaultdict(list)
    samples, sizes, signatures, merits = {}, {}, {}, [0.0] * len(policies)
    for split in policies[0][1]:
        groups, checksum = _groups(corpus, split, settings, run.fold.number)
        for number, (epoch, outputs) in enumerate(policies):
            scores = score(corpus, split, outputs[split], settings)
            for subset, rows in scores.subsets.items():
                for name, lines in scores.statistics.items():
                    summed = np.zeros((GROUPS, lines.shape[1]))
                    np.add.at(summed, groups[rows], lines[rows])
                    sums[f"{split}/{subset}/{name}"].append(summed)
                totals = scores.totals(subset) if len(rows) else {}
                epoch.scores.update({f"{split}/{subset}/{m}": one for m, one in totals.items()})
            if split == "valid":
                merits[number] = scores.merit()
        signatures[split] = scores.signature
        for subset, rows in scores.subsets.items():
            sizes[f"{split}/{subset}"] = np.bincount(groups[rows], minlength=GROUPS)
            samples[f"{split}/{subset}"] = digest([checksum, rows, groups])
    best, best_outputs = policies[max(reversed(range(len(policies))), key=merits.__getitem__)]
    files = {split: (split, texts) for split, texts in policies[-1][1].items()}
    if best.name != "final":
        files |= {f"{split}.best": (split, texts) for split, texts in best_outputs.items()}
    record = Record(
        settings=settings.as_dict(),
        seed=run.seed,
        fold=run.fold.number,
        corpus=run.fold.label,
        data_checksum=run.fold.checksum,
        code=dict(run.code),
        versions=versions(),
        threads=task.threads,
        signatures=signatures,
        samples=samples,
        epochs=[epoch for epoch, _ in policies],
        best=best.name,
        faults={name: _faults(scores, corpus, *file) for name, file in files.items()},
    )
    arrays = sizes | {key: np.array(summed) for key, summed in sums.items()}
    return Result(record, arrays, {name: list(texts) for name, (_, texts) in files.items()})


def _groups(corpus: Corpus, split: str, settings: Settings, fold: int) -> tuple[Array, str]:
    """Each row's group, which is the same for every arm, and a checksum of the rows."""
    name = settings.choices["system"].name
    if (key := ("groups", split, name, fold)) not in corpus.cache:
        system: Any = get_registry().find("system", name).load()
        found, clusters = np.unique(system.clusters(corpus, split), return_inverse=True)
        # Shuffled, because dealing out similar neighbours evenly would hide their variance.
        shuffled = np.argsort(combine(np.arange(len(found), dtype=np.int64), fold))
        groups = (shuffled[clusters] + fold * len(found)) % GROUPS
        corpus.cache[key] = groups, rows_digest(corpus.splits[split])
    return corpus.cache[key]


def _faults(
    scores: Scores, corpus: Corpus, split: str, outputs: Sequence[str]
) -> dict[int, list[str]]:
    found: dict[int, list[str]] = {}
    for metric in scores.metrics.values():
        for row, faults in enumerate(metric.faults(corpus, split, outputs)):
            if faults:
                found.setdefault(row, []).extend(faults)
    return found
