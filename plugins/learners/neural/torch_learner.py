"""What the learners that need torch share. They import it late, so that they can be listed."""

import importlib.util
import re
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

from il_nlg.core import Array, Examples, Fitting, InputError, Learner, Scorer, System

DEVICE_HELP = "cpu, cuda, cuda:N or mps; auto takes a CUDA GPU if there is one"
INSTALL_ADVICE = 'run pip install ".[neural]" in the clone of il-nlg'


class TorchLearner(Learner):
    recurrent = log_probabilities = stoppable = True
    device: str

    def check_set_up(self, *libraries: str) -> None:
        for library in libraries:
            if not importlib.util.find_spec(library):
                raise InputError(f"the neural learners need {library}: {INSTALL_ADVICE}")
        if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", self.device):
            raise InputError(f"device must be auto, cpu, cuda, cuda:N or mps, not {self.device!r}")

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


def device_for(name: str, *, strict: bool = False) -> Any:
    """The device asked for. If it is not there: InputError or, unless `strict`, the default."""
    import torch

    present = [*(f"cuda:{number}" for number in range(torch.cuda.device_count())), "cpu"]
    if torch.backends.mps.is_available():
        present.append("mps")
    wanted = {"auto": present[0], "cuda": "cuda:0"}.get(name, name)
    if strict and wanted not in present:
        listed = ", ".join(present)
        raise InputError(f"learner.device: this machine has {listed}, and no {wanted!r}")
    return torch.device(wanted if wanted in present else present[0])
