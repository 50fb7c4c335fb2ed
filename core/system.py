"""The transition system: a task, as a sequence of choices."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np

from il_nlg.core.arrays import Array, Ragged, stable_hash
from il_nlg.core.data import Corpus, Row
from il_nlg.core.errors import InputError
from il_nlg.core.states import Batch, Instance, States

if TYPE_CHECKING:
    from il_nlg.core.policies import Policy


class Saved(NamedTuple):
    """All that a model file holds of a component: JSON values and numeric arrays."""

    values: Mapping[str, Any]
    arrays: Mapping[str, Array]


class Features(NamedTuple):
    """Sparse features of some states, named by 64-bit keys, for linear learners."""

    state: Ragged
    """Binary features, each with a weight of its own for every action."""
    joint: Ragged
    """Features of one action in a state, each with one weight, whatever the action."""
    joint_actions: Array
    joint_values: Array

    @staticmethod
    def of_states(keys: Ragged) -> "Features":
        nothing = Ragged(np.zeros_like(keys.offsets), np.empty(0, np.int64))
        return Features(keys, nothing, np.empty(0, np.int32), np.empty(0, np.float32))


class System(ABC):
    """Starts states, lists their legal actions, advances them and gives their outputs.

    Actions are 32-bit integers below `action_count`. Once learned or loaded, a system is
    called from several threads and must not change.
    """

    parts: ClassVar[Mapping[str, str]]
    """The default `expert`, `loss` and, if the task has one, `aligner`."""
    metrics: ClassVar[Sequence[str]]
    """The task's metrics. The first one chooses between policies."""

    @property
    @abstractmethod
    def action_count(self) -> int: ...

    @abstractmethod
    def learn(self, rows: Sequence[Row], aligner: Any, seed: int) -> Sequence[Instance]:
        """Build vocabularies from the training rows, and return the training instances.

        Instances with the same input should be adjacent: they then share roll-outs.
        """

    @abstractmethod
    def start(self, batch: Batch) -> Array:
        """State data, with one row for each instance. Rows may be Python objects."""

    @abstractmethod
    def actions(self, states: States) -> Ragged:
        """The legal actions of unfinished states. Ties in score go to the first."""

    @abstractmethod
    def advance(self, states: States, actions: Array) -> None:
        """Take one action in each state, in place."""

    @abstractmethod
    def finished(self, states: States) -> Array: ...

    @abstractmethod
    def outputs(self, states: States) -> Sequence[Any]:
        """What finished states have produced, in the form that `references` has."""

    @abstractmethod
    def save(self) -> Saved: ...

    @abstractmethod
    def load(self, saved: Saved) -> None:
        """Undo `save`. The file may come from a stranger: raise ValueError if it is unsound."""

    def references(self, instance: Instance) -> Sequence[Any]:
        """The correct outputs for the instance's input, its own first, for plain losses."""
        return [instance.reference]

    def features(self, states: States) -> Features:
        raise InputError(f"{type(self).__name__} has no features, which this learner needs")

    def keys(self, states: States) -> Array | None:
        """64-bit keys that are equal only where a learned policy would continue alike."""
        return None

    def replay(self, states: States, paths: Ragged) -> None:
        """Take a whole sequence of actions in each state. Override this only for speed."""
        sizes = paths.sizes
        for step in range(sizes.max(initial=0)):
            going = np.flatnonzero(sizes > step)
            self.advance(states[going], paths.values[paths.offsets[going] + step])

    def parse(self, line: str) -> Any:
        """An input, from a line that a user typed. Raises InputError."""
        return line

    def check(self, input: Any) -> None:  # noqa: B027
        """Raise InputError if the system can give no true output for this input."""

    def decode(self, policy: "Policy", inputs: Sequence[Any]) -> list[str]:
        """The text for each input. It may not fail on one that `check` refuses."""
        from il_nlg.core.rollouts import begin, finish

        instances = [Instance(input, key=stable_hash(input)) for input in inputs]
        states = begin(self, Batch(instances))
        finish(self, states, policy)
        return [self.show(output) for output in self.outputs(states)]

    @classmethod
    def show(cls, value: Any) -> str:
        """An input, reference or output as one line of text."""
        return " ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)

    @classmethod
    def subsets(cls, corpus: Corpus, split: str) -> Mapping[str, Array]:
        """The rows of a split that each subset scores. There is always one called `full`."""
        return {"full": np.arange(len(corpus.splits[split]))}

    @classmethod
    def clusters(cls, corpus: Corpus, split: str) -> Array:
        """A number for each row. Rows with the same number are resampled together."""
        inputs = [repr(row.input) for row in corpus.splits[split]]
        return np.unique(inputs, return_inverse=True)[1]
