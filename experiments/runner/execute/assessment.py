"""Scores the outputs of a run's policies, in the form that the run folder keeps."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from il_nlg.core import Array, Corpus, Scores, Settings, combine, get_registry, score
from il_nlg.experiments.runner.plan.fingerprints import digest, rows_digest, versions
from il_nlg.experiments.runner.plan.runs import Run
from il_nlg.experiments.runner.store.records import Epoch, RunRecord, RunResult

GROUPS = 100
"""Clusters of rows are dealt into this many groups, which the jackknife leaves out in turn."""


class SplitOutputs(NamedTuple):
    texts: Sequence[str]
    """One for each row."""
    doubts: dict[int, list[str]]
    """The model's own, by row. Only the final and the best policy's are looked for."""


class RunOutputs(NamedTuple):
    policies: Sequence[tuple[Epoch, Mapping[str, SplitOutputs]]]
    """Each policy of a run, with its outputs for each split."""
    best: int
    """Which of them validates best."""


def assess(run: Run, corpus: Corpus, found: RunOutputs, threads: int) -> RunResult:
    settings, policies = run.settings, found.policies
    sums: defaultdict[str, list[Array]] = defaultdict(list)
    samples, sizes, signatures = {}, {}, {}
    for split in policies[0][1]:
        groups, checksum = _groups(corpus, split, settings, run.fold.number)
        for epoch, outputs in policies:
            scores = score(corpus, split, outputs[split].texts, settings)
            for subset, rows in scores.subsets.items():
                for name, lines in scores.statistics.items():
                    summed = np.zeros((GROUPS, lines.shape[1]))
                    np.add.at(summed, groups[rows], lines[rows])
                    sums[f"{split}/{subset}/{name}"].append(summed)
                totals = scores.totals(subset) if len(rows) else {}
                epoch.scores.update({f"{split}/{subset}/{m}": one for m, one in totals.items()})
        signatures[split] = scores.signature
        for subset, rows in scores.subsets.items():
            sizes[f"{split}/{subset}"] = np.bincount(groups[rows], minlength=GROUPS)
            samples[f"{split}/{subset}"] = digest([checksum, rows, groups])
    best, best_outputs = policies[found.best]
    files = {split: (split, one) for split, one in policies[-1][1].items()}
    if best.name != "final":
        files |= {f"{split}.best": (split, one) for split, one in best_outputs.items()}
    record = RunRecord(
        settings=settings.as_dict(),
        seed=run.seed,
        fold=run.fold.number,
        corpus=run.fold.label,
        data_checksum=run.fold.checksum,
        code=dict(run.code),
        versions=versions(),
        threads=threads,
        signatures=signatures,
        samples=samples,
        epochs=[epoch for epoch, _ in policies],
        best=best.name,
        faults={name: _faults(scores, corpus, s, one.texts) for name, (s, one) in files.items()},
        doubts={name: one.doubts for name, (_, one) in files.items()},
    )
    arrays = sizes | {key: np.array(summed) for key, summed in sums.items()}
    return RunResult(record, arrays, {name: list(one.texts) for name, (_, one) in files.items()})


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
