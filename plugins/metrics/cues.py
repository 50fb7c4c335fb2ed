"""Learns from people's texts, in any language, the words that say a value in its stead."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from il_nlg.plugins.metrics.negation import negated
from il_nlg.plugins.metrics.reading import Meaning

PRECISION = 0.95
CHANCE = 0.001
"""How likely it may be that a phrase goes with a value by chance."""


def phrases(text: str, act: str) -> set[str]:
    """The words and word pairs of a text. A negated word differs from the plain one."""
    words = text.split()
    words = [f"¬{w}" if no else w for w, no in zip(words, negated(words, act), strict=True)]
    return {*words, *map(" ".join, zip(words, words[1:], strict=False))}


def learn_cues(
    texts: Sequence[set[str]], meant: Sequence[set[Meaning]], unsaid: Sequence[set[Meaning]]
) -> dict[Meaning, frozenset[str]]:
    """For values that texts don't say verbatim, the few phrases that occur only with them."""
    everywhere = Counter(phrase for text in texts for phrase in text)
    rows_with = defaultdict(list)
    for row, meanings in enumerate(meant):
        for meaning in meanings:
            rows_with[meaning].append(row)
    learned = {}
    for meaning in sorted(set().union(*unsaid)):
        rows = rows_with[meaning]
        together = Counter(phrase for row in rows for phrase in texts[row])
        telling = {
            phrase
            for phrase, count in together.items()
            if count >= PRECISION * everywhere[phrase]
            and (len(rows) / len(texts)) ** count < CHANCE
        }
        cues, uncovered = set(), [texts[row] & telling for row in rows if meaning in unsaid[row]]
        while covers := Counter(phrase for text in uncovered for phrase in text):
            best = max(covers, key=lambda phrase: (covers[phrase], -len(phrase), phrase))
            cues.add(best)
            uncovered = [text for text in uncovered if best not in text]
        if cues:
            learned[meaning] = frozenset(cues)
    return learned
