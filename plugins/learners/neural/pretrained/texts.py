"""Examples as a transformer is trained on them: whole texts, with costs at some of their steps."""

from typing import NamedTuple

import numpy as np

from il_nlg.core import Array, Examples, States
from il_nlg.plugins.kit import path_ends
from il_nlg.plugins.learners.neural.targets import Targets
from il_nlg.plugins.systems.subword import Prompt


class CostedText(NamedTuple):
    prompt: Prompt
    history: list[int]
    """The actions before its last state."""
    states: States
    targets: Targets
    """One for each of `states`."""
    rolled_out: bool

    @property
    def length(self) -> int:
        return len(self.prompt.pieces) + len(self.history)


def costed_texts(examples: Examples, weights: Array) -> list[CostedText]:
    targets = Targets.of(examples, weights)
    if not len(kept := targets.informative()):
        return []
    ends, paths = path_ends(examples.states[kept])
    groups = np.split(kept[np.argsort(paths, kind="stable")], np.cumsum(np.bincount(paths))[:-1])
    prompts = [ends.batch.instances[number].input.prompt for number in ends.instances]
    return [
        CostedText(prompt, history, examples.states[own], targets.take(own), examples.rolled_out)
        for prompt, history, own in zip(prompts, ends.history.lists(), groups, strict=True)
    ]
