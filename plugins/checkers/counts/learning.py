"""Learns the witnesses from training pairs, and the scales from pairs that they did not see."""

import itertools
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence

import attrs
import numpy as np

from il_nlg.core import Array
from il_nlg.plugins.checkers.counts.hearing import POLES, Hearing
from il_nlg.plugins.checkers.counts.joins import Joins
from il_nlg.plugins.checkers.counts.naming import Naming
from il_nlg.plugins.checkers.counts.phrasing import Phrasing
from il_nlg.plugins.checkers.counts.preferences import WEIGHTS, learn_weights
from il_nlg.plugins.checkers.counts.questions import QUESTIONS
from il_nlg.plugins.checkers.counts.reading import MARKS, Reading, TextReader
from il_nlg.plugins.checkers.counts.scales import SignLists, first_scale, learn_scale
from il_nlg.plugins.checkers.counts.spoiling import Saboteur
from il_nlg.plugins.checkers.counts.witnesses import Witnesses
from il_nlg.plugins.checkers.counts.word_counts import WordCounts
from il_nlg.plugins.nlg.mr.types import NO, SUBJECT, YES

FOLDS, HELD_OUT = 4, 600
"""A fold has at most so many rows. Small ones are held out in turn, until half as many were."""
HELD_OUT_NOVEL = 200
"""The rows that are held out along with all others that have their attributes."""
SWAPS = 2
"""Of each text, the pairs of values that are swapped to learn from."""
MOST_SWAPPED = 4000
"""Only so many rows are, to bound the time. They are in a random order."""

Contrast = tuple[Array, Array]


def learn_check(
    readings: Sequence[Reading], finder: TextReader, names: Naming, seed: int
) -> tuple[Witnesses, dict[str, Array]]:
    """The scales have two lines for each question: for familiar things, and for novel ones."""
    draw = random.Random(seed)
    untrained = _counted(readings, names)
    attributes = [fact.item.attribute for one in readings for fact in one.facts if fact.places]
    contrasts: list[list[Contrast]] = []
    for row, reading in enumerate(readings):
        hearing = Hearing(untrained, reading)
        contrasts.append(list(_of_poles(hearing)) if reading.words else [])
        contrasts[-1] += _of_values(hearing, attributes, draw) if row < MOST_SWAPPED else ()

    def trained(witnesses: Witnesses, rows: Sequence[int]) -> Witnesses:
        own = [contrast for row in rows for contrast in contrasts[row]]
        return attrs.evolve(witnesses, weights=learn_weights(own, seed))

    examples: dict[tuple[str, bool], SignLists] = defaultdict(SignLists)
    for held, most in _folds(readings, draw):
        if rest := [row for row in range(len(readings)) if row not in held]:
            witnesses = trained(_counted([readings[row] for row in rest], names), rest)
            asked = [readings[row] for row in draw.sample(sorted(held), min(len(held), most))]
            _collect(examples, witnesses, asked, finder, draw)
    scales = {}
    for name, question in QUESTIONS.items():
        familiar = learn_scale(question, examples[name, False], first_scale(question))
        scales[name] = np.array([familiar, learn_scale(question, examples[name, True], familiar)])
    return trained(untrained, range(len(readings))), scales


def _counted(readings: Sequence[Reading], names: Naming) -> Witnesses:
    models = WordCounts.learn(readings), Phrasing.learn(readings), Joins.learn(readings)
    return Witnesses(names, *models, np.zeros(WEIGHTS, np.float32))


def _of_poles(hearing: Hearing) -> Iterator[Contrast]:
    for fact in (fact for fact in hearing.reading.facts if fact.special in POLES):
        poles = hearing.poles(fact)
        own = poles.pop(str(fact.special))
        yield from ((own, other) for other in poles.values())
        # The text without its only negator says yes, though its other words are those of a no.
        if fact.special == NO and len(hearing.negators) == 1 and len(hearing.reading.words) > 1:
            poles = hearing.poles(fact, undenied=True)
            yield poles[YES], poles[NO]


def _of_values(
    hearing: Hearing, attributes: Sequence[str], draw: random.Random
) -> Iterator[Contrast]:
    objects = [fact for fact in hearing.reading.facts if hearing.subject_of(fact)]
    for fact in draw.sample(objects, min(len(objects), SWAPS)):
        links = hearing.links(fact)
        own = links.pop(hearing.subject_of(fact) or fact)
        yield from ((own, one) for one in draw.sample([*links.values()], min(len(links), 2)))
    names = [fact.item.attribute for fact in hearing.placed]
    if names and names[at := draw.randrange(len(names))] != SUBJECT:
        yield hearing.fit_as(at, names[at]), hearing.fit_as(at, draw.choice(attributes))
    pairs = [
        (a, b) for a, b in itertools.combinations(range(len(names)), 2) if names[a] != names[b]
    ]
    for a, b in draw.sample(pairs, min(len(pairs), SWAPS)):
        yield (
            np.concatenate([hearing.fit(a, a), hearing.fit(b, b)]),
            np.concatenate([hearing.fit(a, b), hearing.fit(b, a)]),
        )


def _folds(readings: Sequence[Reading], draw: random.Random) -> Iterator[tuple[set[int], int]]:
    """Rows to hold out, and how many of them to ask. The last have attributes of their own."""
    order = draw.sample(range(len(readings)), len(readings))
    size = min(-(-len(order) // FOLDS), HELD_OUT)
    for start in range(0, min(len(order), HELD_OUT // 2), size):
        yield set(order[start : start + size]), HELD_OUT
    rows = defaultdict(set)
    for row, reading in enumerate(readings):
        for fact in reading.facts:
            rows[fact.item.attribute].add(row)
    held = set[int]()
    for name in draw.sample(sorted(rows), len(rows)):
        if len(held | rows[name]) <= len(readings) / 3:
            held |= rows[name]
    if held:
        yield held, HELD_OUT_NOVEL


def _collect(
    examples: dict[tuple[str, bool], SignLists],
    witnesses: Witnesses,
    readings: Sequence[Reading],
    finder: TextReader,
    draw: random.Random,
) -> None:
    ways = Saboteur(readings, draw).ways()
    for reading in (one for one in readings if not MARKS.issuperset(one.words)):
        hearing = Hearing(witnesses, reading)
        for name, question in QUESTIONS.items():
            suspicions = list(question.ask(hearing))
            for one in suspicions:
                examples[name, one.novel].right.append([*one.signs, hearing.account.familiarity])
            if (spoilt := ways[name](reading)) and any(map(str.isalnum, spoilt.tokens)):
                wrong = Hearing(witnesses, finder.read(spoilt.parts, spoilt.tokens))
                for one in [one for one in question.ask(wrong) if one.about == spoilt.about][:1]:
                    examples[name, one.novel].spoilt.append(
                        [*one.signs, hearing.account.familiarity]
                    )
                    examples[name, one.novel].texts += 1
