"""Validation: how a run chooses between its policies."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import attrs
import numpy as np

from il_nlg.core.asking import checked_losses
from il_nlg.core.data import Corpus
from il_nlg.core.model import INPUTS_AT_ONCE, Model
from il_nlg.core.policies import Policy
from il_nlg.core.registry import BUILT_IN
from il_nlg.core.rewards import TextLoss
from il_nlg.core.rollouts import begin, finish
from il_nlg.core.scoring import score
from il_nlg.core.settings import Choice, Settings
from il_nlg.core.states import Batch, Instance, States
from il_nlg.core.system import System


@attrs.frozen(eq=False, slots=False)
class Validation:
    """Gives a policy's merit on the validation rows, as the decoder words them."""

    corpus: Corpus
    settings: Settings
    system: System
    instances: Sequence[Instance]
    """The training instances, which serve a loss if the system can't make others."""
    decoder: Any
    jobs: int

    @property
    def metric(self) -> str | None:
        """The metric that stands for what training optimises, or None if the loss itself must."""
        settings, loss = self.settings, self.settings.choices["loss"].name
        if not settings.build("strategy").uses_loss or settings.has_default_loss(self.system):
            return settings.task_metric
        return loss if loss in settings.metrics else None

    def merit(self, policy: Policy) -> float:
        """By what the user asked to optimise. Higher is better."""
        if self.metric:
            return self._by_metric(self.metric, self.decoder, policy)
        if isinstance(loss := self.settings.build("loss"), TextLoss):
            pairs = list(zip(self._inputs, self._texts(self.decoder, policy), strict=True))
            return -float(np.mean(loss.losses_of(self.system, pairs)))
        instances, losses = self._held_out, []
        for first in range(0, len(instances), INPUTS_AT_ONCE):
            states = self._decoded(Batch(instances[first : first + INPUTS_AT_ONCE]), policy)
            found = loss.losses(self.system, states)
            losses += checked_losses(found, len(states), self.settings.label("loss")).tolist()
        return -float(np.average(losses, weights=[instance.weight for instance in instances]))

    def for_learners(self) -> Callable[[Policy], float] | None:
        """Greedily and by the task's metric, whatever the loss, so that runs can share a clone."""
        if not self._inputs:
            return None
        greedy = Choice("decoder", f"{BUILT_IN}:greedy", {}).build()
        decoder = greedy if self.system.default_decoder() else None
        return functools.partial(self._by_metric, self.settings.task_metric, decoder)

    @property
    def _inputs(self) -> list[Any]:
        return [row.input for row in self.corpus.splits.get("valid", ())]

    @functools.cached_property
    def _held_out(self) -> Sequence[Instance]:
        found = self.system.held_out(self.corpus.splits["valid"], self.settings.build("aligner"))
        return found or [instance for instance in self.instances if not instance.textless]

    def _by_metric(self, metric: str, decoder: Any, policy: Policy) -> float:
        settings = attrs.evolve(self.settings, metrics=(metric,))
        return score(self.corpus, "valid", self._texts(decoder, policy), settings).merit()

    def _texts(self, decoder: Any, policy: Policy) -> list[str]:
        return Model(self.system, policy, {}, decoder=decoder).predict(self._inputs, self.jobs)

    def _decoded(self, batch: Batch, policy: Policy) -> States:
        """The decoder's best finished state for each instance; the greedy one where it has none."""
        finish(self.system, chosen := begin(self.system, batch), policy)
        if not self.decoder:
            return chosen
        found, scores = self.decoder.search(self.system, policy, begin(self.system, batch), 1)
        ranked = found[np.argsort(-scores, kind="stable")]
        owners, firsts = np.unique(ranked.instances, return_index=True)
        chosen[owners].replace(ranked[firsts])
        return chosen
