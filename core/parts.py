"""The interchangeable parts of training."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from il_nlg.core.arrays import Array, Ragged
from il_nlg.core.policies import Average, Policy, Scorer
from il_nlg.core.states import Examples, States
from il_nlg.core.system import Saved, System

if TYPE_CHECKING:
    from il_nlg.core.training import Training

Epochs = Generator[Policy, None, Policy]
"""Yields the policy of each epoch, and returns the one to keep."""


class Strategy(ABC):
    """An imitation learning algorithm, written with the primitives of `Training`."""

    uses_loss: ClassVar[bool] = True

    @abstractmethod
    def train(self, training: "Training") -> Epochs: ...


class Learner(ABC):
    """Fits a policy to states with action costs."""

    continues: ClassVar[bool] = True
    """Whether `fit` can start from an earlier policy. If not, it gets that policy's data again."""

    def encode(self, system: System, examples: Examples) -> Any:
        """The form in which examples are kept until `fit`. Called from several threads."""
        return examples

    @abstractmethod
    def fit(self, system: System, data: Sequence[Any], start: Any, seed: int, jobs: int) -> Scorer:
        """A new policy. `start` is None or an earlier policy, which must stay as it is.

        The learner may use `jobs` threads, but the result must not depend on their number.
        """

    def mean(self, policies: Sequence[Any]) -> Scorer:
        """A policy with the mean of the scores. Override this if there is a faster way."""
        return Average(policies)

    @abstractmethod
    def save(self, policy: Any) -> Saved: ...

    @abstractmethod
    def load(self, system: System, saved: Saved) -> Scorer:
        """Undo `save`. The file may come from a stranger: raise ValueError if it is unsound."""


class Expert(ABC):
    """Chooses actions with sight of the reference."""

    systems: ClassVar[Sequence[str]] = ()
    """The systems that it works with; empty for any."""

    @abstractmethod
    def choose(self, system: Any, states: States) -> Array: ...


class Loss(ABC):
    """Judges finished states against their references."""

    systems: ClassVar[Sequence[str]] = ()
    """The systems that it works with; empty for any."""

    @abstractmethod
    def losses(self, system: Any, states: States) -> Array: ...

    def floors(self, system: Any, states: States, actions: Ragged) -> Array | None:
        """For each action, the least loss that it gets however well its roll-out ends."""
        return None
