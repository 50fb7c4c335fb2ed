"""Fills values in, and writes words as the corpus would: capitals, spaces, suffixes and forms.

A few rules give each word's spelling and the space before it. Where training wrote otherwise,
an exception that is known by the words around it overrides them.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import attrs

from il_nlg.plugins.nlg import english
from il_nlg.plugins.nlg.exceptions import Exceptions
from il_nlg.plugins.nlg.frames import is_placeholder
from il_nlg.plugins.nlg.words import SENTENCE_ENDS, capitalised, fold, is_punctuation

VALUE, CAPITALISED_VALUE = "<value>", "<Value>"
"""The two spellings of a placeholder."""
ARTICLE, CAPITALISED_ARTICLE = "<a>", "<A>"
"""The two spellings of an English article that has to suit a value."""
PLURAL = "s"
"""The word that follows a placeholder where the text has the value's plural."""
PAIRED = frozenset(('"', "**", "~~", "`"))
"""The marks that both open and close."""


class Spelt(NamedTuple):
    gap: str
    """The spaces and line breaks before the word."""
    word: str


class _Token(NamedTuple):
    word: str
    bare: str
    """The word, with any value filled in and any article made to suit."""
    gap: str
    spelling: str
    is_plural: bool

    @property
    def written(self) -> str:
        if self.spelling in (CAPITALISED_VALUE, CAPITALISED_ARTICLE):
            return capitalised(self.bare)
        return self.bare if self.spelling in (VALUE, ARTICLE) else self.spelling


@attrs.frozen
class Orthography:
    english: bool
    capitalises: bool
    spellings: dict[str, str]
    """The words that have capitals even inside a sentence."""
    joins_left: set[str]
    joins_right: set[str]
    forms: dict[str, dict[str, str]]
    """How a folded value is written after each word, where that is not as the MR has it."""
    stops: dict[str, dict[str, str]]
    """By act and by the first word of the last sentence, or "" for any: the final punctuation."""
    capitalises_values: bool = False
    """Whether a value that opens a sentence gets a capital."""
    has_plurals: bool = False
    """Whether `PLURAL` after a value is a part of it."""
    tokenised: bool = True
    """Whether the corpus may write suffixes apart."""
    odd_gaps: Exceptions = attrs.field(factory=Exceptions)
    odd_spellings: Exceptions = attrs.field(factory=Exceptions)
    odd_stops: Exceptions = attrs.field(factory=Exceptions)

    def final_stop(self, act: str, words: Sequence[str]) -> tuple[str, ...]:
        """The punctuation that ends a text of these words, unless they have their own."""
        if not words or words[-1] in SENTENCE_ENDS:
            return ()
        return tuple(self.odd_stops.at(self.plain(words), len(words), self.usual_stop(act, words)))

    def write(self, words: Sequence[str], values: Mapping[str, Sequence[str]]) -> tuple[str, str]:
        """The text, and its bare tokens. The k-th of a placeholder takes its k-th value."""
        text, bare = "", list[str]()
        for token in _without_doubles(self._tokens(words, values)):
            if text and token.is_plural:
                text, bare[-1] = (self._with_suffix(one, PLURAL) for one in (text, bare[-1]))
                continue
            if text and self.is_suffix(token.word):
                text = self._with_suffix(text, token.word[1:])
            else:
                text += token.gap + token.written if text else token.written
            bare.append(token.bare)
        return text, " ".join(bare)

    def plain(self, words: Sequence[str]) -> tuple[str, ...]:
        """The words as exceptions know them: folded, with any value and either article alike."""
        same = {"an": "a"} if self.english else {}
        folded = (VALUE if is_placeholder(word) else fold(word) for word in words)
        return tuple(same.get(word, word) for word in folded)

    def usual_stop(self, act: str, words: Sequence[str]) -> str:
        stops = self.stops.get(act, {})
        return stops.get(last_opening(words), stops.get("", ""))

    def by_rule(self, words: Sequence[str]) -> Iterator[Spelt]:
        """How each word is written, but for exceptions."""
        opens_sentence, clings, open_marks = True, True, set[str]()
        for position, word in enumerate(words):
            left, right = word in self.joins_left, word in self.joins_right
            if word in PAIRED:
                left, right = word in open_marks, word not in open_marks
                open_marks ^= {word}
            gap = "" if left or clings or self._is_plural(words, position) else " "
            yield Spelt(gap, self._spelling(words, position, opens_sentence))
            is_mark = not any(map(str.isalnum, word))
            opens_sentence = word in SENTENCE_ENDS or (opens_sentence and right and is_mark)
            clings = right

    def is_suffix(self, word: str) -> bool:
        is_apart = self.tokenised and word not in self.joins_left
        return self.english and is_apart and word in english.SUFFIXES

    def _tokens(self, words: Sequence[str], values: Mapping[str, Sequence[str]]) -> list[_Token]:
        plain, filled, tokens = self.plain(words), self._filled(words, values), []
        for position, (word, usual) in enumerate(zip(words, self.by_rule(words), strict=True)):
            gap = self.odd_gaps.at(plain, position, usual.gap)
            spelling = self.odd_spellings.at(plain, position, usual.word)
            noun = self._noun_after(words, position)
            bare = english.article_before(filled[noun]) if noun else filled[position]
            is_plural = not gap and self._is_plural(words, position)
            tokens.append(_Token(word, bare, gap, spelling, is_plural))
        return tokens

    def _spelling(self, words: Sequence[str], position: int, opens_sentence: bool) -> str:
        word, gets_capital = words[position], opens_sentence and self.capitalises
        if is_placeholder(word):
            return CAPITALISED_VALUE if opens_sentence and self.capitalises_values else VALUE
        if (word.islower() or opens_sentence) and (noun := self._noun_after(words, position)):
            gets_capital |= word[0].isupper()
            if is_placeholder(words[noun]):
                return CAPITALISED_ARTICLE if gets_capital else ARTICLE
            word = english.article_before(self.spellings.get(words[noun], words[noun]))
        word = self.spellings.get(word, word)
        return word[0].title() + word[1:] if gets_capital else word

    def _noun_after(self, words: Sequence[str], position: int) -> int | None:
        """If an English article is at this position: that of the word which it has to suit."""
        if self.english and words[position].lower() in ("a", "an"):
            for later in range(position + 1, len(words)):
                if is_punctuation(words[later]):
                    break
                if any(map(str.isalnum, words[later])):
                    return later
        return None

    def _filled(self, words: Sequence[str], values: Mapping[str, Sequence[str]]) -> list[str]:
        filled, used = list(words), Counter[str]()
        for position, word in enumerate(words):
            if word in values:
                value = values[word][min(used[word], len(values[word]) - 1)]
                used[word] += 1
                before = words[position - 1] if position else ""
                filled[position] = self.forms.get(fold(value), {}).get(before, value)
        return filled

    def _is_plural(self, words: Sequence[str], position: int) -> bool:
        after_value = position > 0 and is_placeholder(words[position - 1])
        return self.has_plurals and after_value and words[position] == PLURAL

    def _with_suffix(self, text: str, suffix: str) -> str:
        rest, space, stem = text.rpartition(" ")
        return rest + space + (english.with_suffix(stem, suffix) if self.english else stem + suffix)


