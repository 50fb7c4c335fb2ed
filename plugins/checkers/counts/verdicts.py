"""The check itself: the faults of a text, and its risk."""

import math
import operator
import random
from collections.abc import Iterator, Mapping, Sequence

import cattrs
import numpy as np

from il_nlg.core import Array, Fault, Output, Row, Saved
from il_nlg.plugins.checkers.counts.hearing import Hearing
from il_nlg.plugins.checkers.counts.learning import learn_check
from il_nlg.plugins.checkers.counts.naming import Naming
from il_nlg.plugins.checkers.counts.questions import QUESTIONS
from il_nlg.plugins.checkers.counts.reading import MARKS, Reading, TextReader, split_beside
from il_nlg.plugins.checkers.counts.witnesses import Witnesses
from il_nlg.plugins.checkers.counts.word_counts import learn_neighbours
from il_nlg.plugins.nlg.mr.types import AnyMR, parts_of
from il_nlg.plugins.nlg.values import ValueKinds
from il_nlg.plugins.nlg.words import UNWORDED

MOST_ROWS = 8000
"""A larger corpus is sampled, to bound the time and the model file."""
SHARPNESS = 1.5
"""Of the risk's steps, so that many faint suspicions of a right text add up to little."""
LONG = math.log(1.6)
"""Beyond this excess of length, and with each repeated word, the risk grows without bound."""


class Checker:
    """Judges any text against its MR. It changes no state, so threads may share it."""

    def __init__(
        self, finder: TextReader, witnesses: Witnesses, scales: Mapping[str, Array]
    ) -> None:
        self._finder, self._witnesses = finder, witnesses
        self._scales = {name: scale.tolist() for name, scale in scales.items()}

    @classmethod
    def learn(
        cls, rows: Sequence[Row], kinds: ValueKinds, descriptions: Mapping[str, str], seed: int
    ) -> "Checker":
        """`descriptions` says in words what attributes mean, and may be empty."""
        sample = random.Random(seed).sample(list(rows), min(len(rows), MOST_ROWS))
        finder = TextReader(kinds, {})
        readings = [_read(finder, row.input, row.reference) for row in sample]
        finder = TextReader(kinds, learn_neighbours(readings))
        readings = [
            finder.read(one.parts, one.tokens)
            if any(" ".join(fact.value) in finder.neighbours for fact in one.facts)
            else one
            for one in readings
        ]
        return cls(finder, *learn_check(readings, finder, Naming.learn(descriptions), seed))

    def faults(self, input: AnyMR, text: str) -> list[Fault]:
        """What is probably wrong with the text, each fault once."""
        hearing = self._hear(input, text)
        if MARKS.issuperset(hearing.reading.words):
            return [Fault("missing", "the text is empty")]
        weighed = self._weighed(hearing, hearing.account.familiarity)
        return list(dict.fromkeys(fault for fault, odds in weighed if odds > 0))

    def doubted(self, input: AnyMR, output: Output) -> Output:
        """With its faults as doubts, unless it lists an item in brackets, which is no prose."""
        if any(doubt.startswith(UNWORDED) for doubt in output.doubts):
            return output
        found = (fault.message for fault in self.faults(input, output.text))
        return output._replace(doubts=(*output.doubts, *found))

    def risk(self, input: AnyMR, text: str) -> float:
        """About the expected number of faults: smooth, and near 0 for a right text."""
        hearing = self._hear(input, text)
        reading = hearing.reading
        if MARKS.issuperset(reading.words):
            return 2.0 + len(reading.facts) + len(reading.parts)
        # Unfamiliar wording excuses nothing here, or a learner would be paid for odd words.
        weighed = self._weighed(hearing, 0)
        faults = sum(1 + math.tanh(SHARPNESS * odds / 2) for _, odds in weighed) / 2
        repeated = sum(size for _, size in reading.repeats() if size > 2)
        return faults + 0.05 * repeated + 2 * max(hearing.excess - LONG, 0)

    def _hear(self, input: AnyMR, text: str) -> Hearing:
        return Hearing(self._witnesses, _read(self._finder, input, text))

    def _weighed(self, hearing: Hearing, familiarity: float) -> Iterator[tuple[Fault, float]]:
        for name, question in QUESTIONS.items():
            for one in question.ask(hearing):
                scale = self._scales[name][one.novel]
                odds = float(sum(map(operator.mul, scale, [*one.signs, familiarity])) + scale[-1])
                yield Fault(question.kind, one.message), odds

    def save(self) -> Saved:
        values, arrays = self._witnesses.save()
        neighbours = dict(self._finder.neighbours)
        return Saved({**values, "neighbours": neighbours, "scales": self._scales}, arrays)

    @classmethod
    def load(cls, saved: Saved, kinds: ValueKinds) -> "Checker":
        """Undo `save`. Raises ValueError if what was saved is unsound."""
        try:
            scales = {name: np.array(saved.values["scales"][name], float) for name in QUESTIONS}
            for name, scale in scales.items():
                if (
                    scale.shape != (2, len(QUESTIONS[name].prior) + 1)
                    or not np.isfinite(scale).all()
                ):
                    raise ValueError(f"no weights for the question {name!r}")
            neighbours = cattrs.structure(saved.values["neighbours"], dict[str, int])
            return cls(TextReader(kinds, neighbours), Witnesses.load(*saved), scales)
        except (LookupError, TypeError, ValueError, cattrs.BaseValidationError) as error:
            raise ValueError(f"the check is unsound: {error}") from None


def _read(finder: TextReader, input: AnyMR, text: str) -> Reading:
    return finder.read(parts := parts_of(input), split_beside(parts, text))
