"""Learns from people's texts, in any language, the words that say a value in its stead."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Sequence

from il_nlg.plugins.metrics.negation import polarities
from il_nlg.plugins.metrics.reading import Meaning
from il_nlg.plugins.systems.generation import NO

PRECISION = 0.95
COMMONEST = 0.8
"""Any word goes with a value that more of the rows have than this."""
NEEDIEST = 0.1
"""If fewer of a value's texts lack it than this, they are taken to have left it out."""
CHANCE = 0.001
"""How likely it may be that a phrase goes with a value by chance."""


def phrases(text: str, act: str) -> set[str]:
    """The words and word pairs of a text. A negated word differs from the plain one."""
    plain = text.split()
    marks = polarities(plain, act)
    words = [f"¬{word}" if mark == NO else word for word, mark in zip(plain, marks, strict=True)]
    return {*words, *map(" ".join, itertools.pairwise(words))}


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
        needy = [row for row in rows if meaning in unsaid[row]]
        if len(rows) > COMMONEST * len(texts) or len(needy) < NEEDIEST * len(rows):
            continue
        together = Counter(phrase for row in rows for phrase in texts[row])
        telling = {
            phrase
            for phrase, count in together.items()
            if count >= PRECISION * everywhere[phrase]
            and (len(rows) / len(texts)) ** count < CHANCE
        }
        cues, uncovered = set(), [texts[row] & telling for row in needy]
        while covers := Counter(phrase for text in uncovered for phrase in text):
            best = max(covers, key=lambda phrase: (covers[phrase], -len(phrase), phrase))
            cues.add(best)
            uncovered = [text for text in uncovered if best not in text]
        if cues:
            learned[meaning] = frozenset(cues)
    return learned
