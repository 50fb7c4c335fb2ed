"""A loss as a function of one output and one reference."""

import functools
from abc import abstractmethod
from collections.abc import Callable
from typing import Any, Literal

import attrs
import numpy as np

from il_nlg.core import Array, Loss, States, System, option


@attrs.define
class PlainLoss(Loss):
    """Write `loss`. It is called once for each distinct pair in a batch of instances."""

    references: Literal["own", "all"] = option(
        "own", "Compare with the instance's own reference, or with the nearest of its input's"
    )

    @abstractmethod
    def loss(self, output: Any, reference: Any) -> float:
        """Lower is better. Generation and tagging pass tuples of tokens and of tags."""

    def losses(self, system: System, states: States) -> Array:
        batch, count = states.batch, 1 if self.references == "own" else None
        loss, references = batch.cached(
            ("plain loss", id(self)),
            lambda: (
                functools.cache(lambda *pair: float(self.loss(*pair))),
                [system.references(instance)[:count] for instance in batch.instances],
            ),
        )
        pairs = zip(system.outputs(states), states.instances.tolist(), strict=True)
        if count:
            return np.array([loss(output, references[index][0]) for output, index in pairs])
        # Unlike Python's min, numpy's passes a NaN on to be reported.
        return np.array([np.min([loss(output, r) for r in references[i]]) for output, i in pairs])


def plain_loss(function: Callable[[Any, Any], float]) -> type[PlainLoss]:
    """Make a loss component of `function(output, reference)`. Works as a decorator."""
    members = {"__doc__": function.__doc__, "__module__": function.__module__}
    return type(function.__name__, (PlainLoss,), {**members, "loss": staticmethod(function)})
