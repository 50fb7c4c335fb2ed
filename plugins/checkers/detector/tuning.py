"""Tunes the network in one pass over pairs of a right text and a spoiled copy."""

import random
import re
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import softplus

from il_nlg.plugins.checkers.detector.network import Network
from il_nlg.plugins.checkers.detector.passages import Passage

Contrast = tuple[Passage, Passage]
"""A right text, and a spoiled copy."""

BATCH = 6
SORTED_TOGETHER = 10 * BATCH
"""So many pairs are sorted by length before they are cut into batches, to save padding."""
FROZEN_SHARE = 1 / 3
"""Of the layers, from the first. The embeddings stay frozen too."""
WARM_UP = 10
PAIRWISE_WEIGHT, BLAME_WEIGHT = 0.5, 0.3
BLAME_RATE = 20
"""The blame layer starts from nothing, and so takes this many times the others' step."""


def tune(
    network: Network, pairs: Sequence[Contrast], rate: float, bfloat16: bool, draw: random.Random
) -> None:
    """In place, with AdamW and a step that falls to 0. Dropout stays off."""
    model, batches = network.model, _batches(pairs, draw)
    for name, weights in model.named_parameters():
        weights.requires_grad_(_is_trained(name, model))
    blame = model.blame.weight
    rest = [one for one in model.parameters() if one.requires_grad and one is not blame]
    groups: list[dict[str, Any]] = [{"params": rest}, {"params": [blame], "lr": BLAME_RATE * rate}]
    adam = torch.optim.AdamW(groups, rate, weight_decay=0.0, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        adam, lambda step: min((step + 1) / WARM_UP, 1 - step / len(batches))
    )
    for batch in batches:
        with torch.autocast(model.device.type, torch.bfloat16, enabled=bfloat16):
            loss = _loss(network, batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_([*rest, blame], 1.0)
        adam.step()
        adam.zero_grad()
        schedule.step()


def _batches(pairs: Sequence[Contrast], draw: random.Random) -> list[list[Contrast]]:
    def length(pair: Contrast) -> int:
        return len(pair[0].premise) + max(len(passage.spelt()[0]) for passage in pair)

    batches = []
    for first in range(0, len(pairs), SORTED_TOGETHER):
        alike = sorted(pairs[first : first + SORTED_TOGETHER], key=length)
        batches += [alike[start : start + BATCH] for start in range(0, len(alike), BATCH)]
    return draw.sample(batches, len(batches))


def _is_trained(name: str, model: Any) -> bool:
    if not name.startswith(f"{model.base_model_prefix}.") or "pooler" in name:
        return True
    layer = re.search(r"\.(\d+)\.", name)
    layers = model.config.num_hidden_layers
    return bool(layer and int(layer[1]) >= int(FROZEN_SHARE * layers))


def _loss(network: Network, batch: Sequence[Contrast]) -> Tensor:
    """Logistic for each text, and for each pair's order; and the log loss of finding the edit."""
    rights, spoiled = zip(*batch, strict=True)
    scores = network.scores([*rights, *spoiled])
    right_odds, spoiled_odds = scores.log_odds.chunk(2)
    each = (softplus(right_odds) + softplus(-spoiled_odds)) / 2
    pairwise = softplus(right_odds - spoiled_odds)

    places, blame = scores.places[len(batch) :], scores.blame[len(batch) :]
    edits = places.new_tensor([(one.edited.start, one.edited.stop) for one in spoiled])
    edited = (places >= edits[:, :1]) & (places < edits[:, 1:])
    # The edit of a long text may lie beyond what is read.
    seen = edited.any(1)
    found = blame[seen].masked_fill(~edited[seen], -torch.inf).logsumexp(1)
    return (each + PAIRWISE_WEIGHT * pairwise).mean() - BLAME_WEIGHT * found.sum() / len(batch)
