"""A beam for the `subword` system that says every value, and asks the model's checker to choose."""

from collections.abc import Sequence
from typing import Any, ClassVar

import attrs
import numpy as np

from il_nlg.core import Array, Output, Policy, Ragged, States, option
from il_nlg.plugins.kit import Beam
from il_nlg.plugins.nlg import UNWORDED
from il_nlg.plugins.systems.subword import Subword

BARRED = 1000.0
"""Taken off the score of ending while a value is unsaid. That is left for when nothing else is."""
PATHS_AT_ONCE = 320
"""Bounds what a transformer has to remember."""
WIDENING = 3
"""An input whose best text has a fault is searched again, this many times as widely."""


@attrs.frozen
class Checked(Beam):
    """A beam that ends only once every value is said, ranked with the model's checker."""

    systems: ClassVar[Sequence[str]] = ("subword",)

    width: int = option(4, "The paths kept; 1 is greedy", minimum=1, maximum=200)
    margin: float = option(
        4.0, "Drop a path this far below the best in log probability; 0 for never", minimum=0
    )
    check_weight: float = option(
        1.0, "What an expected fault counts against the log probability of a step", minimum=0
    )
    retries: bool = option(True, "Search again, more widely, where the best text has a fault")

    def step_scores(self, system: Any, policy: Policy, states: States, legal: Ragged) -> Array:
        scores = super().step_scores(system, policy, states, legal)
        # Where the end is legal, it is a state's last action.
        for last, (brief, place) in zip(legal.offsets[1:] - 1, system.places(states), strict=True):
            if legal.values[last] == brief.end and brief.unsaid(place):
                scores[last] -= BARRED
        return scores

    def search(
        self, system: Any, policy: Policy, start: States, count: int
    ) -> tuple[States, Array]:
        states, scores = super().search(system, policy, start, count)
        if not (self.check_weight and system.checker):
            return states, scores
        pairs = [(brief.input, system.text(place.words)) for brief, place in system.places(states)]
        guide = system.checker.guide
        guide.foresee(pairs)
        risks = [guide.risk(*pair) for pair in pairs]
        return states, scores - self.check_weight * np.array(risks)

    def write(
        self, system: Subword, policy: Policy, inputs: Sequence[Any], count: int = 1
    ) -> list[list[Output]]:
        # A margin would drop the paths that a list of several texts is made of.
        narrow = self if count == 1 else attrs.evolve(self, margin=0.0)
        by_length = sorted(dict.fromkeys(inputs), key=lambda mr: len(system.show(mr)))
        found = narrow._in_batches(system, policy, by_length, count)
        if self.retries and system.checker:
            guide = system.checker.guide
            faulty = [mr for mr in by_length if guide.faults(mr, found[mr][0].text)]
            wide = attrs.evolve(narrow, width=WIDENING * self.width, margin=2 * narrow.margin)
            for mr, outputs in wide._in_batches(system, policy, faulty, count).items():
                if outputs[0].score > found[mr][0].score:
                    found[mr] = outputs
        return [[_completed(system, output) for output in found[mr]] for mr in inputs]

    def _in_batches(
        self, system: Subword, policy: Policy, inputs: Sequence[Any], count: int
    ) -> dict[Any, list[Output]]:
        found: dict[Any, list[Output]] = {}
        size = max(1, PATHS_AT_ONCE // max(self.width, count))
        for first in range(0, len(inputs), size):
            batch = inputs[first : first + size]
            found |= zip(batch, super().write(system, policy, batch, count), strict=True)
        return found


def _completed(system: Subword, output: Output) -> Output:
    """A value is never dropped silently: one that the search could not place is listed."""
    assert output.state
    [(brief, place)] = system.places(output.state)
    if not (unsaid := [brief.required[word] for word in brief.unsaid(place)]):
        return output
    listed = ", ".join(": ".join(item) for item in unsaid)
    return output._replace(
        text=f"{output.text} ({listed})",
        raw=f"{output.raw} ( {listed} )",
        doubts=(f"{UNWORDED} {listed}",),
    )
