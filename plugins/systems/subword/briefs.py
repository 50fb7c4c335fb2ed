"""One input as a pretrained model gets it: a prompt, and the pieces that it may write."""

import functools
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import attrs
import numpy as np

from il_nlg.core import Array
from il_nlg.plugins.nlg import DONT_CARE, MR, SUBJECT, UNKNOWN, AnyMR, Copying, Item
from il_nlg.plugins.systems.subword.attribute_words import unfused
from il_nlg.plugins.systems.subword.lexicon import Lexicon, in_words
from il_nlg.plugins.systems.subword.pieces import Pieces, Speller, Trie

ROOM, ROOM_PER_PIECE = 24, 2
"""A text may have so many pieces, and so many more for each piece of its prompt."""
SPECIALS = {DONT_CARE: "any", UNKNOWN: "unknown"}


class Prompt(NamedTuple):
    pieces: Pieces
    items: tuple[tuple[int, int, int, Pieces], ...] = ()
    """Where an item starts, where its value starts and stops, and the pieces that say it."""


class Place(NamedTuple):
    """A state: how far a text has got."""

    words: tuple[str, ...] = ()
    pending: Pieces = ()
    """The pieces of the last word, which may yet go on."""
    size: int = 0
    done: bool = False


@attrs.frozen(eq=False, slots=False, repr=False)
class Brief:
    input: AnyMR
    prompt: Prompt
    mentions: Mapping[str, int]
    """The placeholder of each copied value, with the number of items that have it."""
    required: Mapping[str, Item]
    """Those of them that are not part of a longer value."""
    own: Trie
    shared: Trie
    shared_starts: Array
    longest: int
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
        words, pending, size, _ = place
        if action != self.end and (not pending or action in self.following(pending)):
            return Place(words, (*pending, action), size + 1)
        return Place(self.said(place), (action,), size + 1, action == self.end)

    def said(self, place: Place) -> tuple[str, ...]:
        """The words so far, with the pending one if it is whole."""
        word = not place.done and self.word(place.pending)
        return (*place.words, word) if word else place.words

    def unsaid(self, place: Place) -> list[str]:
        said = self.said(place)
        return [word for word in self.required if word not in said]

    def word(self, pieces: Pieces) -> str | None:
        return self.own.words.get(pieces) or self.shared.words.get(pieces)

    def following(self, pending: Pieces) -> set[int]:
        if not pending:
            return set()
        return self.own.following.get(pending, set()) | self.shared.following.get(pending, set())

    def read(self, words: Sequence[str]) -> tuple[str, ...] | None:
        """The words as their pieces come out, or None if they can't be written."""
        place = Place()
        for piece in (*(piece for word in words for piece in self.pieces(word) or [-1]), self.end):
            may_start = not place.pending or self.word(place.pending)
            if piece < 0 or not (may_start or piece in self.following(place.pending)):
                return None
            place = self.after(place, piece)
        return place.words or None


