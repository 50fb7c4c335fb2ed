"""Over-generating, then reranking by the slot error rate (Wen et al. 2015)."""

import itertools
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar

import attrs
import numpy as np

from il_nlg.core import Array, Output, Policy, States, option
from il_nlg.plugins.kit import Beam
from il_nlg.plugins.nlg import Frame, Slot
from il_nlg.plugins.systems.generation import Generation


@attrs.frozen
class Rerank(Beam):
    """Find several sentences with a beam, and prefer those that leave out or repeat no slot."""

    systems: ClassVar[Sequence[str]] = ("generation", "tokenwise")

    err_weight: float = option(
        100.0, "What the share of slots in error counts against the log probability", minimum=0
    )

    def search(
        self, system: Any, policy: Policy, start: States, count: int
    ) -> tuple[States, Array]:
        states, scores = super().search(system, policy, start, count)
        slots = np.array([max(len(one.input.slots), 1) for one in states.batch.instances])
        errors = np.array([len(found) for found in slot_errors(system, states)])
        return states, scores - self.err_weight * errors / slots[states.instances]

    def write(
        self, system: Any, policy: Policy, inputs: Sequence[Any], count: int = 1
    ) -> list[list[Output]]:
        """An error that even the chosen sentence has becomes a doubt."""

        def doubted(output: Output) -> Output:
            errors = slot_errors(system, output.state)[0] if output.state else []
            return output._replace(doubts=(*output.doubts, *errors))

        return [list(map(doubted, found)) for found in super().write(system, policy, inputs, count)]


def slot_errors(system: Generation, states: States) -> list[list[str]]:
    """For each finished state, its errors in words. The ERR that is reported does not use this."""
    names = dict(zip(system.codebook.slot, system.codebook.tables.names.lists(), strict=True))
    frames = (states.batch.instances[number].input for number in states.instances)
    texts = system.tokens(states).lists()
    return [list(_errors(frame, words, names)) for frame, words in zip(frames, texts, strict=True)]


def _errors(frame: Frame, words: list[int], names: Mapping[Slot, list[int]]) -> Iterator[str]:
    """A slot is said by its placeholder, or else by any of the words that name it."""
    for slot, wanted in Counter(frame.slots).items():
        said = sum(map(words.count, names[slot]))
        if slot.verbatim:
            error = f"{slot} is left out" if said < wanted else f"{slot} is repeated"
            yield from itertools.repeat(error, abs(wanted - said))
        elif slot.attribute and names[slot] and not said:
            yield f"{slot} seems to be left out"
