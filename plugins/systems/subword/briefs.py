"""Constrained decoding: what a model reads of one input, and the pieces that it may write."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import attrs
import numpy as np

from il_nlg.core import Array
from il_nlg.plugins.nlg import AnyMR, Item
from il_nlg.plugins.systems.subword.pieces import Pieces, Trie


class Prompt(NamedTuple):
    """The input as the encoder reads it."""

    pieces: Pieces
    items: tuple[tuple[int, int, int, Pieces], ...] = ()
    """Where an item starts, where its value starts and stops, and the pieces that say it.

    An item stands here twice if the text must say its value twice."""


class Place(NamedTuple):
    """A state: how far a text has got."""

    words: tuple[str, ...] = ()
    pending: Pieces = ()
    """The pieces of the last word, which may yet go on."""
    size: int = 0
    """In pieces."""
    done: bool = False


@attrs.frozen(eq=False, slots=False, repr=False)
class Brief:
    """An input's prompt, and the constraints on its text."""

    input: AnyMR
    prompt: Prompt
    mentions: Mapping[str, int]
    """The placeholder of each copied value, with how often a text must say it."""
    required: Mapping[str, Item]
    """Those of them that are not part of a longer value."""
    own: Trie
    """The values and words that are allowed for this input."""
    shared: Trie
    """The words that are allowed for any."""
    shared_starts: Array
    """Their first pieces, sorted."""
    longest: int
    """After so many pieces, the text ends with its present word."""
    end: int
    """The action that ends the text."""

    def __repr__(self) -> str:
        return repr((self.input, self.prompt, self.longest))

    def pieces(self, word: str) -> Pieces | None:
        return self.own.pieces.get(word) or self.shared.pieces.get(word)

    def legal(self, place: Place) -> Array:
        """A word's next pieces and, once it is whole, the first of any word, or the end."""
        following = self.following(place.pending)
        if place.pending and not self.word(place.pending):
            return np.array(sorted(following), np.int32)
        if place.size >= self.longest:
            return np.array([self.end], np.int32)
        own_starts = self.own.following.get((), set())
        extra = sorted((following | own_starts) - self.shared.following.get((), set()))
        ending = [self.end] if place.pending else []
        return np.concatenate([self.shared_starts, np.array(extra + ending, np.int32)])

    def after(self, place: Place, action: int) -> Place:
        """A piece that can go on with the pending word does so, rather than start another."""
        if action != self.end and (not place.pending or action in self.following(place.pending)):
            return Place(place.words, (*place.pending, action), place.size + 1)
        return Place(self.said(place), (action,), place.size + 1, done=action == self.end)

    def said(self, place: Place) -> tuple[str, ...]:
        """The words so far, with the pending one if it is whole."""
        word = not place.done and self.word(place.pending)
        return (*place.words, word) if word else place.words

    def unsaid(self, place: Place) -> list[str]:
        """The placeholders that the text still owes."""
        said = self.said(place)
        return [word for word in self.required if said.count(word) < self.mentions[word]]

    def word(self, pieces: Pieces) -> str | None:
        return self.own.words.get(pieces) or self.shared.words.get(pieces)

    def following(self, pending: Pieces) -> set[int]:
        if not pending:
            return set()
        return self.own.following.get(pending, set()) | self.shared.following.get(pending, set())

    def read(self, words: Sequence[str]) -> tuple[str, ...] | None:
        """The words as their pieces come out, or None if they can't be written."""
        if not all(map(self.pieces, words)):
            return None
        place = Place()
        for piece in (*(piece for word in words for piece in self.pieces(word) or ()), self.end):
            may_start = not place.pending or self.word(place.pending)
            if not (may_start or piece in self.following(place.pending)):
                return None
            place = self.after(place, piece)
        return place.words or None
