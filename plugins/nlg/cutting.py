"""Cuts the text of an input with several parts into a text for each part.

A cut must leave each part its own values. Where several cuts do, a unigram model of each act's
words chooses, and is itself estimated from the cuts by hard EM.
"""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import attrs

from il_nlg.core import Row
from il_nlg.plugins.nlg.mr.types import MR, Triples, parts_of
from il_nlg.plugins.nlg.shapes import named_parts
from il_nlg.plugins.nlg.values import ValueKinds, find_items
from il_nlg.plugins.nlg.words import Stretch, fold, sentences, tokens, words_of

PASSES = 3
"""Rounds of hard EM. Later ones change next to nothing."""
MOST_CUTTINGS = 2000
"""A text that could be cut in more ways than this is left whole."""
SMOOTHING = 20
"""An act's word counts are pulled towards the whole corpus's, as if by this many words."""
GIVEN_ORDER = 1.0
"""The log odds that a text keeps the order of the MR's acts, where its words don't tell."""
CLAUSE_ENDS = frozenset(",;:，、")

Boundaries = Callable[[str, Sequence[Stretch]], list[int]]
"""Gives the positions at which a text may be cut. None is inside a stretch, which is a value."""


def between_sentences(text: str, values: Sequence[Stretch]) -> list[int]:
    return [sentence.stop for sentence in sentences(text, values)[:-1]]


def between_clauses(text: str, values: Sequence[Stretch]) -> list[int]:
    return [stop for stop in between_words(text, values) if text[stop - 1] in CLAUSE_ENDS]


def between_words(text: str, values: Sequence[Stretch]) -> list[int]:
    return [
        stop
        for start, stop in tokens(text)[:-1]
        # Scripts such as Chinese put no space after a mark.
        if (text[stop].isspace() or not (text[start].isascii() or text[start].isalnum()))
        and not any(value.start < stop < value.stop for value in values)
    ]


class Cutting(NamedTuple):
    """One way to cut a text: the parts in the text's order, and the text of each."""

    parts: tuple[MR, ...]
    texts: list[str]
    gaps: list[str]
    """The spaces and line breaks between the texts."""


def cut_texts(
    rows: Sequence[Row], single: Sequence[Row], kinds: ValueKinds, boundaries: Boundaries
) -> list[Cutting | None]:
    """The likeliest cutting of each row, or None if it has none.

    The rows `single` have one part each, and show the acts' usual words.
    """
    if not rows:
        return []
    choices = [_cuttings(row, kinds, boundaries) for row in rows]
    corpus = Counter(word for row in (*single, *rows) for word in words_of(row.reference))
    chosen = [cuttings[0] if len(cuttings) == 1 else None for cuttings in choices]
    for _ in range(PASSES):
        model = _UnigramModel([*single, *rows_of_parts(rows, chosen)], corpus)
        chosen = list(map(model.likeliest, rows, choices))
    return chosen


def rows_of_parts(rows: Sequence[Row], cuttings: Sequence[Cutting | None]) -> list[Row]:
    """A row for each part of the rows that could be cut."""
    return [
        attrs.evolve(row, input=part, reference=text, annotation=None)
        for row, cutting in zip(rows, cuttings, strict=True)
        if cutting
        for part, text in zip(cutting.parts, cutting.texts, strict=True)
    ]


class _UnigramModel:
    """The words of each act, in rows of one part."""

    def __init__(self, rows: Sequence[Row], corpus: Counter[str]) -> None:
        self._corpus, self._corpus_size = corpus, corpus.total()
        self._counts: dict[str, Counter[str]] = defaultdict(Counter)
        for row in rows:
            self._counts[row.input.act].update(words_of(row.reference))
        self._sizes = Counter({act: words.total() for act, words in self._counts.items()})

    def likeliest(self, row: Row, cuttings: Sequence[Cutting]) -> Cutting | None:
        given = [part.act for part in parts_of(row.input)]

        def score(cutting: Cutting) -> float:
            acts = [part.act for part in cutting.parts]
            prior = GIVEN_ORDER if acts == given else 0.0
            return prior + sum(map(self._log_likelihood, acts, cutting.texts))

        return max(cuttings, key=score, default=None)

    def _log_likelihood(self, act: str, text: str) -> float:
        total = 0.0
        for word in words_of(text):
            prior = SMOOTHING * (self._corpus[word] + 1) / self._corpus_size
            total += math.log((self._counts[act][word] + prior) / (self._sizes[act] + SMOOTHING))
        return total


def _cuttings(row: Row, kinds: ValueKinds, boundaries: Boundaries) -> list[Cutting]:
    """The cuttings that leave each part the values that the text has of it, and no other part's.

    If there are none, acts may trade items, as in "I found 3 inns in Ely. How about Oak Inn?"
    Triples never do, as a fact would change its subject.
    """
    parts, text = named_parts(row.input), fold(row.reference)
    items = [kinds.items(part, text) for part in parts]
    every = list(itertools.chain(*items))
    matches = zip(every, find_items(every, text), strict=True)
    places = {fold(item.value): match.places for item, match in matches if match.places}
    owned = [{fold(item.value) for item in own} & places.keys() for own in items]
    positions = boundaries(row.reference, list(itertools.chain(*places.values())))
    if math.comb(len(positions), len(parts) - 1) * math.factorial(len(parts)) > MOST_CUTTINGS:
        return []

    exact, traded = [], []
    for cuts in itertools.combinations(positions, len(parts) - 1):
        spans = list(itertools.pairwise([0, *cuts, len(text)]))
        texts = [row.reference[start:stop].strip() for start, stop in spans]
        if not all(map(words_of, texts)):
            continue
        gaps = ["".join(itertools.takewhile(str.isspace, row.reference[cut:])) for cut in cuts]
        held = [_values_between(start, stop, places) for start, stop in spans]
        for order in itertools.permutations(range(len(parts))):
            due = [owned[number] for number in order]
            if due == held:
                exact.append(Cutting(tuple(parts[number] for number in order), texts, gaps))
            elif all(map(_may_trade, due, held)):
                changed = (
                    _with_values(parts[number], values, parts, places.keys())
                    for number, values in zip(order, held, strict=True)
                )
                traded.append(Cutting(tuple(changed), texts, gaps))
    if exact or isinstance(row.input, Triples):
        return exact
    return traded


def _values_between(start: int, stop: int, places: dict[str, list[Stretch]]) -> set[str]:
    return {value for value, own in places.items() if any(start <= p.start < stop for p in own)}


def _may_trade(due: set[str], held: set[str]) -> bool:
    """A part's text must keep one of its own values, unless neither has any."""
    return bool(due & held) or not (due or held)


def _with_values(part: MR, held: set[str], parts: Sequence[MR], found: Collection[str]) -> MR:
    """The part with the items whose values its text holds, whichever part they came from."""
    lost = set(found) - held
    items = [item for item in part.items if fold(item.value) not in lost]
    for item in (item for other in parts for item in other.items):
        if fold(item.value) in held - {fold(own.value) for own in items}:
            items.append(item)
    return MR(part.act, tuple(items))