@attrs.frozen(eq=False, slots=False)
class Briefing:
    """Makes briefs."""

    copying: Copying
    lexicon: Lexicon
    speller: Speller
    descriptions: Mapping[str, str]

    @functools.cached_property
    def shared(self) -> Trie:
        return Trie(map(self._spelt, self.lexicon.shared), self.speller)

    @functools.cached_property
    def _shared_starts(self) -> Array:
        return np.array(sorted(self.shared.following.get((), ())), np.int32)

    @functools.cached_property
    def _lower_case(self) -> set[str]:
        return {word.lower() for word in self.lexicon.shared}

    def brief(
        self,
        input: AnyMR,
        parts: Sequence[MR],
        described: Iterable[str] = (),
        also: Iterable[str] = (),
    ) -> Brief:
        """The prompt has the descriptions of the attributes `described`. `also` are more words."""
        items = [item for part in parts for item in part.items]
        copied = {f"<{item.value}>": item for item in items if self.copying.is_copied(item)}
        notes = {name: self.descriptions[name] for name in described if name in self.descriptions}
        names = [*(part.act for part in parts), *(item.attribute for item in items)]
        names += [item.value for item in items if item.attribute in self.copying.coded]
        names = [in_words(name) for name in (*names, *notes.values()) if name != SUBJECT]
        words = {*self.lexicon.own_words(parts, self.copying, names), *also}
        entries = [(word, self.speller.value(item.value)) for word, item in copied.items()]
        # `today` stands for a value `Today`, which would else have to be said a second time.
        recased = {
            self.speller.value(other): word
            for word, item in copied.items()
            for other in self.lexicon.also_values
            if other.lower() == item.value.lower()
        }
        exact = {pieces for _, pieces in entries}
        entries[:0] = [(word, pieces) for pieces, word in recased.items() if pieces not in exact]
        taken = {pieces for _, pieces in entries}
        spelt = map(self._spelt, sorted(words - self.shared.pieces.keys() - copied.keys()))
        own = Trie([*entries, *(entry for entry in spelt if entry[1] not in taken)], self.speller)
        prompt = self._prompt(parts, own, notes)
        return Brief(
            input,
            prompt,
            Counter(f"<{item.value}>" for item in items if self.copying.is_copied(item)),
            {word: item for word, item in copied.items() if not _is_inside(item, copied.values())},
            own,
            self.shared,
            self._shared_starts,
            ROOM + ROOM_PER_PIECE * len(prompt.pieces),
            self.speller.size,
        )

    def _spelt(self, word: str) -> tuple[str, Pieces]:
        return word, self.speller.word(word, self.copying.clings(word))

    def _prompt(self, parts: Sequence[MR], own: Trie, notes: Mapping[str, str]) -> Prompt:
        """Reads `offer: name = Oak Inn | has wifi = no ; request: time`."""
        text, pieces, spans = self.speller.text, list[int](), []
        for act, items in parts:
            pieces += self.speller.word(";", True) if pieces else ()
            pieces += text(in_words(act) + ":" * bool(items)) if act else ()
            for place, item in enumerate(items):
                copied = own.pieces[f"<{item.value}>"] if self.copying.is_copied(item) else ()
                if item.attribute == SUBJECT:
                    pieces += (*copied, *self.speller.word(":", True))
                    continue
                pieces += text("|") if place and items[place - 1].attribute != SUBJECT else ()
                name, start = self._name(item.attribute), len(pieces)
                if item.attribute in notes and not copied:
                    name += f" ({notes[item.attribute]})"
                pieces += text(f"{name} =" if item.value else name)
                middle = len(pieces)
                pieces += copied or (text(self._worded(item)) if item.value else ())
                if copied or item.special is not None:
                    spans.append((start, middle, len(pieces), copied or self._cue(item.attribute)))
        return Prompt(tuple(pieces), tuple(spans))

    def _name(self, attribute: str) -> str:
        """Words that are run together are parted, if the tokenizer likes that no less."""
        words = in_words(attribute).split()
        parted = (" ".join(unfused(word, self._lower_case)) for word in words)
        choices = zip(parted, words, strict=True)
        return " ".join(min(both, key=lambda one: len(self.speller.text(one))) for both in choices)

    def _cue(self, attribute: str) -> Pieces:
        """Where training has none to offer, the longest word of its name."""
        longest = max(reversed(self._name(attribute).split()), key=len, default="")
        return self.speller.text(self.lexicon.cues.get(attribute, longest))

    def _worded(self, item: Item) -> str:
        if item.special:
            return SPECIALS.get(item.special, item.special)
        return in_words(item.value) if item.attribute in self.copying.coded else item.value


def _is_inside(item: Item, others: Iterable[Item]) -> bool:
    """`Texas` is said by `Abilene, Texas`."""
    return any(other.value.endswith(f", {item.value}") for other in others)
