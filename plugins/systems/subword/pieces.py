"""Words as a tokenizer's pieces, and tries that say which piece may come next."""

import functools
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tokenizers import Tokenizer

Pieces = tuple[int, ...]
"""The numbers of subword units."""

HEAD, TAIL = 5, 2
"""A long value is read and written as so many of its first and last pieces."""
ANCHOR = "the"
"""Put before a word that clings, or the tokenizer would give it a space."""
UNKNOWN_TO_ALL = "\U0010fffd"
STAND_INS = [f"{consonant}{vowel}q" for vowel in "aeiou" for consonant in "bdfgklmnprstvz"]
"""Syllables that are no words. A model reads and writes one for each character that it lacks."""


@functools.lru_cache(2)
def _tokenizer(definition: str) -> "Tokenizer":
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_str(definition)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True  # A value that reads `</s>` is plain text.
    return tokenizer


class Segmenter:
    """Splits text into the pieces of a tokenizer, whose JSON is `definition`.

    Without `stand_ins`, all unknown characters share the tokenizer's one piece for them.
    """

    def __init__(self, definition: str, stand_ins: bool) -> None:
        self.definition, self.stand_ins = definition, stand_ins
        self.size = 1 + max(_tokenizer(definition).get_vocab().values())
        odd = self._encode(UNKNOWN_TO_ALL)
        # A tokenizer that falls back on bytes gives four pieces or more, and knows every letter.
        self._unknown = set(odd[-1:] if len(odd) <= 2 else ())

    def knows(self, text: str) -> bool:
        return self._unknown.isdisjoint(self._encode(text))

    def text(self, text: str) -> Pieces:
        """As after a space. Never empty."""
        return self._encode(f" {self._spellable(text)}") or self._encode(" ?") or (0,)

    def word(self, word: str, clings: bool) -> Pieces:
        if clings:
            anchor, both = self._encode(ANCHOR), self._encode(ANCHOR + self._spellable(word))
            if both[: len(anchor)] == anchor and both[len(anchor) :]:
                return both[len(anchor) :]
        return self.text(word)

    def value(self, value: str) -> Pieces:
        pieces = self.text(value)
        return pieces[:HEAD] + pieces[HEAD:][-TAIL:]

    def _spellable(self, text: str) -> str:
        return text if self.knows(text) else "".join(map(self._spellable_character, text))

    def _spellable_character(self, character: str) -> str:
        if self.knows(character):
            return character
        without_accent = unicodedata.normalize("NFD", character)[0]
        if self.knows(without_accent) or not self.stand_ins:
            return without_accent
        return STAND_INS[ord(character) % len(STAND_INS)]

    def _encode(self, text: str) -> Pieces:
        return tuple(_tokenizer(self.definition).encode(text, add_special_tokens=False).ids)


class Entry(NamedTuple):
    word: str
    """A word of a text, or the placeholder of a value."""
    spelling: str
    pieces: Pieces


class Trie:
    """Words by their pieces. Different spellings never share theirs, here or with `beside`.

    Where they would, the later one's get a number. Of two that are spelt alike, the first is read.
    """

    def __init__(
        self, entries: Iterable[Entry], segmenter: Segmenter, beside: "Trie | None" = None
    ) -> None:
        self.words: dict[Pieces, str] = {}
        self.pieces: dict[str, Pieces] = {}
        self._spellings: dict[Pieces, str] = {}
        following: dict[Pieces, set[int]] = defaultdict(set)
        clashes: Counter[Pieces] = Counter()
        tries = [self, beside] if beside else [self]
        for word, spelling, natural in entries:
            pieces = natural
            while any(trie._spellings.get(pieces, spelling) != spelling for trie in tries):
                clashes[natural] += 1
                pieces += segmenter.text(str(clashes[natural] + 1))
            self.words.setdefault(pieces, word)
            self.pieces[word], self._spellings[pieces] = pieces, spelling
            for size, piece in enumerate(pieces):
                following[pieces[:size]].add(piece)
        self.following = dict(following)
        """The pieces that may come after each start of a word."""
