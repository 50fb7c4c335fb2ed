"""All that a report needs, so that it can be rebuilt without the data or the plugins."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import attrs

from il_nlg.experiments.runner.plan.experiment import CitedScores, Focus
from il_nlg.experiments.runner.store.estimates import Estimate

Bounds = tuple[float | None, float | None]
"""The lowest and the highest possible score, where there is one."""


class ShownInput(NamedTuple):
    text: str
    references: list[str]


class ShownOutput(NamedTuple):
    text: str
    faults: list[str]
    doubts: list[str]


@attrs.frozen
class Subset:
    rows: int
    checksum: str
    """Scores can be compared only where this is equal."""
    estimates: dict[str, Estimate]


@attrs.frozen
class Entry:
    """One arm on one corpus, with the settings and epoch that validation chose."""

    arm: str
    family: str
    point: dict[str, str]
    varied: dict[str, str]
    """Its value for each key that the experiment varies and that bears on it."""
    corpus: str
    notice: str
    settings: dict[str, Any]
    recipe: dict[str, Any]
    """By dotted key, an experiment of this arm alone."""
    needs: list[str]
    """Components that were defined in a notebook or script, which no file can name."""
    runs: list[str]
    folds: int
    focus: Focus
    lower_is_better: list[str]
    bounds: dict[str, Bounds]
    signature: str
    subsets: dict[str, Subset]
    """Of the split in focus."""
    initial: Estimate | None
    """The headline score of the initial policy; None for a baseline."""
    valid: dict[str, float]
    """The mean validation score by each metric."""
    tuning: dict[str, float]
    """Each candidate's validation score over all folds, the best first."""
    chosen: list[str]
    """If it was tuned, the candidate that each fold chose."""
    curve: dict[str, list[float]]
    """For each epoch, each seed's validation score."""
    losses: dict[str, list[float]]
    """For each epoch, each seed's training loss."""
    work: dict[str, dict[str, float]]
    """By column of `results.csv`, such as `cpu_seconds`: its mean up to each epoch, and `best`."""
    train_rows: int
    examples: str
    """A key of `Summary.examples`."""
    inputs: int | None
    """How many distinct inputs the examples were drawn from; None if that was not recorded."""
    outputs: list[ShownOutput]
    """The first seed's output for each example."""
    wrong_words: list[list[int]] | None
    """The places of each output's wrong tokens; None if no metric judges word by word."""

    def cost(self, column: str) -> float:
        """The mean work of a run, up to the epoch in focus."""
        return self.work[column][self.focus.epoch]

    @property
    def headline(self) -> Estimate:
        return self.subsets[self.focus.subset].estimates[self.focus.metric]

    @property
    def trained(self) -> bool:
        return self.initial is not None

    @property
    def is_expert(self) -> bool:
        return bool(self.settings.get("baseline", {}).get("name") == "expert")

    def limits(self, metric: str) -> tuple[float, float]:
        """The metric's bounds, with infinity for one that it lacks."""
        low, high = self.bounds.get(metric, (None, None))
        return -math.inf if low is None else low, math.inf if high is None else high


@attrs.frozen
class Summary:
    title: str
    versions: dict[str, str]
    entries: list[Entry]
    examples: dict[str, list[ShownInput]]
    metrics: dict[str, str]
    """What each metric measures, in a line."""
    published: list[CitedScores]
    problems: list[str]


def merge(summaries: Mapping[Path, Summary]) -> Summary:
    """Several folders as one. Arms that share a name but not their runs get their folder's name."""
    entries: dict[tuple[str, str], Entry] = {}
    for path, summary in summaries.items():
        for entry in summary.entries:
            taken = entries.get((entry.corpus, entry.arm))
            if taken and taken.runs != entry.runs:
                family = f"{entry.family} ({path})".strip()
                entry = attrs.evolve(entry, arm=f"{entry.arm} ({path})", family=family)
            entries.setdefault((entry.corpus, entry.arm), entry)
    parts = list(summaries.values())
    cited = [row for part in parts for row in part.published]
    return Summary(
        "; ".join(dict.fromkeys(part.title for part in parts)),
        parts[0].versions,
        list(entries.values()),
        {key: rows for part in parts for key, rows in part.examples.items()},
        {name: line for part in parts for name, line in part.metrics.items()},
        [row for number, row in enumerate(cited) if row not in cited[:number]],
        [problem for part in parts for problem in part.problems],
    )
