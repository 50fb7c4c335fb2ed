"""How often a text must say each value that is copied into it."""

import itertools
from collections import Counter
from collections.abc import Collection, Sequence

from il_nlg.plugins.nlg import MR, SUBJECT, Copying, Draft, Item


def placeholder(item: Item) -> str:
    return f"<{item.value}>"


def copied_items(parts: Sequence[MR], copying: Copying) -> dict[str, Item]:
    """By placeholder."""
    items = (item for part in parts for item in part.items)
    return {placeholder(item): item for item in items if copying.is_copied(item)}


def required_items(parts: Sequence[MR], copying: Copying) -> dict[str, Item]:
    """The copied items, less those that a longer value says, as `Abilene, Texas` does `Texas`."""
    copied = copied_items(parts, copying)
    return {
        word: item
        for word, item in copied.items()
        if not any(other.value.endswith(f", {item.value}") for other in copied.values())
    }


def mentions_due(
    parts: Sequence[MR], copying: Copying, said_once: Collection[str] | None
) -> dict[str, int]:
    """By placeholder: one for each attribute that has the value, but for the pairs `said_once`.

    None stands for all pairs.
    """
    if said_once is None:
        return dict.fromkeys(copied_items(parts, copying), 1)
    due = {}
    for word, roles in _roles(parts, copying).items():
        apart: list[str] = []
        for role in roles:
            if not any(_pair(other, role) in said_once for other in apart):
                apart.append(role)
        due[word] = max(len(apart), 1)
    return due


def learn_said_once(drafts: Sequence[Draft], copying: Copying) -> list[str]:
    """The pairs of attributes whose common value most texts say once: "born and died in Ely"."""
    lead: Counter[str] = Counter()
    for parts, words in drafts:
        for word, roles in _roles(parts, copying).items():
            for one, other in itertools.combinations(roles, 2) if word in words else ():
                lead[_pair(one, other)] += 1 if words.count(word) < len(roles) else -1
    return sorted(pair for pair in lead if lead[pair] > 0)


def _roles(parts: Sequence[MR], copying: Copying) -> dict[str, list[str]]:
    """By placeholder: the attributes that have the value, each with its act. A subject is none."""
    roles: dict[str, set[str]] = {word: set() for word in copied_items(parts, copying)}
    for act, items in parts:
        for item in items:
            if copying.is_copied(item) and item.attribute != SUBJECT:
                roles[placeholder(item)].add(f"{act}({item.attribute})")
    return {word: sorted(own) for word, own in roles.items()}


def _pair(first: str, second: str) -> str:
    return f"{first} {second}"
