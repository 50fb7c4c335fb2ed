"""NIST (Doddington 2002), which sacrebleu lacks."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from il_nlg.core import Array, Corpus
from il_nlg.plugins.metrics.references import Overlap, Pool, PoolScorer, References
from il_nlg.plugins.metrics.sentences import ngrams

ORDER = 5
BREVITY = math.log(0.5) / math.log(2 / 3) ** 2
"""Halves the score of outputs that have two thirds of the references' length."""

Counts = Counter[tuple[str, ...]]


class Nist(Overlap):
    """NIST up to 5-grams, which weighs each match by how informative it is."""

    bounds = (0, None)

    def prepare(self, references: References) -> list[PoolScorer]:
        # As in mteval, a reference counts once for each segment that is scored against it.
        uses: Counter[str] = Counter()
        for pool, segments in references.segments.items():
            for reference in references.pools[pool]:
                uses[reference] += segments
        frequencies: Counts = Counter()
        for reference, count in uses.items():
            for gram in _all_ngrams(reference):
                frequencies[gram] += count
            frequencies[()] += count * len(reference.split())
        return [_against(pool, frequencies) for pool in references.pools]

    def total(self, sums: Array) -> float:
        information, counts = sums[:ORDER], sums[ORDER : 2 * ORDER]
        reference_words, references, outputs = sums[2 * ORDER :]
        if not (counts[0] and reference_words):
            return 0.0
        reference_length = outputs * reference_words / references
        penalty = math.exp(BREVITY * math.log(min(1, counts[0] / reference_length)) ** 2)
        return penalty * float((information / np.maximum(counts, 1)).sum())

    def signature(self, corpus: Corpus) -> str:
        return f"{super().signature(corpus)}|nist:{ORDER}-mteval"


def _all_ngrams(text: str) -> list[tuple[str, ...]]:
    tokens = text.split()
    return [gram for order in range(1, ORDER + 1) for gram in ngrams(tokens, order)]


def _against(pool: Pool, frequencies: Counts) -> PoolScorer:
    length = sum(len(reference.split()) for reference in pool)
    # Searching the text for an n-gram is quicker than keeping a table of them for every pool.
    texts = [f" {reference} " for reference in dict.fromkeys(pool)]
    joined = "\n".join(texts)

    def line(output: str) -> Sequence[float]:
        information, counts = [0.0] * ORDER, [0] * ORDER
        for gram, count in Counter(_all_ngrams(output)).items():
            counts[len(gram) - 1] += count
            if gram in frequencies and (words := f" {' '.join(gram)} ") in joined:
                if count > 1:
                    count = min(count, max(_occurrences(words, text) for text in texts))
                weight = math.log2(frequencies[gram[:-1]] / frequencies[gram])
                information[len(gram) - 1] += count * weight
        return (*information, *counts, length, len(pool), 1)

    return line


def _occurrences(words: str, text: str) -> int:
    """Overlapping ones too, unlike `str.count`."""
    count, start = 0, -1
    while (start := text.find(words, start + 1)) >= 0:
        count += 1
    return count
