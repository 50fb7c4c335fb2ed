"""Detects values that are in the text, but not as what the MR says they are."""

import functools
import itertools
import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from il_nlg.core import Array
from il_nlg.plugins.checkers.counts.analysis import Analysis, Suspect, damped
from il_nlg.plugins.checkers.counts.ranker import Contrast, cells_of, context_of, hashed
from il_nlg.plugins.checkers.counts.reading import Fact, is_number, plain_words
from il_nlg.plugins.checkers.counts.word_rates import Concept
from il_nlg.plugins.nlg.mr.types import SUBJECT

MOST_MENTIONS = 3
"""The context of a value is that of its first so many mentions."""
TRAINING_SWAPS = 2
"""The pairs of values that the ranker sees swapped in each training text."""


class Slot(NamedTuple):
    """A value that the text has, as the ranker sees it."""

    fact: Fact
    labels: Array
    context: Array


def likeliest_swap(analysis: Analysis) -> Iterator[Suspect]:
    """One pair only: a value that fits its place badly makes all its swaps look good."""
    slots, table = _slots(analysis), analysis.statistics.ranker.table
    if not (pairs := _swappable(slots)):
        return
    # The score of each value in the place of each, from one look-up for all of them.
    labels, contexts = [slot.labels for slot in slots], [slot.context for slot in slots]
    weights = table[cells_of(np.concatenate(labels), np.concatenate(contexts))]
    fit = _block_sums(_block_sums(weights, labels).T, contexts).T.tolist()
    gain, one, other = max((fit[a][b] + fit[b][a] - fit[a][a] - fit[b][b], a, b) for a, b in pairs)
    message = f"{slots[one].fact} and {slots[other].fact} seem to have changed places"
    yield Suspect(message, {"gain": damped(gain)})


def unrelated_values(analysis: Analysis) -> Iterator[Suspect]:
    """Each value in the text, by how little the words around it suit its attribute."""
    for fact in analysis.reading.facts:
        if fact.places and fact.attribute != SUBJECT:
            cells = cells_of(_labels(analysis, [fact.attribute], fact), _context(analysis, fact))
            attribute = [Concept("attribute", fact.attribute)]
            features = {
                "misfit": -damped(analysis.statistics.ranker.score(cells)),
                "no gain": -damped(analysis.alignment.gain(attribute)),
                "silence": analysis.alignment.silence(attribute),
                "named": bool(analysis.reading.places_naming(fact.attribute)),
            }
            yield Suspect(f"{fact.value!r} seems not to be given as the {fact.attribute}", features)


def value_contrasts(
    analysis: Analysis, attributes: Sequence[str], draw: random.Random
) -> Iterator[Contrast]:
    """What the ranker learns from a right text: its values suit their places and attributes."""
    slots = _slots(analysis)
    if slots and (slot := draw.choice(slots)).fact.attribute != SUBJECT:
        own = _labels(analysis, [slot.fact.attribute], slot.fact)
        other = _labels(analysis, [draw.choice(attributes)], slot.fact)
        yield Contrast(cells_of(own, slot.context), cells_of(other, slot.context))
    pairs = _swappable(slots)
    for a, b in draw.sample(pairs, min(len(pairs), TRAINING_SWAPS)):
        one, two = slots[a], slots[b]
        yield Contrast(
            np.append(cells_of(one.labels, one.context), cells_of(two.labels, two.context)),
            np.append(cells_of(one.labels, two.context), cells_of(two.labels, one.context)),
        )


def _slots(analysis: Analysis) -> list[Slot]:
    """One for each distinct value, labelled with every attribute that has that value."""
    reading = analysis.reading
    first: dict[tuple[str, ...], Fact] = {}
    roles: dict[tuple[str, ...], list[str]] = {}
    for fact in (fact for fact in reading.facts if fact.places):
        first.setdefault(fact.words, fact)
        own = [fact.attribute]
        if fact.attribute == SUBJECT:  # A subject is known by its predicates.
            own = [f"{SUBJECT} {item.attribute}" for item in reading.parts[fact.part].items[1:]]
        roles.setdefault(fact.words, []).extend(own)
    return [
        Slot(fact, _labels(analysis, roles[value], fact), _context(analysis, fact))
        for value, fact in first.items()
    ]


def _swappable(slots: Sequence[Slot]) -> list[tuple[int, int]]:
    pairs = itertools.combinations(range(len(slots)), 2)
    return [(a, b) for a, b in pairs if slots[a].fact.attribute != slots[b].fact.attribute]


def _context(analysis: Analysis, fact: Fact) -> Array:
    stems, window = analysis.reading.stems, analysis.tuning.window
    contexts = (context_of(stems, place, window) for place in fact.places[:MOST_MENTIONS])
    return hashed(dict.fromkeys(itertools.chain.from_iterable(contexts)))


def _labels(analysis: Analysis, roles: Sequence[str], fact: Fact) -> Array:
    return _hashed_labels(tuple(roles), fact.words, analysis.reading.stem_letters)


@functools.lru_cache(2**14)
def _hashed_labels(roles: tuple[str, ...], value: tuple[str, ...], stem_letters: int) -> Array:
    """The words of the roles' names and the value's shape carry over to new attributes."""
    labels = list(roles)
    for role in roles:
        if role.startswith(SUBJECT):
            labels.append(SUBJECT)
        else:
            labels += [f"word {word[:stem_letters]}" for word in plain_words(role)]
    labels.append(f"shape {''.join(map(_shape, value[:3]))}")
    if not is_number(value[-1]):
        labels.append(f"last {value[-1]}")
    return hashed(dict.fromkeys(labels))


def _shape(word: str) -> str:
    """`a` for a word, `0` for a number, `0:` for a time, and `0.` for a decimal."""
    return "0" + word.strip("0123456789")[:1] if is_number(word) else "a"


def _block_sums(table: Array, blocks: Sequence[Array]) -> Array:
    """Add up the table's lines in consecutive groups, each as long as one of the blocks."""
    starts = itertools.accumulate(map(len, blocks[:-1]), initial=0)
    return np.add.reduceat(table, list(starts))
