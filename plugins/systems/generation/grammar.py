"""What the training phrases allow: the actions, each slot's dictionary, and the length caps."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import attrs
import numpy as np

from il_nlg.core import Array, Ragged
from il_nlg.plugins.systems.generation.frames import Frame, Phrase, Slot, is_placeholder
from il_nlg.plugins.systems.generation.layout import END_PHRASE, END_PLAN, FIRST_SLOT

MAX_PHRASE = 300
"""The most words for one attribute. It bounds the memory that a model file can ask for."""


class Tables(NamedTuple):
    """The grammar as kernels read it. Arrays are by slot unless said otherwise."""

    attribute: Array
    value: Array
    """A number for the value, shared between attributes."""
    placeholder: Array
    """The slot's placeholder word, or -1."""
    cap: Array
    dictionary: Ragged
    """By attribute, sorted: END_PHRASE, the words, then the placeholders."""
    names: Ragged
    """The words that name the slot."""
    first_placeholder: int
    placeholder_slot: Array
    """By placeholder, counted from the first."""
    classifier_act: Array
    """By act and attribute: the act itself or, if they never met, the attribute's usual act."""


@attrs.frozen
class Grammar:
    acts: list[str]
    slots: list[Slot]
    words: list[str]
    """Without the placeholders, which follow from the slots."""
    dictionaries: dict[str, list[str]]
    caps: dict[str, int]
    names: list[list[str]]
    acts_with: dict[str, list[str]]
    """The acts that each attribute has met, the commonest first."""


def learn_grammar(
    examples: Iterable[tuple[Frame, Sequence[Phrase]]],
    names: Mapping[Slot, Sequence[str]],
    *,
    cooccurring: bool,
) -> Grammar:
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
    vocabulary = {word for words in dictionaries.values() for word in words}
    return Grammar(
        sorted({act for acts in acts_with.values() for act in acts}),
        sorted(slots),
        sorted(word for word in vocabulary if not is_placeholder(word)),
        {attribute: sorted(dictionaries[attribute]) for attribute in sorted(acts_with)},
        {attribute: min(caps[attribute], MAX_PHRASE) for attribute in sorted(acts_with)},
        [[word for word in names.get(slot, ()) if word in vocabulary] for slot in sorted(slots)],
        {name: [act for act, _ in acts.most_common()] for name, acts in sorted(acts_with.items())},
    )


class Codebook:
    """Numbers a grammar. Every index in its tables is made here, so none can be out of bounds."""

    def __init__(self, grammar: Grammar) -> None:
        slots, attributes = grammar.slots, sorted(grammar.dictionaries)
        if len(grammar.acts) * len(attributes) > 10**7:
            raise ValueError("too many acts and attributes")
        if not all(0 < cap <= MAX_PHRASE for cap in grammar.caps.values()):
            raise ValueError("a phrase's length is out of range")
        placeholders = {slot.placeholder: n for n, slot in enumerate(slots) if slot.verbatim}
        self.actions = ["|", "END", *map(str, slots), *grammar.words, *placeholders]
        """Each action's name."""
        self.first_word = FIRST_SLOT + len(slots)
        self.word = {w: n for n, w in enumerate(self.actions[self.first_word :], self.first_word)}
        self.slot = {slot: number for number, slot in enumerate(slots)}
        self.act = {act: number for number, act in enumerate(grammar.acts)}
        attribute_number = {attribute: number for number, attribute in enumerate(attributes)}
        classifier_act = np.empty((len(grammar.acts), len(attributes)), np.int32)
        for attribute, number in attribute_number.items():
            met = [self.act[act] for act in grammar.acts_with[attribute]]
            classifier_act[:, number] = met[0]
            classifier_act[met, number] = met
        if not all(self.word.keys() >= set(words) for words in grammar.dictionaries.values()):
            raise ValueError("a dictionary has an unknown word")
        values = {value: n for n, value in enumerate(sorted({slot.value for slot in slots}))}
        own = [self.word[slot.placeholder] if slot.verbatim else -1 for slot in slots]
        self.tables = Tables(
            np.array([attribute_number[slot.attribute] for slot in slots], np.int32),
            np.array([values[slot.value] for slot in slots], np.int32),
            np.array(own, np.int32),
            np.array([grammar.caps[slot.attribute] for slot in slots], np.int32),
            Ragged.of(
                [sorted({END_PHRASE, *self.encode(grammar.dictionaries[a])}) for a in attributes]
            ),
            Ragged.of(
                [
                    [n] if n >= 0 else self.encode(names)
                    for n, names in zip(own, grammar.names, strict=True)
                ]
            ),
            len(self.actions) - len(placeholders),
            np.array(list(placeholders.values()), np.int32),
            classifier_act,
        )

    def encode(self, words: Iterable[str]) -> list[int]:
        """A word that training never saw gets a number that no word has."""
        return [self.word.get(word, END_PLAN) for word in words]
