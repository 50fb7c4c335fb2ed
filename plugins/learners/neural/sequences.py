"""Examples as an LSTM is trained on them: whole paths, with costs at some of their steps."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from il_nlg.core import Array, Examples, Ragged, System
from il_nlg.plugins.kit import paths_of
from il_nlg.plugins.learners.neural.targets import Targets


class Sequences(NamedTuple):
    previous: Ragged
    """By path: the action before each step."""
    symbols: Ragged
    """By step of all paths: the keys of what is observed."""
    steps: Ragged
    """By path: the steps that have an example. The fields below are by example, in this order."""
    illegal: Array
    """A bit for each action."""
    targets: Targets
    rolled_out: bool

    @staticmethod
    def of(system: System, examples: Examples, weights: Array) -> "Sequences":
        targets = Targets.of(examples, weights)
        kept = targets.informative()
        previous, symbols, places = paths_of(system, examples.states[kept])
        kept, places = kept[np.argsort(places, kind="stable")], np.sort(places)
        legal = system.actions(examples.states[kept]) if len(kept) else Ragged.of([])
        illegal = np.ones((len(kept), system.action_count), np.bool_)
        illegal[legal.owners, legal.values] = False
        steps = examples.states.steps[kept].astype(np.int32)
        return Sequences(
            previous,
            symbols,
            Ragged(np.searchsorted(places, previous.offsets), steps),
            np.packbits(illegal, 1),
            targets.take(kept),
            examples.rolled_out,
        )

    @staticmethod
    def join(parts: Sequence["Sequences"]) -> "Sequences":
        previous, symbols, steps, illegal, targets, rolled_out = zip(*parts, strict=True)
        return Sequences(
            Ragged.join(previous),
            Ragged.join(symbols),
            Ragged.join(steps),
            np.concatenate(illegal),
            Targets.join(targets),
            any(rolled_out),
        )

    @property
    def path_count(self) -> int:
        return len(self.previous.offsets) - 1

    @property
    def path_weights(self) -> Array:
        """The weight of each path's first example."""
        return self.targets.weights[self.steps.offsets[:-1]]

    def take(self, paths: Array) -> "Sequences":
        examples = self.steps.positions(paths)
        return Sequences(
            self.previous.take(paths),
            self.symbols.take(self.previous.positions(paths)),
            self.steps.take(paths),
            self.illegal[examples],
            self.targets.take(examples),
            self.rolled_out,
        )

    def padded(self) -> tuple[Array, Ragged]:
        """The previous actions as a table of steps by paths, and the symbols of each cell."""
        lengths = self.previous.sizes
        steps = np.arange(lengths.max())[:, None]
        real = steps < lengths
        places = (self.previous.offsets[:-1] + steps)[real]
        previous, sizes = np.zeros((2, *real.shape), np.int64)
        symbols = self.symbols.take(places)
        previous[real], sizes[real] = self.previous.values[places], symbols.sizes
        return previous, Ragged.sized(sizes.ravel(), symbols.values)
