"""A model of transformers as plain settings and 16-bit arrays, and back."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import torch
import transformers

from il_nlg.core import InputError, Saved
from il_nlg.plugins.networks.hub import names_no_code, quietly

STORED = torch.float16
NAMED_SETTINGS = (
    *("model_type", "feed_forward_proj", "activation_function"),
    *("encoder_attention_type", "router_dtype"),
    *("hidden_act", "pooler_hidden_act", "conv_act", "activation"),
    *("norm_rel_ebd", "pos_att_type", "position_embedding_type"),
)
"""The only settings of a model that are stored though they are no numbers."""


def round_as_stored(tensors: Iterable[torch.Tensor]) -> None:
    """In place. Weights are rounded before they are used, so that saving changes no output."""
    for tensor in tensors:
        tensor.data.copy_(tensor.data.to(STORED))


def tensors_of(model: Any) -> dict[str, torch.Tensor]:
    """Tied weights stand under each of their names."""
    return dict(model.named_parameters(remove_duplicate=False)) | dict(model.named_buffers())


def pack(model: Any, rates: str) -> Saved:
    """Tied weights are stored once. `sources` gives each name the one that they are under.

    `rates` names the settings to lower if training has made a weight too large.
    """
    tensors, stored_as = tensors_of(model), dict[int, str]()
    sources = {name: stored_as.setdefault(one.data_ptr(), name) for name, one in tensors.items()}
    arrays = {name: tensors[name].detach().to(STORED).cpu().numpy() for name in stored_as.values()}
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise InputError(f"training took weights beyond the 16 bits of a model file: lower {rates}")
    config = _plain(model.config.to_dict() | {"num_labels": model.config.num_labels})
    return Saved({"config": config, "sources": sources}, arrays)


def unpack(
    saved: Saved, auto_class: Any, extend: Callable[[Any], None], dtype: torch.dtype = torch.float32
) -> Any:
    """On the CPU. `extend` adds our own weights. Raises ValueError if the parts don't fit."""
    sources, settings = saved.values["sources"], _plain(saved.values["config"])
    # Layers and labels take memory even on the meta device, where weights take none.
    counts = (value for key, value in settings.items() if "layers" in key or key == "num_labels")
    if any(count > len(sources) for count in counts):
        raise ValueError("the weights don't fit the network")
    with quietly(), torch.device("meta"):
        config = transformers.AutoConfig.for_model(**settings)
        model = auto_class.from_config(config, trust_remote_code=False, attn_implementation="eager")
        extend(model)
    shapes = {name: tuple(one.shape) for name, one in tensors_of(model).items()}
    if shapes != {name: saved.arrays[source].shape for name, source in sources.items()}:
        raise ValueError("the weights don't fit the network")
    if not all(one.dtype == np.float16 for one in saved.arrays.values()):
        raise ValueError("the weights must be 16-bit numbers")
    loaded = {name: torch.tensor(array) for name, array in saved.arrays.items()}
    if not all(one.sum(dtype=torch.float32).isfinite() for one in loaded.values()):
        raise ValueError("the weights must be finite")
    parameters = {name: torch.nn.Parameter(one.to(dtype)) for name, one in loaded.items()}
    for name, empty in tensors_of(model).items():
        owner, _, leaf = name.rpartition(".")
        filled: torch.Tensor = parameters[sources[name]]
        if not isinstance(empty, torch.nn.Parameter):
            filled = loaded[sources[name]].to(dtype if empty.is_floating_point() else empty.dtype)
        setattr(model.get_submodule(owner), leaf, filled)
    return model.eval()


def _plain(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {
        key: value
        for key, value in settings.items()
        if names_no_code(key) and (isinstance(value, int | float) or key in NAMED_SETTINGS)
    }
