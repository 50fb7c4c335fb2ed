"""Applies a task's metrics to outputs."""

from collections.abc import Mapping, Sequence

import attrs
import numpy as np

from il_nlg.core.arrays import Array
from il_nlg.core.blame import blaming_plugins
from il_nlg.core.data import Corpus, Metric
from il_nlg.core.errors import InputError, PluginError, unknown
from il_nlg.core.registry import get_registry
from il_nlg.core.settings import Settings


@attrs.frozen(eq=False)
class Scores:
    """Each row's statistics for each metric, from which any subset's score follows."""

    metrics: Mapping[str, Metric]
    statistics: Mapping[str, Array]
    subsets: Mapping[str, Array]
    signature: str

    def totals(self, subset: str = "full") -> dict[str, float]:
        """The score by each metric; NaN if the subset is empty."""
        rows = self.subsets[subset]
        return {
            name: float(metric.total(self.statistics[name][rows].sum(0))) if len(rows) else np.nan
            for name, metric in self.metrics.items()
        }

    def merit(self) -> float:
        """The score by the first metric, with the sign that makes higher better."""
        name, metric = next(iter(self.metrics.items()))
        return self.totals()[name] * (-1 if metric.lower_is_better else 1)


@blaming_plugins()
def score(corpus: Corpus, split: str, outputs: Sequence[str], settings: Settings) -> Scores:
    """Score one output for each row of a split."""
    if split not in corpus.splits:
        raise InputError(f"{corpus.name}: {unknown('split', split, corpus.splits)}")
    if len(outputs) != (count := len(corpus.splits[split])):
        raise InputError(f"{len(outputs)} outputs for the {count} rows of {corpus.name} {split}")
    metrics = {name: settings.metric(name) for name in settings.metrics}
    statistics = {}
    for name, metric in metrics.items():
        lines = statistics[name] = np.asarray(metric.statistics(corpus, split, outputs), np.float64)
        if lines.ndim != 2 or len(lines) != count or not np.isfinite(lines).all():
            raise PluginError(f"metric {name!r} must return a line of finite numbers for each row")
    parts = [f"data:{corpus.name}", f"split:{split}"]
    parts += [part for one in metrics.values() for part in one.signature(corpus).split("|") if part]
    system = get_registry().find("system", settings.choices["system"].name).load()
    return Scores(
        metrics, statistics, system.subsets(corpus, split), "|".join(dict.fromkeys(parts))
    )
