"""The expert of the `subword` system."""

from collections.abc import Sequence
from typing import ClassVar

import attrs
import numpy as np
from rapidfuzz.distance import Levenshtein

from il_nlg.core import Array, Expert, States
from il_nlg.plugins.systems.subword import Brief, Place, Subword


@attrs.frozen
class NextPiece(Expert):
    """Picks the reference up where it best matches what was said, and never skips a value."""

    systems: ClassVar[Sequence[str]] = ("subword",)
    recurrent = False

    def choose(self, system: Subword, states: States) -> Array:
        references = [one.reference.words for one in states.batch.instances]
        both = zip(system.places(states), states.instances, strict=True)
        return np.array([_next(*place, references[instance]) for place, instance in both], np.int32)


def _next(brief: Brief, place: Place, reference: tuple[str, ...]) -> int:
    pending = place.pending
    if pending and not (brief.word(pending) and place.size >= brief.longest):
        begun = _due(brief, place.words, reference)
        if begun[: len(pending)] == pending and begun[len(pending) :]:
            return begun[len(pending)]
        if not brief.word(pending):
            return min(brief.following(pending))
    if place.size >= brief.longest:
        return brief.end
    due = _due(brief, brief.said(place), reference)
    return due[0] if due else brief.end if pending else int(brief.legal(place)[0])


def _due(brief: Brief, said: tuple[str, ...], reference: tuple[str, ...]) -> tuple[int, ...]:
    """The pieces of the word to say next; none at the end."""
    position = len(said)
    if said != reference[:position]:
        starts = range(_first_unsaid(brief, said, reference), -1, -1)
        # Of equal matches, one that ends on the same word goes on most smoothly.
        position = min(
            starts,
            key=lambda n: (
                Levenshtein.distance(said, reference[:n]),
                reference[n - 1 : n] != said[-1:],
            ),
        )
    return brief.pieces(reference[position]) or () if position < len(reference) else ()


def _first_unsaid(brief: Brief, said: tuple[str, ...], reference: tuple[str, ...]) -> int:
    """Where the reference first has a value more often than the text, which still owes it."""
    owed = brief.unsaid(Place(said))
    for position, word in enumerate(reference):
        if word in owed and reference[: position + 1].count(word) > said.count(word):
            return position
    return len(reference)
