"""Learns the checker's tables from the training pairs. It needs no faulty text."""

import random
from collections.abc import Sequence

import attrs
import numpy as np

from il_nlg.core import Row
from il_nlg.plugins.checkers.counts.analysis import Analysis, Learned, Statistics
from il_nlg.plugins.checkers.counts.detectors import misattached, turned, weighed
from il_nlg.plugins.checkers.counts.ngrams import learn_ngrams
from il_nlg.plugins.checkers.counts.ranker import learn_ranker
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
LARGE_CORPUS = 2500
"""From so many rows on, the held-out ones would add too little to be worth learning again."""
CALIBRATED, FALSE_ALARMS = ("swap", "relation", "claim", "join"), 0.007
"""These detectors depend most on how freely a corpus is worded. Each may doubt only this share of
the held-out texts."""


def learn(rows: Sequence[Row], kinds: ValueKinds, seed: int) -> Learned:
    draw = random.Random(seed)
    reader, readings = learn_reader(draw.sample(list(rows), min(len(rows), MOST_ROWS)), kinds)
    held_out = readings[:HELD_OUT] if len(readings) >= FEWEST_ROWS else []
    statistics = _statistics(readings[len(held_out) :], draw, seed)
    right_texts = [Analysis(one, statistics, Tuning()) for one in held_out if not one.is_empty]
    if held_out and len(readings) < LARGE_CORPUS:
        statistics = _statistics(readings, draw, seed)
    return Learned(reader, statistics, _calibrated(right_texts))


def _statistics(readings: Sequence[Reading], draw: random.Random, seed: int) -> Statistics:
    """The ranker comes last, as its features need the others."""
    unranked = Statistics(
        learn_word_counts(readings),
        learn_word_rates(readings),
        learn_ngrams(readings),
        learn_ranker([], seed),
    )
    attributes = [fact.attribute for one in readings for fact in one.facts if fact.places]
    contrasts, tuning = [], Tuning()
    for row, reading in enumerate(one for one in readings if not one.is_empty):
        analysis = Analysis(reading, unranked, tuning)
        contrasts += turned.polarity_contrasts(analysis)
        if row < MOST_RANKED:
            contrasts += misattached.value_contrasts(analysis, attributes, draw)
    return attrs.evolve(unranked, ranker=learn_ranker(contrasts, seed))


def _calibrated(right_texts: Sequence[Analysis]) -> Tuning:
    """Lower the bias of each detector that gives too many false alarms. None is ever raised."""
    weights = dict(Tuning().weights)
    for name in CALIBRATED if right_texts else ():
        worst = [max([0, *(odds for _, odds in weighed(name, one))]) for one in right_texts]
        excess = round(float(np.quantile(worst, 1 - FALSE_ALARMS)), 2)
        weights[name] = {**weights[name], "bias": weights[name]["bias"] - excess}
    return Tuning(weights)
