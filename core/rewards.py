"""Judging the final text against its input, with no reference: text losses, and rewards."""

import functools
import hashlib
import math
import re
import sys
import traceback
from abc import abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from il_nlg.core.arrays import Array
from il_nlg.core.data import Corpus, Metric
from il_nlg.core.errors import InputError, PluginError, unknown
from il_nlg.core.parts import Loss
from il_nlg.core.states import States

IN_FILE = re.compile(r".+\.py(:.*)?", re.DOTALL)
NOT_RUNNABLE = "function:"
"""Starts the name of a reward that was given in Python, or that a model file names."""


class TextLoss(Loss):
    """Write `loss`. It is called once for each distinct output of an instance in a batch."""

    needs_reference = False

    @abstractmethod
    def loss(self, system: Any, input: Any, text: str) -> float:
        """Lower is better. `text` is what a user would see for the parsed `input`."""

    def losses_of(self, system: Any, pairs: Sequence[tuple[Any, str]]) -> list[float]:
        """For inputs with their texts. Override this too if a batch is quicker."""
        return [self.loss(system, input, text) for input, text in pairs]

    def losses(self, system: Any, states: States) -> Array:
        known: dict[tuple[int, str], float] = states.batch.cached((TextLoss, id(self)), dict)
        keys = list(zip(states.instances.tolist(), map(repr, system.outputs(states)), strict=True))
        if new := {key: place for place, key in enumerate(keys) if key not in known}:
            inputs = [states.batch.instances[instance].source for instance, _ in new]
            written = system.written(inputs, states[np.array(list(new.values()))])
            pairs = [(input, output.text) for input, output in zip(inputs, written, strict=True)]
            known.update(zip(new, self.losses_of(system, pairs), strict=True))
        return np.array([known[key] for key in keys], np.float64)


class Reward(TextLoss):
    """A user's function of an input and a text. Higher is better: the loss is its negative."""

    def __init__(self, name: str, code: bytes | Callable[[Any, str], Any], place: str = "") -> None:
        self.name = name
        self.code = code
        """The function, or the content of its file. So a reward can go where the file is not."""
        self.place = place
        """`FILE.py:FUNCTION` with the file's whole path; empty for a function in Python."""

    @staticmethod
    def named_by(value: Any, folder: Path = Path()) -> "Reward | None":
        """The reward that a setting gives, as a function or as `FILE.py:FUNCTION`; or None."""
        if not is_reward(value):
            return None
        if isinstance(value, Reward):
            return value
        if callable(value):
            return Reward(NOT_RUNNABLE + getattr(value, "__name__", type(value).__name__), value)
        if value.startswith(NOT_RUNNABLE):
            name = value.removeprefix(NOT_RUNNABLE)
            raise InputError(f"the loss was the reward {name}, and a model never runs that")
        path, _, function = value.rpartition(":")
        if not (path.endswith(".py") and function):
            raise InputError(f"{value}: name the function too, as in FILE.py:FUNCTION")
        if not (file := folder / Path(path).expanduser()).is_file():
            raise InputError(f"there is no file {file}")
        reward = Reward(value, file.read_bytes(), f"{file.resolve()}:{function}")
        _ = reward._function  # A fault in the file should show now.
        return reward

    @functools.cached_property
    def _function(self) -> Callable[[Any, str], Any]:
        return _function_in(self.place, self.code) if isinstance(self.code, bytes) else self.code

    def reward(self, input: Any, text: str) -> float:
        """The function's value. Raises PluginError if it fails, or gives no finite number."""
        try:
            value = self._function(input, text)
        except (Exception, SystemExit) as error:
            raise PluginError(
                f"the reward {self.name} failed on {input!s:.200}: {_cause(error)}"
            ) from error
        if not _is_finite_number(value):
            raise PluginError(
                f"the reward {self.name} must return a finite number, "
                f"and gave {value!r:.50} for {input!s:.200}"
            )
        return float(value)

    def loss(self, system: Any, input: Any, text: str) -> float:
        return -self.reward(input, text)

    def as_metric(self) -> Metric:
        return MeanReward(self)

    def __str__(self) -> str:
        return self.name

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Reward) and (self.name, self.code) == (other.name, other.code)

    def __hash__(self) -> int:
        return hash(self.name)

    def __reduce__(self) -> tuple[Any, ...]:
        """By value, because another process can't import a lambda or a notebook's function."""
        import cloudpickle

        return _unpickled, (self.name, cloudpickle.dumps(self.code), self.place)


class MeanReward(Metric):
    def __init__(self, reward: Reward) -> None:
        self._reward = reward
        self.__doc__ = f"The mean of the reward {reward.name} over the rows."

    def statistics(self, corpus: Corpus, split: str, outputs: Sequence[str]) -> Array:
        rewards: dict[tuple[str, str], float] = {}
        lines = []
        for row, text in zip(corpus.splits[split], outputs, strict=True):
            if (key := (repr(row.input), text)) not in rewards:
                rewards[key] = self._reward.reward(row.input, text)
            lines.append((rewards[key], 1))
        return np.array(lines).reshape(-1, 2)

    def total(self, sums: Array) -> float:
        return float(sums[0] / sums[1])

    def signature(self, corpus: Corpus) -> str:
        return f"reward:{Path(self._reward.name).name}"


def is_reward(value: Any) -> bool:
    """Whether a value of `loss.name` is a reward rather than a registered name. It runs nothing."""
    if isinstance(value, str):
        return value.startswith(NOT_RUNNABLE) or bool(IN_FILE.fullmatch(value))
    return isinstance(value, Reward) or (callable(value) and not isinstance(value, type))


def disarm(settings: dict[str, Any]) -> None:
    """Mark a reward in a model file's settings, so that whoever resolves them runs no file."""
    name = settings.get("loss", {}).get("name")
    if is_reward(name) and not name.startswith(NOT_RUNNABLE):
        settings["loss"]["name"] = NOT_RUNNABLE + name


def _function_in(name: str, code: bytes) -> Callable[[Any, str], Any]:
    path, _, function = name.rpartition(":")
    try:
        defined = vars(_module(path, code))
    except (Exception, SystemExit) as error:
        raise InputError(f"{path} can't be run: {_cause(error)}") from error
    if not callable(defined.get(function)):
        functions = (key for key, value in defined.items() if callable(value))
        raise InputError(f"{path}: {unknown('function', function, functions)}")
    return defined[function]


@functools.cache
def _module(path: str, code: bytes) -> ModuleType:
    """Each version of a file is run once in a process."""
    module = ModuleType(f"il_nlg_reward_{hashlib.sha256(code).hexdigest()[:12]}")
    module.__file__ = path
    sys.modules[module.__name__] = module
    exec(compile(code, path, "exec"), vars(module))
    return module


def _cause(error: BaseException) -> str:
    """The error in one line, with the place in the user's code where it started."""
    frames = [one for one in traceback.extract_tb(error.__traceback__) if one.filename != __file__]
    place = f" ({frames[0].filename}:{frames[0].lineno})" if frames else ""
    return " ".join(f"{type(error).__name__}: {error}{place}".split())


def _is_finite_number(value: Any) -> bool:
    try:
        return math.isfinite(value)
    except (TypeError, ValueError, OverflowError, RuntimeError):
        return False


def _unpickled(name: str, pickled: bytes, place: str) -> Reward:
    import cloudpickle

    return Reward(name, cloudpickle.loads(pickled), place)
