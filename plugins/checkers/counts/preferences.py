"""Which of two readings the words around a place prefer: one attribute or another, yes or no.

It is a logistic model of hashed pairs of a cue and a word nearby, trained to rank right pairs above
spoilt ones. Cues include the words of an attribute's name, so it carries over to new attributes.
"""

import functools
import itertools
import warnings
import zlib
from collections.abc import Iterable, Sequence

import numpy as np

from il_nlg.core import Array, Ragged
from il_nlg.plugins.checkers.counts.phrasing import STEM
from il_nlg.plugins.checkers.counts.reading import ASKS, COMMA, STOP, VALUE

WEIGHTS = 2**18
"""A larger table gained nothing on validation."""
WINDOW = 6
"""The words on each side of a place that count."""
FIT = 0.3
"""scikit-learn's C."""


@functools.lru_cache(2**17)
def _hash(key: str) -> int:
    return zlib.crc32(key.encode(errors="replace"))


def hashed(keys: Iterable[str]) -> Array:
    return np.array(list(map(_hash, keys)), np.int64)


def surroundings(words: Sequence[str], place: int) -> list[str]:
    """The words of its sentence near the place, marked by side and by what comes between."""
    keys = []
    for side, near in ("<", words[max(place - WINDOW, 0) : place][::-1]), (">", words[place + 1 :]):
        stems = [word[:STEM] for word in near[:WINDOW]] + [STOP, STOP]
        keys += [f"{side}1 {stems[0]}", f"{side}2 {stems[0]} {stems[1]}"]
        beyond = ""
        for distance, stem in enumerate(stems):
            if stem in (STOP, ASKS):
                break
            if stem in (VALUE, COMMA):
                beyond = "/"
            else:
                keys.append(f"{side}{beyond or distance // 3} ~{stem}")
                keys += [] if beyond else [stem]
    return keys


def crossed(cues: Array, around: Array) -> Array:
    """The place in the table of each cue's weight for each of the surroundings."""
    return (((cues[:, None] >> 1 | 1) * around >> 20) & (WEIGHTS - 1)).ravel()


def score_table(weights: Array, cues: Sequence[Array], arounds: Sequence[Array]) -> Array:
    """The score of each list of cues with each of the surroundings. None may be empty."""
    every = np.concatenate(cues)
    table = weights[crossed(every, np.concatenate(arounds))].reshape(len(every), -1)
    for axis, lists in enumerate((cues, arounds)):
        starts = list(itertools.accumulate(map(len, lists[:-1]), initial=0))
        table = np.add.reduceat(table, starts, axis)
    return table


def learn_weights(contrasts: Sequence[tuple[Array, Array]], seed: int) -> Array:
    """From the places in the table of right readings, each with those of a wrong one."""
    from scipy.sparse import csr_matrix
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    if len(contrasts) < 2:
        return np.zeros(WEIGHTS, np.float32)
    sides = [side for contrast in contrasts for side in contrast]
    places = Ragged.sized(list(map(len, sides)), np.concatenate(sides))
    # Every other contrast is turned round, as the classifier needs two classes.
    labels = np.arange(len(contrasts)) % 2
    signs = np.repeat(np.resize([-1.0, 1, 1, -1], len(sides)), places.sizes)
    matrix = csr_matrix((signs, places.values, places.offsets[::2]), (len(contrasts), WEIGHTS))
    matrix.sum_duplicates()
    model = LogisticRegression(
        C=FIT,
        solver="liblinear",
        dual=True,
        fit_intercept=False,
        tol=0.1,
        random_state=seed % 2**32,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return model.fit(matrix, labels).coef_[0].astype(np.float16).astype(np.float32)
