"""A policy that scores actions with a recurrent network, whose memory the states carry."""

import copy
from collections.abc import Callable

import numpy as np
import torch

from il_nlg.core import Array, InputError, KeyIndex, Ragged, Saved, Scorer, States, System, kernel
from il_nlg.plugins.kit import path_keys, unread_steps
from il_nlg.plugins.learners.neural.networks import Inputs, Network, Sizes

ROWS_AT_ONCE = 512
"""More would push the network's intermediate results out of the processor's cache."""


class NeuralPolicy(Scorer):
    log_probabilities = True

    def __init__(self, network: Network, keys: Array) -> None:
        self.network, self.symbols = network, KeyIndex()
        self.symbols.add(keys)

    @property
    def device(self) -> torch.device:
        return self.network.output.weight.device

    def copy(self) -> "NeuralPolicy":
        return NeuralPolicy(copy.deepcopy(self.network), self.symbols.keys())

    def learn_symbols(self, keys: Array, room: int = 0) -> bool:
        """Number new symbols. True if that took a larger network, with at least this `room`."""
        self.symbols.add(keys)
        old = self.network
        if self.symbols.size <= old.sizes.symbols:
            return False
        new = type(old)(old.sizes._replace(symbols=max(self.symbols.size, room)))
        new.randomise(torch.Generator().manual_seed(self.symbols.size))
        for target, source in zip(new.parameters(), old.parameters(), strict=True):
            target.data[tuple(map(slice, source.shape))] = source.data.cpu()
        self.network = new.to(self.device)
        return True

    def completion_keys(self, system: System, states: States) -> Array | None:
        return path_keys(system, states)

    @torch.inference_mode()
    def scores(self, system: System, states: States, actions: Ragged) -> Array:
        self.check_fit(system, states)
        network, memory = self.network, states.carried(self, self.network.memory_size)
        for rows, previous, symbols in unread_steps(system, states, self):
            for part in _parts(len(rows)):
                inputs = self.inputs(previous[part], _rows_of(symbols, part))
                read = network.step(inputs, self.tensor(memory[rows[part]]))
                memory[rows[part]] = read.cpu().numpy()
        scores = np.empty(len(actions.values), np.float32)
        for part in _parts(len(states)):
            logits = network.output(self.tensor(memory[states.rows[part], : network.sizes.hidden]))
            _pick(logits.cpu().numpy(), actions.offsets[part.start :], actions.values, scores)
        return scores

    def inputs(self, previous: Array, symbols: Ragged) -> Inputs:
        """Steps as the network reads them. A symbol that it never learned is left out."""
        numbers = self.symbols.find(symbols.values)
        known = np.flatnonzero(numbers >= 0)
        offsets = np.searchsorted(known, symbols.offsets[:-1])
        parts = (previous + 1, numbers[known], offsets)
        return Inputs(*(self.tensor(part.astype(np.int64)) for part in parts))

    def tensor(self, array: Array) -> torch.Tensor:
        return torch.from_numpy(array).to(self.device)

    def save(self) -> Saved:
        arrays = {name: one.cpu().numpy() for name, one in self.network.state_dict().items()}
        if not all(np.isfinite(one).all() for one in arrays.values()):
            raise InputError("training diverged: lower learner.rate or learner.cost_rate")
        return Saved({"room": self.network.sizes.symbols}, {**arrays, "keys": self.symbols.keys()})

    @staticmethod
    def load(
        saved: Saved, kind: Callable[[Sizes], Network], sizes: Sizes, device: torch.device
    ) -> "NeuralPolicy":
        arrays = dict(saved.arrays)
        keys = arrays.pop("keys")
        if keys.dtype != np.int64 or keys.ndim != 1 or len(keys) > sizes.symbols:
            raise ValueError("the symbols don't fit the network")
        # The meta device gives shapes without memory, however much a damaged file asks for.
        with torch.device("meta"):
            network = kind(sizes)
        shapes = {name: tuple(weights.shape) for name, weights in network.state_dict().items()}
        if shapes != {name: array.shape for name, array in arrays.items()}:
            raise ValueError("the weights don't fit the network")
        if not all(one.dtype == np.float32 and np.isfinite(one).all() for one in arrays.values()):
            raise ValueError("the weights must be finite 32-bit numbers")
        weights = {name: torch.tensor(array) for name, array in arrays.items()}
        network.load_state_dict(weights, assign=True)
        return NeuralPolicy(network.to(device), keys)


def _parts(count: int) -> list[slice]:
    return [slice(first, first + ROWS_AT_ONCE) for first in range(0, count, ROWS_AT_ONCE)]


def _rows_of(ragged: Ragged, part: slice) -> Ragged:
    offsets = ragged.offsets[part.start : part.stop + 1]
    return Ragged(offsets - offsets[0], ragged.values[offsets[0] : offsets[-1]])


@kernel
def _pick(logits: Array, offsets: Array, actions: Array, scores: Array) -> None:
    for row in range(len(logits)):
        for position in range(offsets[row], offsets[row + 1]):
            # A system's actions are not checked, and one out of range must not read past the row.
            inside = 0 <= actions[position] < logits.shape[1]
            scores[position] = logits[row, actions[position]] if inside else np.nan
