"""Learns the words that name each slot that is not verbatim, such as "wifi" for hasinternet."""

import itertools
from collections import defaultdict
from collections.abc import Collection, Sequence

from il_nlg.plugins.nlg.cooccurrence import Cooccurrence
from il_nlg.plugins.nlg.cover import greedy_cover
from il_nlg.plugins.nlg.frames import Pair, Slot, comes_with_its_acts, is_placeholder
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
SUGGESTED_WEIGHT, SUGGESTED_FLOOR = 2, 0.001
"""A word that the slot suggests counts this many times, and at least this much."""

Label = Slot | str
"""A slot, or an attribute with any value."""


def find_names(pairs: Sequence[Pair]) -> dict[Slot, list[str]]:
    """A few words for each slot, which between them cover its rows and seldom occur without it."""
    texts = [{word for word in pair.words if not is_placeholder(word)} for pair in pairs]
    rows: dict[Slot, list[int]] = defaultdict(list)
    for number, pair in enumerate(pairs):
        for slot in set(pair.frame.slots):
            if slot.attribute and not slot.verbatim:
                rows[slot].append(number)
    wanted: set[Label] = {*rows, *(slot.attribute for slot in rows if not slot.constant)}
    labels = ([*pair.frame.slots, *dict(pair.frame.slots)] for pair in pairs)
    counts = Cooccurrence(zip(map(wanted.intersection, labels), texts, strict=True))

    found: dict[Slot, list[str]] = {}
    for slot in sorted(rows):
        if slot in found:
            continue
        # A word that signals a yes/no attribute signals all of its values alike.
        label: Label = slot if slot.constant else slot.attribute
        alike = [slot]
        if not slot.constant:
            alike = sorted(s for s in rows if s.attribute == slot.attribute and not s.constant)
        own = [texts[number] for number in {number for one in alike for number in rows[one]}]
        names = _cover(own, counts, label, set(filter(slot.suggests, counts.together[label])))
        for answer in (one for one in alike if one.value in (YES, NO)):
            # Or one value has words of its own, as "safe" is for toxic=no.
            unnamed = [texts[number] for number in rows[answer] if texts[number].isdisjoint(names)]
            if len(unnamed) > len(rows[answer]) / 2:
                names += _cover(unnamed, counts, answer, ())
        for one in alike:
            if all(texts[number].isdisjoint(names) for number in rows[one]):
                names += _contrasting_words(one, [pairs[number] for number in rows[one]], pairs)
        if slot.constant and not names and not comes_with_its_acts(slot, pairs):
            # With a row or two, the words that no other text has are the best guess.
            exclusive = counts.signals(slot, precision=1, recall=1)
            names = [word for word in pairs[rows[slot][0]].words if word in exclusive][:MOST_NAMES]
        found |= dict.fromkeys(alike, names)
    return found


def _contrasting_words(slot: Slot, own: Sequence[Pair], pairs: Sequence[Pair]) -> list[str]:
    """Names for a slot with too few rows for statistics, if the wording of those is fixed.

    They are the words that all of its texts have, and that the same frames lack without the slot.
    """

    def rest(pair: Pair) -> tuple[str, tuple[Slot, ...]]:
        return pair.frame.act, tuple(s for s in pair.frame.slots if s.attribute != slot.attribute)

    frames = set(map(rest, own))
    if len({pair.words for pair in own}) > len(frames):
        return []
    rivals = [pair for pair in pairs if slot not in pair.frame.slots and rest(pair) in frames]
    if len({pair.words for pair in rivals}) > len({pair.frame for pair in rivals}) or not rivals:
        return []
    words = set.intersection(*(set(pair.words) for pair in own))
    words.difference_update(*(pair.words for pair in rivals))
    plain = (word for word in dict.fromkeys(own[0].words) if word in words and word[0].isalnum())
    return list(plain)[:MOST_NAMES]


def _cover(
    texts: Sequence[set[str]], counts: Cooccurrence[Label], label: Label, suggested: Collection[str]
) -> list[str]:
    """Words that signal the label, and between them are in most of the texts; the best first."""
    share = counts.share(label)

    def correlation(word: str) -> float:
        return (counts.precision(label, word) - share) / max(1 - share, 1e-9)

    worth = {}
    for word in sorted(counts.together[label]):
        if word in suggested:
            worth[word] = SUGGESTED_WEIGHT * counts.precision(label, word) ** 2 + SUGGESTED_FLOOR
        elif (
            share < FREQUENT
            and correlation(word) >= CORRELATED
            and counts.surprise(label, word) >= SURPRISE
        ):
            worth[word] = counts.precision(label, word) ** 2
    names: list[str] = []

    def may_follow(word: str) -> bool:
        best = counts.precision(label, names[0])
        is_precise = counts.precision(label, word) >= FURTHER_PRECISION * best
        return is_precise and (correlation(word) >= FURTHER_CORRELATED or share > EVERYWHERE)

    def merit(word: str, new: int) -> float | None:
        if new < LEAST_GAIN * len(texts) or (names and not may_follow(word)):
            return None
        return new * worth[word]

    holders = {word: {n for n, text in enumerate(texts) if word in text} for word in worth}
    # `merit` reads the names that have been taken so far.
    for word, _ in itertools.islice(greedy_cover(holders, merit), MOST_NAMES):
        names.append(word)
    return names
