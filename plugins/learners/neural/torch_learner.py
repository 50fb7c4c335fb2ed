"""What the learners that need torch share. They import it late, so that they can be listed."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

from il_nlg.core import Array, Examples, Fitting, Learner, Scorer, System
from il_nlg.plugins.networks.devices import check_set_up, device_for


class TorchLearner(Learner):
    recurrent = log_probabilities = stoppable = True
    device: str

    def check_set_up(self, *libraries: str) -> None:
        check_set_up("the neural learners need", self.device, *libraries)

    def gpus(self) -> int:
        import torch

        kind = device_for(self.device).type
        if kind == "cuda" and ":" not in self.device:
            return torch.cuda.device_count()
        return 0 if kind == "cpu" else 1

    def encode(self, system: System, examples: Examples) -> Any:
        return self.encode_weighted(system, examples, examples.weights)

    @abstractmethod
    def encode_weighted(self, system: System, examples: Examples, weights: Array) -> Any:
        """The examples as a minibatch, with these weights in place of their own."""

    def fit(self, system: System, data: Sequence[Any], start: Any, seed: int, jobs: int) -> Scorer:
        return self.fit_with(system, data, start, Fitting(seed, jobs, lambda *_: None, None))

    @abstractmethod
    def fit_with(
        self, system: System, data: Sequence[Any], start: Any, fitting: Fitting
    ) -> Scorer: ...
