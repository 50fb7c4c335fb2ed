"""The corpus's own alignment."""

from collections.abc import Sequence

import attrs

from il_nlg.core import InputError
from il_nlg.plugins.experts.anchors import FREE, anchor_placeholders, fill_gaps
from il_nlg.plugins.nlg import Aligner, Pair


@attrs.frozen
class Gold(Aligner):
    """Uses the alignment that the corpus comes with, and fills the gaps that it leaves."""

    def align(self, pairs: Sequence[Pair], seed: int) -> list[list[int]]:
        if all(pair.gold is None for pair in pairs):
            raise InputError("aligner 'gold' needs a corpus with alignments, such as bagel or demo")
        return [fill_gaps(pair.words, _anchors(pair)) for pair in pairs]


def _anchors(pair: Pair) -> list[int]:
    gold = pair.gold or [FREE] * len(pair.words)
    both = zip(gold, anchor_placeholders(pair), strict=True)
    return [
        own
        if label == FREE or (own != FREE and pair.frame.slots[own] != pair.frame.slots[label])
        else label
        for label, own in both
    ]
