"""Finds where a text speaks of a yes/no attribute, and whether it says yes or no there."""

import functools
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from il_nlg.plugins.metrics.err.negation import Polarity, is_negator, short_answer
from il_nlg.plugins.metrics.err.plain_words import MASK, name_words
from il_nlg.plugins.nlg import NO, YES, Item
from il_nlg.plugins.nlg.cover import greedy_cover

STRAY_RATE = 0.05
"""A word is no signal of an attribute if a greater share of the texts without it have the word."""
LIFT = 15
"""A signal is this many times commoner in the texts that still need one than in other texts."""
FRESH_SHARE = 0.7
"""A further signal must mostly stand where no earlier one does: "direct" beside "connecting"."""
PRECISION = 0.85
"""How often a word must be right to overrule English negation, or to show an invention."""
HARM = 3
"""An exception that spoils one text must mend so many to make up for it."""
STEM = 5
"""Learned signals are matched by this many letters, so that "alcohol" finds "alcoholic"."""

_ENDING = "(?:s|e|es|ed|ing)?"
_OPPOSITE: dict[Polarity, Polarity] = {YES: NO, NO: YES}
_AUXILIARIES = frozenset(("is", "are", "has", "have", "can", "for", "the", "with"))

SignalWords = Mapping[str, re.Pattern[str]]
"""The words that mean YES, and perhaps those that mean NO, unless they are negated."""


class Signal(NamedTuple):
    """Words of a text that speak of a yes/no attribute."""

    words: str
    at: int
    sense: str
    sure: bool
    """Whether these words alone are a fault in a text whose MR lacks the attribute."""


class Utterance(NamedTuple):
    """A text as the yes/no rules see it."""

    words: Sequence[str]
    marks: Sequence[Polarity]
    """What English negation makes of each word."""


class YesNo:
    def __init__(self, declared: Mapping[str, SignalWords]) -> None:
        self.declared = frozenset(declared)
        self._wordings = {attribute: [wordings] for attribute, wordings in declared.items()}
        """For each attribute its wordings, the surest first. Only the first that occurs is read."""
        self._unmistakable = set(declared)
        self._exceptions: set[Hashable] = set()

    def signals(self, text: Utterance) -> dict[str, list[Signal]]:
        """Where the text speaks of each attribute, for those that it speaks of."""
        joined, found = f" {' '.join(text.words)} ", {}
        for attribute, ranked in self._wordings.items():
            for rank, wordings in enumerate(ranked):
                sure = not rank and attribute in self._unmistakable
                if signals := [
                    Signal(
                        match[0], joined.count(" ", 1, match.start()), sense, sure and sense == YES
                    )
                    for sense, pattern in wordings.items()
                    for match in pattern.finditer(joined)
                ]:
                    found[attribute] = signals
                    break
        return found

    def said(self, attribute: str, items: Sequence[Item], text: Utterance) -> set[Polarity]:
        """What the text says of the attribute, in all the places where it speaks of it."""
        signals = self.signals(text)
        if attribute not in signals:
            # In a dialogue, "Yes, they do" answers for the one attribute that was asked about.
            asked = {item.attribute for item in items if item.special in _OPPOSITE}
            alone = asked == {attribute} and attribute not in self.declared
            return {short_answer(text.words)} - {None} if alone else set()
        said = set()
        for signal in signals[attribute]:
            mark = _by_english_rules(signal, text)
            if not self._exceptions.isdisjoint(_context(attribute, signal, text, signals)):
                mark = _OPPOSITE.get(mark, mark)
            said.add(mark)
        return said

    def learn_signals(self, texts: Sequence[tuple[Utterance, Sequence[Item]]]) -> None:
        """For each attribute that has a yes or no in these texts' MRs, unless it is declared."""
        answered = {i.attribute for _, items in texts for i in items if i.special in _OPPOSITE}
        if not (attributes := answered - self.declared):
            return
        stem = functools.cache(lambda word: _stem(word) if _may_signal(word) else "")
        stems = [set(map(stem, text.words)) - {""} for text, _ in texts]
        anywhere = Counter(one for some in stems for one in some)
        in_names = Counter(word for name in attributes for word in set(name_words(name)))
        having = defaultdict(list)
        for some, (_, items) in zip(stems, texts, strict=True):
            for attribute in {item.attribute for item in items}:
                having[attribute].append(some)
        for attribute in sorted(attributes):
            together = Counter(one for some in having[attribute] for one in some)
            named = {stem(p) for p in name_words(attribute) if in_names[p] == 1} - {""}
            others = len(texts) - len(having[attribute])
            strays = {one: anywhere[one] - together[one] for one in (*together, *named)}
            strays = {one: count for one, count in strays.items() if count <= STRAY_RATE * others}
            chosen = _cover(having[attribute], strays, others) | (named & strays.keys())
            precision = {one: (together[one] + 0.5) / (anywhere[one] + 1) for one in chosen}
            ranked = sorted(chosen, key=lambda one: (-precision[one], -len(one), one))
            self._wordings[attribute] = [{YES: _starting_with(one)} for one in ranked]
            if ranked and precision[ranked[0]] >= PRECISION:
                self._unmistakable.add(attribute)

    def learn_exceptions(self, texts: Sequence[tuple[Utterance, Mapping[str, str]]]) -> None:
        """Learn the words beside which the English rules are wrong: "unfurnished", "pas", "ohne".

        Each text comes with the true YES or NO of its attributes.
        """
        wrong, right = defaultdict(set), Counter[Hashable]()
        for number, (text, truth) in enumerate(texts):
            signals = self.signals(text) if truth else {}
            for attribute in truth.keys() & signals.keys():
                marks = {_by_english_rules(signal, text) for signal in signals[attribute]}
                if len(marks) == 1 and marks <= _OPPOSITE.keys():
                    for feature in _context(attribute, signals[attribute][0], text, signals):
                        if truth[attribute] in marks:
                            right[feature] += 1
                        else:
                            wrong[feature].add((number, attribute))
        mends = {
            f: some for f, some in wrong.items() if len(some) >= PRECISION * (len(some) + right[f])
        }

        def merit(feature: Hashable, mended: int) -> tuple[int, str] | None:
            return (mended - HARM * right[feature], repr(feature)) if mended > 1 else None

        self._exceptions.update(feature for feature, _ in greedy_cover(mends, merit))


