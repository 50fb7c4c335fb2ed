"""Edits to the training rows: which are left out, and which are made up."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from il_nlg.plugins.nlg import english
from il_nlg.plugins.nlg.delexicalise import Delexicalised
from il_nlg.plugins.nlg.frames import Frame, Pair, Slot, is_placeholder
from il_nlg.plugins.nlg.words import SENTENCE_ENDS, is_punctuation

ROWS_PER_RARE_WORD = 3000
"""A word is rare if it occurs less than once in this many rows."""
LEAST_TIDY, LEAST_PRUNED = 0.8, 0.7
"""The share of rows that each edit must leave. If it leaves less, such rows are the norm."""
SHORTENED_ROWS = 50
"""Enough to teach the shorter wording, and too few to sway the others."""
LONGEST_SAFE_CUT = 5
"""More words than this may well say some other slot too."""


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
    verbatim = [{s.attribute: s for s in reversed(p.frame.slots) if s.verbatim} for p in pairs]
    for attribute in sorted(set(verbatim[0]).intersection(*verbatim)):
        rows = [(pair, slots[attribute]) for pair, slots in zip(pairs, verbatim, strict=True)]
        leads = sum(_first_placeholder(pair) == slot.placeholder for pair, slot in rows)
        # What usually comes first is the sentence's subject, and can't be cut out.
        if leads < len(pairs) / 2:
            sample = rows[:: len(pairs) // SHORTENED_ROWS + 1]
            yield from filter(None, (_without(pair, slot, is_english) for pair, slot in sample))


def _first_placeholder(pair: Pair) -> str:
    return next(filter(is_placeholder, pair.words), "")


def _without(pair: Pair, slot: Slot, is_english: bool) -> Pair | None:
    """The row with the slot's phrase cut out, up to the next mark, if that leaves it whole."""
    words, slots = pair.words, tuple(other for other in pair.frame.slots if other != slot)
    if words.count(slot.placeholder) != 1 or not slots:
        return None
    anchor = words.index(slot.placeholder)
    stop = next((n for n in range(anchor, len(words)) if is_punctuation(words[n])), len(words))
    if any(map(is_placeholder, words[anchor + 1 : stop])):
        return None
    start = _phrase_start(words[:anchor], slot, english.LEADING_ON if is_english else ())
    # The rest must still say the other slots, which only their placeholders can prove.
    is_safe = stop - start <= LONGEST_SAFE_CUT or all(other.verbatim for other in slots)
    if start < 2 or not is_safe:
        return None
    return Pair(Frame(pair.frame.act, slots), words[:start] + words[stop:])


def _phrase_start(before: Sequence[str], slot: Slot, leading_on: Collection[str]) -> int:
    """At the attribute's own word, or else after the last mark or value; with what leads to it."""
    start = len(before)
    while start and not (is_placeholder(before[start - 1]) or is_punctuation(before[start - 1])):
        start -= 1
    # A later sentence that has no other value goes whole: "Your order number is 5".
    if not start or before[start - 1] not in SENTENCE_ENDS:
        start = next((n for n in range(start, len(before)) if slot.suggests(before[n])), start)
    while start and (is_punctuation(before[start - 1]) or before[start - 1] in leading_on):
        start -= 1
    return start
