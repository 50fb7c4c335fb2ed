"""The interchangeable parts that training and decoding are made of."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from il_nlg.core.arrays import Array, Ragged
from il_nlg.core.options import Part
from il_nlg.core.policies import Average, Policy, Scorer
from il_nlg.core.rollouts import begin
from il_nlg.core.states import Batch, Examples, Instance, States
from il_nlg.core.stepping import signature
from il_nlg.core.system import Output, Saved, System

Progress = Callable[[str, int, int], None]
"""Told what is being done, how much of it is done, and out of how much."""


class Fitting(NamedTuple):
    seed: int
    jobs: int
    progress: Progress
    validate: Callable[[Policy], float] | None
    """The merit of a policy's greedy outputs for the validation rows, if there are any."""


class Learner(Part, ABC):
    """Fits a policy to states with action costs."""

    continues: ClassVar[bool] = True
    """Whether `fit` can start from an earlier policy. If not, it gets that policy's data again."""
    recurrent: ClassVar[bool] = False
    """Whether it reads `States.history`."""
    log_probabilities: ClassVar[bool | None] = None
    """True if its scores are log probabilities, give or take a constant; False for margins."""
    stoppable: ClassVar[bool] = False
    """Whether `fit_with` answers StopTraining with the policy so far."""
    swaps_systems: ClassVar[Mapping[str, str]] = {}
    """For a corpus's own system, the one to use by default instead."""

    def encode(self, system: System, examples: Examples) -> Any:
        """The form in which examples are kept until `fit`. Called from several threads."""
        return examples

    @abstractmethod
    def fit(self, system: System, data: Sequence[Any], start: Any, seed: int, jobs: int) -> Scorer:
        """A new policy. `start` is None or an earlier policy, which must stay as it is.

        The learner may use `jobs` threads, but the result must not depend on their number.
        """

    def fit_with(self, system: System, data: Sequence[Any], start: Any, fitting: Fitting) -> Scorer:
        """Override this too in order to validate, or to show progress."""
        return self.fit(system, data, start, fitting.seed, fitting.jobs)

    def mean(self, policies: Sequence[Any]) -> Scorer:
        """A policy with the mean of the scores. Override this if there is a faster way."""
        return Average(policies)

    def updater(self, system: System, start: Any, seed: int) -> Any:
        """A kit `Updater` of its own, if it can take small steps faster than by fitting anew."""
        return None

    def tokenizer(self) -> str | None:
        """The JSON definition of its tokenizer, if it has one, for systems that spell in it."""
        return None

    def gpus(self) -> int:
        """How many GPUs it could train on. The runner deals them out to its workers."""
        return 0

    @abstractmethod
    def save(self, policy: Any) -> Saved: ...

    @abstractmethod
    def load(self, system: System, saved: Saved) -> Scorer:
        """Undo `save`. The file may come from a stranger: raise ValueError if it is unsound."""


def declared(policy: Scorer, learner: Learner, system: System | None = None) -> Scorer:
    """The policy, told what its learner declares of its scores, and which system it is for."""
    if system is not None:
        policy.fitted_to = signature(system)
    if isinstance(learner.log_probabilities, bool):
        policy.log_probabilities = learner.log_probabilities
    return policy


class Expert(Part, ABC):
    """Chooses actions with sight of the reference."""

    recurrent: ClassVar[bool] = True
    """Whether it may read `States.history`, as an LSTM does. If not, roll-outs are quicker."""

    @abstractmethod
    def choose(self, system: Any, states: States) -> Array: ...

    def action_costs(self, system: Any, states: States, actions: Ragged) -> Array | None:
        """What expert roll-outs would give each action under the system's default loss."""
        return None

    def questions(self, system: Any, states: States) -> Sequence[Hashable] | None:
        """For each state, all that its choice depends on. It is then asked each question once."""
        return None


class Loss(Part, ABC):
    """Judges finished states against their references."""

    judges_unfinished: ClassVar[bool] = False
    """Whether a truncated roll-out can be judged as it is, rather than finished by the expert."""
    needs_reference: ClassVar[bool] = True

    @abstractmethod
    def losses(self, system: Any, states: States) -> Array: ...

    def floors(self, system: Any, states: States, actions: Ragged) -> Array | None:
        """For each action, the least loss that it gets however well its roll-out ends."""
        return None


class Decoder(Part, ABC):
    """Turns a policy into outputs. Once learned or loaded, it is called from several threads."""

    @abstractmethod
    def search(
        self, system: Any, policy: Policy, start: States, count: int
    ) -> tuple[States, Array]:
        """Finished states and their scores: one for each start state, or about `count`."""

    def write(
        self, system: Any, policy: Policy, inputs: Sequence[Any], count: int = 1
    ) -> list[list[Output]]:
        """Up to `count` different outputs for each input, best first."""
        start = begin(system, Batch([system.instance_for(input) for input in inputs]))
        states, scores = self.search(system, policy, start, count)
        owners, found = states.instances, [dict[str, Output]() for _ in inputs]
        outputs = system.written([inputs[owner] for owner in owners], states)
        for row in np.argsort(-scores, kind="stable"):
            output = outputs[row]._replace(score=float(scores[row]), state=states[row : row + 1])
            found[owners[row]].setdefault(output.text, output)
        return [list(texts.values())[:count] for texts in found]

    def learn(self, system: Any, instances: Sequence[Instance]) -> None:
        """Learn what it needs from the training instances."""

    def save(self) -> Saved:
        return Saved({}, {})

    def load(self, system: Any, saved: Saved) -> None:
        """Undo `save`. The file may come from a stranger: raise ValueError if it is unsound."""
