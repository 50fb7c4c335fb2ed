"""The checker `counts`: a text's faults and risk, and what a model file holds of it."""

import math
from collections.abc import Iterator, Mapping, Sequence

import attrs
import cattrs.preconf.json
import numpy as np

from il_nlg.core import Array, Checker, Fault, InputError, Output, Row, Saved
from il_nlg.plugins.checkers.counts import training
from il_nlg.plugins.checkers.counts.analysis import Analysis, Learned
from il_nlg.plugins.checkers.counts.detectors import DETECTORS, weighed
from il_nlg.plugins.checkers.counts.repetition import repeated_runs
from il_nlg.plugins.checkers.counts.tuning import VERSION
from il_nlg.plugins.nlg.mr.types import AnyMR, parts_of
from il_nlg.plugins.nlg.rendering_choice import learn_renderings
from il_nlg.plugins.nlg.renderings import is_impossible_date, is_impossible_time
from il_nlg.plugins.nlg.values import ValueKinds, find_lists, learn_joins_and_specials
from il_nlg.plugins.nlg.words import UNWORDED

EMPTY_TEXT_RISK = 2.0
"""Beside one fault for each act and each item."""
LONG_REPETITION = 3
"""A run of so many repeated words adds to the risk, however usual it is."""


@attrs.define(eq=False)
class Counts(Checker):
    """Finds lost, changed and invented facts, by counts over the training pairs."""

    _learned: Learned = attrs.field(init=False, repr=False)

    def learn(self, rows: Sequence[Row], descriptions: Mapping[str, str], seed: int) -> None:
        if not all(isinstance(row.input, AnyMR) for row in rows):
            raise InputError("checker 'counts' is for texts of MRs, and these inputs are no MRs")
        single = [attrs.evolve(row, input=part) for row in rows for part in parts_of(row.input)]
        kinds = ValueKinds({}, find_lists(single), learn_renderings(rows))
        learn_joins_and_specials(kinds, single)
        self._learned = training.learn(rows, kinds, seed)

    def faults(self, input: AnyMR, text: str) -> list[Fault]:
        found = (fault for faults in self.findings(input, text).values() for fault in faults)
        return list(dict.fromkeys(found))

    def findings(self, input: AnyMR, text: str) -> dict[str, list[Fault]]:
        """The faults, by the name of what found them."""
        analysis = self._analysis(input, text)
        if analysis.reading.is_empty:
            return {"empty": [Fault("missing", "the text is empty")]}
        found = {"impossible": list(self._impossible_values(input))}
        for name in DETECTORS:
            found[name] = [fault for fault, odds in weighed(name, analysis) if odds > 0]
        return found

    def risk(self, input: AnyMR, text: str) -> float:
        """Smooth, and near 0 for a right text. It has no bound for a text that runs on."""
        analysis, tuning = self._analysis(input, text), self._learned.tuning
        reading = analysis.reading
        if reading.is_empty:
            return EMPTY_TEXT_RISK + len(reading.facts) + len(reading.parts)
        # New wording excuses nothing here, or a learner would be paid for odd words.
        suspects = (one for name in DETECTORS for one in weighed(name, analysis, excusing=False))
        expected = sum(logistic(tuning.sharpness * odds) for _, odds in suspects)
        repeated = sum(len(run) for run in repeated_runs(reading) if len(run) >= LONG_REPETITION)
        too_long = max(analysis.alignment.excess_length - math.log(tuning.long_text), 0)
        return expected + tuning.repetition_risk * repeated + tuning.length_risk * too_long

    def doubted(self, input: AnyMR, output: Output) -> Output:
        """An output that lists an item in brackets is no prose, and has its doubt already."""
        if any(doubt.startswith(UNWORDED) for doubt in output.doubts):
            return output
        return super().doubted(input, output)

    def _impossible_values(self, input: AnyMR) -> Iterator[Fault]:
        """No text of such an MR can be right, however faithfully it copies the value."""
        for attribute, value in (item for part in parts_of(input) for item in part.items):
            renderings = self._learned.reader.kinds.renderings.get(attribute, ())
            if is_impossible_date(value):
                yield Fault("impossible", f"{attribute}={value} is no date of the calendar")
            # 25:10 may be a duration, unless the attribute is written as a time of day.
            elif is_impossible_time(value) and any(one.kind == "time" for one in renderings):
                yield Fault("impossible", f"{attribute}={value} is no time of day")

    def _analysis(self, input: AnyMR, text: str) -> Analysis:
        reading = self._learned.reader.read(parts_of(input), text)
        return Analysis(reading, self._learned.statistics, self._learned.tuning)

    def save(self) -> Saved:
        arrays: dict[str, Array] = {}

        def set_aside(array: Array) -> str:
            arrays[name := f"array {len(arrays)}"] = array
            return name

        converter = cattrs.preconf.json.make_converter(unstruct_collection_overrides={set: sorted})
        converter.register_unstructure_hook_func(lambda wanted: wanted is Array, set_aside)
        return Saved({"version": VERSION, **converter.unstructure(self._learned)}, arrays)

    def load(self, saved: Saved) -> None:
        if (version := saved.values.get("version")) != VERSION:
            raise InputError(
                f"the checker 'counts' has version {version!r} in this model, and {VERSION} in "
                "this release: upgrade il-nlg"
            )
        if not all(one.ndim == 1 and np.isfinite(one).all() for one in saved.arrays.values()):
            raise ValueError("the checker has an array that is not a list of numbers")
        converter = cattrs.preconf.json.make_converter(detailed_validation=False)
        converter.register_structure_hook_func(
            lambda wanted: wanted is Array, lambda name, _: saved.arrays[name]
        )
        try:
            self._learned = converter.structure(saved.values, Learned)
        except (LookupError, TypeError, AttributeError, ValueError) as error:
            raise ValueError(f"the checker's tables are unsound: {error!r}") from None


def logistic(log_odds: float) -> float:
    """Written with tanh, which can't overflow."""
    return (1 + math.tanh(log_odds / 2)) / 2
