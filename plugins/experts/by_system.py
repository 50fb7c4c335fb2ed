"""The expert called `reference`, which each of two systems has."""

from typing import Any, Literal

import attrs
import numpy as np

from il_nlg.core import Array, Expert, InputError, Ragged, States, option
from il_nlg.plugins.experts import oracle
from il_nlg.plugins.systems.parsing import Parsing

QUALITIES = {"optimal": oracle.OPTIMAL, "suboptimal": oracle.SUBOPTIMAL, "bad": oracle.BAD}


@attrs.frozen
class ReferenceExpert(Expert):
    """Follows the reference: its order and phrases in generation, its tree in parsing."""

    systems = ("generation", "parsing")
    recurrent = False

    quality: Literal["optimal", "suboptimal", "bad"] = option(
        "optimal", "Parsing: the dynamic oracle; right about left arcs only; the first legal action"
    )

    def choose(self, system: Any, states: States) -> Array:
        if isinstance(system, Parsing):
            actions, quality = np.empty(len(states), np.int32), QUALITIES[self.quality]
            oracle.choose_actions(*_view(system, states), system.actions(states), quality, actions)
            return actions
        if self.quality != "optimal":
            raise InputError(
                "expert.quality is for parsing; in generation, try aligner.name=random"
            )
        from il_nlg.plugins.experts.reference import Reference  # Parsers need not load generation.

        return Reference().choose(system, states)

    def action_costs(self, system: Any, states: States, actions: Ragged) -> Array | None:
        if not isinstance(system, Parsing) or self.quality != "optimal":
            return None
        costs = np.empty(len(actions.values))
        oracle.oracle_costs(*_view(system, states), actions, costs)
        return costs


def _view(system: Parsing, states: States) -> tuple[Array, Array, Array, Any]:
    return states.data, states.rows, states.instances, system.reference_trees(states.batch)
