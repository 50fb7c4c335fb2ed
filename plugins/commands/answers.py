"""Answers the lines of `il-nlg generate`, many at a time."""

import itertools
import json
import math
import random
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import attrs

from il_nlg.core import InputError, Model, Output, get_registry
from il_nlg.plugins.commands.lines import Line
from il_nlg.plugins.kit import Beam
from il_nlg.plugins.nlg import MrSystem
from il_nlg.plugins.systems.generation import Generation

SAMPLED_FROM = 8
SAMPLING_TEMPERATURE = 0.25
LINES_AT_ONCE = 256
NOT_APPROVED = "no approved wording is known to suit this input"


class Answer(NamedTuple):
    place: str
    mr: str | None
    variants: Sequence[str] = ()
    doubts: Sequence[str] = ()
    error: str = ""
    approved: bool = False

    def as_json(self) -> str:
        outcome = {"error": self.error} if self.error else {"variants": self.variants}
        record = {"mr": self.mr, "text": self.variants[0] if self.variants else None}
        verdict = {"doubts": self.doubts, "approved": self.approved}
        return json.dumps({**record, **outcome, **verdict}, ensure_ascii=False)


@attrs.frozen
class Answerer:
    model: Model
    count: int
    raw: bool
    seed: int | None
    """If there is one, outputs are drawn at random."""
    strict: bool
    """Whether outputs with a doubt are held back."""
    approved_only: bool
    _numbers: Iterator[int] = attrs.field(init=False, factory=lambda: itertools.count(1))

    def __attrs_post_init__(self) -> None:
        has_variants = self.model.decoder or isinstance(self.model.system, Generation)
        if self._wanted > 1 and not has_variants:
            raise InputError("--n-best and --sample need a model that has a decoder")
        if self.approved_only and not isinstance(self.model.system, MrSystem):
            raise InputError("--approved needs a model that puts MRs into words")

    @property
    def _wanted(self) -> int:
        return self.count if self.seed is None else max(self.count, SAMPLED_FROM)

    def answer(self, lines: Sequence[Line]) -> Iterator[Answer]:
        for first in range(0, len(lines), LINES_AT_ONCE):
            read = [self._read(*line) for line in lines[first : first + LINES_AT_ONCE]]
            inputs = [input for _, input in read if input is not None]
            written = iter(self._write(inputs))
            for answer, input in read:
                yield answer if input is None else self._answered(answer, input, next(written))

    def _write(self, inputs: list[Any]) -> list[list[Output]]:
        model, system = self.model, self.model.system
        if not model.decoder and isinstance(system, Generation):
            return system.write(model.policy, inputs, self._wanted)  # A subclass decodes itself.
        is_greedy = type(model.decoder) is get_registry().find("decoder", "greedy").load()
        if is_greedy and self._wanted > 1:
            model = attrs.evolve(model, decoder=Beam())
        return model.write(inputs, self._wanted)

    def _read(self, place: str, text: str | InputError) -> tuple[Answer, Any]:
        """The answer so far, and the input if there is one to say."""
        if isinstance(text, InputError):
            return Answer(place, None, error=str(text)), None
        system = self.model.system
        try:
            if text and self.approved_only and not system.approved_text(system.parse(text)):
                return Answer(place, text, doubts=[self._why_not_approved(text)]), None
            return Answer(place, text), self.model.read(text) if text else None
        except InputError as error:
            return Answer(place, text, error=str(error)), None

    def _why_not_approved(self, text: str) -> str:
        """An unknown act is no error here, as one new kind of input must not stop the rest."""
        try:
            self.model.read(text)
        except InputError as error:
            return f"{NOT_APPROVED}: {error}"
        return NOT_APPROVED

    def _answered(self, answer: Answer, input: Any, outputs: list[Output]) -> Answer:
        drawn = self._drawn(outputs)
        chosen = [one for one in drawn if not (self.strict and one.doubts)][: self.count]
        doubts = (doubt for one in chosen or outputs[:1] for doubt in one.doubts)
        return answer._replace(
            variants=[one.raw if self.raw else one.text for one in chosen],
            doubts=list(dict.fromkeys(doubts)),
            approved=[one.text for one in chosen] == [self.model.system.approved_text(input)],
        )

    def _drawn(self, outputs: list[Output]) -> list[Output]:
        """In a random order that favours high scores (the Gumbel trick), keyed by seed and line."""
        if self.seed is None:
            return outputs
        draws = random.Random(f"{self.seed} {next(self._numbers)}")
        return sorted(
            outputs,
            key=lambda one: (
                math.log(draws.expovariate(1) + 1e-300) - one.score / SAMPLING_TEMPERATURE
            ),
        )
