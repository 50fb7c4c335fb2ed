"""Rows that teach how to do without an attribute that every training row has."""

from collections import Counter
from collections.abc import Iterator, Sequence

from il_nlg.plugins.systems.generation import english
from il_nlg.plugins.systems.generation.frames import Frame, Pair, Slot, is_placeholder
from il_nlg.plugins.systems.generation.names import is_own_word
from il_nlg.plugins.systems.generation.text import is_punctuation

ROWS = 50


def shortened(pairs: Sequence[Pair], is_english: bool) -> Iterator[Pair]:
    rows = Counter(slot for pair in pairs for slot in set(pair.frame.slots) if slot.verbatim)
    leads = Counter(next(filter(is_placeholder, pair.words), "") for pair in pairs)
    for slot in sorted(rows):
        # What usually comes first is the sentence's subject, and can't be cut out.
        if rows[slot] == len(pairs) and leads[slot.placeholder] < len(pairs) / 2:
            sample = pairs[:: len(pairs) // ROWS + 1]
            yield from filter(None, (_without(pair, slot, is_english) for pair in sample))


def _without(pair: Pair, slot: Slot, is_english: bool) -> Pair | None:
    """Cut from the attribute's own word, else from the last mark or value, to the clause's end."""
    words, slots = pair.words, tuple(other for other in pair.frame.slots if other != slot)
    if words.count(slot.placeholder) != 1 or not slots:
        return None
    start = anchor = words.index(slot.placeholder)
    while start and not (is_placeholder(words[start - 1]) or is_punctuation(words[start - 1])):
        start -= 1
    start = next((n for n in range(start, anchor) if is_own_word(words[n], slot)), start)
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
