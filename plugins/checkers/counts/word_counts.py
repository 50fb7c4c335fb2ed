"""Counts of which words belong to values, which are repeated, and which negate."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

import attrs

from il_nlg.plugins.checkers.counts.reading import MARKS, Fact, Reading
from il_nlg.plugins.checkers.counts.repetition import repeated_runs
from il_nlg.plugins.nlg.cover import greedy_cover
from il_nlg.plugins.nlg.mr.types import NO, YES

UNSAID_RATE, PRIOR_ROWS = 0.05, 2
"""How often a value is taken to go unsaid before any is seen, and how many rows that is worth."""
LEAST_UNSAID_RATE = 0.001
REPEAT_RATE, PRIOR_USES = 0.02, 10
"""How often a word is taken to be repeated before it is seen, and how many uses that is worth."""
ONE_SIDED = 2
"""A negator is over so many times commoner with a no. Texts of a yes may deny other things."""
LEAST_NEGATOR_SHARE = 0.02
"""A negator is the only one in at least this share of the texts of a no."""


@attrs.frozen
class WordCounts:
    in_values: Counter[str]
    """For each word, the MRs whose values have it."""
    in_wording: Counter[str]
    """For each word, the texts that have it though their MRs' values don't."""
    repeated: Counter[str]
    """For each word, the texts that have it in a run that they repeat."""
    given: Counter[str]
    """For each attribute, and each attribute with a value, the MRs that have it."""
    unsaid: Counter[str]
    """For the keys of `given`, the texts that lack the value as it stands."""
    negators: list[str]
    """The words that turn a yes into a no."""

    def __attrs_post_init__(self) -> None:
        for counts in self.in_values, self.in_wording, self.repeated, self.given, self.unsaid:
            if not all(isinstance(count, int) and 0 <= count < 2**31 for count in counts.values()):
                raise ValueError("a count of words is no count")

    def surprise_if_unsaid(self, fact: Fact) -> float:
        """The value's own rate is pulled towards its attribute's, and that towards the prior."""
        rate = UNSAID_RATE
        for key in _keys(fact):
            rate = (self.unsaid[key] + PRIOR_ROWS * rate) / (self.given[key] + PRIOR_ROWS)
        return -math.log(max(rate, LEAST_UNSAID_RATE))

    def surprise_if_repeated(self, word: str) -> float:
        repeats = self.repeated[word] + PRIOR_USES * REPEAT_RATE
        return max(math.log((self.in_wording[word] + PRIOR_USES) / repeats), 0)

    def value_odds(self, word: str) -> float:
        """The log odds that a text has this word only because its MR does."""
        return math.log((self.in_values[word] + 0.5) / (self.in_wording[word] + 0.5))


def learn_word_counts(readings: Sequence[Reading]) -> WordCounts:
    in_values: list[str] = []
    in_wording: list[str] = []
    repeated: list[str] = []
    for reading in readings:
        in_values += reading.value_words
        in_wording += set(reading.words) - reading.value_words
        repeated += {reading.words[place] for run in repeated_runs(reading) for place in run}
    facts = [fact for reading in readings for fact in reading.facts if fact.words]
    # Sets have no fixed order, and the same seed must give the same model file.
    return WordCounts(
        in_values=Counter(sorted(in_values)),
        in_wording=Counter(sorted(in_wording)),
        repeated=Counter(sorted(repeated)),
        given=Counter(key for fact in facts for key in _keys(fact)),
        unsaid=Counter(key for fact in facts if not fact.said for key in _keys(fact)),
        negators=_negators(readings),
    )


def _keys(fact: Fact) -> tuple[str, str]:
    return fact.attribute, f"{fact.attribute}\t{' '.join(fact.words)}"


def _negators(readings: Sequence[Reading]) -> list[str]:
    """Take the word that most texts of a no have and those of a yes lack, then the next."""
    yeses: dict[str, list[set[str]]] = defaultdict(list)
    noes: dict[str, list[set[str]]] = defaultdict(list)
    for reading in readings:
        if len(polar := [fact for fact in reading.facts if fact.special in (YES, NO)]) == 1:
            texts = yeses if polar[0].special == YES else noes
            texts[polar[0].attribute].append(set(reading.words) - MARKS)

    # Each attribute is compared with itself, or the name of one that is mostly no would win.
    denials: list[set[str]] = []
    against: dict[str, float] = defaultdict(float)
    for attribute in sorted(yeses.keys() & noes.keys()):
        denials += noes[attribute]
        for word, count in Counter(word for text in yeses[attribute] for word in text).items():
            against[word] += ONE_SIDED * count * len(noes[attribute]) / len(yeses[attribute])

    def merit(word: str, covered: int) -> float | None:
        lead = covered - against[word]
        return lead if lead >= max(2, LEAST_NEGATOR_SHARE * len(denials)) else None

    rows_of = defaultdict(set)
    for row, text in enumerate(denials):
        for word in sorted(text):
            rows_of[word].add(row)
    return [word for word, _ in greedy_cover(rows_of, merit)]
