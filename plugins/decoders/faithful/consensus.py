"""Rates candidate sentences by how much they agree with the training texts of similar frames."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from il_nlg.core import Array, Instance, KeyIndex, Ragged, kernel
from il_nlg.plugins.decoders.faithful.tuning import Tuning
from il_nlg.plugins.nlg import Frame
from il_nlg.plugins.systems.generation import Codebook

ORDERS = 4


class TrainingTexts(NamedTuple):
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

    @staticmethod
    def gather(instances: Sequence[Instance], codebook: Codebook) -> "TrainingTexts":
        rows = sorted(instances, key=lambda instance: -instance.weight)
        return TrainingTexts(
            np.array([codebook.act[row.input.act] for row in rows], np.int32),
            Ragged.of([[codebook.slot[slot] for slot in row.input.slots] for row in rows]),
            Ragged.of([codebook.encode(row.reference.words) for row in rows]),
            np.array([row.weight for row in rows], np.int32),
        )

    @staticmethod
    def restore(arrays: Mapping[str, Array], codebook: Codebook) -> "TrainingTexts":
        stored = [arrays[f"precedents.{number}"] for number in range(6)]
        acts, slot_counts, slots, word_counts, words, weights = (
            column.astype(np.int32) for column in stored
        )
        if not (
            all(
                one.dtype.kind == "u" and one.ndim == 1 and one.max(initial=0) < 2**31
                for one in stored
            )
            and len(acts) == len(slot_counts) == len(word_counts) == len(weights)
            and (slot_counts.sum(), word_counts.sum()) == (len(slots), len(words))
            and slots.max(initial=0) < len(codebook.slot)
            and words.min(initial=codebook.first_word) >= codebook.first_word
            and words.max(initial=0) < len(codebook.actions)
            and weights.all()
        ):
            raise ValueError("the training texts are unsound")
        return TrainingTexts(
            acts, Ragged.sized(slot_counts, slots), Ragged.sized(word_counts, words), weights
        )


@kernel
def _distances(
    texts: TrainingTexts, act: int, other_act: int, counts: Array, size: int, distances: Array
) -> None:
    """`counts` says how often the frame has each slot, and ends as it began."""
    offsets, slots = texts.slots
    for row in range(len(distances)):
        distance = size + other_act * (texts.acts[row] != act)
        for position in range(offsets[row], offsets[row + 1]):
            counts[slots[position]] -= 1
            distance += -1 if counts[slots[position]] >= 0 else 1
        for position in range(offsets[row], offsets[row + 1]):
            counts[slots[position]] += 1
        distances[row] = distance


@kernel
def _mix(key: int, value: int) -> int:
    mixed = np.uint64(key ^ key >> 29) + np.uint64(value)
    return int(np.int64(mixed * np.uint64(0x2545F4914F6CDD1D)))


@kernel
def _fill_keys(texts: Ragged, frames: Array, keys: Array) -> None:
    for text, frame in enumerate(frames):
        first, stop = texts.offsets[text], texts.offsets[text + 1]
        for end in range(first, stop):
            key = _mix(frame + 1, 0)
            for order in range(min(ORDERS, end - first + 1)):
                key = keys[order, end] = _mix(key, texts.values[end - order])
                # A second occurrence in a text is another n-gram, which clips matches as BLEU does.
                for earlier in range(first, end):
                    if keys[order, earlier] == keys[order, end]:
                        keys[order, end] = _mix(keys[order, end], 0)


def _ngram_keys(texts: Ragged, frames: Array) -> Array:
    """By order and word: a key for the text's frame and the n-gram that ends there, or 0."""
    keys = np.zeros((ORDERS, len(texts.values)), np.int64)
    _fill_keys(texts, frames.astype(np.int64), keys)
    return keys


class Neighbourhoods:
    """For each of some frames, the n-grams of the training texts whose frames are most like it."""

    def __init__(
        self, texts: TrainingTexts, codebook: Codebook, frames: Sequence[Frame], tuning: Tuning
    ) -> None:
        found = [_neighbours(texts, codebook, frame, tuning) for frame in frames]
        rows = np.array([one.rows for one in found])
        shares = np.array([one.shares for one in found])
        self._references = np.array([one.references for one in found])
        self._precedents = [
            set(map(tuple, texts.words.take(one.precedents).lists())) for one in found
        ]
        near = texts.words.take(rows.ravel())
        keys = _ngram_keys(near, np.repeat(np.arange(len(frames)), rows.shape[1])).ravel()
        self._index, self._tuning = KeyIndex(), tuning
        weights = np.tile(shares.ravel()[near.owners], ORDERS) * (keys != 0)
        # The last share is that of an n-gram that no neighbour has.
        self._shares = np.append(np.bincount(self._index.add(keys), weights), 0)
        self._lengths = (shares * texts.words.sizes[rows]).sum(1)

    def agreement(self, frames: Array, texts: Ragged) -> Array:
        """For each text, roughly the log of its expected BLEU against its frame's neighbours."""
        lengths, owners, tuning = texts.sizes, texts.owners, self._tuning
        shares = self._shares[self._index.find(_ngram_keys(texts, frames).ravel())]
        misses = np.maximum(1 - shares.reshape(ORDERS, -1), 0) ** self._references[frames[owners]]
        matches = np.array([np.bincount(owners, 1 - row, len(frames)) for row in misses])
        ngrams = np.maximum(lengths - np.arange(ORDERS)[:, None], 0)
        precisions = (matches + tuning.smoothing) / (ngrams + tuning.smoothing)
        brevity = np.minimum(1 - self._lengths[frames] / np.maximum(lengths, 1), 0)
        return np.log(precisions).mean(0) + tuning.brevity * brevity

    def are_precedents(self, frames: Array, texts: Ragged) -> Array:
        """For each text, whether training had it for its frame."""
        both = zip(frames.tolist(), texts.lists(), strict=True)
        return np.array([tuple(words) in self._precedents[frame] for frame, words in both])


class _Neighbours(NamedTuple):
    rows: Array
    shares: Array
    """Of each row. They add up to 1."""
    references: float
    """How many references they stand for."""
    precedents: Array
    """Those of the rows that have the frame itself, if their texts earn a credit."""


def _neighbours(
    texts: TrainingTexts, codebook: Codebook, frame: Frame, tuning: Tuning
) -> _Neighbours:
    slots = [codebook.slot[slot] for slot in frame.slots]
    counts = np.bincount(slots, minlength=len(codebook.slot))
    distances = np.empty(len(texts.acts), np.int16)
    _distances(texts, codebook.act[frame.act], int(tuning.other_act), counts, len(slots), distances)
    nearest = np.argsort(distances, kind="stable")[: int(tuning.neighbours)]
    weights, distances = texts.weights[nearest], distances[nearest]
    shares = weights * np.exp(distances[0] - distances.astype(float))
    own = distances == 0
    references = max(tuning.fewest_references, tuning.references_per_row * weights[own].sum())
    is_attested = own.sum() == 1 or weights[own].sum() >= tuning.precedent_rows
    return _Neighbours(nearest, shares / shares.sum(), references, nearest[own & is_attested])
