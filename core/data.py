"""Corpora, and the components that read, split and score them."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

import attrs

from il_nlg.core.arrays import Array
from il_nlg.core.options import Part
from il_nlg.core.settings import Settings


@attrs.frozen
class Row:
    """One input with one correct output. `repr(input)` must identify the input."""

    input: Any
    reference: Any
    origin: str = attrs.field(default="", eq=False)
    """Where the row was read, as `file:line`, for messages."""
    annotation: Any = None
    """Anything more that the corpus knows, such as a gold alignment."""
    group: str = ""
    """Rows of one group stay in one split. Empty means: rows with the same input."""


@attrs.frozen(eq=False)
class Corpus:
    """Rows under the split names `train`, `valid` and `test`; the last two may be absent."""

    name: str
    system: str
    splits: Mapping[str, Sequence[Row]]
    folds: int = 1
    """Above 1, the corpus is scored by cross-validation."""
    protocol: Any = None
    """What the task's metrics need to know of this corpus. Training never sees it."""
    notice: str = ""
    """Shown with every result, for instance that the data is synthetic."""
    descriptions: Mapping[str, str] = attrs.field(factory=dict)
    """What the names in its inputs mean, in words, where the corpus says."""
    cache: dict[Any, Any] = attrs.field(factory=dict, init=False, repr=False)
    """For metrics to keep what they derive from the corpus."""


class Source(Part, ABC):
    """A corpus that is known by name. Its kind is `corpus`."""

    system_option: ClassVar[str] = ""
    """If it can give rows to several systems: the option that the user's `system.name` sets."""

    @abstractmethod
    def load(self) -> Corpus: ...

    @classmethod
    def files(cls) -> Sequence[Path]:
        """Where the files that `load` downloads are kept, for `il-nlg data list` and `get`."""
        return ()


class Reader(Part, ABC):
    """Reads a file or folder of some format."""

    system_option: ClassVar[str] = ""
    """If it can give rows to several systems: the option that the user's `system.name` sets."""

    @classmethod
    @abstractmethod
    def accepts(cls, path: Path) -> bool: ...

    @abstractmethod
    def read(self, path: Path) -> Corpus: ...


class Split(Part, ABC):
    """Decides which rows train, validate and test."""

    @abstractmethod
    def apply(self, corpus: Corpus) -> Sequence[Corpus]:
        """One corpus for each fold."""


class Metric(Part, ABC):
    """A score that is a function of sums over rows, which makes resampling cheap."""

    lower_is_better: ClassVar[bool] = False
    judges_outputs: ClassVar[bool] = True
    """False for a figure that describes the scoring, and that better outputs don't improve."""
    bounds: ClassVar[tuple[float | None, float | None]] = (None, None)
    """The lowest and highest possible score, at which reports cut off their intervals."""

    @abstractmethod
    def statistics(self, corpus: Corpus, split: str, outputs: Sequence[str]) -> Array:
        """A line of numbers for each row of the split, given an output for each."""

    @abstractmethod
    def total(self, sums: Array) -> float:
        """The score for a sum of such lines."""

    def signature(self, corpus: Corpus) -> str:
        """Whatever a reader needs to tell whether two scores can be compared."""
        return ""

    def faults(self, corpus: Corpus, split: str, outputs: Sequence[str]) -> list[list[str]]:
        """What is wrong with each output, in words, if this metric can tell."""
        return [[] for _ in outputs]

    def wrong_words(
        self, corpus: Corpus, split: str, outputs: Sequence[str]
    ) -> list[list[int]] | None:
        """If an output has a token for each word of its input: the wrong ones, counted from 0."""
        return None


class Baseline(Part, ABC):
    """Gives outputs without imitation learning, to stand beside the strategies."""

    tables: ClassVar[Sequence[str]] = ()
    """The tables of settings that `outputs_with` reads."""

    @abstractmethod
    def outputs(self, corpus: Corpus, split: str) -> Sequence[str] | None:
        """An output for each row of the split, or None if it has none for this split."""

    def outputs_with(self, corpus: Corpus, split: str, settings: Settings) -> Sequence[str] | None:
        """Override this too if the outputs depend on the settings of other components."""
        return self.outputs(corpus, split)
