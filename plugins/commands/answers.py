"""Answers the lines of `il-nlg generate`, many at a time."""

import itertools
import json
import math
import random
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from il_nlg.core import InputError, Model
from il_nlg.plugins.commands.lines import Line
from il_nlg.plugins.systems.generation import Generation, Sentence

SAMPLED_FROM = 8
SAMPLING_TEMPERATURE = 0.25
LINES_AT_ONCE = 256


class Answer(NamedTuple):
    place: str
    mr: str | None
    variants: Sequence[str] = ()
    doubts: Sequence[str] = ()
    error: str = ""

    def as_json(self) -> str:
        outcome = {"variants": self.variants, "doubts": self.doubts}
        record = {"mr": self.mr, "text": self.variants[0] if self.variants else None}
        return json.dumps(
            {**record, **({"error": self.error} if self.error else outcome)}, ensure_ascii=False
        )


class Answerer:
    def __init__(self, model: Model, count: int, raw: bool, seed: int | None) -> None:
        if not isinstance(model.system, Generation) and (count > 1 or seed is not None):
            raise InputError("--n-best and --sample need a model of the generation system")
        self._model, self._count, self._raw, self._seed = model, count, raw, seed
        self._numbers = itertools.count(1)

    def answer(self, lines: Sequence[Line]) -> Iterator[Answer]:
        for first in range(0, len(lines), LINES_AT_ONCE):
            answers, inputs = list[Answer](), {}
            for place, text in lines[first : first + LINES_AT_ONCE]:
                try:
                    if isinstance(text, InputError):
                        raise text
                    if text:
                        inputs[len(answers)] = self._model.read(text)
                    answers.append(Answer(place, text))
                except InputError as error:
                    answers.append(
                        Answer(place, None if text is error else str(text), error=str(error))
                    )
            for index, sentences in zip(inputs, self._write(list(inputs.values())), strict=True):
                chosen = self._drawn(sentences)[: self._count]
                answers[index] = answers[index]._replace(
                    variants=[one.raw if self._raw else one.text for one in chosen],
                    doubts=list(dict.fromkeys(doubt for one in chosen for doubt in one.doubts)),
                )
            yield from answers

    def _write(self, inputs: list[Any]) -> list[list[Sentence]]:
        model = self._model
        if not isinstance(model.system, Generation):
            return [[Sentence(text, text, 0.0, ())] for text in model.predict(inputs)]
        count = self._count if self._seed is None else max(self._count, SAMPLED_FROM)
        return model.system.write(model.policy, inputs, count)

    def _drawn(self, sentences: list[Sentence]) -> list[Sentence]:
        """In a random order that favours high scores (the Gumbel trick), keyed by seed and line."""
        if self._seed is None:
            return sentences
        draws = random.Random(f"{self._seed} {next(self._numbers)}")
        return sorted(
            sentences,
            key=lambda one: (
                math.log(draws.expovariate(1) + 1e-300) - one.score / SAMPLING_TEMPERATURE
            ),
        )
