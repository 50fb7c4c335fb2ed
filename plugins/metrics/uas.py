"""The unlabelled attachment score of a dependency parser."""

import re
from collections import Counter
from collections.abc import Sequence

from il_nlg.core import Array, Corpus, Row, warn
from il_nlg.plugins.formats.conllu import word_in_cycle
from il_nlg.plugins.metrics.per_word import WordMetric

_ARC = re.compile(r"([0-9]{1,9}):([^:]+)(?::.*)?")


def head_and_relation(token: str) -> tuple[str, str]:
    """`2:obl:tmod` is the head 2 and the relation `obl`; the subtype is never scored."""
    if not (arc := _ARC.fullmatch(token)):
        raise ValueError(f"expected HEAD:RELATION, such as 2:nsubj, not {token[:40]!r}")
    return str(int(arc[1])), arc[2]


class AttachmentScore(WordMetric):
    """What UAS and LAS have in common."""

    tokens = "heads"

    def gold(self, row: Row) -> list[tuple[str, str]] | None:
        match row.input, row.reference:
            case ([*words], _), ([*heads], [*relations]):
                arcs = zip(words, heads, relations, strict=True)
                return [(word, f"{head}:{relation}") for word, head, relation in arcs]
        return None


class Uas(AttachmentScore):
    """Words that got the right head, punctuation included, in percent."""

    def compared(self, token: str) -> str:
        return head_and_relation(token)[0]

    def statistics(self, corpus: Corpus, split: str, outputs: Sequence[str]) -> Array:
        """Scores any heads, but warns of those that the CoNLL 2018 scorer would refuse."""
        lines = super().statistics(corpus, split, outputs)
        faults = [_tree_fault(output) for output in outputs]
        for fault, count in Counter(filter(None, faults)).items():
            warn(
                f"{count:,} of {len(outputs):,} outputs have {fault}, and so are no trees; "
                f"the first is output {faults.index(fault) + 1}"
            )
        return lines


def _tree_fault(output: str) -> str | None:
    heads = [int(token.partition(":")[0]) for token in output.split()]
    if any(head > len(heads) for head in heads):
        return "a head past the last word"
    if word_in_cycle(heads):
        return "a cycle"
    return "several roots" if heads.count(0) > 1 else None
