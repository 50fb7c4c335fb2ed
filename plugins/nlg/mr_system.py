"""What all systems that put MRs into words have in common."""

from abc import abstractmethod
from collections.abc import Collection, Mapping, Sequence
from typing import Any, ClassVar

from il_nlg.core import Array, Corpus, System
from il_nlg.plugins.nlg.mr.syntax import format_mr
from il_nlg.plugins.nlg.mr.types import AnyMR
from il_nlg.plugins.nlg.protocol import subsets


class MrSystem(System):
    metrics: ClassVar[Sequence[str]] = ("bleu", "rouge", "nist", "err", "unjudged")
    parses_text = True

    @abstractmethod
    def attributes(self) -> set[str]:
        """Those that training had."""

    @abstractmethod
    def pin(self, mr: AnyMR, sentence: str, fixed: Collection[str] = ()) -> None:
        """Give this wording to every MR of this shape that has these values for `fixed`."""

    @abstractmethod
    def unpin(self, mr: AnyMR, fixed: Collection[str] = ()) -> None: ...

    @classmethod
    def show(cls, value: Any) -> str:
        return format_mr(value) if isinstance(value, AnyMR) else super().show(value)

    @classmethod
    def subsets(cls, corpus: Corpus, split: str) -> Mapping[str, Array]:
        return subsets.subsets(corpus, split)

    @classmethod
    def clusters(cls, corpus: Corpus, split: str) -> Array:
        return subsets.clusters(corpus, split)
