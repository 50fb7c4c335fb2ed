"""The words of attributes' names and descriptions: all that is known of a new attribute."""

import functools
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

import attrs

from il_nlg.core import Array
from il_nlg.plugins.checkers.counts.phrasing import STEM
from il_nlg.plugins.checkers.counts.preferences import hashed
from il_nlg.plugins.checkers.counts.reading import is_number, plain_words
from il_nlg.plugins.nlg.mr.types import SUBJECT

COMMON = 0.08
"""A word that is in a larger share of the descriptions says nothing of any one attribute."""
DESCRIBED = 0.5
"""What a word of a description counts for, if one of the name counts for 1."""


@attrs.frozen
class Naming:
    described: dict[str, tuple[str, ...]]
    """The telling words of each attribute's description."""

    @staticmethod
    def learn(descriptions: Mapping[str, str]) -> "Naming":
        words = {name: dict.fromkeys(plain_words(text)) for name, text in descriptions.items()}
        counts = Counter(word for own in words.values() for word in own)
        most = max(2, COMMON * len(words))
        return Naming(
            {
                name: tuple(word for word in own if len(word) > 3 and counts[word] <= most)
                for name, own in words.items()
            }
        )

    def matcher(self, attribute: str) -> Callable[[str], float]:
        return _matcher(attribute, self.described.get(attribute, ()))

    def stems(self, attribute: str) -> dict[str, float]:
        described = dict.fromkeys((w[:STEM] for w in self.described.get(attribute, ())), DESCRIBED)
        return described | dict.fromkeys((w[:STEM] for w in plain_words(attribute)), 1.0)

    @staticmethod
    def cues(roles: Sequence[str], value: tuple[str, ...]) -> Array:
        """What may decide the words around a value: its attributes, their words, and its shape."""
        shape = "".join("0" + w.strip("0123456789")[:1] if is_number(w) else "a" for w in value[:3])
        return _cues(tuple(roles), shape, value[-1])


@functools.lru_cache(2**14)
def _cues(roles: tuple[str, ...], shape: str, last: str) -> Array:
    words = (
        SUBJECT if role.startswith(SUBJECT) else f"word {word[:STEM]}"
        for role in roles
        for word in plain_words(role)
    )
    ending = [] if is_number(last) else [f"last {last}"]
    return hashed(dict.fromkeys([*roles, *words, f"shape {shape}", *ending]))


@functools.lru_cache(2**10)
def _matcher(attribute: str, described: tuple[str, ...]) -> Callable[[str], float]:
    parts = () if attribute == SUBJECT else plain_words(attribute)
    name, starts = "".join(parts), {word[:5] for word in described}

    @functools.lru_cache(2**11)
    def match(word: str) -> float:
        # A name may be written as one word, as `hasusbport` is.
        if (len(word) > 3 and word[: max(4, len(word) - 3)] in name) or (
            len(word) > 2 and word in parts
        ):
            return 1.0
        return DESCRIBED * (word[:5] in starts)

    return match
