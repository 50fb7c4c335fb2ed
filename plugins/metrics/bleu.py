"""Corpus BLEU, from sacrebleu."""

from collections.abc import Sequence

import sacrebleu

from il_nlg.core import Array, Corpus
from il_nlg.plugins.metrics.references import Overlap, Pool, PoolScorer, References


class CorpusBleu(Overlap):
    """Corpus BLEU-4 by sacrebleu, in percent."""

    bounds = (0, 100)

    def prepare(self, references: References) -> list[PoolScorer]:
        return [_against(pool) for pool in references.pools]

    def total(self, sums: Array) -> float:
        counts = sums.tolist()
        lengths = round(counts[8]), round(counts[9])
        found = sacrebleu.BLEU.compute_bleu(counts[:4], counts[4:8], *lengths, "exp")
        return min(found.score, 100.0)

    def signature(self, corpus: Corpus) -> str:
        return f"{super().signature(corpus)}|bleu:sacrebleu-{sacrebleu.__version__}"


def _against(pool: Pool) -> PoolScorer:
    # A corpus of one sentence for each pool: uneven pools then need no padding.
    streams = [[reference] for reference in dict.fromkeys(pool)]
    scorer = sacrebleu.BLEU(tokenize="none", force=True, references=streams)

    def line(output: str) -> Sequence[float]:
        found = scorer.corpus_score([output], None)
        return (*found.counts, *found.totals, found.sys_len, found.ref_len)

    return line
