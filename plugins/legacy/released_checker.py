"""The class that was released as `systems.generation.Checker`, before checkers were plugins."""

from collections.abc import Mapping, Sequence
from typing import Any

import cattrs.preconf.json

from il_nlg.core import Row, Saved
from il_nlg.plugins.checkers.counts import training
from il_nlg.plugins.checkers.counts.analysis import Learned
from il_nlg.plugins.checkers.counts.checker import Counts
from il_nlg.plugins.legacy.format_2.counts import upgraded
from il_nlg.plugins.nlg.values import ValueKinds


class Checker(Counts):
    """The checker `counts`, made by class methods that are told how values are written."""

    def __init__(self, finder: Any, witnesses: Any, scales: Any) -> None:
        self._learned = Learned(reader=finder, statistics=witnesses, tuning=scales)

    @classmethod
    def learn(  # type: ignore[override]
        cls, rows: Sequence[Row], kinds: ValueKinds, descriptions: Mapping[str, str], seed: int
    ) -> "Checker":
        return cls._of(training.learn(rows, kinds, seed))

    @classmethod
    def load(cls, saved: Saved, kinds: ValueKinds) -> "Checker":  # type: ignore[override]
        """Undo `save`, of this release or the last. Raises ValueError if it is unsound."""
        plain_kinds = cattrs.preconf.json.make_converter().unstructure(kinds)
        values, arrays = saved
        try:
            if "version" in values:
                values = {**values, "reader": {**values["reader"], "kinds": plain_kinds}}
            else:
                values = upgraded(Saved({**values, "kinds": plain_kinds}, arrays)).values
        except (LookupError, TypeError, AttributeError) as error:
            raise ValueError(f"the check is unsound: {error!r}") from None
        counts = Counts()
        counts.load(Saved(values, arrays))
        return cls._of(counts._learned)

    @classmethod
    def _of(cls, learned: Learned) -> "Checker":
        return cls(learned.reader, learned.statistics, learned.tuning)

    @classmethod
    def __subclasshook__(cls, other: type) -> Any:
        """A model's `system.checker` was an instance of this class, and still counts as one."""
        return True if cls is Checker and other is Counts else NotImplemented
