"""A linear model that says how well a label suits the words around a place in a text.

A label is, say, an attribute, or a yes. Each pair of a label and a context word is hashed to a
cell of one table of weights. Training ranks the cells of a right label above those of a wrong one.
"""

import functools
import math
import zlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import attrs
import numpy as np

from il_nlg.core import Array, Ragged, kernel
from il_nlg.plugins.checkers.counts.reading import COMMA, QUESTION_MARK, STOP, VALUE

CELLS = 2**18
"""A larger table gained nothing on validation."""
PASSES, STEP = 5, 0.07
"""Of AdaGrad."""


class Contrast(NamedTuple):
    """A training example: the cells of a right label, and of a wrong one in its place."""

    right: Array
    wrong: Array


@functools.lru_cache(2**17)
def _hash(key: str) -> int:
    return zlib.crc32(key.encode(errors="replace"))


def hashed(keys: Iterable[str]) -> Array:
    return np.array(list(map(_hash, keys)), np.int64)


def cells_of(labels: Array, context: Array) -> Array:
    """A line for each hashed label, with its cell for each hashed key of the context."""
    odd_multipliers = labels[:, None] >> 1 | 1
    return (odd_multipliers * context >> 20) & (CELLS - 1)


def context_of(stems: Sequence[str], place: int, window: int) -> list[str]:
    """Keys for the words of the sentence near the place, marked by their side and distance.

    The two nearest words on each side get keys of their own. Beyond a comma or a value, a word
    is marked `/` whatever its distance.
    """
    before, after = stems[:place][::-1], stems[place + 1 :]
    return _side_keys("<", before[:window]) + _side_keys(">", after[:window])


def _side_keys(side: str, outwards: Sequence[str]) -> list[str]:
    nearest, second, *_ = (*outwards, STOP, STOP)
    keys = [f"{side}1 {nearest}", f"{side}2 {nearest} {second}"]
    same_clause = True
    for distance, stem in enumerate(outwards):
        if stem in (STOP, QUESTION_MARK):
            break
        if stem in (VALUE, COMMA):
            same_clause = False
        elif same_clause:
            keys += [f"{side}{distance // 3} ~{stem}", stem]
        else:
            keys.append(f"{side}/ ~{stem}")
    return keys


@attrs.frozen(eq=False, slots=False)
class Ranker:
    cells: Array
    """Those whose weight is not zero."""
    weights: Array

    def __attrs_post_init__(self) -> None:
        fitting = len(self.cells) == len(self.weights) and self.cells.dtype == np.int32
        if not fitting or ((self.cells < 0) | (self.cells >= CELLS)).any():
            raise ValueError("the ranker's tables don't fit together")

    @functools.cached_property
    def table(self) -> Array:
        table = np.zeros(CELLS, np.float32)
        table[self.cells] = self.weights
        return table

    def score(self, cells: Array) -> float:
        return float(self.table[cells].sum())


def learn_ranker(contrasts: Sequence[Contrast], seed: int) -> Ranker:
    weights = np.zeros(CELLS)
    if contrasts:
        right = _ragged([contrast.right for contrast in contrasts])
        wrong = _ragged([contrast.wrong for contrast in contrasts])
        random, squares = np.random.default_rng(seed % 2**32), np.ones(CELLS)
        for _ in range(PASSES):
            _adagrad_pass(right, wrong, random.permutation(len(contrasts)), weights, squares)
    stored = weights.astype(np.float16)
    cells = np.flatnonzero(stored).astype(np.int32)
    return Ranker(cells, stored[cells])


def _ragged(arrays: Sequence[Array]) -> Ragged:
    return Ragged.sized([array.size for array in arrays], np.concatenate(arrays, axis=None))


@kernel
def _adagrad_pass(
    right: Ragged, wrong: Ragged, order: Array, weights: Array, squares: Array
) -> None:
    """Lower the logistic loss of each margin. Importing scikit-learn would take longer."""
    for example in order:
        raised = right.values[right.offsets[example] : right.offsets[example + 1]]
        lowered = wrong.values[wrong.offsets[example] : wrong.offsets[example + 1]]
        margin = 0.0
        for cell in raised:
            margin += weights[cell]
        for cell in lowered:
            margin -= weights[cell]
        error = 1 / (1 + math.exp(margin))
        for cell in raised:
            weights[cell] += STEP * error / math.sqrt(squares[cell])
        for cell in lowered:
            weights[cell] -= STEP * error / math.sqrt(squares[cell])
        for cell in raised:
            squares[cell] += error * error
        for cell in lowered:
            squares[cell] += error * error
