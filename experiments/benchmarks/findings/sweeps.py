"""Runs a shipped experiment under `runs/results`, where finished runs are kept and reused."""

from pathlib import Path
from typing import Any

from il_nlg.core import PluginError
from il_nlg.experiments import run
from il_nlg.experiments.runner.store.folder import Folder
from il_nlg.experiments.runner.store.summary import Summary

SEEDS = [0, 1, 2]


def summary_of(experiment: str, *data: str, settings: dict[str, Any] | None = None) -> Summary:
    settings = {"seeds": SEEDS, **(settings or {})}
    result = run(experiment, Path("runs/results", experiment), data=data, settings=settings)
    if result.failures:
        raise PluginError(f"{experiment}: {len(result.failures)} runs failed; see {result.folder}")
    return Folder(result.folder).read_summary()


def scores_of(summary: Summary, corpus: str, subset: str) -> dict[str, dict[str, float]]:
    """By arm and metric. Published rows come last, and are marked."""
    ours = {
        entry.arm: {name: one.mean for name, one in entry.subsets[subset].estimates.items()}
        for entry in summary.entries
        if entry.corpus == corpus
    }
    published = {
        f"{row.name} †": row.scores
        for row in summary.published
        if (row.corpus, row.subset) == (corpus, subset)
    }
    return ours | published
