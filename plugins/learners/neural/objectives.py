"""What a network can be trained to lower. Each gives a number for every example."""

import math
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from il_nlg.core import Array
from il_nlg.plugins.learners.neural.targets import Targets

IMPOSSIBLE = -1e9
"""The logit of an illegal action. With minus infinity, gradients would be NaN."""
PLAUSIBLE = 0.05
"""An anchored policy is free to prefer any action that had this probability at the start."""
MOST_SHORTFALL = -math.log(1e-9)
"""In log probability. Without a cap, an illegal action's would be a billion."""


class Listed(NamedTuple):
    """The actions that the examples list, with the policy's log probability of each."""

    example: Tensor
    log_probability: Tensor
    cost: Tensor
    other_cost: Tensor
    """By example: the cost of the actions that it does not list."""

    @staticmethod
    def of(targets: Targets, logs: Tensor, columns: Array) -> "Listed":
        """`logs` has a row for each example, and `columns` is parallel to the listed actions."""
        arrays = (targets.actions.owners, columns, targets.costs, targets.other_cost)
        example, column, *costs = (torch.as_tensor(one, device=logs.device) for one in arrays)
        return Listed(example, logs[example, column.long()], *costs)


Objective = Callable[[Listed], Tensor]


def log_loss(listed: Listed) -> Tensor:
    """Minus the log probability that the policy takes one of the actions that cost nothing."""
    free = listed.cost == 0
    example, logs = listed.example[free], listed.log_probability[free]
    zeros = torch.zeros_like(listed.other_cost)
    top = zeros.scatter_reduce(0, example, logs.detach(), "amax", include_self=False)
    # The likeliest adds exactly 1 to the sum, so only an example with no such action has less.
    sums = zeros.index_add(0, example, (logs - top[example]).exp())
    return -top - torch.where(sums > 0, sums, 1).log()


def expected_cost(listed: Listed) -> Tensor:
    """The mean cost of an action drawn from the policy."""
    gains = listed.log_probability.exp() * (listed.cost - listed.other_cost[listed.example])
    return listed.other_cost.index_add(0, listed.example, gains)


def straying(logs: Tensor, at_start: Tensor) -> Tensor:
    """How far, in log probability, a drawn action falls short of being plausible at the start."""
    shortfall = (math.log(PLAUSIBLE) - at_start).clamp(0, MOST_SHORTFALL)
    return (logs.exp() * shortfall).sum(1)
