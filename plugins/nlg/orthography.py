"""Fills values in, and writes words as the corpus would: capitals, spaces, suffixes and forms."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import attrs

from il_nlg.plugins.nlg import english
from il_nlg.plugins.nlg.delexicalise import Delexicalised
from il_nlg.plugins.nlg.frames import is_placeholder
from il_nlg.plugins.nlg.words import (
    SENTENCE_ENDS,
    fold,
    is_punctuation,
    words_of,
)

INFLECTED_SHARE = 0.6
"""A value takes a form after a word if that share of its uses there had it."""
STOPPED_SHARE = 0.4
"""An act's sentences get a final stop if this share had one: writers often forget it."""


@attrs.frozen
class Orthography:
    english: bool
    capitalises: bool
    spellings: dict[str, str]
    """The words that have capitals even inside a sentence."""
    joins_left: set[str]
    joins_right: set[str]
    forms: dict[str, dict[str, str]]
    """How a folded value is inflected after each word."""

    stops: dict[str, dict[str, str]]
    """By act and by the first word of the last sentence, or "" for any: the final punctuation."""
    derived: set[str]
    """The suffixes that values took, each after the value's last word, as in `moderate -ly`."""

    def final_stop(self, act: str, words: Sequence[str]) -> tuple[str, ...]:
        stops = self.stops.get(act, {})
        stop = stops.get(_opening(words), stops.get("", ""))
        return (stop,) if stop and words and words[-1] not in SENTENCE_ENDS else ()

    def coins_a_word(self, words: Sequence[str], values: Mapping[str, Sequence[str]]) -> bool:
        """Whether a value gets a suffix, other than the plural's, that it never had."""
        return any(
            self.is_suffix(suffix)
            and suffix != "-s"
            and any(
                f"{fold(value).split()[-1]} {suffix}" not in self.derived for value in values[word]
            )
            for word, suffix in itertools.pairwise(words)
            if word in values
        )

    def write(self, words: Sequence[str], values: Mapping[str, Sequence[str]]) -> tuple[str, str]:
        """The text, and its bare tokens. The k-th of a placeholder takes its k-th value."""
        filled = self._fill(words, values)
        filled = [
            "" if _comes_with_a_value(words, filled, n) else text for n, text in enumerate(filled)
        ]
        pieces: list[str] = []
        starts_sentence, clings, quoted = True, False, False
        for word, text in zip(words, filled, strict=True):
            if not text:
                starts_sentence |= word in SENTENCE_ENDS
                continue
            if not is_placeholder(word):
                text = self.spellings.get(text, text)
                if starts_sentence and self.capitalises:
                    text = text[0].title() + text[1:]
            left, right = word in self.joins_left, word in self.joins_right
            if word == '"':
                # The one mark that both opens and closes.
                left, right, quoted = quoted, not quoted, not quoted
            if pieces and self.is_suffix(word):
                pieces[-1] = english.with_suffix(pieces[-1], word[1:])
            elif pieces and (left or clings):
                pieces[-1] += text
            else:
                pieces.append(text)
            starts_sentence = word in SENTENCE_ENDS or (starts_sentence and right)
            clings = right
        return " ".join(pieces), " ".join(filter(None, filled))

    def _fill(self, words: Sequence[str], values: Mapping[str, Sequence[str]]) -> list[str]:
        filled, used = list(words), dict.fromkeys(values, 0)
        for position, word in enumerate(words):
            if word in values:
                value = values[word][min(used[word], len(values[word]) - 1)]
                used[word] += 1
                before = words[position - 1] if position else ""
                filled[position] = self.forms.get(fold(value), {}).get(before, value)
        if self.english:
            for position, word in enumerate(words[:-1]):
                if word == "a" and not is_punctuation(words[position + 1]):
                    filled[position] = english.article_before(
                        filled[position + 1], is_value=words[position + 1] in values
                    )
        return filled

    def is_suffix(self, word: str) -> bool:
        split_off = word[0] == "-" and word[1:].isalpha() and len(word) <= 4
        return self.english and split_off and word not in self.joins_left


