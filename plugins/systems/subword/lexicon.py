"""The words that a text may use: those of training, less other rows' names and numbers."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

import attrs

from il_nlg.plugins.nlg import MR, SENTENCE_ENDS, SUBJECT, Copying, Draft, is_placeholder
from il_nlg.plugins.nlg.words import in_words, tokens
from il_nlg.plugins.systems.subword.attribute_words import learn_cues
from il_nlg.plugins.systems.subword.fixed_words import contexts_of, learn_fixed_words
from il_nlg.plugins.systems.subword.mentions import learn_said_once

FEWEST_FREE = 3
"""A lower-case word of some value is an ordinary word too if so many texts use it without."""
TIED_SHARE = 0.8
"""A capitalised word names a value if this share of its texts have that value, as `US` does."""


@attrs.frozen
class Lexicon:
    shared: list[str]
    """The words that any text may use, as they were spelt."""
    of_values: dict[str, list[str]]
    """By a number or a value's word in lower case: its spellings, for inputs with that word."""
    tied: dict[str, list[str]]
    """By a value in lower case: its other names, for the inputs in which it is put into words."""
    also_values: list[str]
    """The shared words that have been whole values too, as `today` has."""
    cues: dict[str, str]
    """By attribute: the word that shows that it has been said."""
    said_once: list[str] | None
    """The pairs of attributes whose common value is said once. None stands for all."""
    fixed: dict[str, list[str]]
    """By act, attribute or value: the names and numbers that belong to its wording."""

    @staticmethod
    def learn(drafts: Sequence[Draft], copying: Copying) -> "Lexicon":
        drafts = list(dict.fromkeys(drafts))
        shared, of_values, tied = [], {}, defaultdict[str, list[str]](list)
        for word, use in sorted(_uses(drafts).items()):
            if _has_digit(word) or use.belongs_to_values:
                of_values[word] = sorted(use.spellings)
            elif not use.is_name:
                shared += sorted(use.spellings)
            elif use.texts >= FEWEST_FREE:  # Of a rarer name, too little is known to allow it.
                value = use.value_named()
                (shared if value is None else tied[value]).extend(sorted(use.spellings))
        values = {item.value for parts, _ in drafts for part in parts for item in part.items}
        lexicon = Lexicon(
            shared,
            of_values,
            dict(tied),
            also_values=[word for word in shared if word in values],
            cues=learn_cues(drafts),
            said_once=learn_said_once(drafts, copying),
            fixed={},
        )
        barred = dict(lexicon._barred_words(drafts, copying))
        return attrs.evolve(lexicon, fixed=learn_fixed_words(barred, copying))

    def own_words(
        self, parts: Sequence[MR], copying: Copying, descriptions: Iterable[str] = ()
    ) -> set[str]:
        """What an input may use besides the shared words and its copied values."""
        contexts = contexts_of(parts, copying)
        found = {word for context in contexts for word in self.fixed.get(context, ())}
        items = [item for part in parts for item in part.items]
        for item in (item for item in items if item.special is None):
            value = item.value.lower()
            spellings = [one for word in _words_in(value) for one in self.of_values.get(word, ())]
            if copying.is_copied(item):
                # Of a copied value, only `airport` and the like may stand alone.
                found.update(one for one in spellings if one.isalpha() and one.islower())
            else:
                found.update(spellings, _words_in(item.value), self.tied.get(value, ()))
        names = [*(part.act for part in parts), *(item.attribute for item in items), *descriptions]
        names += [item.value for item in items if item.attribute in copying.coded]
        for name in set(names) - {SUBJECT}:
            for word in _words_in(in_words(name)):
                found.update(_forms(word, copying.orthography.english))
        return found

    def invents(self, word: str) -> bool:
        """Whether it is a number or some value's word, for an input that may not use it."""
        return word.lower() in self.of_values

    def _barred_words(
        self, drafts: Sequence[Draft], copying: Copying
    ) -> Iterator[tuple[Draft, set[str]]]:
        shared = set(self.shared)
        for draft in drafts:
            others = {word for word in draft.words if not is_placeholder(word)} - shared
            yield draft, others and others - self.own_words(draft.parts, copying)


@attrs.define
class _Use:
    """How the training texts use one word, whatever its case."""

    spellings: set[str] = attrs.Factory(set)
    capitals: int = 0
    """Inside sentences: the uses with a capital, less those without."""
    texts: int = 0
    free: int = 0
    """The texts that have it though no value of their MR does."""
    owners: int = 0
    """The MRs that have it in a value."""
    companions: Counter[str] = attrs.Factory(Counter)
    """The values of the MRs whose texts have it, counted while it looks like a name."""

    @property
    def is_name(self) -> bool:
        return self.capitals > 0

    @property
    def belongs_to_values(self) -> bool:
        ordinary = self.free > self.owners or (not self.is_name and self.free >= FEWEST_FREE)
        return self.owners > 0 and not ordinary

    def value_named(self) -> str | None:
        value = max(sorted(self.companions), key=self.companions.__getitem__, default="")
        return value if self.companions[value] >= TIED_SHARE * self.texts else None


def _uses(drafts: Sequence[Draft]) -> dict[str, _Use]:
    uses: dict[str, _Use] = defaultdict(_Use)
    for parts, words in drafts:
        items = (item for part in parts for item in part.items)
        values = {item.value.lower() for item in items if item.special is None}
        value_words = {word for value in values for word in _words_in(value)}
        for word in value_words:
            uses[word].owners += 1
        for before, word in zip((".", *words), words, strict=False):
            if not is_placeholder(word):
                uses[word.lower()].spellings.add(word)
                if before not in SENTENCE_ENDS:
                    uses[word.lower()].capitals += 1 if word[0].isupper() else -1
        for word in {word.lower() for word in words if not is_placeholder(word)}:
            uses[word].texts += 1
            uses[word].free += word not in value_words
            if uses[word].is_name:
                uses[word].companions.update(values)
    return {word: use for word, use in uses.items() if use.texts}


def _words_in(text: str) -> set[str]:
    """Its tokens that are no marks, and the parts of those with a hyphen."""
    whole = {text[start:stop] for start, stop in tokens(text)}
    halves = {half for word in whole for half in word.split("-")}
    return {word for word in whole | halves if word[:1].isalnum()}


def _forms(word: str, is_english: bool) -> list[str]:
    """Of a word in an act's or attribute's name: with a capital too, and in the other number."""
    if _has_digit(word):
        return []
    forms = [word, word[0].upper() + word[1:]]
    if is_english and word.isalpha():
        forms.append(word[:-1] if word.endswith("s") and len(word) > len("has") else f"{word}s")
    return forms


def _has_digit(word: str) -> bool:
    return any(map(str.isnumeric, word))
