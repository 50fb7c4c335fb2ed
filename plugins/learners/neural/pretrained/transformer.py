"""An encoder-decoder model of transformers, scoring only the actions that are asked about."""

import copy
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding

from il_nlg.core import Array, InputError
from il_nlg.plugins.learners.neural.pretrained.coverage import kinds
from il_nlg.plugins.systems.subword import Prompt


class Framing(NamedTuple):
    """The special pieces that a model expects around a prompt and a text."""

    before_prompt: tuple[int, ...]
    after_prompt: tuple[int, ...]
    before_text: tuple[int, ...]
    end: int
    scale: float
    """The decoder's output is multiplied by this."""

    def framed(self, prompt: Prompt) -> tuple[int, ...]:
        return (*self.before_prompt, *prompt.pieces, *self.after_prompt)


class Transformer(NamedTuple):
    model: Any
    """With one more parameter, `coverage`: a bias for each kind of piece and each head."""
    framing: Framing
    end_action: int
    """The system's action that stands for `framing.end`. Each other action is its piece."""
    tuned: bool

    def tensor(self, values: Any) -> Tensor:
        return torch.as_tensor(np.asarray(values), device=self.model.device)

    def copy(self, dtype: torch.dtype) -> "Transformer":
        """The frozen weights are shared, if they have this type already."""
        copies = {}
        for weights in self.model.parameters():
            data = weights.data.to(dtype, copy=weights.requires_grad)
            copies[id(weights)] = torch.nn.Parameter(data, weights.requires_grad)
        return self._replace(model=copy.deepcopy(self.model, copies))

    def trainable(self) -> list[Tensor]:
        return [one for one in self.model.parameters() if one.requires_grad]

    def encode(self, prompts: Sequence[Prompt]) -> tuple[Tensor, Tensor]:
        """The encoder's output for each piece, padded; and which are real."""
        pieces, real = self._padded(list(map(self.framing.framed, prompts)))
        return self.model.get_encoder()(input_ids=pieces, attention_mask=real.long())[0], real

    def read(self, prompts: Sequence[Prompt], texts: Sequence[Sequence[int]]) -> Tensor:
        """The decoder's output before each piece of each text and after the last, padded."""
        numbers: dict[Prompt, int] = {}
        own = self.tensor([numbers.setdefault(one, len(numbers)) for one in prompts])
        encoded, real = self.encode(list(numbers))
        pieces, _ = self._padded([(*self.framing.before_text, *text) for text in texts])
        first_step = len(self.framing.before_text) - 1
        steps = np.maximum(np.arange(pieces.shape[1]) - first_step, 0)
        shift = len(self.framing.before_prompt)
        covered = np.zeros((len(texts), len(steps), real.shape[1]), np.int64)
        for row, prompt, text in zip(covered, prompts, texts, strict=True):
            row[:, shift:] = kinds(prompt, text, steps, real.shape[1] - shift)
        biases = embedding(self.tensor(covered), self.model.coverage).permute(0, 3, 1, 2)
        outputs = self.model.get_decoder()(
            input_ids=pieces,
            encoder_hidden_states=encoded.index_select(0, own),
            encoder_attention_mask=biases.masked_fill(~real[own][:, None, None], -torch.inf),
            use_cache=False,
        )[0]
        return outputs[:, first_step:]

    def logits(self, outputs: Tensor, actions: Array) -> tuple[Tensor, Array]:
        """A column for each distinct action, and a table from an action to its column."""
        wanted = np.zeros(self.end_action + 1, np.bool_)
        wanted[actions] = True
        distinct = np.flatnonzero(wanted)
        pieces = self.tensor(np.where(distinct == self.end_action, self.framing.end, distinct))
        head = self.model.get_output_embeddings()
        logits = (outputs * self.framing.scale @ head.weight.index_select(0, pieces).T).float()
        for biases in (head.bias, getattr(self.model, "final_logits_bias", None)):
            if biases is not None:
                logits = logits + biases.flatten().index_select(0, pieces)
        return logits, np.cumsum(wanted) - 1

    def _padded(self, rows: Sequence[Sequence[int]]) -> tuple[Tensor, Tensor]:
        sizes = np.array(list(map(len, rows)))
        limit = getattr(self.model.config, "max_position_embeddings", None)
        if limit and sizes.max() > limit:
            raise InputError(f"an MR or text has {sizes.max()} pieces, and the model reads {limit}")
        real = np.arange(sizes.max()) < sizes[:, None]
        table = np.full(real.shape, self.framing.end, np.int64)
        table[real] = np.concatenate(rows)
        return self.tensor(table), self.tensor(real)
