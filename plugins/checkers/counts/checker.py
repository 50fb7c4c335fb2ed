"""The checker `counts`."""

from collections.abc import Mapping, Sequence

import attrs
import cattrs.preconf.json

from il_nlg.core import Checker, Fault, InputError, Output, Row, Saved
from il_nlg.plugins.checkers.counts import verdicts
from il_nlg.plugins.nlg.mr.types import AnyMR, parts_of
from il_nlg.plugins.nlg.renderings import learn_renderings
from il_nlg.plugins.nlg.values import ValueKinds, find_lists, learn_joins_and_specials


@attrs.define(eq=False)
class Counts(Checker):
    """Finds lost, changed and invented facts, by counts over the training pairs."""

    _kinds: ValueKinds = attrs.field(init=False, repr=False)
    _check: verdicts.Checker = attrs.field(init=False, repr=False)

    def learn(self, rows: Sequence[Row], descriptions: Mapping[str, str], seed: int) -> None:
        if not all(isinstance(row.input, AnyMR) for row in rows):
            raise InputError("checker 'counts' is for texts of MRs, and these inputs are no MRs")
        single = [attrs.evolve(row, input=part) for row in rows for part in parts_of(row.input)]
        self._kinds = ValueKinds({}, find_lists(single), learn_renderings(rows))
        learn_joins_and_specials(self._kinds, single)
        self._check = verdicts.Checker.learn(rows, self._kinds, descriptions, seed)

    def faults(self, input: AnyMR, text: str) -> list[Fault]:
        return self._check.faults(input, text)

    def risk(self, input: AnyMR, text: str) -> float:
        return self._check.risk(input, text)

    def doubted(self, input: AnyMR, output: Output) -> Output:
        return self._check.doubted(input, output)

    def save(self) -> Saved:
        converter = cattrs.preconf.json.make_converter(unstruct_collection_overrides={set: sorted})
        values, arrays = self._check.save()
        return Saved({**values, "kinds": converter.unstructure(self._kinds)}, arrays)

    def load(self, saved: Saved) -> None:
        converter = cattrs.preconf.json.make_converter()
        self._kinds = converter.structure(saved.values["kinds"], ValueKinds)
        self._check = verdicts.Checker.load(saved, self._kinds)
