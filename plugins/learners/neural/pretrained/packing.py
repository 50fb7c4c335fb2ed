"""A transformer as plain settings and arrays, and back."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import cattrs
import numpy as np
import torch
import transformers

from il_nlg.core import InputError, Saved
from il_nlg.plugins.learners.neural.pretrained.coverage import FIRST_BIASES
from il_nlg.plugins.learners.neural.pretrained.hub import names_no_code, quietly
from il_nlg.plugins.learners.neural.pretrained.transformer import Framing, Transformer

STORED = torch.float16
NAMED_SETTINGS = (
    *("model_type", "feed_forward_proj", "activation_function"),
    *("encoder_attention_type", "router_dtype"),
)
"""The only settings of a model that are stored though they are no numbers."""


def round_as_stored(tensors: Iterable[torch.Tensor]) -> None:
    """In place. Weights are rounded before they are used, so that saving changes no output."""
    for tensor in tensors:
        tensor.data.copy_(tensor.data.to(STORED))


def tensors_of(model: Any) -> dict[str, torch.Tensor]:
    """Tied weights stand under each of their names."""
    return dict(model.named_parameters(remove_duplicate=False)) | dict(model.named_buffers())


def add_coverage(model: Any) -> None:
    heads = getattr(model.config, "decoder_attention_heads", model.config.num_attention_heads)
    model.coverage = torch.nn.Parameter(torch.tensor(FIRST_BIASES)[:, None].repeat(1, heads))


def pack(model: Any, framing: Framing) -> Saved:
    """Tied weights are stored once. `sources` gives each name the one that they are under."""
    tensors, stored_as = tensors_of(model), dict[int, str]()
    sources = {name: stored_as.setdefault(one.data_ptr(), name) for name, one in tensors.items()}
    arrays = {name: tensors[name].detach().to(STORED).cpu().numpy() for name in stored_as.values()}
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise InputError(
            "training took weights beyond the 16 bits of a model file: "
            "lower learner.rate or learner.cost_rate"
        )
    config = _plain(model.config.to_dict())
    return Saved({"config": config, "framing": framing._asdict(), "sources": sources}, arrays)


def unpack(saved: Saved, action_count: int) -> Transformer:
    """On the CPU. Raises ValueError if the parts don't fit one another."""
    sources = saved.values["sources"]
    model = _without_weights(_plain(saved.values["config"]), len(sources))
    shapes = {name: tuple(one.shape) for name, one in tensors_of(model).items()}
    if shapes != {name: saved.arrays[source].shape for name, source in sources.items()}:
        raise ValueError("the weights don't fit the network")
    if not all(one.dtype == np.float16 for one in saved.arrays.values()):
        raise ValueError("the weights must be 16-bit numbers")
    loaded = {name: torch.tensor(array).float() for name, array in saved.arrays.items()}
    if not all(one.sum().isfinite() for one in loaded.values()):
        raise ValueError("the weights must be finite")
    parameters = {name: torch.nn.Parameter(one) for name, one in loaded.items()}
    for name, empty in tensors_of(model).items():
        owner, _, leaf = name.rpartition(".")
        filled = parameters if isinstance(empty, torch.nn.Parameter) else loaded
        setattr(model.get_submodule(owner), leaf, filled[sources[name]])

    head = model.get_output_embeddings().weight
    # Embeddings stay frozen, so that the words which training lacks keep their places.
    for weights in model.parameters():
        weights.requires_grad_(weights.shape != head.shape and weights.ndim > 0)
    framing = cattrs.structure(Framing(**saved.values["framing"]), Framing)
    _check_framing(framing, action_count, len(head))
    return Transformer(model.eval(), framing, action_count - 1, tuned=True)


def _without_weights(settings: Mapping[str, Any], tensor_count: int) -> Any:
    """On the meta device, which gives shapes without memory, whatever a damaged file asks for."""
    if any("layers" in key and value > tensor_count for key, value in settings.items()):
        raise ValueError("the weights don't fit the network")
    with quietly(), torch.device("meta"):
        model = transformers.AutoModelForSeq2SeqLM.from_config(
            transformers.AutoConfig.for_model(**settings),
            trust_remote_code=False,
            attn_implementation="eager",
        )
        add_coverage(model)
    return model


def _check_framing(framing: Framing, action_count: int, vocabulary_size: int) -> None:
    pieces = (*framing.before_prompt, *framing.after_prompt, *framing.before_text, framing.end)
    last_of_tokenizer = action_count - 2
    known = all(0 <= piece < vocabulary_size for piece in (*pieces, last_of_tokenizer))
    if not (known and framing.before_text and math.isfinite(framing.scale)):
        raise ValueError("the tokenizer does not fit the model")


def _plain(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {
        key: value
        for key, value in settings.items()
        if names_no_code(key) and (isinstance(value, int | float) or key in NAMED_SETTINGS)
    }
