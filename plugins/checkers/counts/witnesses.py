"""All that is learned from one set of training pairs, and its form in a model file."""

import functools
from collections import Counter
from collections.abc import Mapping
from typing import Any

import attrs
import cattrs
import numpy as np

from il_nlg.core import Array, Saved
from il_nlg.plugins.checkers.counts.joins import Joins
from il_nlg.plugins.checkers.counts.naming import Naming
from il_nlg.plugins.checkers.counts.phrasing import MOST_PHRASES, MOST_PIECES, Phrasing
from il_nlg.plugins.checkers.counts.preferences import WEIGHTS
from il_nlg.plugins.checkers.counts.word_counts import WordCounts
from il_nlg.plugins.nlg.mr.types import DONT_CARE, NO, SUBJECT

BORROWED = 2
"""The similar attributes whose wording a new one borrows."""
FEWEST_ROWS, TOLD = 5, 0.3
"""A text is not accused of a claim that training had less often, or with fewer telling words."""


@attrs.frozen(eq=False, slots=False)
class Witnesses:
    names: Naming
    word_counts: WordCounts
    phrasing: Phrasing
    joins: Joins
    weights: Array
    """Of `preferences.py`."""

    @functools.cached_property
    def _holders(self) -> dict[str, dict[str, float]]:
        """For each stem, the attributes that have it, with its weight in each."""
        holders: dict[str, dict[str, float]] = {}
        for name in (piece for piece in self.phrasing.pieces if piece and "\t" not in piece):
            stems = self.names.stems(name)
            for stem, weight in stems.items():
                holders.setdefault(stem, {})[name] = weight / sum(stems.values()) ** 0.5
        return holders

    def likes(self, attribute: str) -> list[str]:
        """The attribute itself if training had it, or else those with the most similar names."""
        if attribute in self.phrasing.pieces:
            return [attribute]
        likeness: dict[str, float] = Counter[str]()  # type: ignore[assignment]
        for stem, weight in self.names.stems(attribute).items():
            for name, own in (holders := self._holders.get(stem, {})).items():
                likeness[name] += weight * own / len(holders) ** 0.5
        return sorted(likeness, key=lambda name: -likeness[name])[:BORROWED]

    @functools.cached_property
    def _claims(self) -> list[str]:
        return list(map(_claim, self.phrasing.pieces))

    def claim(self, piece: int) -> str:
        return self._claims[piece]

    @functools.cached_property
    def claim_odds(self) -> Array:
        """Minus infinity for the pieces that are no claim."""
        known = (self.phrasing.rows >= FEWEST_ROWS) & (self.phrasing.telling_totals >= TOLD)
        return np.where(known & np.array(list(map(bool, self._claims)), bool), 0, -np.inf)

    def save(self) -> Saved:
        phrasing, used = self.phrasing, np.flatnonzero(self.weights)
        cells = np.flatnonzero(phrasing.rates)
        values = {
            "described": {name: list(words) for name, words in self.names.described.items()},
            "word_counts": attrs.asdict(self.word_counts),
            "phrases": list(phrasing.phrases),
            "pieces": list(phrasing.pieces),
        }
        arrays: dict[str, Array] = {
            "cells": cells.astype(np.int32),
            "rates": phrasing.rates.ravel()[cells].astype(np.float16),
            "chance": phrasing.chance,
            "rows": phrasing.rows,
            "runs": self.joins.keys,
            "run counts": self.joins.counts,
            "used": used.astype(np.int32),
            "weights": self.weights[used].astype(np.float16),
        }
        return Saved(values, arrays)

    @staticmethod
    def load(values: Mapping[str, Any], arrays: Mapping[str, Array]) -> "Witnesses":
        phrases, pieces = (
            {key: n for n, key in enumerate(dict.fromkeys(map(str, values[name])))}
            for name in ("phrases", "pieces")
        )
        word_counts = cattrs.structure(values["word_counts"], WordCounts)
        runs, counts, chance = arrays["runs"], arrays["run counts"], arrays["chance"]
        if not (
            len(phrases) <= MOST_PHRASES
            and len(pieces) <= MOST_PIECES
            and all(array.ndim == 1 and np.isfinite(array).all() for array in arrays.values())
            and all((array >= 0).all() for name, array in arrays.items() if name != "weights")
            and all(0 <= n < 2**31 for own in attrs.astuple(word_counts) for n in own.values())
            and (len(chance), len(arrays["rows"])) == (len(phrases) + 1, len(pieces))
            and chance.all()
            and len(runs) == len(counts)
            and runs[-1] == 2**32 - 1
            and (runs[1:] >= runs[:-1]).all()
        ):
            raise ValueError("its tables don't fit together")
        rates = np.zeros((len(phrases) + 1, len(pieces)), np.float32)
        rates.ravel()[arrays["cells"]] = arrays["rates"]
        weights = np.zeros(WEIGHTS, np.float32)
        weights[arrays["used"]] = arrays["weights"]
        names = cattrs.structure({"described": values["described"]}, Naming)
        phrasing = Phrasing(phrases, pieces, rates, chance, arrays["rows"])
        return Witnesses(names, word_counts, phrasing, Joins(runs, counts), weights)


def _claim(piece: str) -> str:
    """What a text is told that has this piece without its MR; nothing if that is no fault."""
    name, _, rest = piece.partition("\t")
    if name and name != SUBJECT:
        said = f"{name}={rest[1:]}" if rest[1:] else name
        return f"seems to speak of {said}, which the MR lacks"
    if rest.endswith(")") and rest.startswith("("):
        return f"seems to express {rest[1:-1]}, which the MR lacks"
    return {
        f"={NO}": "seems to deny something, and the MR does not",
        f"={DONT_CARE}": "seems to say that something does not matter, and the MR does not",
    }.get(rest, "")
