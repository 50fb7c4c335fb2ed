"""The words in attributes' names, and which of them shows that a text has said the attribute."""

from collections import Counter
from collections.abc import Container, Sequence

from il_nlg.plugins.nlg import Draft

SHORTEST_WORD, LONGEST_NAME = 2, 40
"""Any name can be spelt from single letters, and a longer one is no run of a few words."""
SHORTEST_CUE = 3
"""Or `at` would stand for `date`."""


def unfused(name: str, words: Container[str]) -> list[str]:
    """The fewest other words that spell it, as `has usb port` does; or the name itself."""
    fewest: dict[int, list[str]] = {0: []}
    for end in range(SHORTEST_WORD, len(name) + 1 if len(name) <= LONGEST_NAME else 0):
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
    texts, both = Counter[str](), Counter[tuple[str, str]]()
    for parts, words in dict.fromkeys(drafts):
        names = {item.attribute for part in parts for item in part.items}
        said = {word.lower() for word in words if len(word) >= SHORTEST_CUE}
        texts.update(said)
        both.update((name, word) for name in names for word in said if word in name.lower())
    ranked = sorted(both, key=lambda pair: (both[pair] ** 2 / texts[pair[1]], pair))
    return dict(ranked)
