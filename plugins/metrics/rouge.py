"""ROUGE-4, from rouge-score."""

import functools
from collections import Counter
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

from il_nlg.core import Corpus
from il_nlg.plugins.metrics.references import Overlap, Pool, PoolScorer, References
from il_nlg.plugins.metrics.sentences import ngrams


class MeanRouge(Overlap):
    """Mean ROUGE-4 F-measure against the best reference, by rouge-score, in percent."""

    bounds = (0, 100)

    def prepare(self, references: References) -> list[PoolScorer]:
        return [_against(pool) for pool in references.pools]

    def signature(self, corpus: Corpus) -> str:
        return f"{super().signature(corpus)}|rouge:4-f-best"


@functools.cache
def _scorer() -> Any:
    from rouge_score.rouge_scorer import RougeScorer  # takes seconds

    # Its own tokenizer would drop all but ASCII letters and digits.
    return RougeScorer(["rouge4"], tokenizer=SimpleNamespace(tokenize=str.split))


def _fourgrams(text: str) -> frozenset[int]:
    """A set in which repeats stay apart, so that an intersection counts clipped matches."""
    counts = Counter(ngrams(text.split(), 4))
    return frozenset(hash((gram, n)) for gram, count in counts.items() for n in range(count))


def _against(pool: Pool) -> PoolScorer:
    references = {reference: _fourgrams(reference) for reference in dict.fromkeys(pool)}

    def line(output: str) -> Sequence[float]:
        if output and output in references:
            return (1, 1)  # even if it is too short to have a 4-gram
        # The library would count every reference's n-grams anew, so it gets only the best one.
        grams = _fourgrams(output)
        best, _ = max(
            references.items(),
            key=lambda one: len(grams & one[1]) / (len(grams) + len(one[1]) or 1),
        )
        return (_scorer().score(best, output)["rouge4"].fmeasure, 1)

    return line
