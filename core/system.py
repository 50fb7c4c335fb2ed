"""A task: what it learns from rows, and how inputs become states and states become text."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from il_nlg.core.arrays import Array, stable_hash
from il_nlg.core.data import Corpus, Row
from il_nlg.core.options import Part
from il_nlg.core.policies import Policy
from il_nlg.core.rollouts import begin, finish
from il_nlg.core.states import Batch, Instance, States
from il_nlg.core.stepping import Stepping


class Saved(NamedTuple):
    """All that a model file holds of a component: JSON values and numeric arrays."""

    values: Mapping[str, Any]
    arrays: Mapping[str, Array]


class Output(NamedTuple):
    text: str
    raw: str
    """The words as the corpus spells them, with no casing or joining."""
    score: float
    doubts: tuple[str, ...]
    """Why it may not say what the input says."""
    state: States | None = None


class System(Part, Stepping):
    """Once learned or loaded, a system is called from several threads and must not change."""

    parts: ClassVar[Mapping[str, str]]
    """The default `expert`, `loss` and, if the task has one, `aligner`."""
    metrics: ClassVar[Sequence[str]]
    """The task's metrics. The first one chooses between policies."""
    bound_decoder: Any = None
    """The decoder that `with_decoder` tied it to, if it did."""
    checker: Any = None
    """The run's checker, if it has one, for losses and decoders. The core sets it."""
    parses_text: ClassVar[bool] = False
    """Whether its parsed inputs are never strings, so that a string always needs `parse`."""

    def meet(self, learner: Any, descriptions: Mapping[str, str]) -> None:
        """Called before `learn`, with the run's learner and what the corpus says of its names."""

    @abstractmethod
    def learn(self, rows: Sequence[Row], aligner: Any, seed: int) -> Sequence[Instance]:
        """Build vocabularies from the training rows, and return the training instances.

        Instances with the same input should be adjacent: they then share roll-outs.
        """

    @abstractmethod
    def outputs(self, states: States) -> Sequence[Any]:
        """What finished states have produced, in the form that `references` has."""

    @abstractmethod
    def save(self) -> Saved: ...

    @abstractmethod
    def load(self, saved: Saved) -> None:
        """Undo `save`. The file may come from a stranger: raise ValueError if it is unsound."""

    def held_out(self, rows: Sequence[Row], aligner: Any) -> Sequence[Instance]:
        """Instances of rows that it did not learn from, so that validation can go by any loss.

        Rows that it can't start may be left out. With none, the training instances serve.
        """
        return ()

    def references(self, instance: Instance) -> Sequence[Any]:
        """The correct outputs for the instance's input, its own first, for plain losses."""
        return [instance.reference]

    def parse(self, line: str) -> Any:
        """An input, from a line that a user typed. Raises InputError."""
        return line

    def check(self, input: Any) -> None:
        """Raise InputError if the system can give no true output for this input."""

    def divide(self, input: Any) -> Sequence[Any]:
        """The parts of an input that are decoded one by one."""
        return [input]

    def assemble(self, input: Any, parts: Sequence[list[Output]]) -> list[Output]:
        """An input's outputs, best first, from those of each part."""
        return parts[0]

    def has_approved_wording(self, input: Any) -> bool:
        """Whether `assemble` adds text that a person vouches for. Checkers judge only the rest."""
        return False

    def approved_text(self, input: Any) -> str | None:
        """The input's output, if a person vouches for all of it."""
        return None

    def instance_for(self, input: Any) -> Instance:
        """What to start from for a new input. It may not fail on one that `check` refuses."""
        return Instance(input, key=stable_hash(input))

    def written(self, inputs: Sequence[Any], states: States) -> list[Output]:
        """The text of each finished state, given the input that it was started for."""
        return [Output(text, text, 0.0, ()) for text in map(self.show, self.outputs(states))]

    def default_decoder(self) -> Mapping[str, Any]:
        """The `name` and options of its decoder; nothing if it overrides `decode` instead."""
        return {"name": "greedy"} if type(self).decode is System.decode else {}

    def default_checker(self) -> str | None:
        """The name of its checker, if the task has one."""
        return None

    def with_decoder(self, decoder: Any) -> "System":
        """The system of a model that has this decoder."""
        return self

    def decode(self, policy: Policy, inputs: Sequence[Any]) -> list[str]:
        """The text for each input, in a model that has no decoder."""
        finish(self, states := begin(self, Batch(list(map(self.instance_for, inputs)))), policy)
        return [output.text for output in self.written(inputs, states)]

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
