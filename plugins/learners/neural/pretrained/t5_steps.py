"""The fast path for the T5 family: each distinct start of a text is read once, whoever forks it.

transformers' own cache suits rows that are all at the same step and never part, unlike roll-outs.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

from il_nlg.core import Ragged
from il_nlg.plugins.learners.neural.pretrained.coverage import kinds
from il_nlg.plugins.learners.neural.pretrained.transformer import Transformer
from il_nlg.plugins.systems.subword import Prompt

FAMILY = ("t5", "mt5")
PROMPTS_AT_ONCE, ROWS_AT_ONCE = 16, 256
"""Prompts are encoded in groups of similar length, so that little of the work is padding."""
CACHE_BYTES = 500 << 20

Prefix = tuple[int, ...]
"""A prompt's number, and then the pieces written so far."""


def suits(network: Transformer) -> bool:
    framing = network.framing
    plainly_framed = not framing.before_prompt and len(framing.before_text) == 1
    return network.model.config.model_type in FAMILY and plainly_framed


class _Cross(NamedTuple):
    """How the rows of a step attend to their prompts. Those of one prompt do so together."""

    seats: tuple[Tensor, Tensor]
    """For each row, its prompt's group and its place in that group."""
    places: Tensor
    """For each group, where its prompt's keys and values are."""
    bias: Tensor
    """By group, head, place in the group and piece of the prompt."""


class _Pool:
    """Rows that are only ever added to."""

    def __init__(self, like: Tensor, *shape: int) -> None:
        self.rows, self.size = like.new_empty(1024, *shape), 0

    def add(self, rows: Tensor) -> None:
        if self.size + len(rows) > len(self.rows):
            old, room = self.rows[: self.size], 2 * (self.size + len(rows))
            self.rows = old.new_empty(room, *old.shape[1:])
            self.rows[: self.size] = old
        self.rows[self.size : self.size + len(rows)] = rows
        self.size += len(rows)


