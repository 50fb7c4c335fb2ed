"""Counts which words belong to values, and which words of values writers leave out."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

import attrs

from il_nlg.plugins.checkers.counts.reading import (
    MARKS,
    VALUE,
    Fact,
    Reading,
    is_number,
    neighbour_keys,
)
from il_nlg.plugins.nlg.mr.types import NO, YES

ONE_SIDED = 2
"""A negator is over so many times commoner with a no. Texts of a yes may deny other things."""
PRIOR_ROWS = 2
"""A rate is pulled towards a more general one as if by this many rows."""


@attrs.frozen
class WordCounts:
    in_values: dict[str, int]
    """For each word, the MRs whose values have it."""
    outside: dict[str, int]
    """The texts that have it though their MRs' values don't."""
    dropped: dict[str, int]
    """The texts that lack it though they have some of its value."""
    asked: dict[str, int]
    unfound: dict[str, int]
    """For attributes and for their values: the MRs with them, and the texts without the value."""
    alone: dict[str, int]
    """The MRs in which the word is a whole value, or half of one."""
    repeated: dict[str, int]
    """The texts that have the word in a run that they repeat."""
    negators: dict[str, int]
    """The words that turn a yes into a no, with the texts in which they do."""

    @staticmethod
    def learn(readings: Sequence[Reading]) -> "WordCounts":
        tallies = [Counter[str]() for _ in range(7)]
        in_values, outside, dropped, asked, unfound, alone, repeated = tallies
        for reading in readings:
            in_values.update(reading.given)
            outside.update(set(reading.words) - reading.given)
            repeated.update({w for at, n in reading.repeats() for w in reading.words[at : at + n]})
            facts = [fact for fact in reading.facts if fact.value]
            asked.update(key for fact in facts for key in _keys(fact))
            unfound.update(key for fact in facts if not fact.whole for key in _keys(fact))
            dropped.update({word for fact in facts if fact.places for word in fact.lacking})
            alone.update({word for fact in facts if len(fact.value) < 3 for word in fact.value})
        return WordCounts(*[*(dict(sorted(one.items())) for one in tallies), _negators(readings)])

    def surprise_at_absence(self, fact: Fact) -> float:
        rate = 0.05
        for key in _keys(fact):
            rate = (self.unfound.get(key, 0) + PRIOR_ROWS * rate) / (
                self.asked.get(key, 0) + PRIOR_ROWS
            )
        return -math.log(max(rate, 1e-3))

    def surprise_at_drop(self, word: str) -> float:
        usual = 0.02 if is_number(word) else 0.1 if len(word) > 3 else 0.4
        rate = (self.dropped.get(word, 0) + usual) / (self.in_values.get(word, 0) + 1)
        return min(max(-math.log(rate), 0), 4)

    def surprise_at_repeat(self, word: str) -> float:
        uses = self.outside.get(word, 0)
        return -math.log(min((self.repeated.get(word, 0) + 0.2) / (uses + 10), 1))

    def value_odds(self, word: str) -> float:
        """The log odds that a text has this word only because its MR does."""
        return math.log((self.in_values.get(word, 0) + 0.5) / (self.outside.get(word, 0) + 0.5))


def _negators(readings: Sequence[Reading]) -> dict[str, int]:
    """Take the word that most texts of a no have and those of a yes lack, then the next."""
    texts: dict[tuple[str, str | None], list[set[str]]] = defaultdict(list)
    for reading in readings:
        if len(poles := [fact for fact in reading.facts if fact.special in (YES, NO)]) == 1:
            texts[poles[0].item.attribute, poles[0].special].append(set(reading.words))
    # Each attribute is compared with itself, or the name of one that is mostly no would win.
    names = [name for name, pole in texts if pole == NO and (name, YES) in texts]
    against: dict[str, float] = defaultdict(float)
    for name in names:
        for word, count in Counter(w for text in texts[name, YES] for w in text).items():
            against[word] += count * len(texts[name, NO]) / len(texts[name, YES])
    left, found = [text for name in names for text in texts[name, NO]], dict[str, int]()
    fewest = max(2, len(left) / 50)
    while counts := Counter(word for text in left for word in sorted(text - MARKS)):
        word = max(counts, key=lambda word: counts[word] - ONE_SIDED * against[word])
        if counts[word] - ONE_SIDED * against[word] < fewest:
            break
        found[word], left = counts[word], [text for text in left if word not in text]
    return found


def _keys(fact: Fact) -> list[str]:
    return [fact.item.attribute, f"{fact.item.attribute}\t{' '.join(fact.value)}"]


def learn_neighbours(readings: Sequence[Reading]) -> dict[str, int]:
    """The common words, which a value such as a rating of `a` may be, and what stands by values."""
    word_counts, counts = WordCounts.learn(readings), Counter[str]()
    common = {word for word in word_counts.outside if word_counts.value_odds(word) < 1}
    for reading in readings:
        for fact in (fact for fact in reading.facts if len(fact.places) == 1):
            (place,) = fact.places
            counts.update(neighbour_keys(fact.item, reading.words, place, place + 1))
    usual = {key: count for key, count in counts.items() if count > 1 and VALUE not in key}
    return dict(sorted((usual | dict.fromkeys(common, 1)).items()))
