"""Learns the words that name each slot that is not verbatim, such as "wifi" for hasinternet."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from il_nlg.core import Array, Ragged
from il_nlg.plugins.nlg.frames import Pair, Slot, is_placeholder
from il_nlg.plugins.nlg.mr.types import NO, YES

MOST_NAMES = 8
"""More would only be rare synonyms, and each is a feature at every step."""
CORRELATED, FURTHER_CORRELATED = 0.75, 0.4
"""How far a name's precision must be from the slot's share of all rows towards 1. The first is
for a word that the slot does not suggest, and the second for any name after the best."""
FURTHER_PRECISION = 0.8
"""A further name's precision, relative to the best name's."""
FREQUENT, EVERYWHERE = 0.75, 0.9
"""A slot in the first share of all rows has no correlated names; in the second, any will do."""
SURPRISE = 7
"""Chance may explain a name once in e**7 times."""
LEAST_GAIN = 0.01
"""The share of the slot's rows that each name must add to those that have a name."""


def find_names(pairs: Sequence[Pair]) -> dict[Slot, list[str]]:
    """A few words for each slot, which between them cover its rows and seldom occur without it."""
    vocabulary = sorted({w for pair in pairs for w in pair.words if not is_placeholder(w)})
    number = {word: index for index, word in enumerate(vocabulary)}
    texts = Ragged.of([[number[w] for w in set(pair.words) if w in number] for pair in pairs])
    rows: dict[Slot | str, list[int]] = defaultdict(list)
    for index, pair in enumerate(pairs):
        keys: set[Slot | str] = {*pair.frame.slots, *(slot.attribute for slot in pair.frame.slots)}
        for key in keys:
            rows[key].append(index)

    def counts(among: Sequence[int] | Array) -> Array:
        return np.bincount(texts.take(np.asarray(among, int)).values, minlength=len(vocabulary))

    everywhere = counts(np.arange(len(pairs)))

    def cover(wanted: Array, present: Sequence[int], own: Callable[[str], bool]) -> list[str]:
        hits, base = counts(present), len(present) / len(pairs)
        precision = hits / np.maximum(everywhere, 1)
        excess = (precision - base) / max(1 - base, 1e-9)
        merit = np.where(
            (excess >= CORRELATED) & (base < FREQUENT) & (hits * -np.log(base) >= SURPRISE),
            precision**2,
            0.0,
        )
        for word in np.flatnonzero(hits):
            if own(vocabulary[word]):
                # A word that the slot suggests counts double, and needs no correlation.
                merit[word] = 2 * precision[word] ** 2 + 0.001
        names: list[int] = []
        fewest = max(1, LEAST_GAIN * len(wanted))
        while len(wanted) and len(names) < MOST_NAMES:
            gains = counts(wanted)
            eligible = gains >= fewest
            if names:
                eligible &= (precision >= FURTHER_PRECISION * precision[names[0]]) & (
                    (excess >= FURTHER_CORRELATED) | (base > EVERYWHERE)
                )
            if not (worth := gains * merit * eligible).any():
                break
            names.append(int(worth.argmax()))
            covered = texts.take(wanted)
            wanted = np.delete(wanted, covered.owners[covered.values == names[-1]])
        return [vocabulary[word] for word in names]

    found: dict[Slot, list[str]] = {}
    slots = sorted(
        key for key in rows if isinstance(key, Slot) and key.attribute and not key.verbatim
    )
    for slot in slots:
        if slot not in found:
            # A word that signals a yes/no attribute signals all of its values alike.
            alike = (
                [slot]
                if slot.constant
                else [s for s in slots if s.attribute == slot.attribute and not s.constant]
            )
            wanted = np.unique(np.concatenate([rows[one] for one in alike]))
            present = rows[slot if slot.constant else slot.attribute]
            names = cover(wanted, present, slot.suggests)
            for one in (one for one in alike if one.value in (YES, NO)):
                # Or one value has words of its own, as "safe" is for toxic=no.
                unnamed = [row for row in rows[one] if set(names).isdisjoint(pairs[row].words)]
                if len(unnamed) > len(rows[one]) / 2:
                    names += cover(np.array(unnamed), rows[one], lambda _: False)
            found |= dict.fromkeys(alike, names)
    return found
