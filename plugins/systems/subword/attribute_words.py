"""The words in attributes' names, and which of them shows that a text has said the attribute."""

from collections.abc import Container, Sequence

from il_nlg.plugins.nlg import Draft
from il_nlg.plugins.nlg.cooccurrence import Cooccurrence

SHORTEST_WORD, LONGEST_NAME = 2, 40
"""Any name can be spelt from single letters, and a longer one is no run of a few words."""
SHORTEST_CUE = 3
"""Or `at` would stand for `date`."""


def split_compound(name: str, words: Container[str]) -> list[str]:
    """The fewest other words that spell it, as `has usb port` does; or the name itself."""
    if len(name) > LONGEST_NAME:
        return [name]
    fewest: dict[int, list[str]] = {0: []}
    for end in range(SHORTEST_WORD, len(name) + 1):
        ways = [
            [*before, name[start:end]]
            for start, before in fewest.items()
            if SHORTEST_WORD <= end - start < len(name) and name[start:end] in words
        ]
        if ways:
            fewest[end] = min(ways, key=len)
    return fewest.get(len(name), [name])


def learn_cues(drafts: Sequence[Draft]) -> dict[str, str]:
    """For each attribute, the part of its name whose presence in a text goes best with its own."""
    counts = Cooccurrence(
        (
            (item.attribute for part in parts for item in part.items),
            (word.lower() for word in words if len(word) >= SHORTEST_CUE),
        )
        for parts, words in drafts
    )
    cues = {}
    for name, words in counts.together.items():
        merits = [
            (counts.precision(name, word) * counts.recall(name, word), word)
            for word in words
            if word in name.lower()
        ]
        if merits:
            _, cues[name] = max(merits)
    return cues
