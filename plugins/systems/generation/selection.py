"""Chooses the delexicalised rows that training learns from, and makes pairs of them."""

from collections import Counter
from collections.abc import Sequence

from il_nlg.plugins.systems.generation.delexicalise import Delexicalised
from il_nlg.plugins.systems.generation.frames import Pair
from il_nlg.plugins.systems.generation.text import is_punctuation

ROWS_PER_RARE_WORD = 3000


def tidy_rows(rows: list[Delexicalised]) -> list[Delexicalised]:
    """A name that is misspelt or said twice would enter the dictionaries as plain words."""
    tidy = [row for row in rows if not row.untidy]
    return tidy if len(tidy) >= 0.8 * len(rows) and _covers(tidy, rows) else rows


def _covers(some: Sequence[Delexicalised], every: Sequence[Delexicalised]) -> bool:
    def parts(rows: Sequence[Delexicalised]) -> set[object]:
        return {part for row in rows for part in (row.pair.frame.act, *row.pair.frame.slots)}

    return parts(some) == parts(every)


def without_oddities(pairs: list[Pair]) -> list[Pair]:
    """Drop rows with words so rare that they would never be chosen, but would slow every step."""
    fewest = len(pairs) / ROWS_PER_RARE_WORD
    counts = Counter(word for pair in pairs for word in pair.words)
    rows = Counter(part for pair in pairs for part in (pair.frame.act, *pair.frame.slots))
    kept = [
        pair
        for pair in pairs
        if all(counts[word] >= fewest for word in pair.words)
        or any(rows[part] < 100 * fewest for part in (pair.frame.act, *pair.frame.slots))
    ]
    return kept if len(kept) >= 0.7 * len(pairs) else pairs


def pair_of(row: Delexicalised, is_english: bool) -> Pair:
    """The final stop, and the choice of `a` or `an`, are left for the surface to supply."""
    words, gold = row.pair.words, row.pair.gold
    size = len(words)
    while size > 1 and is_punctuation(words[size - 1]):
        size -= 1
    if is_english and "an" in words:
        words = tuple("a" if word == "an" else word for word in words)
    return Pair(row.pair.frame, words[:size], gold and gold[:size])
