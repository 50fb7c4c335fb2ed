"""Gives a `pretrained` model of format 2 the values under which it works as it was trained."""

from typing import Any

import numpy as np

from il_nlg.core import Saved, StoredModel

HEAD_BIASES = ("final_logits_bias", "lm_head.bias")


def upgrade(stored: StoredModel) -> None:
    values, arrays = stored.parts["system"]
    if {"copying", "lexicon", "known"} <= set(values):
        lexicon = {"cues": {}, **values["lexicon"], "said_once": None, "fixed": {}}
        added = {"lexicon": lexicon, "stand_ins": False, "most_at_once": None}
        stored.parts["system"] = Saved({**values, **added}, arrays)
    stored.policy = _upgraded(stored.policy)


def _upgraded(policy: Any) -> Any:
    """Every transformer was framed as T5 is, and the biases of its head were not used."""
    if not isinstance(policy, Saved):
        key = "average" if "average" in policy else "mixture"
        return {**policy, key: list(map(_upgraded, policy[key]))}
    if not isinstance(policy.values, dict) or set(policy.values) != {
        "config",
        "framing",
        "sources",
    }:
        return policy
    start, end, scale = policy.values["framing"]
    framing = {
        "before_prompt": [],
        "after_prompt": [end],
        "before_text": [start],
        "end": end,
        "scale": scale,
    }
    unused = {
        name: np.zeros_like(one) for name, one in policy.arrays.items() if name in HEAD_BIASES
    }
    return Saved({**policy.values, "framing": framing}, {**policy.arrays, **unused})
