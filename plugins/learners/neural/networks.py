"""The recurrent networks. Tensors have time as their first axis, and paths as their second."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import torch
from torch import Tensor, nn

SYMBOL_SCALE, ACTION_SCALE = 0.1, 0.4
"""The spread of new embeddings. A step has many symbols and one action, which matters most."""
ETA, XI = 1e-4, 100.0
"""Wen et al.'s constants: to read the share `x` of a symbol in one step costs ETA * XI ** x."""


class Sizes(NamedTuple):
    symbols: int
    actions: int
    embedding: int
    hidden: int


class Inputs(NamedTuple):
    previous: Tensor
    """One more than the action before each step, so that a path starts with 0."""
    symbols: Tensor
    """The numbers of the symbols of all steps, in the order of `previous.flatten()`."""
    offsets: Tensor
    """Where each step's symbols start."""


class Dropout:
    """Draws from a generator of its own, so that only the seed decides a run's result."""

    def __init__(self, rate: float, generator: torch.Generator) -> None:
        self._rate, self._generator = rate, generator

    def __call__(self, values: Tensor) -> Tensor:
        if not self._rate:
            return values
        draws = torch.rand(values.shape, generator=self._generator, device=values.device)
        return values * draws.ge_(self._rate).div_(1 - self._rate)


class Network(nn.Module, ABC):
    """Reads steps into a memory, whose first `sizes.hidden` numbers score the actions."""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.sizes, self.memory_size = sizes, 2 * sizes.hidden
        self.action_embedding = nn.Parameter(torch.empty(sizes.actions + 1, sizes.embedding))
        self.output = nn.Linear(sizes.hidden, sizes.actions)

    def randomise(self, generator: torch.Generator) -> None:
        spreads = {"symbol_embedding": SYMBOL_SCALE, "action_embedding": ACTION_SCALE}
        for name, weights in self.named_parameters():
            nn.init.normal_(
                weights, 0, spreads.get(name, (3 * self.sizes.hidden) ** -0.5), generator
            )

    @abstractmethod
    def step(self, inputs: Inputs, memory: Tensor) -> Tensor:
        """The memory after one more step of each path. It is all zeros before the first."""

    @abstractmethod
    def unroll(self, inputs: Inputs, dropout: Dropout) -> tuple[Tensor, Tensor | None]:
        """The hidden state at each step of whole paths and, if any, what is left of the input."""


class LstmNetwork(Network):
    """An LSTM whose input is the sum of the embeddings of the last action and of the symbols."""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__(sizes)
        self.symbol_embedding = nn.Parameter(torch.empty(sizes.symbols, sizes.embedding))
        self.lstm = nn.LSTM(sizes.embedding, sizes.hidden)

    def step(self, inputs: Inputs, memory: Tensor) -> Tensor:
        # For a single step, the cell is much faster than the module that shares its weights.
        state = torch.lstm_cell(self._embed(inputs), memory.chunk(2, 1), *self.lstm.parameters())
        return torch.cat(state, 1)

    def unroll(self, inputs: Inputs, dropout: Dropout) -> tuple[Tensor, None]:
        return self.lstm(dropout(self._embed(inputs)))[0], None

    def _embed(self, inputs: Inputs) -> Tensor:
        actions = nn.functional.embedding(inputs.previous, self.action_embedding)
        symbols = nn.functional.embedding_bag(
            inputs.symbols, self.symbol_embedding, inputs.offsets, mode="sum"
        )
        return actions + symbols.view_as(actions)


class ScLstmNetwork(Network):
    """The semantically conditioned LSTM of Wen et al. (2015).

    The symbols of the first step make up the MR vector, which a reading gate then uses up.
    """

    def __init__(self, sizes: Sizes) -> None:
        super().__init__(sizes)
        self.memory_size += sizes.symbols
        gates = 4 * sizes.hidden + sizes.symbols
        self.from_action = nn.Linear(sizes.embedding, gates)
        self.from_memory = nn.Linear(sizes.hidden + sizes.symbols, gates, bias=False)
        self.from_mr = nn.Linear(sizes.symbols, sizes.hidden, bias=False)

    def randomise(self, generator: torch.Generator) -> None:
        super().randomise(generator)
        # With the reading gate half shut, the MR would be gone before anything had learned from it.
        nn.init.constant_(self.from_action.bias[4 * self.sizes.hidden :], 3.0)
        nn.init.normal_(self.from_mr.weight, 0, 0.3, generator)

    def step(self, inputs: Inputs, memory: Tensor) -> Tensor:
        hidden, cell, mr = memory.tensor_split([self.sizes.hidden, 2 * self.sizes.hidden], 1)
        mr = torch.where(inputs.previous[:, None] == 0, self._mr_vectors(inputs, len(mr)), mr)
        drive = self.from_action(nn.functional.embedding(inputs.previous, self.action_embedding))
        return torch.cat(self._cell(drive, hidden, cell, mr), 1)

    def unroll(self, inputs: Inputs, dropout: Dropout) -> tuple[Tensor, Tensor]:
        mrs = [self._mr_vectors(inputs, inputs.previous.shape[1])]
        hiddens = [cell := mrs[0].new_zeros(len(mrs[0]), self.sizes.hidden)]
        embedded = nn.functional.embedding(inputs.previous, self.action_embedding)
        for drive in self.from_action(dropout(embedded)):
            hidden, cell, mr = self._cell(drive, hiddens[-1], cell, mrs[-1])
            hiddens.append(hidden)
            mrs.append(mr)
        return torch.stack(hiddens[1:]), torch.stack(mrs)

    def _cell(self, drive: Tensor, hidden: Tensor, cell: Tensor, mr: Tensor) -> tuple[Tensor, ...]:
        gates = drive + self.from_memory(torch.cat([hidden, mr], 1))
        let_in, keep, let_out, proposal, reading = gates.split(
            [*4 * [self.sizes.hidden], self.sizes.symbols], 1
        )
        mr = reading.sigmoid() * mr
        cell = keep.sigmoid() * cell + let_in.sigmoid() * proposal.tanh() + self.from_mr(mr).tanh()
        return let_out.sigmoid() * cell.tanh(), cell, mr

    def _mr_vectors(self, inputs: Inputs, paths: int) -> Tensor:
        """For each path, 1 for each symbol of its first step."""
        identity = torch.eye(self.sizes.symbols, device=inputs.previous.device)
        stop = inputs.offsets[paths] if paths < len(inputs.offsets) else None
        return nn.functional.embedding_bag(
            inputs.symbols[:stop], identity, inputs.offsets[:paths], mode="max"
        )


def reading_penalty(mrs: Tensor, lengths: Tensor) -> Tensor:
    """For each path: what is left of the MR at its end, plus a charge for reading much at once."""
    left = mrs[lengths, torch.arange(len(lengths), device=mrs.device)].sum(1)
    charges = ETA * (XI ** (mrs[:-1] - mrs[1:])).sum(2)
    on_path = torch.arange(len(charges), device=mrs.device)[:, None] < lengths
    return left + (charges * on_path).sum(0)
