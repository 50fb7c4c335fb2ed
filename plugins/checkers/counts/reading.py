"""Reads a text beside its MR: which values stand where, and what words are left."""

import functools
import itertools
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import regex

from il_nlg.plugins.nlg.mr.types import MR, SUBJECT, Item
from il_nlg.plugins.nlg.renderings import Rendering
from il_nlg.plugins.nlg.values import Copied, ValueKinds
from il_nlg.plugins.nlg.words import SENTENCE_ENDS, is_form_of

VALUE, STOP, ASKS, COMMA = "<>", ".", "?", ","
"""What stands for any value, and the only marks that are kept."""
MARKS = frozenset((STOP, ASKS, COMMA))

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
_TOKEN = regex.compile(
    rf"(?:(?<!\S)-)?\d+(?:[.,:]\d+)*|[{_UNSPACED}]|'?[^\W\d_{_UNSPACED}]+\+*"
    rf"|(?<!\b\p{{Lu}})\.(?!\w)|[{''.join(sorted(SENTENCE_ENDS - {'.'}))},;:،，、]"
)
_SPLIT_SUFFIX = regex.compile(r"(?<=\p{L}) -(?=\p{Ll}{1,3}\b)")
_ACCENT = regex.compile("[\u0300-\u036f]")
_NEEDLESS_DIGITS = regex.compile(r"\.0+$|:00$|,(?=\d{3}\b)|^0+(?=\d)")
_LONE_CAPITAL = regex.compile(r"(?<!\S)\p{Lu}$")
_WORD_START = regex.compile(r"(?<=\p{Ll})(?=\p{Lu})")


def is_number(word: str) -> bool:
    return word[-1].isdigit()


def split(text: str) -> list[str]:
    """Words as they are cased. However a text is tokenised or joined, they are the same."""
    if not text.isascii():
        text = _ACCENT.sub("", unicodedata.normalize("NFKD", text)).replace("’", "'")
    return _TOKEN.findall(_SPLIT_SUFFIX.sub("", text) if " -" in text else text)


def split_beside(parts: Sequence[MR], text: str) -> list[str]:
    """A stop after a lone capital marks an initial, unless a value ends so, as "Gate A" does."""
    for value in (item.value for part in parts for item in part.items):
        if _LONE_CAPITAL.search(value):
            text = text.replace(f"{value}. ", f"{value} . ")
    return split(text)


@functools.lru_cache(2**16)
def _plain(token: str) -> str:
    if is_number(token):
        return _NEEDLESS_DIGITS.sub("", token)
    if token in SENTENCE_ENDS:
        return ASKS if token in "?؟" else STOP
    return COMMA if token in ",;:،，、" else token.casefold().lstrip("'")


@functools.lru_cache(2**14)
def plain_words(text: str) -> tuple[str, ...]:
    """Of a value or a name, without any marks."""
    return tuple(w for w in map(_plain, split(_WORD_START.sub(" ", text))) if w not in MARKS)


@functools.lru_cache(2**14)
def _spellings(value: str, renderings: tuple[Rendering, ...]) -> list[tuple[str, ...]]:
    written = [one.of(value) for one in renderings] if is_number(value) else []
    return list(dict.fromkeys(plain_words(one) for one in (value, *written) if one))


class Fact(NamedTuple):
    """An item of the MR, and what the text has of its value."""

    item: Item
    part: int
    """Which act or subject has it."""
    special: str | None
    value: tuple[str, ...] = ()
    places: tuple[int, ...] = ()
    """Positions among the reading's words."""
    lacking: tuple[str, ...] = ()
    """The value's words that the text has nowhere."""
    whole: bool = False


