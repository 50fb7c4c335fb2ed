"""Pools a candidate's folds into corpus scores, and chooses among candidates on validation."""

import math
from collections.abc import Callable, Mapping
from statistics import fmean

import attrs
import numpy as np

from il_nlg.core import Array, Metric
from il_nlg.experiments.runner.plan.experiment import Focus
from il_nlg.experiments.runner.plan.runs import Run, RunsBySeed
from il_nlg.experiments.runner.store.estimates import Estimate
from il_nlg.experiments.runner.store.records import RunResult

Load = Callable[[Run], RunResult]


class Pooled:
    """The results of one arm on one corpus, over its seeds and folds."""

    def __init__(self, by_seed: RunsBySeed, load: Load, focus: Focus) -> None:
        self.by_seed = by_seed
        self.results = {seed: [load(run) for run in runs] for seed, runs in by_seed.items()}
        self.runs, self.folds = next(iter(by_seed.values())), next(iter(self.results.values()))
        settings, record = self.runs[0].settings, self.folds[0].record
        self.metrics: dict[str, Metric] = {name: settings.metric(name) for name in settings.metrics}
        split = focus.split if focus.split in record.signatures else list(record.signatures)[-1]
        self.focus = attrs.evolve(focus, metric=focus.metric or settings.metrics[0], split=split)

    def sizes(self, sample: str) -> Array:
        """The rows in each group of a `split/subset`."""
        return np.sum([fold.sums[sample] for fold in self.folds if sample in fold.sums], axis=0)

    def sums(self, sample: str, metric: str, epoch: str) -> dict[int, Array]:
        """For each seed, the metric's statistics in each group that has rows."""

        def pick(result: RunResult) -> Array:
            position = result.record.epochs.index(result.record.epoch(epoch))
            return result.sums[f"{sample}/{metric}"][position]

        filled = self.sizes(sample) > 0
        return {
            seed: np.sum([pick(fold) for fold in folds], axis=0)[filled]
            for seed, folds in self.results.items()
        }

    def estimate(self, subset: str, metric: str, epoch: str) -> Estimate:
        sample = f"{self.focus.split}/{subset}"
        sums = self.sums(sample, metric, epoch)
        return Estimate.of(sums, self.sizes(sample), self.metrics[metric].total)

    def validation(self, metric: str, epoch: str) -> list[float]:
        """Each seed's score; none if there are no validation outputs."""
        if not all("valid" in fold.record.signatures for fold in self.folds):
            return []
        sample = f"valid/{self.focus.subset}"
        sums = self.sums(sample if self.sizes(sample).any() else "valid/full", metric, epoch)
        return [float(self.metrics[metric].total(lines.sum(0))) for lines in sums.values()]

    def work(self, field: str, epoch: str) -> list[float]:
        """Each seed's mean over folds."""
        return [
            fmean(getattr(fold.record.epoch(epoch), field) for fold in folds)
            for folds in self.results.values()
        ]

    def epochs(self) -> list[str]:
        """Those that every run has, as a strategy may stop early."""
        records = [fold.record for folds in self.results.values() for fold in folds]
        names = [[epoch.name for epoch in record.epochs] for record in records]
        return min(names, key=len)


def choose(
    candidates: Mapping[str, RunsBySeed], load: Load, focus: Focus
) -> tuple[Pooled, list[str], dict[str, float]]:
    """The arm's results, the label that each fold chose, and each candidate's validation score.

    A fold chooses by its own validation rows alone, as those of other folds are its test rows.
    """
    first = next(iter(candidates.values()))
    if len(candidates) == 1:
        return Pooled(first, load, focus), [], {}

    def validation(pooled: Pooled) -> float:
        return fmean(pooled.validation(pooled.focus.metric, focus.epoch) or [math.nan])

    overall, by_fold = {}, {}
    for label, by_seed in candidates.items():
        loaded = {run: load(run) for runs in by_seed.values() for run in runs}
        overall[label] = validation(pooled := Pooled(by_seed, loaded.__getitem__, focus))
        by_fold[label] = [
            validation(
                Pooled({s: [runs[n]] for s, runs in by_seed.items()}, loaded.__getitem__, focus)
            )
            for n in range(len(pooled.runs))
        ]
    sign = 1 if pooled.metrics[pooled.focus.metric].lower_is_better else -1
    ranks = np.nan_to_num(sign * np.array(list(by_fold.values())), nan=math.inf)
    chosen = [list(candidates)[number] for number in ranks.argmin(axis=0)]
    runs = {seed: [candidates[label][seed][n] for n, label in enumerate(chosen)] for seed in first}
    ordered = dict(sorted(overall.items(), key=lambda pair: sign * pair[1]))
    return Pooled(runs, load, focus), chosen, ordered
