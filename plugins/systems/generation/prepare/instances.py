"""From delexicalised rows to aligned training instances."""

import operator
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from il_nlg.core import Instance, PluginError, label, stable_hash
from il_nlg.plugins.nlg.frames import (
    Aligner,
    Frame,
    Pair,
    Phrase,
    Slot,
    phrases_of,
)

Names = Mapping[Slot, Sequence[str]]


class Target(NamedTuple):
    """A training instance's reference."""

    words: tuple[str, ...]
    phrases: tuple[Phrase, ...]
    pool: Sequence[tuple[str, ...]]
    """Every reference of the frame."""


def aligned_instances(
    pairs: Sequence[Pair], aligner: Aligner, names: Names, seed: int
) -> list[Instance]:
    """An instance for each distinct pair, weighted by its rows. Those of a frame are adjacent."""
    weights = Counter(pairs)
    distinct = sorted(weights, key=lambda pair: pair[:2])
    references: dict[Frame, dict[tuple[str, ...], None]] = defaultdict(dict)
    for pair in distinct:
        references[pair.frame][pair.words] = None
    pools = {frame: tuple(pool) for frame, pool in references.items()}
    return [
        Instance(
            pair.frame,
            Target(pair.words, phrases, pools[pair.frame]),
            stable_hash(pair[:2]),
            weights[pair],
        )
        for pair, phrases in zip(distinct, _align(aligner, distinct, names, seed), strict=True)
    ]


def _align(
    aligner: Aligner, pairs: Sequence[Pair], names: Names, seed: int
) -> list[tuple[Phrase, ...]]:
    named = [p._replace(names=tuple(names.get(slot, ()) for slot in p.frame.slots)) for p in pairs]
    labelled = aligner.align(named, seed)
    try:
        both = zip(pairs, labelled, strict=True)
        return [phrases_of(pair, list(map(operator.index, labels))) for pair, labels in both]
    except (ValueError, IndexError, TypeError):
        raise PluginError(
            f"{label(aligner)} must give each word of each pair the index of a slot, or -1"
        ) from None
