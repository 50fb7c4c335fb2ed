"""Makes faulty texts as a generator does: by joining good phrases badly. Values stay whole."""

import itertools
import random
from collections import defaultdict
from collections.abc import Callable, Sequence

from rapidfuzz.distance import Postfix, Prefix

from il_nlg.plugins.checkers.detector.passages import Passage, Word

Words = tuple[Word, ...]

LONGEST_EDIT, LONGEST_REPETITION = 3, 4
"""In words."""
STEM = 5
"""Words that start with so many of the same letters count as forms of one word."""
ATTEMPTS = 20
TRIFLES = frozenset((",", "a", "an", "the"))
"""An edit of only these seldom makes a fault."""


class Spoiler:
    """A gap is the words, if any, between two values or between a value and an end of the text."""

    def __init__(self, passages: Sequence[Passage], draw: random.Random) -> None:
        self._texts = [passage.words for passage in passages]
        self._draw = draw
        self._forms = defaultdict[str, list[Word]](list)
        for word in dict.fromkeys(itertools.chain(*self._texts)):
            if not word.is_value:
                self._forms[word.text[:STEM]].append(word)
        self._shares: dict[Callable[[Words], Words], int] = {
            self._replace_gap: 20,
            self._cross_over: 20,
            self._drop: 25,
            self._put_in: 6,
            self._change_after_value: 10,
            self._inflect: 8,
            self._swap_values: 7,
            self._repeat: 4,
        }

    def spoiled(self, passage: Passage) -> Passage | None:
        """The passage with one edit, or None if none was found."""
        own = passage.words
        for edit in self._draw.choices([*self._shares], [*self._shares.values()], k=ATTEMPTS):
            words = edit(own)
            if _gist(words) and _gist(words) != _gist(own):
                start = Prefix.similarity(words, own)
                stop = max(len(words) - Postfix.similarity(words, own), start)
                return Passage(passage.premise, words, range(max(start - 1, 0), stop + 1))
        return None

    def _replace_gap(self, words: Words) -> Words:
        gap = self._draw.choice(_gaps(words))
        return words[: gap.start] + self._gap_like(gap, words) + words[gap.stop :]

    def _cross_over(self, words: Words) -> Words:
        """A gap starts as its own, and ends as another text's."""
        gap = self._draw.choice(_gaps(words))
        other = self._gap_like(gap, words)
        own_stop = self._draw.randint(gap.start, gap.stop)
        return words[:own_stop] + other[self._draw.randint(0, len(other)) :] + words[gap.stop :]

    def _drop(self, words: Words) -> Words:
        run = self._run(words)
        return words[: run.start] + words[run.stop :]

    def _put_in(self, words: Words) -> Words:
        other, place = self._draw.choice(self._texts), self._draw.randrange(len(words))
        return words[:place] + other[self._run(other)] + words[place:]

    def _change_after_value(self, words: Words) -> Words:
        if not (later := _gaps(words)[1:]):
            return words
        gap, size = self._draw.choice(later), self._draw.randint(1, 2)
        other = self._gap_like(gap, words)[:size]
        return words[: gap.start] + other + words[min(gap.start + size, gap.stop) :]

    def _inflect(self, words: Words) -> Words:
        changes = [
            (place, form)
            for place, word in enumerate(words)
            for form in self._forms.get(word.text[:STEM], ())
            if not word.is_value and form != word
        ]
        if not changes:
            return words
        place, form = self._draw.choice(changes)
        return (*words[:place], form, *words[place + 1 :])

    def _swap_values(self, words: Words) -> Words:
        places, swapped = _value_places(words), list(words)
        if len(places) > 1:
            first, second = self._draw.sample(places, 2)
            swapped[first], swapped[second] = words[second], words[first]
        return tuple(swapped)

    def _repeat(self, words: Words) -> Words:
        """A value, with some of the words that lead to it."""
        if not (places := _value_places(words)):
            return words
        stop = self._draw.choice(places) + 1
        start = max(stop - self._draw.randint(2, LONGEST_REPETITION), 0)
        return words[:stop] + words[start:]

    def _gap_like(self, gap: slice, words: Words) -> Words:
        """Another text's gap: its first for a first, its last for a last, or an inner one."""
        other = self._draw.choice(self._texts)
        gaps = _gaps(other)
        if gap.start == 0:
            return other[gaps[0]]
        if gap.stop == len(words):
            return other[gaps[-1]]
        return other[self._draw.choice(gaps[1:-1] or gaps)]

    def _run(self, words: Words) -> slice:
        """A few words of one gap, without the text's final mark."""
        places = [place for place, word in enumerate(words[:-1]) if not word.is_value]
        if not places:
            return slice(0, 0)
        start = self._draw.choice(places)
        stop = min([len(words) - 1, *(one for one in _value_places(words) if one > start)])
        return slice(start, min(start + self._draw.randint(1, LONGEST_EDIT), stop))


def _value_places(words: Words) -> list[int]:
    return [place for place, word in enumerate(words) if word.is_value]


def _gaps(words: Words) -> list[slice]:
    borders = [-1, *_value_places(words), len(words)]
    return [slice(before + 1, after) for before, after in itertools.pairwise(borders)]


def _gist(words: Words) -> list[str]:
    """Without trifles, or a final stop, which many corpora leave out."""
    kept = [word.text for word in words if word.is_value or word.text not in TRIFLES]
    return kept[:-1] if kept[-1:] == ["."] else kept
