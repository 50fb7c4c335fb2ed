"""The slot error rate, read from the text."""

from collections.abc import Sequence

import numpy as np

from il_nlg.core import Array, Corpus, Metric
from il_nlg.plugins.metrics.detector import Detector, Verdict


class Err(Metric):
    """Values left out, repeated, contradicted or invented, in percent of those to be said."""

    lower_is_better = True

    def statistics(self, corpus: Corpus, split: str, outputs: Sequence[str]) -> Array:
        verdicts = _verdicts(corpus, split, outputs)
        return np.array([(len(one.faults), one.counted) for one in verdicts], float)

    def total(self, sums: Array) -> float:
        return 100 * sums[0] / max(sums[1], 1)

    def faults(self, corpus: Corpus, split: str, outputs: Sequence[str]) -> list[list[str]]:
        return [list(one.faults) for one in _verdicts(corpus, split, outputs)]

    def signature(self, corpus: Corpus) -> str:
        detector = Detector.of(corpus)
        skipped = f"|err-skips:{','.join(detector.uncounted)}" if detector.uncounted else ""
        return f"err:{detector.keywords or 'learned'}{skipped}"


def _verdicts(corpus: Corpus, split: str, outputs: Sequence[str]) -> list[Verdict]:
    judge, rows = Detector.of(corpus).judge, corpus.splits[split]
    return [judge(row.input, output) for row, output in zip(rows, outputs, strict=True)]
