"""The words that a text may use: those of training, less other rows' names and numbers."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import attrs
import regex

from il_nlg.plugins.nlg import MR, SENTENCE_ENDS, Copying, Draft, is_placeholder
from il_nlg.plugins.systems.subword.attribute_words import learn_cues

FEWEST_FREE = 3
"""A lower-case word of some value is an ordinary word too if so many texts use it without."""
TIED_SHARE = 0.8
"""A capitalised word names a value if this share of its texts have that value, as `US` does."""

_WORD = regex.compile(r"\w+(?:['’.,:]\w+)*")
_WORD_START = regex.compile(r"(?<=\p{Ll})(?=\p{Lu})")


def in_words(name: str) -> str:
    """`price range` for `price_range` or `PriceRange`."""
    return " ".join(_WORD_START.sub(" ", name).replace("_", " ").lower().split())


def words_in(text: str) -> list[str]:
    return _WORD.findall(text)


def _value_words(parts: Sequence[MR]) -> set[str]:
    values = (item.value for part in parts for item in part.items if item.special is None)
    return {word for value in values for word in words_in(value.lower())}


def _has_digit(word: str) -> bool:
    return any(map(str.isnumeric, word))


@attrs.frozen
class Lexicon:
    shared: list[str]
    """The words that any text may use, as they were spelt."""
    of_values: dict[str, list[str]]
    """By a value's word in lower case: its spellings, for the inputs that have that word."""
    tied: dict[str, list[str]]
    """By a value in lower case: its other names, for the inputs in which it is put into words."""
    also_values: list[str]
    """The shared words that have been whole values too, as `today` has."""
    cues: dict[str, str] = attrs.Factory(dict)
    """By attribute: the word that shows that it has been said."""

    @staticmethod
    def learn(drafts: Sequence[Draft]) -> "Lexicon":
        spellings: dict[str, set[str]] = defaultdict(set)
        texts, free, owned, capitals = (Counter[str]() for _ in range(4))
        companions: dict[str, Counter[str]] = defaultdict(Counter)
        for parts, words in dict.fromkeys(drafts):
            own = _value_words(parts)
            owned.update(own)
            values = {i.value.lower() for part in parts for i in part.items if i.special is None}
            for before, word in zip((".", *words), words, strict=False):
                if not is_placeholder(word):
                    spellings[word.lower()].add(word)
                    if before not in SENTENCE_ENDS:
                        capitals[word.lower()] += 1 if word[0].isupper() else -1
            for word in {word.lower() for word in words if not is_placeholder(word)}:
                texts[word] += 1
                free[word] += word not in own
                if capitals[word] > 0:
                    companions[word].update(values)
        shared, of_values, tied = [], {}, defaultdict[str, list[str]](list)
        for word, spelt in sorted(spellings.items()):
            is_name = capitals[word] > 0
            value, rows = max(sorted(companions[word].items()), key=lambda p: p[1], default=("", 0))
            ordinary = free[word] > owned[word] or (not is_name and free[word] >= FEWEST_FREE)
            if _has_digit(word) or (owned[word] and not ordinary):
                of_values[word] = sorted(spelt)
            elif is_name and (rows >= TIED_SHARE * texts[word] or texts[word] < FEWEST_FREE):
                tied[value] += sorted(spelt) if texts[word] >= FEWEST_FREE else ()
            else:
                shared += sorted(spelt)
        whole = {item.value for parts, _ in drafts for part in parts for item in part.items}
        named = {value: found for value, found in tied.items() if found}
        also_values = [word for word in shared if word in whole]
        return Lexicon(shared, of_values, named, also_values, learn_cues(drafts))

    def own_words(self, parts: Sequence[MR], copying: Copying, names: Sequence[str]) -> set[str]:
        """What an input may use besides the shared words. Its prompt has these `names`."""
        found = set()
        for item in (item for part in parts for item in part.items if item.special is None):
            value, copied = item.value.lower(), copying.is_copied(item)
            for word in words_in(value):
                # Of a copied value, only `airport` and the like may stand alone.
                spelt = self.of_values.get(word, ())
                found |= {one for one in spelt if not copied or (one.isalpha() and one.islower())}
            if not copied:
                found |= {*words_in(item.value), *self.tied.get(value, ())}
        for word in (word for name in names for word in words_in(name) if not _has_digit(word)):
            found |= {word, word[0].upper() + word[1:]}
            if copying.orthography.english and word.isalpha():
                found.add(word[:-1] if word.endswith("s") and word[3:] else f"{word}s")
        return found

    def invents(self, word: str) -> bool:
        """Whether it is a number or some value's word, for an input that may not use it."""
        return word.lower() in self.of_values