class T5Steps:
    """The keys and values of every prefix read so far, for some prompts and unchanging weights."""

    def __init__(self, network: Transformer, prompts: Sequence[Prompt]) -> None:
        self._network, self._decoder = network, network.model.get_decoder()
        config, like = network.model.config, self._decoder.final_layer_norm.weight
        self._heads = (config.num_heads, config.d_kv)
        self._own = [_Pool(like, 2, *self._heads) for _ in self._decoder.block]
        self._outputs = _Pool(like, config.d_model)
        self._paths: dict[Prefix, tuple[int, ...]] = {}
        """For each prefix, the rows in the pools of all its steps."""
        self._live = 0
        self._distance_bias = like.new_empty(0)
        order = sorted(range(len(prompts)), key=lambda number: len(prompts[number].pieces))
        parts = []
        for first in range(0, len(order), PROMPTS_AT_ONCE):
            encoded, real = network.encode([prompts[n] for n in order[first:][:PROMPTS_AT_ONCE]])
            parts.append(encoded[real])
        encoded = torch.cat(parts)
        self._cross = [
            self._keys_and_values(b.layer[1].EncDecAttention, encoded) for b in self._decoder.block
        ]
        sizes = [len(network.framing.framed(prompts[number])) for number in order]
        places = Ragged.sized(sizes, np.arange(len(encoded)))
        self._prompts, self._places = prompts, places.take(np.argsort(order)).lists()

    def is_full(self) -> bool:
        """Whether to start afresh. That reads the live prefixes again, so most must be dead."""
        held = sum(pool.rows[: pool.size].nbytes for pool in self._own)
        return held > CACHE_BYTES and self._outputs.size > 3 * self._live

    def outputs(self, prefixes: Sequence[Prefix]) -> Tensor:
        """The decoder's output after each."""
        self._live = max(self._live, sum(map(len, prefixes)))
        while due := list(dict.fromkeys(filter(None, map(self._next_unread, prefixes)))):
            for first in range(0, len(due), ROWS_AT_ONCE):
                self._step(due[first : first + ROWS_AT_ONCE])
        return self._outputs.rows[[self._paths[prefix][-1] for prefix in prefixes]]

    def _next_unread(self, prefix: Prefix) -> Prefix:
        unread: Prefix = ()
        while prefix and prefix not in self._paths:
            unread, prefix = prefix, prefix[:-1]
        return unread

    def _step(self, prefixes: Sequence[Prefix]) -> None:
        """Read the last piece of each prefix, whose earlier ones have been read."""
        for row, prefix in enumerate(prefixes, self._outputs.size):
            self._paths[prefix] = (*self._paths.get(prefix[:-1], ()), row)
        own, own_bias = self._padded([self._paths[prefix] for prefix in prefixes])
        own_bias = own_bias + self._position_bias(own.shape[1])
        cross = self._cross_attention(prefixes)
        groups, _, largest_group, _ = cross.bias.shape

        (start,) = self._network.framing.before_text
        pieces = [prefix[-1] if len(prefix) > 1 else start for prefix in prefixes]
        hidden = self._decoder.embed_tokens(self._network.tensor(pieces))
        for block, pool, encoded in zip(self._decoder.block, self._own, self._cross, strict=True):
            self_layer, cross_layer, feed_forward = block.layer
            normed, attention = self_layer.layer_norm(hidden), self_layer.SelfAttention
            pool.add(self._keys_and_values(attention, normed))
            queries = attention.q(normed)[:, None]
            hidden = hidden + attention.o(self._attend(queries, pool.rows, own, own_bias)[:, 0])

            attention = cross_layer.EncDecAttention
            queries = hidden.new_zeros(groups, largest_group, attention.inner_dim)
            queries[cross.seats] = attention.q(cross_layer.layer_norm(hidden))
            attended = self._attend(queries, encoded, cross.places, cross.bias)
            hidden = feed_forward(hidden + attention.o(attended[cross.seats]))
        self._outputs.add(self._decoder.final_layer_norm(hidden))

    def _position_bias(self, length: int) -> Tensor:
        """From the last of so many steps to each. It depends only on their distance."""
        if self._distance_bias.shape[-1] < length:
            attention = self._decoder.block[0].layer[0].SelfAttention
            self._distance_bias = attention.compute_bias(2 * length, 2 * length)[:, :, -1:].clone()
        return self._distance_bias[..., -length:]

    def _cross_attention(self, prefixes: Sequence[Prefix]) -> _Cross:
        numbers, groups = np.unique([prefix[0] for prefix in prefixes], return_inverse=True)
        order = np.argsort(groups, kind="stable")
        seats = np.empty(len(groups), np.int64)
        seats[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
        places, mask = self._padded([self._places[number] for number in numbers])
        covered = np.zeros((len(numbers), seats.max() + 1, places.shape[1]), np.int64)
        for group, seat, (number, *text) in zip(groups, seats, prefixes, strict=True):
            size, step = len(self._places[number]), np.array([len(text)])
            covered[group, seat, -size:] = kinds(self._prompts[number], text, step, size)
        tensor = self._network.tensor
        coverage = self._network.model.coverage[tensor(covered)].permute(0, 3, 1, 2)
        return _Cross((tensor(groups), tensor(seats)), places, mask + coverage)

    def _keys_and_values(self, attention: Any, hidden: Tensor) -> Tensor:
        return torch.stack([attention.k(hidden), attention.v(hidden)], 1).unflatten(2, self._heads)

    def _attend(self, queries: Tensor, pool: Tensor, rows: Tensor, mask: Tensor) -> Tensor:
        gathered = pool.index_select(0, rows.flatten()).unflatten(0, rows.shape)
        keys, values = gathered.permute(2, 0, 3, 1, 4)
        queries = queries.unflatten(2, self._heads).transpose(1, 2)
        found = scaled_dot_product_attention(queries, keys, values, mask, scale=1.0)
        return found.transpose(1, 2).flatten(2)

    def _padded(self, paths: Sequence[Sequence[int]]) -> tuple[Tensor, Tensor]:
        """Padded in front, so that distances from the last step stay true; and a mask to add."""
        sizes = np.array(list(map(len, paths)))
        real = np.arange(sizes.max())[::-1] < sizes[:, None]
        table = np.zeros(real.shape, np.int64)
        table[real] = np.concatenate(paths)
        mask = self._outputs.rows.new_zeros(real.shape)
        mask.masked_fill_(self._network.tensor(~real), -torch.inf)
        return self._network.tensor(table), mask[:, None, None]
