"""What all systems that put MRs into words have in common."""

import itertools
from abc import abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from il_nlg.core import Array, Corpus, InputError, Output, System
from il_nlg.plugins.nlg.approved.pins import Pins
from il_nlg.plugins.nlg.approved.wording import Wording
from il_nlg.plugins.nlg.mr.syntax import format_mr
from il_nlg.plugins.nlg.mr.types import MR, Acts, AnyMR, Triples
from il_nlg.plugins.nlg.protocol import subsets


class _Said(NamedTuple):
    """An input, or a part of one, that needs no policy."""

    text: str
    approved: bool = True
    """If not, it is spliced from approved wording, and the checker judges it."""


class MrSystem(System):
    """It says what it can with pins and approved wording, and leaves the rest to its policy.

    A subclass sets `pins`, and has `save` and `load` call `saved_wording` and `load_wording`.
    """

    metrics: ClassVar[Sequence[str]] = ("bleu", "rouge", "nist", "err", "unjudged")
    parses_text = True
    pins: Pins | None = None
    wording: Wording | None = None

    @abstractmethod
    def attributes(self) -> set[str]:
        """Those that training had."""

    def policy_parts(self, input: AnyMR) -> Sequence[Any]:
        """Like `divide`, for what is left to the policy."""
        return [input]

    def policy_outputs(self, input: AnyMR, parts: Sequence[list[Output]]) -> list[Output]:
        """Like `assemble`, for what is left to the policy."""
        return joined(parts)

    def acts_in_order(self, input: AnyMR) -> Sequence[MR]:
        """The parts that may have a pin or an approved text of their own, in a text's order."""
        return input.acts if isinstance(input, Acts) else ()

    def pin(self, mr: AnyMR, sentence: str, fixed: Collection[str] = ()) -> None:
        """Give this wording to the MRs of this shape that it suits, with these `fixed` values."""
        self._own_pins().add(mr, sentence, fixed)

    def unpin(self, mr: AnyMR, fixed: Collection[str] = ()) -> None:
        self._own_pins().remove(mr, fixed)

    def approve(self, rows: Iterable[tuple[AnyMR, str]]) -> None:
        """Take these MRs and texts as all that a person vouches for, in place of any before."""
        self._own_pins()
        self.wording = Wording.of(rows)

    def _own_pins(self) -> Pins:
        if self.pins is None:
            raise InputError(f"the system {type(self).__name__} keeps no approved wording")
        return self.pins

    def saved_wording(self) -> dict[str, Any]:
        return {"approved": self.wording.save()} if self.wording else {}

    def load_wording(self, values: Mapping[str, Any]) -> None:
        self.wording = Wording.load(values["approved"]) if "approved" in values else None

    def known_attributes(self) -> set[str]:
        """Those that training or approved rows had."""
        return self.attributes() | (self.wording.attributes if self.wording else set())

    def approved_text(self, input: AnyMR) -> str | None:
        """The input's text, if it is wholly of wording that is known to suit it."""
        segments = self._segments(input)
        texts = [one.text for one in segments if isinstance(one, _Said) and one.approved]
        return " ".join(texts) if len(texts) == len(segments) else None

    def left_to_policy(self, input: AnyMR) -> list[AnyMR]:
        return [one for one in self._segments(input) if not isinstance(one, _Said)]

    def has_approved_wording(self, input: AnyMR) -> bool:
        segments = self._segments(input)
        return any(isinstance(one, _Said) and (one.approved or segments[1:]) for one in segments)

    def divide(self, input: AnyMR) -> Sequence[Any]:
        return [part for rest in self.left_to_policy(input) for part in self.policy_parts(rest)]

    def assemble(self, input: AnyMR, parts: Sequence[list[Output]]) -> list[Output]:
        decoded, outputs = iter(parts), []
        for one in self._segments(input):
            if isinstance(one, _Said):
                outputs.append([Output(one.text, one.text, 0.0, ())])
            else:
                own = list(itertools.islice(decoded, len(self.policy_parts(one))))
                outputs.append(self.policy_outputs(one, own))
        return joined(outputs)

    def _segments(self, input: AnyMR) -> list[_Said | AnyMR]:
        """What to say, in order. A pin comes before approved rows, and a whole before its parts."""
        if not (self.wording or (self.pins and self.pins.pieces)):
            return [input]
        if pinned := self._pinned(input):
            return [pinned]
        acts = self.acts_in_order(input)
        pinned_acts = list(map(self._pinned, acts))
        if self.wording and not any(pinned_acts) and (draft := self.wording.draft(input)):
            return [_Said(draft.text, draft.approved)]
        said = [one or self._said_alone(act) for one, act in zip(pinned_acts, acts, strict=True)]
        if not any(said):
            return [input]
        segments: list[_Said | AnyMR] = []
        for one, run in itertools.groupby(zip(said, acts, strict=True), lambda both: both[0]):
            rest = tuple(act for _, act in run)
            if one:
                segments += [one] * len(rest)
            else:
                segments += [Acts(rest)] if rest[1:] and not isinstance(input, Triples) else rest
        return segments

    def _pinned(self, input: AnyMR) -> _Said | None:
        text = self.pins and self.pins.sentence(input)
        return _Said(text) if text else None

    def _said_alone(self, act: MR) -> _Said | None:
        """Nothing vouches for an act's own text where it stands among others."""
        text = self.wording and self.wording.say(act)
        return _Said(text, approved=False) if text else None

    @classmethod
    def show(cls, value: Any) -> str:
        return format_mr(value) if isinstance(value, AnyMR) else super().show(value)

    @classmethod
    def subsets(cls, corpus: Corpus, split: str) -> Mapping[str, Array]:
        return subsets.subsets(corpus, split)

    @classmethod
    def clusters(cls, corpus: Corpus, split: str) -> Array:
        return subsets.clusters(corpus, split)


def joined(parts: Sequence[list[Output]], gap: str = " ") -> list[Output]:
    """The variants of a whole text, from those of its parts: the n-th takes the n-th of each."""
    if len(parts) == 1:
        return parts[0]
    return [
        Output(
            gap.join(one.text for one in chosen),
            " ".join(one.raw for one in chosen),
            sum(one.score for one in chosen) / len(chosen),
            tuple(dict.fromkeys(doubt for one in chosen for doubt in one.doubts)),
        )
        for number in range(max(map(len, parts)))
        for chosen in [[variants[number % len(variants)] for variants in parts]]
    ]
