"""Learns the checker's tables from the training pairs. It needs no faulty text."""

import random
from collections.abc import Iterator, Sequence

import attrs
import numpy as np

from il_nlg.core import Row
from il_nlg.plugins.checkers.counts.analysis import Analysis, Learned, Statistics
from il_nlg.plugins.checkers.counts.detectors import misattached, turned, weighed
from il_nlg.plugins.checkers.counts.ngrams import learn_ngrams
from il_nlg.plugins.checkers.counts.ranker import Contrast, learn_ranker
from il_nlg.plugins.checkers.counts.reader import learn_reader
from il_nlg.plugins.checkers.counts.reading import Reading
from il_nlg.plugins.checkers.counts.tuning import Tuning
from il_nlg.plugins.checkers.counts.word_counts import learn_word_counts
from il_nlg.plugins.checkers.counts.word_rates import learn_word_rates
from il_nlg.plugins.nlg.values import ValueKinds

MOST_ROWS, MOST_RANKED = 8000, 4000
"""A larger corpus is sampled, to bound the time. The ranker learns values from fewer rows still."""
HELD_OUT, FEWEST_ROWS = 300, 1000
"""So many rows are held out to count false alarms on, if the corpus has enough."""
CALIBRATED, FALSE_ALARMS = ("swap", "relation", "claim", "join"), 0.007
"""These detectors depend most on how freely a corpus is worded. Each may doubt only this share of
the held-out texts."""


def learn(rows: Sequence[Row], kinds: ValueKinds, seed: int) -> Learned:
    draw = random.Random(seed)
    reader, readings = learn_reader(draw.sample(list(rows), min(len(rows), MOST_ROWS)), kinds)
    readings = [reading for reading in readings if not reading.is_empty]
    counted = _counted(readings)
    contrasts = list(_contrasts(counted, readings, draw))
    tuning = Tuning()
    if len(readings) >= FEWEST_ROWS:
        rest = _ranked(_counted(readings[HELD_OUT:]), contrasts[HELD_OUT:], seed)
        tuning = _calibrated([Analysis(one, rest, tuning) for one in readings[:HELD_OUT]])
    return Learned(reader, _ranked(counted, contrasts, seed), tuning)


def _counted(readings: Sequence[Reading]) -> Statistics:
    """With an empty ranker, as the ranker's features need the other statistics."""
    counts, rates = learn_word_counts(readings), learn_word_rates(readings)
    return Statistics(counts, rates, learn_ngrams(readings), learn_ranker([], seed=0))


def _contrasts(
    counted: Statistics, readings: Sequence[Reading], draw: random.Random
) -> Iterator[list[Contrast]]:
    """The ranker's examples from each row."""
    attributes = [fact.attribute for one in readings for fact in one.facts if fact.places]
    tuning = Tuning()
    for row, reading in enumerate(readings):
        analysis = Analysis(reading, counted, tuning)
        contrasts = list(turned.polarity_contrasts(analysis))
        if row < MOST_RANKED:
            contrasts += misattached.value_contrasts(analysis, attributes, draw)
        yield contrasts


def _ranked(counted: Statistics, contrasts: Sequence[list[Contrast]], seed: int) -> Statistics:
    examples = [contrast for own in contrasts for contrast in own]
    return attrs.evolve(counted, ranker=learn_ranker(examples, seed))


def _calibrated(right_texts: Sequence[Analysis]) -> Tuning:
    """Lower the bias of each detector that gives too many false alarms. None is ever raised."""
    weights = dict(Tuning().weights)
    for name in CALIBRATED:
        worst = [max([0, *(odds for _, odds in weighed(name, one))]) for one in right_texts]
        excess = round(float(np.quantile(worst, 1 - FALSE_ALARMS)), 2)
        weights[name] = {**weights[name], "bias": weights[name]["bias"] - excess}
    return Tuning(weights)
