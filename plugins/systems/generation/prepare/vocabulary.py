"""What the training phrases allow: the actions, each slot's dictionary, and the length caps."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

import attrs

from il_nlg.core import warn
from il_nlg.plugins.nlg.frames import Frame, Phrase, Slot, is_placeholder

MAX_PHRASE = 300
"""The most words for one attribute. It bounds the memory that a model file can ask for."""


@attrs.frozen
class Vocabulary:
    acts: list[str]
    slots: list[Slot]
    words: list[str]
    """Without the placeholders, which follow from the slots."""
    dictionaries: dict[str, list[str]]
    caps: dict[str, int]
    names: list[list[str]]
    acts_with: dict[str, list[str]]
    """The acts that each attribute has met, the commonest first."""


def learn_vocabulary(
    examples: Iterable[tuple[Frame, Sequence[Phrase]]],
    names: Mapping[Slot, Sequence[str]],
    *,
    cooccurring: bool,
) -> Vocabulary:
    dictionaries: dict[str, set[str]] = defaultdict(set)
    caps: dict[str, int] = defaultdict(lambda: 1)
    acts_with: dict[str, Counter[str]] = defaultdict(Counter)
    slots: set[Slot] = set()
    for frame, phrases in examples:
        slots.update(frame.slots)
        for slot in frame.slots:
            acts_with[slot.attribute][frame.act] += 1
            if slot.verbatim:
                dictionaries[slot.attribute].add(slot.placeholder)
            if cooccurring:
                dictionaries[slot.attribute].update(*(phrase.words for phrase in phrases))
        for slot, words in phrases:
            dictionaries[slot.attribute].update(words)
            caps[slot.attribute] = max(caps[slot.attribute], len(words))
    for attribute in sorted(name for name, cap in caps.items() if cap > MAX_PHRASE):
        warn(
            f"a training text has {caps[attribute]} words for {attribute or 'an act alone'}, "
            f"but a phrase is cut after {MAX_PHRASE}: split that row into shorter ones"
        )
    vocabulary = {word for words in dictionaries.values() for word in words}
    return Vocabulary(
        sorted({act for acts in acts_with.values() for act in acts}),
        sorted(slots),
        sorted(word for word in vocabulary if not is_placeholder(word)),
        {attribute: sorted(dictionaries[attribute]) for attribute in sorted(acts_with)},
        {attribute: min(caps[attribute], MAX_PHRASE) for attribute in sorted(acts_with)},
        [[word for word in names.get(slot, ()) if word in vocabulary] for slot in sorted(slots)],
        {name: [act for act, _ in acts.most_common()] for name, acts in sorted(acts_with.items())},
    )
