"""The paper's Table 2: BAGEL over ten folds, with Dušek and Jurčíček's planner."""

from collections.abc import Iterator, Sequence

from il_nlg.experiments.benchmarks.findings.sweeps import scores_of, summary_of

METRICS = ("bleu", "rouge", "nist", "err")


def measure() -> Iterator[Sequence[str]]:
    yield "System", *(metric.upper() for metric in METRICS)
    for arm, scores in scores_of(summary_of("table2"), "bagel", "full").items():
        yield arm, *(f"{scores[metric]:.2f}" for metric in METRICS)
