"""Finds the values that people also use as ordinary words, such as "good" and "a"."""

from collections import Counter
from collections.abc import Sequence

from il_nlg.plugins.metrics.err.plain_words import meaning_of_item
from il_nlg.plugins.metrics.err.verbatim import Mentions, ValueFinder, list_parts
from il_nlg.plugins.nlg import Item

STRAY_SHARE = 0.005
"""A value is an everyday word if this share of all texts have it without meaning it."""
REPEATED_SHARE = 0.25
"""To say a value twice is no fault if people do so this often."""
REPEATED_SHARE_OF_EVERYDAY = 0.02
"""The same for an everyday word, whose second occurrence may well mean something else."""
RARE_SHARE = 0.001
"""A word that is a value in fewer texts than this is likelier to be used in another sense."""
COMMON_SHARE = 0.02
ANCHORED_SHARE = 0.9
"""A word that strays into more texts than `COMMON_SHARE` must stand near its attribute's name, if
people put it there this often."""


def allow_everyday_words(
    finder: ValueFinder, pairs: Sequence[tuple[Sequence[Item], str]], read: Sequence[Mentions]
) -> None:
    """Keep the finder from faulting what people do all the time. `read` is what it made of them."""
    values = (finder.spell(item.value) for items, _ in pairs for item in items)
    meant = Counter(part for value in values for part in list_parts(value))
    surplus = [one for mentions in read for one in mentions.surplus]
    strays = Counter(one.words for one in surplus if not one.repeated)
    repeats = Counter(one.words for one in surplus if one.repeated)
    common = set()
    for known in finder.known.values():
        for words in list(known):
            letter = len(words) == 1 and words.isalpha()
            allowed = 1 + REPEATED_SHARE * meant[words]
            rare = " " not in words and meant[words] + 1 < RARE_SHARE * len(pairs)
            if letter or rare or strays[words] > min(meant[words], STRAY_SHARE * len(pairs)):
                del known[words]
                if letter or strays[words] > COMMON_SHARE * len(pairs):
                    common.add(words)
                allowed = REPEATED_SHARE_OF_EVERYDAY * meant[words] - (0 if rare else 1)
            if letter or repeats[words] > allowed:
                finder.repeatable.add(words)
    uses = [
        (items, number, text)
        for items, text in pairs
        for number, item in enumerate(items)
        if item.special is None and finder.spell(item.value) in common
    ]
    seen = Counter(meaning_of_item(items[number]) for items, number, _ in uses)
    strict = ValueFinder(finder.spell, anchored=set(seen))
    found = Counter(
        meaning_of_item(items[number])
        for items, number, text in uses
        if number not in strict.read(items, text).missing
    )
    finder.anchored = {one for one, count in seen.items() if found[one] >= ANCHORED_SHARE * count}