def _cover(texts: Sequence[set[str]], strays: Mapping[str, int], others: int) -> set[str]:
    """Few words that between them are in most of the texts.

    `strays` says in how many of the `others`, the texts without the attribute, each word is.
    """
    holders = {word: {n for n, text in enumerate(texts) if word in text} for word in strays}
    chosen, left = set(), len(texts)

    def merit(word: str, fresh: int) -> tuple[float, int, str] | None:
        fewest = max(FRESH_SHARE * len(holders[word]), 3 if strays[word] else 2)
        if fresh < fewest or fresh * others < LIFT * strays[word] * left:
            return None
        return fresh**2 / (fresh + strays[word]), len(word), word

    for word, covered in greedy_cover(holders, merit):
        chosen.add(word)
        left -= len(covered)
    return chosen


def _by_english_rules(signal: Signal, text: Utterance) -> Polarity:
    mark = text.marks[signal.at]
    return _OPPOSITE.get(mark, mark) if signal.sense == NO else mark


def _context(
    attribute: str, signal: Signal, text: Utterance, signals: Mapping[str, list[Signal]]
) -> Iterator[Hashable]:
    """The signal's own word, and the words around it up to punctuation or another signal."""
    taken = {one.at for name, some in signals.items() if name != attribute for one in some}
    mark = text.marks[signal.at]
    yield attribute, mark, "itself", _stem(signal.words)
    for side, step, reach in (("before", -1, 4), ("after", 1, 3)):
        for at in range(signal.at + step, signal.at + step * (reach + 1), step):
            if not 0 <= at < len(text.words) or at in taken or text.words[at] in ",.;!?":
                break
            yield attribute, mark, side, text.words[at]
            yield "~any attribute", mark, side, text.words[at]


def _may_signal(word: str) -> bool:
    return word != MASK and word.isalpha() and word not in _AUXILIARIES and not is_negator(word)


def _stem(word: str) -> str:
    return re.sub(rf"(?<=...){_ENDING}$", "", word)[:STEM]


def _starting_with(stem: str) -> re.Pattern[str]:
    # With the letters first, `re` skips ahead to them, which is many times faster.
    return re.compile(rf"{stem}(?<= {stem}){'[^ ]*' if len(stem) == STEM else _ENDING}(?= )")
