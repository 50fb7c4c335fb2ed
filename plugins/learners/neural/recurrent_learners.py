"""The learners `lstm` and `sc-lstm`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import attrs
import numpy as np

from il_nlg.core import Array, Examples, Fitting, Saved, Scorer, System
from il_nlg.plugins.kit import Updater
from il_nlg.plugins.learners.neural.lstm_options import UNVALIDATED_ROUNDS, LstmOptions
from il_nlg.plugins.learners.neural.sequences import Sequences
from il_nlg.plugins.learners.neural.torch_learner import TorchLearner
from il_nlg.plugins.networks.devices import device_for

if TYPE_CHECKING:
    from il_nlg.plugins.learners.neural.networks import Network, Sizes
    from il_nlg.plugins.learners.neural.neural_policy import NeuralPolicy


@attrs.frozen(slots=False)
class Lstm(TorchLearner, LstmOptions):
    """An LSTM over the actions so far and what the system observes. Needs the `neural` extra."""

    def __attrs_post_init__(self) -> None:
        self.check_set_up("torch")

    def idle_options(self) -> dict[str, str]:
        # It takes one validated round to set the mark, one to miss it, and a third to be spared.
        if self.rounds < UNVALIDATED_ROUNDS + 3:
            return {"patience": f"no fit of {self.rounds} rounds is stopped early"}
        return {}

    def encode_weighted(self, system: System, examples: Examples, weights: Array) -> Sequences:
        return Sequences.of(system, examples, weights)

    def fit_with(self, system: System, data: Sequence[Any], start: Any, fitting: Fitting) -> Scorer:
        from il_nlg.plugins.learners.neural.lstm_training import fit

        self._set_threads()
        return fit(self, system, data, start or self._untrained(system, fitting.seed), fitting)

    def updater(self, system: System, start: Any, seed: int) -> Updater:
        from il_nlg.plugins.learners.neural.lstm_training import LstmDescent

        self._set_threads()
        rate = self.cost_rate if start.symbols.size else self.rate
        return LstmDescent(self, system, start, seed, rate)

    def save(self, policy: Any) -> Saved:
        return policy.save()

    def load(self, system: System, saved: Saved) -> Scorer:
        from il_nlg.plugins.learners.neural.neural_policy import NeuralPolicy

        self._set_threads()
        sizes = self._sizes(system, saved.values["room"])
        return NeuralPolicy.load(saved, self._network, sizes, device_for(self.device))

    def _network(self, sizes: "Sizes") -> "Network":
        from il_nlg.plugins.learners.neural.networks import LstmNetwork

        return LstmNetwork(sizes)

    def _sizes(self, system: System, symbols: int) -> "Sizes":
        from il_nlg.plugins.learners.neural.networks import Sizes

        return Sizes(symbols, system.action_count, self.embedding, self.hidden)

    def _untrained(self, system: System, seed: int) -> "NeuralPolicy":
        import torch

        from il_nlg.plugins.learners.neural.neural_policy import NeuralPolicy

        network = self._network(self._sizes(system, 1))
        network.randomise(torch.Generator().manual_seed(seed))
        return NeuralPolicy(network.to(device_for(self.device, strict=True)), np.empty(0, np.int64))

    def _set_threads(self) -> None:
        import torch

        torch.set_num_threads(self.threads)


@attrs.frozen(slots=False)
class ScLstm(Lstm):
    """Wen et al.'s (2015) LSTM, whose reading gate uses up the MR. Needs the `neural` extra."""

    systems: ClassVar[Sequence[str]] = ("generation",)

    def _network(self, sizes: "Sizes") -> "Network":
        from il_nlg.plugins.learners.neural.networks import ScLstmNetwork

        return ScLstmNetwork(sizes)
