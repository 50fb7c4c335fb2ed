"""The paper's Table 1: test BLEU / ROUGE / ERR on the SF corpora."""

from collections.abc import Iterator, Sequence

from il_nlg.experiments.benchmarks.findings.sweeps import scores_of, summary_of

SUBSETS = ("full", "unique", "non-overlapping")
METRICS = ("bleu", "rouge", "err")


def measure() -> Iterator[Sequence[str]]:
    summary = summary_of("table1")
    yield "Corpus", "System", *(subset.capitalize() for subset in SUBSETS)
    for corpus in dict.fromkeys(entry.corpus for entry in summary.entries):
        columns = [scores_of(summary, corpus, subset) for subset in SUBSETS]
        for arm in columns[0]:
            yield corpus, arm, *(_cell(column[arm]) for column in columns)


def _cell(scores: dict[str, float]) -> str:
    return " / ".join(f"{scores[metric]:.1f}" for metric in METRICS)
