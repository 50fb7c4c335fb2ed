"""Checkers: they estimate what is wrong with a text, and so give an output its doubts."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from il_nlg.core.data import Row
from il_nlg.core.options import Part
from il_nlg.core.system import Output, Saved


class Fault(NamedTuple):
    kind: str
    """One word, such as `missing`, `invented` or `broken`."""
    message: str


class Checker(Part, ABC):
    """Judges any text against its input. It knows no system, and is called from several threads."""

    judges_outputs: ClassVar[bool] = True
    """If not, a model that names it has no checker."""

    @property
    def reranks(self) -> bool:
        """Whether `reranked` may change a text. If so, `predict` pays for doubts too."""
        return False

    @property
    def guide(self) -> "Checker":
        """What a decoder may steer by. If that is only a part, the rest stays impartial."""
        return self

    def learn(self, rows: Sequence[Row], descriptions: Mapping[str, str], seed: int) -> None:
        """Learn from the training rows, and from what the corpus says of its names."""

    def foresee(self, pairs: Iterable[tuple[Any, str]]) -> None:
        """Told the inputs and texts that it is about to be asked of, to judge them in batches."""

    @abstractmethod
    def faults(self, input: Any, text: str) -> list[Fault]:
        """What is probably wrong with the text, each fault once."""

    def risk(self, input: Any, text: str) -> float:
        """About how many faults to expect. Losses and decoders do better if it is smooth."""
        return float(len(self.faults(input, text)))

    def doubted(self, input: Any, output: Output) -> Output:
        """The output, with its faults among its doubts."""
        found = (fault.message for fault in self.faults(input, output.text))
        return output._replace(doubts=(*output.doubts, *found))

    def reranked(
        self, model: Any, inputs: Sequence[Any], doubted: Sequence[Output]
    ) -> list[Output]:
        """An output to put first for each input, with its doubts, in place of the doubted one.

        `model` is the `Model` without its checker, from which to get variants.
        """
        return list(doubted)

    def save(self) -> Saved:
        return Saved({}, {})

    def load(self, saved: Saved) -> None:
        """Undo `save`. The file may come from a stranger: raise ValueError if it is unsound."""
