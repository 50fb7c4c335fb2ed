"""Which other endings a value's words may have in a text: "mugs" says mug, "Bathgate" not Bath."""

from collections import Counter
from collections.abc import Iterator, Sequence
from string import ascii_lowercase

import attrs
from rapidfuzz.distance import Prefix

from il_nlg.plugins.checkers.counts.reading import Reading, plain_words
from il_nlg.plugins.nlg.words import is_form_of

NEW_ENDING_RATE, FEWEST_RARE_ENDINGS = 0.02, 3
"""A language inflects freely if the endings seen only once are this share of all mentions, and at
least so many. That share is the Good-Turing chance that the next mention has a new ending."""
PLURALS = {("", "s"), ("", "es"), ("y", "ies")}
"""These are one English ending, so a corpus that has "mugs" allows "dishes"."""


@attrs.frozen
class Inflection:
    is_free: bool
    """Whether any other ending is allowed."""
    endings: set[tuple[str, str]] = attrs.field(factory=set)
    """Those that training had: the value's ending, and the text's in its place."""

    def is_form(self, word: str, base: str) -> bool:
        # A number may have any ending, as in "3rd".
        if word == base or (base.isdigit() and word.rstrip(ascii_lowercase) == base):
            return True
        return is_form_of(word, base) and (self.is_free or _endings(base, word) in self.endings)

    def allows(self, spellings: Sequence[str], mention: str) -> bool:
        """Whether the mention differs from one of the spellings by allowed endings alone."""
        changes = (_changes(plain_words(one), plain_words(mention)) for one in spellings)
        return self.is_free or any(map(self.endings.issuperset, changes))


def learn_inflection(readings: Sequence[Reading]) -> Inflection:
    """From readings in which any ending was allowed."""
    seen, mentions = Counter[tuple[str, str]](), 0
    for reading in readings:
        for fact in reading.facts:
            for place in fact.places:
                mentions += 1
                seen.update(_changes(fact.words, plain_words(reading.quote(place, place + 1))))
    rare = sum(count == 1 for count in seen.values())
    endings = set(seen) if PLURALS.isdisjoint(seen) else PLURALS.union(seen)
    return Inflection(rare >= max(FEWEST_RARE_ENDINGS, NEW_ENDING_RATE * mentions), endings)


def _changes(value: Sequence[str], mention: Sequence[str]) -> Iterator[tuple[str, str]]:
    for base, word in zip(value, mention, strict=False):
        is_shortened = word.isalpha() and base.startswith(word)
        if word != base and (is_shortened or is_form_of(word, base)):
            yield _endings(base, word)


def _endings(base: str, word: str) -> tuple[str, str]:
    stem = Prefix.similarity(base, word)
    return base[stem:], word[stem:]