class Reading(NamedTuple):
    parts: Sequence[MR]
    facts: list[Fact]
    tokens: Sequence[str]
    words: list[str]
    """In lower case, with VALUE for each mention of a value."""
    spans: list[tuple[int, int]]
    """Each word's tokens."""
    given: set[str]
    """The words of the MR's values, however they may be spelt."""

    def repeats(self) -> list[tuple[int, int]]:
        """The start and size of each run of words that the text had before."""
        mentions = {place: " ".join(fact.value) for fact in self.facts for place in fact.places}
        words = [mentions.get(place, word) for place, word in enumerate(self.words)]
        first: dict[tuple[str, str], int] = {}
        runs: list[tuple[int, int]] = []
        for place, pair in enumerate(itertools.pairwise(words)):
            if MARKS.isdisjoint(pair) and first.setdefault(pair, place) < place:
                joins_last = runs and sum(runs[-1]) == place + 1
                runs.append((runs[-1][0], runs.pop()[1] + 1) if joins_last else (place, 2))
            elif pair[0] == pair[1] not in MARKS:
                runs.append((place + 1, 1))
        return runs

    def quote(self, start: int, stop: int) -> str:
        spans = self.spans[max(start, 0) : stop]
        words = self.tokens[spans[0][0] : spans[-1][1]] if spans else ()
        return "".join(w if w[0] in ".,?!;:'" else f" {w}" for w in words).strip()


class TextReader:
    def __init__(self, kinds: ValueKinds, neighbours: Mapping[str, int]) -> None:
        """`neighbours` tells which place is meant, for a value that is also a common word."""
        self._kinds, self.neighbours = kinds, neighbours
        # One attribute's dates may be written like another's, but 2 is not always February.
        everywhere = [one for own in kinds.renderings.values() for one in own]
        self._shared = tuple(
            dict.fromkeys(one for one in everywhere if one.kind in ("date", "time", "digits"))
        )

    def read(self, parts: Sequence[MR], tokens: Sequence[str]) -> Reading:
        plain = list(map(_plain, tokens))
        items = [(n, item) for n, part in enumerate(parts) for item in self._items(part)]
        spellings = {
            item: _spellings(item.value, (*self._kinds.renderings.get(item[0], ()), *self._shared))
            for _, item in items
            if item.special is None and plain_words(item.value)
        }
        search = _Search(plain)
        needed = Counter(spellings[item][0] for _, item in items if item in spellings)
        found: dict[tuple[str, ...], tuple[list[tuple[int, int]], tuple[str, ...] | None]] = {}
        longest_first = sorted(spellings, key=lambda item: -len("".join(spellings[item][0])))
        for item in longest_first:
            if (value := spellings[item][0]) not in found:
                spans = search.exactly(spellings[item])
                if len(spans) > needed[value] and " ".join(value) in self.neighbours:
                    spans.sort(key=lambda span: -self._usual(item, plain, span))
                    spans = spans[: needed[value]]
                if spans:
                    found[value] = search.take(spans), None
        for item in longest_first:
            if (value := spellings[item][0]) not in found:
                spans, lacking = search.loosely(spellings[item])
                found[value] = search.take(spans), lacking

        words, spans, at = list[str](), list[tuple[int, int]](), 0
        stops, position = dict(span for own, _ in found.values() for span in own), {}
        while at < len(plain):
            position[at] = len(words)
            words.append(VALUE if at in stops else plain[at])
            spans.append((at, at := stops.get(at, at + 1)))
        facts = []
        for number, item in items:
            if item not in spellings:
                facts.append(Fact(item, number, item.special, whole=item.special is None))
                continue
            own, lacking = found[value := spellings[item][0]]
            places = tuple(sorted(position[start] for start, _ in own))
            facts.append(Fact(item, number, None, value, places, lacking or (), lacking is None))
        given = {word for own in spellings.values() for one in own for word in one}
        return Reading(parts, facts, tokens, words, spans, given)

    def _items(self, part: MR) -> Sequence[Item]:
        # The object of a triple is one thing, whatever commas its name has.
        if part.items and part.items[0].attribute == SUBJECT:
            return [Copied.of(name, value, [value]) for name, value in part.items]
        return self._kinds.items(part, "")

    def _usual(self, item: Item, plain: Sequence[str], span: tuple[int, int]) -> int:
        return sum(self.neighbours.get(key, 0) for key in neighbour_keys(item, plain, *span))


