"""Learns which single words may end a sentence, and which would invent something."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

import attrs

from il_nlg.plugins.nlg import (
    DONT_CARE,
    SENTENCE_ENDS,
    UNKNOWN,
    Pair,
    Slot,
    is_placeholder,
    is_punctuation,
)
from il_nlg.plugins.systems.generation import TrainingRows

ENDING_SHARE = 0.03
"""A word that ends a sentence in a smaller share of its uses did so by a slip."""
LOOPING_SHARE = 0.2
"""Free writing repeats a trigram in about a twentieth of its texts. Far more is a set style."""
COMMON_SHARE = 0.15
"""A word with this many uses for each text is an ordinary word, even where it is also a value."""
HEDGE_PRECISION, HEDGE_LIFT = 0.6, 5
"""The share of a hedge's texts that have its value, and how many times the value's own share that
must be. It is low because writers add such clauses unasked."""
HEDGE_ROWS, HEDGE_SHARE = 5, 0.1
"""A hedge is in so many of the value's texts, and in such a share of them, or it may be chance."""
USUAL_ROWS, USUAL_SHARE = 3, 0.2
"""A word in so many of an act's texts, and in such a share of them, belongs to that act."""
OWNER_MOST_ROWS = 0.8
"""An attribute with a greater share of the rows would seem to own every word."""
OWNED_STRAYING = 0.1
"""An owned word occurs without its attribute at most this often, relative to an unrelated word."""
OWNED_SHARE, OWNED_SURPRISE = 0.05, 7
"""It is in this share of the attribute's texts, and chance explains that once in e**7 times."""


@attrs.frozen
class WordRules:
    last: set[str]
    """The words that may end a sentence."""
    owners: dict[str, str]
    """Words that hardly occur without some attribute: they are barred unless the MR has it."""
    hedges: dict[str, str]
    """Words that say DONT_CARE or UNKNOWN of any attribute: they are barred without that value."""
    common: set[str]
    """Words, such as `a`, that are too ordinary to count as saying a value again."""
    first: set[str] = attrs.field(factory=set)
    """The words that may start a sentence. Format 1 has none, and allows any."""
    loops_are_usual: bool = False
    """Whether the texts themselves repeat trigrams, so that doing so is no fault."""
    stray_values: set[str] = attrs.field(factory=set)
    """Only in format 1: words that are barred as they nearly always stood for a placeholder."""

    @property
    def marks_unknown(self) -> bool:
        """Whether some words say UNKNOWN, whatever the attribute."""
        return UNKNOWN in self.hedges.values()


def learn_word_rules(rows: TrainingRows) -> WordRules:
    pairs = rows.pairs
    texts = [pair.words for pair in pairs]
    counts = Counter(word for words in texts for word in words)
    ends = Counter(
        w[n] for w in texts for n in range(len(w)) if n + 1 == len(w) or w[n + 1] in SENTENCE_ENDS
    )
    last = {
        w
        for w, count in ends.items()
        if count >= ENDING_SHARE * counts[w] and not is_punctuation(w)
    }
    hedges = _hedges(pairs)
    return WordRules(
        last | set(filter(is_placeholder, counts)),
        {word: owner for word, owner in _owners(pairs).items() if word not in hedges},
        hedges,
        {word for word, count in counts.items() if count > COMMON_SHARE * len(texts)},
        {w[n] for w in texts for n in range(len(w)) if not n or w[n - 1] in SENTENCE_ENDS},
        sum(map(_loops, texts)) >= LOOPING_SHARE * len(texts),
    )


def _loops(words: Sequence[str]) -> bool:
    trigrams = [
        one
        for one in zip(words, words[1:], words[2:], strict=False)
        if SENTENCE_ENDS.isdisjoint(one)
    ]
    return len(set(trigrams)) < len(trigrams)


def _hedges(pairs: Sequence[Pair]) -> dict[str, str]:
    everywhere, found = Counter(word for pair in pairs for word in set(pair.words)), {}
    for value in (DONT_CARE, UNKNOWN):
        rows = [pair for pair in pairs if any(slot.value == value for slot in pair.frame.slots)]
        needed = max(HEDGE_PRECISION, HEDGE_LIFT * len(rows) / len(pairs))
        usual = _usual_in_an_act([p for p in pairs if all(s.value != value for s in p.frame.slots)])
        for word, count in sorted(Counter(w for pair in rows for w in set(pair.words)).items()):
            if (
                count >= max(HEDGE_ROWS, HEDGE_SHARE * len(rows), needed * everywhere[word])
                and word not in usual
            ):
                found[word] = value
    return {word: value for word, value in found.items() if not is_placeholder(word)}


def _usual_in_an_act(pairs: Sequence[Pair]) -> set[str]:
    """A rare act may need a word that mostly does other work, as "there are no" needs "there"."""
    rows = Counter(pair.frame.act for pair in pairs)
    uses = Counter((pair.frame.act, word) for pair in pairs for word in set(pair.words))
    return {
        word
        for (act, word), count in uses.items()
        if count >= max(USUAL_ROWS, USUAL_SHARE * rows[act])
    }


def _owners(pairs: Sequence[Pair]) -> dict[str, str]:
    rows, everywhere = Counter[str](), Counter[str]()
    together: dict[str, Counter[str]] = defaultdict(Counter)
    for pair in pairs:
        everywhere.update(words := set(pair.words))
        for attribute in {slot.attribute for slot in pair.frame.slots}:
            rows[attribute] += 1
            together[attribute].update(words)
    # "price" is the word of `pricerange`, but a rarer attribute `price` needs it too.
    askers = {word: {a for a in rows if Slot(a, "").suggests(word)} for word in everywhere}
    # The rarest attribute comes last and so wins: it explains the word best.
    return {
        word: attribute
        for attribute in sorted(rows, key=lambda name: (-rows[name], name))
        if attribute and (base := rows[attribute] / len(pairs)) < OWNER_MOST_ROWS
        for word, count in sorted(together[attribute].items())
        if 1 - count / everywhere[word] <= OWNED_STRAYING * (1 - base)
        and count * -math.log(base) >= OWNED_SURPRISE
        and count >= OWNED_SHARE * rows[attribute]
        and askers[word] <= {attribute}
    }
