"""A transformer as plain settings and arrays, and back."""

import math
from typing import Any

import cattrs
import torch
import transformers

from il_nlg.core import Saved
from il_nlg.plugins.learners.neural.pretrained.coverage import FIRST_BIASES
from il_nlg.plugins.learners.neural.pretrained.transformer import Framing, Transformer
from il_nlg.plugins.networks import weights

AUTO_CLASS = transformers.AutoModelForSeq2SeqLM


def add_coverage(model: Any) -> None:
    heads = getattr(model.config, "decoder_attention_heads", model.config.num_attention_heads)
    model.coverage = torch.nn.Parameter(torch.tensor(FIRST_BIASES)[:, None].repeat(1, heads))


def pack(model: Any, framing: Framing) -> Saved:
    values, arrays = weights.pack(model, "learner.rate or learner.cost_rate")
    return Saved({**values, "framing": framing._asdict()}, arrays)


def unpack(saved: Saved, action_count: int) -> Transformer:
    """On the CPU. Raises ValueError if the parts don't fit one another."""
    model = weights.unpack(saved, AUTO_CLASS, add_coverage)
    head = model.get_output_embeddings().weight
    # Embeddings stay frozen, so that the words which training lacks keep their places.
    for one in model.parameters():
        one.requires_grad_(one.shape != head.shape and one.ndim > 0)
    framing = cattrs.structure(Framing(**saved.values["framing"]), Framing)
    _check_framing(framing, action_count, len(head))
    return Transformer(model, framing, action_count - 1, tuned=True)


def _check_framing(framing: Framing, action_count: int, vocabulary_size: int) -> None:
    pieces = (*framing.before_prompt, *framing.after_prompt, *framing.before_text, framing.end)
    last_of_tokenizer = action_count - 2
    known = all(0 <= piece < vocabulary_size for piece in (*pieces, last_of_tokenizer))
    if not (known and framing.before_text and math.isfinite(framing.scale)):
        raise ValueError("the tokenizer does not fit the model")