def _without_doubles(tokens: Sequence[_Token]) -> list[_Token]:
    """A value may bring its own article, noun, clitic or stop: The Mill, soul food, Rosa's, Ho!"""
    kept: list[_Token] = []
    for token in tokens:
        if not kept:
            kept.append(token)
        elif is_placeholder(token.word) and fold(token.bare).startswith(f"{kept[-1].word} "):
            spelling = CAPITALISED_VALUE if kept[-1].written[:1].isupper() else VALUE
            kept[-1] = token._replace(gap=kept[-1].gap, spelling=spelling)
        elif not _is_part_of(token, kept[-1]):
            kept.append(token)
    return kept


def _is_part_of(token: _Token, before: _Token) -> bool:
    """Whether the value or abbreviation before the token already ends with it."""
    is_value = is_placeholder(before.word)
    if token.word == ".":
        return not token.gap and ends_with_stop(before.bare, is_value=is_value)
    # The article in "at Gate A a boat waits" is no part of the value.
    if not is_value or is_placeholder(token.word) or len(token.word) == 1:
        return False
    ending = token.word if token.word[0] in "'’" else f" {token.word}"
    return fold(before.bare).replace("’", "'").endswith(ending.replace("’", "'"))


def ends_with_stop(written: str, *, is_value: bool) -> bool:
    """Whether a value or an abbreviation needs no full stop after it."""
    return written[-1] in SENTENCE_ENDS and (is_value or len(written) > 1)


def last_opening(words: Sequence[str]) -> str:
    """The first word of the last sentence."""
    starts = (n + 1 for n in range(len(words) - 2, -1, -1) if words[n] in SENTENCE_ENDS)
    return words[next(starts, 0)] if words else ""
