"""Learns which words may start or end a sentence, which are hedges, and which acts repeat words."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import attrs

from il_nlg.plugins.nlg import (
    DONT_CARE,
    SENTENCE_ENDS,
    UNKNOWN,
    Pair,
    is_placeholder,
    is_punctuation,
)
from il_nlg.plugins.nlg.cooccurrence import Cooccurrence

ENDING_SHARE = 0.03
"""A word that ends a sentence in a smaller share of its uses did so by a slip."""
LOOPING_SHARE = 0.2
"""Free writing repeats a trigram in about a twentieth of its texts. Far more is a set style."""
HEDGE_PRECISION, HEDGE_LIFT = 0.6, 5
"""The share of a hedge's texts that have its value, and how many times the value's own share that
must be. It is low because writers add such clauses unasked."""
HEDGE_ROWS, HEDGE_SHARE = 5, 0.1
"""A hedge is in so many of the value's texts, and in such a share of them, or it may be chance."""
USUAL_ROWS, USUAL_SHARE = 3, 0.2
"""What so many of an act's texts do, and such a share of them, is that act's wording. No rule may
bar it, nor what all the texts of a rarer act do."""


@attrs.frozen
class WordRules:
    last: set[str] = attrs.field(factory=set)
    """The words that may end a sentence."""
    first: set[str] = attrs.field(factory=set)
    """The words that may start a sentence. If there are none, any may."""
    hedges: dict[str, str] = attrs.field(factory=dict)
    """Words that say DONT_CARE or UNKNOWN of any attribute: they are barred without that value."""
    looping_acts: set[str] = attrs.field(factory=set)
    """The acts whose own texts repeat trigrams, so that doing so is no fault."""

    @property
    def marks_unknown(self) -> bool:
        """Whether some words say UNKNOWN, whatever the attribute."""
        return UNKNOWN in self.hedges.values()


def learn_word_rules(pairs: Sequence[Pair]) -> WordRules:
    return WordRules(
        last=_last_words(pairs),
        first={word for pair in pairs for word in _after_stops(pair.words)},
        hedges={word: value for value in (DONT_CARE, UNKNOWN) for word in _hedges(pairs, value)},
        looping_acts=_looping_acts(pairs),
    )


def _after_stops(words: Sequence[str]) -> list[str]:
    """The first word of each sentence; or, of reversed words, the last."""
    return [word for n, word in enumerate(words) if n == 0 or words[n - 1] in SENTENCE_ENDS]


def _last_words(pairs: Sequence[Pair]) -> set[str]:
    endings = [(pair.frame.act, _after_stops(pair.words[::-1])) for pair in pairs]
    uses = Counter(word for pair in pairs for word in pair.words)
    ends = Counter(word for _, words in endings for word in words)
    last = {word for word, count in ends.items() if count >= ENDING_SHARE * uses[word]}
    last |= _usual_in_an_act(endings) | set(filter(is_placeholder, uses))
    return {word for word in last if not is_punctuation(word)}


def _hedges(pairs: Sequence[Pair], value: str) -> list[str]:
    values = [[slot.value for slot in pair.frame.slots if slot.value == value] for pair in pairs]
    if not any(values):
        return []
    counts = Cooccurrence(zip(values, (pair.words for pair in pairs), strict=True))
    precision = max(HEDGE_PRECISION, HEDGE_LIFT * counts.share(value))
    recall = max(HEDGE_SHARE, HEDGE_ROWS / counts.rows_with[value])
    # A rare act may need a word that mostly does other work, as "there are no" needs "there".
    others = (pair for pair, own in zip(pairs, values, strict=True) if not own)
    needed = _usual_in_an_act((pair.frame.act, pair.words) for pair in others)
    found = counts.signals(value, precision, recall) - needed
    return sorted(word for word in found if not is_placeholder(word))


def _usual_in_an_act(rows: Iterable[tuple[str, Sequence[str]]]) -> set[str]:
    """Each row is an act with some words."""
    counts = Cooccurrence(([act], words) for act, words in rows)
    return {
        word
        for act, size in counts.rows_with.items()
        for word, count in counts.together[act].items()
        if count >= min(size, max(USUAL_ROWS, USUAL_SHARE * size))
    }


def _looping_acts(pairs: Sequence[Pair]) -> set[str]:
    loops = defaultdict(list)
    for pair in pairs:
        loops[pair.frame.act].append(_repeats_a_trigram(pair.words))
    return {act for act, own in loops.items() if sum(own) >= LOOPING_SHARE * len(own)}


def _repeats_a_trigram(words: Sequence[str]) -> bool:
    every = zip(words, words[1:], words[2:], strict=False)
    trigrams = [trigram for trigram in every if SENTENCE_ENDS.isdisjoint(trigram)]
    return len(set(trigrams)) < len(trigrams)
