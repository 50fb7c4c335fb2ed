"""Rates candidate sentences by how much they agree with the training texts of similar frames."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from il_nlg.core import Array, Instance, Ragged, kernel
from il_nlg.plugins.systems.generation.frames import Frame
from il_nlg.plugins.systems.generation.grammar import Codebook

NEIGHBOURS = 60
OTHER_ACT = 3
"""The distance between acts. Each slot that only one frame has adds 1."""
ORDERS = 4
BREVITY = 0.8
"""How much being shorter than the neighbours counts, compared with BLEU's penalty."""

_CELL = np.dtype([("key", np.int64), ("share", np.float64), ("text", np.int64)])


class Precedents(NamedTuple):
    """The distinct delexicalised training rows, the commonest first."""

    acts: Array
    slots: Ragged
    words: Ragged
    weights: Array

    def arrays(self) -> dict[str, Array]:
        columns = (
            self.acts,
            self.slots.sizes,
            self.slots.values,
            self.words.sizes,
            self.words.values,
            self.weights,
        )
        return {
            f"precedents.{number}": column.astype(np.min_scalar_type(column.max(initial=0)))
            for number, column in enumerate(columns)
        }


def gather(instances: Sequence[Instance], codebook: Codebook) -> Precedents:
    rows = sorted(instances, key=lambda instance: -instance.weight)
    return Precedents(
        np.array([codebook.act[row.input.act] for row in rows], np.int32),
        Ragged.of([[codebook.slot[slot] for slot in row.input.slots] for row in rows]),
        Ragged.of([codebook.encode(row.reference.words) for row in rows]),
        np.array([row.weight for row in rows], np.int32),
    )


def restore(arrays: Mapping[str, Array], codebook: Codebook) -> Precedents:
    stored = [arrays[f"precedents.{number}"] for number in range(6)]
    acts, slot_counts, slots, word_counts, words, weights = (
        column.astype(np.int32) for column in stored
    )
    if not (
        all(
            one.dtype.kind == "u" and one.ndim == 1 and one.max(initial=0) < 2**31 for one in stored
        )
        and len(acts) == len(slot_counts) == len(word_counts) == len(weights)
        and (slot_counts.sum(), word_counts.sum()) == (len(slots), len(words))
        and slots.max(initial=0) < len(codebook.slot)
        and weights.all()
    ):
        raise ValueError("the training texts are unsound")
    return Precedents(
        acts, Ragged.sized(slot_counts, slots), Ragged.sized(word_counts, words), weights
    )


@kernel
def _distances(
    precedents: Precedents, act: int, counts: Array, size: int, distances: Array
) -> None:
    """`counts` says how often the frame has each slot, and ends as it began."""
    offsets, slots = precedents.slots
    for row in range(len(distances)):
        distance = size + OTHER_ACT * (precedents.acts[row] != act)
        for position in range(offsets[row], offsets[row + 1]):
            counts[slots[position]] -= 1
            distance += -1 if counts[slots[position]] >= 0 else 1
        for position in range(offsets[row], offsets[row + 1]):
            counts[slots[position]] += 1
        distances[row] = distance


@kernel
def _next_cell(cells: Array, key: int, text: int) -> int:
    """The cell for this n-gram's next occurrence in the text: a second one is another n-gram."""
    mask = len(cells) - 1
    index = (key >> 32) & mask
    while cells[index]["text"] and (cells[index]["key"] != key or cells[index]["text"] == text):
        index = (index + 1) & mask
    cells[index]["key"], cells[index]["text"] = key, text
    return index


@kernel
def _extended(key: int, word: int) -> int:
    return int(
        np.int64((np.uint64(key ^ key >> 29) + np.uint64(word)) * np.uint64(0x2545F4914F6CDD1D))
    )


@kernel
def _precisions(texts: Ragged, shares: Array, tries: float, cells: Array, matches: Array) -> None:
    """The first texts are neighbours, with these shares. The rest get their expected matches."""
    for text in range(len(texts.offsets) - 1):
        stop = texts.offsets[text + 1]
        for start in range(texts.offsets[text], stop):
            key = 1
            for position in range(start, min(start + ORDERS, stop)):
                key = _extended(key, texts.values[position])
                cell = cells[_next_cell(cells, key, text + 1)]
                if text < len(shares):
                    cell["share"] += shares[text]
                elif cell["share"]:
                    matches[text - len(shares), position - start] += (
                        1 - max(1 - cell["share"], 0) ** tries
                    )


def agreement(
    precedents: Precedents, codebook: Codebook, frame: Frame, candidates: Ragged
) -> Array:
    """For each candidate, roughly the log of its expected BLEU against the frame's neighbours."""
    counts = np.bincount(
        [codebook.slot[slot] for slot in frame.slots], minlength=len(codebook.slot)
    )
    distances = np.empty(len(precedents.acts), np.int16)
    _distances(precedents, codebook.act[frame.act], counts, len(frame.slots), distances)
    nearest = np.argsort(distances, kind="stable")[:NEIGHBOURS]
    weights, distances = precedents.weights[nearest], distances[nearest]
    shares = weights * np.exp(distances[0] - distances.astype(float))
    shares /= shares.sum()
    neighbours = precedents.words.take(nearest)
    texts = Ragged.join([neighbours, candidates])
    # A frame that many people wrote for has many right wordings, and any one of them will do.
    tries = max(2.0, 0.1 * weights[distances == 0].sum())
    cells = np.zeros(1 << (ORDERS * len(texts.values) + 1).bit_length(), _CELL)
    lengths = candidates.sizes
    matches = np.zeros((len(lengths), ORDERS))
    _precisions(texts, shares, tries, cells, matches)
    ngrams = np.maximum(lengths[:, None] - np.arange(ORDERS), 0)
    brevity = np.minimum(1 - shares @ neighbours.sizes / np.maximum(lengths, 1), 0)
    return np.log((matches + 0.2) / (ngrams + 0.2)).mean(1) + BREVITY * brevity
