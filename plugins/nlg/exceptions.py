"""Exceptions to a rule of spelling, each known by the narrowest run of words that shows it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import attrs

WIDEST = 16
"""The most words in a context, besides a word and the one before it."""
AGREEMENT = 0.9
"""The share of a context's uses that must have the exception."""


class Use(NamedTuple):
    """How training wrote the word at a position. The position after the last word is the end."""

    words: Sequence[str]
    position: int
    written: str
    by_rule: str
    rows: int


@attrs.frozen
class Exceptions:
    by_pair: dict[str, dict[str, str]] = attrs.field(factory=dict)
    """By a word and the one before it, and then by context: what is written there."""

    @staticmethod
    def learn(uses: Iterable[Use], fewest: int) -> "Exceptions":
        """Each exception must put `fewest` rows right."""
        learned = {pair: _grow(own, 0, None, fewest) for pair, own in _by_context(uses, 0).items()}
        return Exceptions({pair: learned[pair] for pair in sorted(learned) if learned[pair]})

    def at(self, words: Sequence[str], position: int, by_rule: str) -> str:
        """What is written there. Of the contexts that fit, the widest decides."""
        if self.by_pair and (known := self.by_pair.get(_context(words, position, 0))):
            for width in range(WIDEST, -1, -1):
                if (context := _context(words, position, width)) in known:
                    return known[context]
        return by_rule


def _context(words: Sequence[str], position: int, width: int) -> str:
    """The word and the one before it, with `width` more, taken from the right and left in turn."""
    start, stop = position - 1 - width // 2, position + 1 + (width + 1) // 2
    before, after = [""] * -start, [""] * (stop - len(words))
    return " ".join([*before, *words[max(start, 0) : stop], *after])


def _by_context(uses: Iterable[Use], width: int) -> dict[str, list[Use]]:
    groups = defaultdict(list)
    for use in uses:
        groups[_context(use.words, use.position, width)].append(use)
    return groups


def _grow(uses: Sequence[Use], width: int, narrower: str | None, fewest: int) -> dict[str, str]:
    """A decision tree over uses of one context. `narrower` is an exception that it inherits."""
    counts, wrong = Counter[str](), 0
    for use in uses:
        counts[use.written] += use.rows
        if use.written != (use.by_rule if narrower is None else narrower):
            wrong += use.rows
    if wrong < fewest:
        return {}
    found = {}
    commonest, count = counts.most_common(1)[0]
    if count >= AGREEMENT * counts.total() and wrong - (counts.total() - count) >= fewest:
        found[_context(uses[0].words, uses[0].position, width)] = narrower = commonest
    if width < WIDEST:
        for group in _by_context(uses, width + 1).values():
            found |= _grow(group, width + 1, narrower, fewest)
    return found
