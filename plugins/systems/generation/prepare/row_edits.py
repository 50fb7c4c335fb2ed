"""Edits to the training rows: which are left out, and which are made up."""

from collections import Counter
from collections.abc import Iterator, Sequence

from il_nlg.plugins.nlg import english
from il_nlg.plugins.nlg.delexicalise import Delexicalised
from il_nlg.plugins.nlg.frames import Frame, Pair, Slot, is_placeholder
from il_nlg.plugins.nlg.words import is_punctuation

ROWS_PER_RARE_WORD = 3000
"""A word is rare if it occurs less than once in this many rows."""
LEAST_TIDY, LEAST_PRUNED = 0.8, 0.7
"""The share of rows that each edit must leave. If it leaves less, such rows are the norm."""
SHORTENED_ROWS = 50
"""Enough to teach the shorter wording, and too few to sway the others."""


def tidy_rows(rows: list[Delexicalised]) -> list[Delexicalised]:
    """A name that is misspelt or said twice would enter the dictionaries as plain words."""
    tidy = [row for row in rows if not row.untidy]
    return tidy if len(tidy) >= LEAST_TIDY * len(rows) and _covers(tidy, rows) else rows


def _covers(some: Sequence[Delexicalised], every: Sequence[Delexicalised]) -> bool:
    def parts(rows: Sequence[Delexicalised]) -> set[object]:
        return {part for row in rows for part in (row.pair.frame.act, *row.pair.frame.slots)}

    return parts(some) == parts(every)


def without_rare_words(pairs: list[Pair]) -> list[Pair]:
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
    return kept if len(kept) >= LEAST_PRUNED * len(pairs) else pairs


def pair_of(row: Delexicalised, is_english: bool) -> Pair:
    """The final stop, and the choice of `a` or `an`, are left for the surface to supply."""
    words, gold = row.pair.words, row.pair.gold
    size = len(words)
    while size > 1 and is_punctuation(words[size - 1]):
        size -= 1
    if is_english and "an" in words:
        words = tuple("a" if word == "an" else word for word in words)
    return Pair(row.pair.frame, words[:size], gold and gold[:size])


def shortened(pairs: Sequence[Pair], is_english: bool) -> Iterator[Pair]:
    """Rows that teach how to do without an attribute that every training row has."""
    rows = Counter(
        a for pair in pairs for a in {s.attribute for s in pair.frame.slots if s.verbatim}
    )
    for attribute in sorted(name for name, count in rows.items() if count == len(pairs)):
        slots = [
            next(s for s in p.frame.slots if s.verbatim and s.attribute == attribute) for p in pairs
        ]
        both = list(zip(pairs, slots, strict=True))
        leads = sum(next(filter(is_placeholder, p.words), "") == s.placeholder for p, s in both)
        # What usually comes first is the sentence's subject, and can't be cut out.
        if leads < len(pairs) / 2:
            sample = both[:: len(pairs) // SHORTENED_ROWS + 1]
            yield from filter(None, (_without(pair, slot, is_english) for pair, slot in sample))


def _without(pair: Pair, slot: Slot, is_english: bool) -> Pair | None:
    """Cut from the attribute's own word, else from the last punctuation or value, onwards."""
    words, slots = pair.words, tuple(other for other in pair.frame.slots if other != slot)
    if words.count(slot.placeholder) != 1 or not slots:
        return None
    start = anchor = words.index(slot.placeholder)
    while start and not (is_placeholder(words[start - 1]) or is_punctuation(words[start - 1])):
        start -= 1
    start = next((n for n in range(start, anchor) if slot.suggests(words[n])), start)
    stop = next((n for n in range(anchor, len(words)) if is_punctuation(words[n])), len(words))
    if any(map(is_placeholder, words[anchor + 1 : stop])):
        return None
    while start and (
        is_punctuation(words[start - 1]) or (is_english and words[start - 1] in english.LEADING_ON)
    ):
        start -= 1
    # The rest must still say the other slots, which only their placeholders can prove.
    sound = start > 1 and (stop - start <= 5 or all(other.verbatim for other in slots))
    return Pair(Frame(pair.frame.act, slots), words[:start] + words[stop:]) if sound else None
