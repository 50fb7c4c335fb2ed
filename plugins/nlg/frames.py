"""Delexicalised MRs and texts, and the aligners that relate them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from il_nlg.core import Part
from il_nlg.plugins.nlg.mr.types import DONT_CARE, NO, UNKNOWN, YES
from il_nlg.plugins.nlg.words import is_form_of, words_of

VERBATIM = "\0"
"""The value of a slot whose real value is filled in afterwards. No MR can hold it.

The name of the value's trait follows, if it has one that changes the words around it.
"""


class Slot(NamedTuple):
    """A delexicalised item. An MR without items gets one with no attribute, valued by its act."""

    attribute: str
    value: str
    """VERBATIM and any trait; or a folded constant, YES, NO, DONT_CARE, UNKNOWN or empty."""

    @property
    def verbatim(self) -> bool:
        return self.value[:1] == VERBATIM

    @property
    def constant(self) -> bool:
        special = self.value in (YES, NO, DONT_CARE, UNKNOWN, "")
        return bool(self.attribute) and not (special or self.verbatim)

    @property
    def placeholder(self) -> str:
        """The word that stands for a verbatim value. No text yields such a word."""
        return f"<{self}>" if self.verbatim else f"<{self.attribute}>"

    def suggests(self, word: str) -> bool:
        """Whether the word comes from a constant's value or, in other slots, from the attribute."""
        if self.constant:
            return any(
                is_form_of(part, own) or (len(part) > 3 and own.startswith(part))
                for part in words_of(word)
                for own in words_of(self.value)
            )
        return any(
            len(part) > 2 and part[: max(4, len(part) - 2)] in self.attribute
            for part in words_of(word)
        )

    def __str__(self) -> str:
        if not self.attribute:
            return f"the act {self.value}" if self.value else "the act"
        if self.verbatim:
            return self.attribute + (f" ({self.value[1:]})" if self.value[1:] else "")
        return "=".join(self) if self.value else self.attribute


def is_placeholder(word: str) -> bool:
    return word[0] == "<" and len(word) > 1


class Frame(NamedTuple):
    """A delexicalised MR."""

    act: str
    slots: tuple[Slot, ...]


class Pair(NamedTuple):
    """A delexicalised row, in lower case."""

    frame: Frame
    words: tuple[str, ...]
    gold: tuple[int, ...] | None = None
    """The corpus's own alignment, if it has one, in the form that `Aligner.align` returns."""
    names: tuple[Sequence[str], ...] = ()
    """For each slot, the words that are correlated with it in the corpus, the best first."""


def comes_with_its_acts(slot: Slot, pairs: Sequence[Pair]) -> bool:
    """Whether every row of its acts has the slot, so that its words can't be told from theirs."""
    acts = {pair.frame.act for pair in pairs if slot in pair.frame.slots}
    return all(slot in pair.frame.slots for pair in pairs if pair.frame.act in acts)


class Phrase(NamedTuple):
    slot: Slot
    words: tuple[str, ...]


class Aligner(Part, ABC):
    """Decides which words of a reference say which slot."""

    systems: ClassVar[Sequence[str]] = ("generation",)

    @abstractmethod
    def align(self, pairs: Sequence[Pair], seed: int) -> Sequence[Sequence[int]]:
        """For each word of each pair, an index into `pair.frame.slots`, or -1.

        A slot has one phrase: its run of words that holds its placeholder, or else its first.
        Other words join the phrase before them.
        """


def phrases_of(pair: Pair, labels: Sequence[int]) -> tuple[Phrase, ...]:
    """Cut the words into one phrase for each slot that has any."""
    slots, starts, run_start = pair.frame.slots, dict[int, int](), 0
    for position, (word, label) in enumerate(zip(pair.words, labels, strict=True)):
        if label != labels[run_start]:
            run_start = position
        if label >= 0 and (label not in starts or word == slots[label].placeholder):
            starts[label] = run_start
    order = sorted(starts, key=starts.__getitem__) or [0]
    cuts = [0, *(starts[label] for label in order[1:]), len(labels)]
    return tuple(
        Phrase(slots[label], pair.words[cuts[n] : cuts[n + 1]]) for n, label in enumerate(order)
    )