def neighbour_keys(item: Item, words: Sequence[str], start: int, stop: int) -> list[str]:
    before, after = "".join(words[max(start - 1, 0) : start]), "".join(words[stop : stop + 1])
    return [f"{item.attribute}\t{before}\t", f"{item.attribute}\t\t{after}"]


def role_of(fact: Fact, facts: Sequence[Fact]) -> list[str]:
    """Its attribute; a subject is known by its predicates."""
    if fact.item.attribute != SUBJECT:
        return [fact.item.attribute]
    return [f"{SUBJECT} {one.item[0]}" for one in facts if one.part == fact.part and one != fact]


def _run(words: Sequence[str]) -> list[str]:
    """To be joined without spaces, so that "wi fi" is "wifi" but "1 2" is not "12"."""
    return ["" if w in MARKS else f"{w}#" if is_number(w) else w for w in words]


class _Search:
    """Each token can be taken for one value only."""

    def __init__(self, plain: list[str]) -> None:
        self._plain, self._free, run = plain, [True] * len(plain), _run(plain)
        self._text = "".join(run)
        offsets = list(itertools.accumulate(map(len, run), initial=0))
        self._starts = {offsets[n]: n for n, word in enumerate(run) if word}
        self._stops = {offsets[n + 1]: n + 1 for n, word in enumerate(run) if word}

    def take(self, spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
        taken = []
        for start, stop in spans:
            if all(self._free[start:stop]):
                self._free[start:stop] = [False] * (stop - start)
                taken.append((start, stop))
        return taken

    def exactly(self, spellings: Sequence[tuple[str, ...]]) -> list[tuple[int, int]]:
        spans = []
        for wanted in ("".join(_run(one)) for one in spellings):
            at = -1
            while (at := self._text.find(wanted, at + 1)) >= 0:
                start, stop = self._starts.get(at), self._stops.get(at + len(wanted))
                if start is not None and stop and all(self._free[start:stop]):
                    spans.append((start, stop))
        return sorted(spans, key=lambda span: span[0] - span[1])

    def loosely(
        self, spellings: Sequence[tuple[str, ...]]
    ) -> tuple[list[tuple[int, int]], tuple[str, ...] | None]:
        """The longest run of the value's words in any form or order, and those that are nowhere.

        None lack if the run is the value, inflected.
        """
        best: tuple[float, tuple[str, ...], set[int]] = (2.0, (), set())
        for words in spellings:
            hits = [
                {n for n, w in enumerate(self._plain) if w[0] == one[0] and is_form_of(w, one)}
                for one in words
            ]
            lacking = tuple(one for one, own in zip(words, hits, strict=True) if not own)
            if len(lacking) / len(words) < best[0]:
                best = len(lacking) / len(words), lacking, set().union(*hits)
        lacking, found = best[1], sorted(best[2])
        # One short word inside may differ, as when a list's "or" becomes "and".
        if len(lacking) == 1 and len(lacking[0]) < 4 and lacking[0].isalpha():
            words = next(one for one in spellings if lacking[0] in one)
            for start in found if lacking[0] not in (words[0], words[-1]) else ():
                span = range(start, start + len(words))
                if len(best[2].intersection(span)) == len(words) - 1 and span[-1] in best[2]:
                    return [(start, span.stop)], None
        runs = itertools.groupby(range(len(self._plain)), lambda n: n in best[2] and self._free[n])
        run = max(
            (list(own) for inside, own in runs if inside),
            key=lambda own: sum(len(self._plain[n]) for n in own),
            default=[],
        )
        if not run or (best[1] and sum(len(self._plain[n]) for n in run) < 3 + len(best[1])):
            return [], best[1]
        return [(run[0], run[-1] + 1)], best[1] or (None if len(run) >= len(spellings[0]) else ())
