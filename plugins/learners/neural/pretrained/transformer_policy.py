"""A policy that scores the next piece with a transformer."""

import threading
import weakref
from collections.abc import Sequence

import numpy as np
import torch

from il_nlg.core import Array, Batch, Ragged, Scorer, States, System
from il_nlg.plugins.kit import path_keys
from il_nlg.plugins.learners.neural.pretrained.t5_steps import Prefix, T5Steps, suits
from il_nlg.plugins.learners.neural.pretrained.transformer import Transformer
from il_nlg.plugins.systems.subword import Prompt

TEXTS_AT_ONCE = 32

_ONE_AT_A_TIME = threading.Lock()
"""torch spreads each call over the cores itself."""
_current = threading.local()
"""A thread's cache for its latest batch. Kept in the batch, it would live as long as any output."""


class TransformerPolicy(Scorer):
    log_probabilities = True

    def __init__(self, network: Transformer) -> None:
        self.network = network

    def completion_keys(self, system: System, states: States) -> Array | None:
        return path_keys(system, states)

    @torch.inference_mode()
    def scores(self, system: System, states: States, actions: Ragged) -> Array:
        self.check_fit(system, states)
        if not len(states):
            return np.empty(0, np.float32)
        prompts, numbers = states.batch.cached(T5Steps, lambda: _prompts(states.batch))
        both = zip(numbers[states.instances].tolist(), states.history.lists(), strict=True)
        prefixes = [(number, *history) for number, history in both]
        with _ONE_AT_A_TIME:
            if suits(self.network):
                outputs = self._steps(states.batch, prompts).outputs(prefixes)
            else:
                outputs = self.plainly(prompts, prefixes)
            logits, columns = self.network.logits(outputs, actions.values)
        return logits.cpu().numpy()[actions.owners, columns[actions.values]]

    def plainly(self, prompts: Sequence[Prompt], prefixes: Sequence[Prefix]) -> torch.Tensor:
        """The decoder's output after each prefix, which it reads from the start."""
        found = []
        for first in range(0, len(prefixes), TEXTS_AT_ONCE):
            some = prefixes[first : first + TEXTS_AT_ONCE]
            read = self.network.read([prompts[one[0]] for one in some], [one[1:] for one in some])
            found.append(read[range(len(some)), [len(one) - 1 for one in some]])
        return torch.cat(found)

    def _steps(self, batch: Batch, prompts: Sequence[Prompt]) -> T5Steps:
        if getattr(_current, "batch", None) is not batch:
            _current.batch, _current.steps = batch, weakref.WeakKeyDictionary()
        steps = _current.steps.pop(self, None)
        if not steps or steps.is_full():
            del steps  # Frees its memory first.
            steps = T5Steps(self.network, prompts)
        return _current.steps.setdefault(self, steps)


def _prompts(batch: Batch) -> tuple[list[Prompt], Array]:
    """The distinct ones, and each instance's number among them."""
    numbers: dict[Prompt, int] = {}
    own = [numbers.setdefault(one.input.prompt, len(numbers)) for one in batch.instances]
    return list(numbers), np.array(own)
