"""The random alignment of section 4.2."""

import random
from collections.abc import Sequence

import attrs

from il_nlg.plugins.experts.anchors import FREE, fill_gaps
from il_nlg.plugins.nlg import Aligner, Pair


@attrs.frozen
class Random(Aligner):
    """Anchors each value, verbatim ones too, at a random word; then fills the gaps."""

    def align(self, pairs: Sequence[Pair], seed: int) -> list[list[int]]:
        draws, alignments = random.Random(seed), []
        for frame, words, *_ in pairs:
            count = min(len(words), len(frame.slots))
            labels = [*draws.sample(range(len(frame.slots)), count), *[FREE] * (len(words) - count)]
            draws.shuffle(labels)
            alignments.append(fill_gaps(words, labels))
        return alignments
