"""The slot error rate."""

from collections.abc import Sequence

from il_nlg.core import Corpus
from il_nlg.plugins.metrics.err.slot_errors import SlotErrors, Verdict
from il_nlg.plugins.metrics.sentences import SentenceMetric

VERSION = 2
"""Part of the signature. It rises whenever the same outputs may get another score."""
NAMED_SKIPS = 5


class Err(SentenceMetric):
    """Items left out, repeated, contradicted, swapped or invented, in percent of those judged."""

    bounds = (0, None)
    lower_is_better = True

    def lines(self, corpus: Corpus, split: str, outputs: Sequence[str]) -> list[Sequence[float]]:
        return [(len(one.faults), one.judged) for one in _verdicts(corpus, split, outputs)]

    def faults(self, corpus: Corpus, split: str, outputs: Sequence[str]) -> list[list[str]]:
        return [list(one.faults) for one in _verdicts(corpus, split, outputs)]

    def signature(self, corpus: Corpus) -> str:
        errors = SlotErrors.of(corpus)
        signature = f"err:v{VERSION}-{errors.source}"
        if errors.skipped:
            signature += f"|err-skips:{','.join(errors.skipped[:NAMED_SKIPS])}"
        if others := errors.skipped[NAMED_SKIPS:]:
            signature += f"+{len(others)}"
        return signature


def _verdicts(corpus: Corpus, split: str, outputs: Sequence[str]) -> list[Verdict]:
    judge, rows = SlotErrors.of(corpus).judge, corpus.splits[split]
    return [judge(row.input, output) for row, output in zip(rows, outputs, strict=True)]
