"""The score of the tagging task."""

from collections.abc import Sequence

import numpy as np

from il_nlg.core import Array, Corpus, InputError, Metric


class Accuracy(Metric):
    """Words that got the right tag, in percent."""

    def statistics(self, corpus: Corpus, split: str, outputs: Sequence[str]) -> Array:
        lines = []
        for number, (row, output) in enumerate(zip(corpus.splits[split], outputs, strict=True), 1):
            tags, wanted = output.split(), row.reference
            if len(tags) != len(wanted):
                raise InputError(f"output {number} has {len(tags)} tags for {len(wanted)} words")
            lines.append((sum(map(str.__eq__, tags, wanted)), len(wanted)))
        return np.array(lines, float)

    def total(self, sums: Array) -> float:
        return 100 * sums[0] / sums[1] if sums[1] else 0.0