def _comes_with_a_value(words: Sequence[str], filled: Sequence[str], position: int) -> bool:
    """A value may bring its own article, noun, stop or clitic: The Mill, soul food, Ho!, Rosa's."""
    word, after = words[position], position + 1
    ending = f"'{word[1:]}" if word[0] in "'’" and word[1:] else f" {word}"
    if (
        position
        and is_placeholder(words[position - 1])
        and fold(filled[position - 1]).replace("’", "'").endswith(ending)
    ):
        return True
    if word in SENTENCE_ENDS:
        return (
            position > 0
            and is_placeholder(words[position - 1])
            and word == "."
            and filled[position - 1][-1] in SENTENCE_ENDS
        )
    return (
        after < len(words)
        and is_placeholder(words[after])
        and fold(filled[after]).startswith(f"{word} ")
    )


def _opening(words: Sequence[str]) -> str:
    starts = (n + 1 for n in range(len(words) - 2, -1, -1) if words[n] in SENTENCE_ENDS)
    return words[next(starts, 0)] if words else ""


def _learn_stops(rows: Sequence[Delexicalised]) -> dict[str, dict[str, str]]:
    marks: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    sizes = Counter(row.pair.frame.act for row in rows)
    for frame, words, *_ in (row.pair for row in rows):
        if words and words[-1] in SENTENCE_ENDS:
            for opening in ("", _opening(words)):
                marks[frame.act][opening][words[-1]] += 1
    return {
        act: {opening: counts.most_common(1)[0][0] for opening, counts in by_opening.items()}
        for act, by_opening in marks.items()
        if by_opening[""].total() >= STOPPED_SHARE * sizes[act]
    }


def learn_orthography(rows: Sequence[Delexicalised], is_english: bool) -> Orthography:
    spelt: Counter[str] = Counter()
    marks, left, right, capitals = (Counter[str]() for _ in range(4))
    forms: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for pair, text, spans, values, _ in rows:
        before = ""
        for position, (word, (start, stop)) in enumerate(zip(pair.words, spans, strict=True)):
            written = text[start:stop]
            if position in values:
                same = "".join(words_of(written)) == "".join(words_of(values[position].value))
                forms[fold(values[position].value), before]["" if same else written] += 1
            elif not word.isalnum():
                marks[word] += 1
                left[word] += position > 0 and spans[position - 1][1] == start
                right[word] += position + 1 < len(spans) and spans[position + 1][0] == stop
            if position not in values and before and before not in SENTENCE_ENDS:
                spelt[written] += 1
            elif position not in values:
                if written[1:] != written[1:].lower():
                    spelt[written] += 1
                capitals["upper" if written[0].isupper() else "lower"] += written[0].isalpha()
            before = word
    # A word such as "kid-friendly" touches the comma after it, but it is the comma that clings.
    joins_left = {w for w, n in marks.items() if left[w] > n / 2 and not w[0].isalnum()}
    joins_right = {w for w, n in marks.items() if right[w] > n / 2 and not w[-1].isalnum()}
    joins_right -= {word for word in marks if is_punctuation(word) or word in ")]”»%"}
    if left[","] <= marks[","] / 2 and left["."] <= marks["."] / 2:
        # The corpus is tokenised, so it can't show how its punctuation is written.
        joins_left |= {word for word in marks if is_punctuation(word) or word[0] in "'’)"}
        joins_right |= {"("}
    derived = {
        f"{fold(value).split()[-1]} {suffix}"
        for row in rows
        for position, (_, value) in row.values.items()
        for suffix in row.pair.words[position + 1 : position + 2]
        if suffix[0] == "-"
    }
    spellings = {fold(written): written for written, _ in reversed(spelt.most_common())}
    inflections: dict[str, dict[str, str]] = defaultdict(dict)
    for (value, before), counts in forms.items():
        form, count = counts.most_common(1)[0]
        # English values don't inflect: what varies is the writers' care.
        if form and count >= INFLECTED_SHARE * counts.total() and not is_english:
            inflections[value][before] = form
    return Orthography(
        is_english,
        capitals["upper"] >= capitals["lower"]
        if capitals.total()
        else any(row.text != row.text.lower() for row in rows),
        {word: written for word, written in spellings.items() if word != written},
        joins_left,
        joins_right,
        dict(inflections),
        _learn_stops(rows),
        derived,
    )
