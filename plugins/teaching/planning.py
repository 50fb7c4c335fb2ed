"""Decides which inputs to ask about next."""

import itertools
from collections import Counter
from collections.abc import Collection, Hashable, Sequence
from typing import NamedTuple

from il_nlg.plugins.nlg import AnyMR, parts_of
from il_nlg.plugins.nlg.approved import Chooser, Wording
from il_nlg.plugins.teaching.traffic import Traffic

PASSES_TO_POSTPONE = 2
"""One pass may be about a value. After this many for one shape, its inputs come last."""


class Planned(NamedTuple):
    mr: AnyMR
    serves: int


class Standing(NamedTuple):
    wording: Wording
    answered: Collection[AnyMR]
    """Never to be asked again."""
    pending: Collection[AnyMR]
    """Asked, but with no approved answer yet. Questions should complement these."""
    passed: Collection[AnyMR]


class _Candidates:
    def __init__(self, mrs: Sequence[AnyMR]) -> None:
        self._mrs, self.chooser = mrs, Chooser(mrs)
        self._indexes: dict[AnyMR, list[int]] = {}
        for index, mr in enumerate(mrs):
            self._indexes.setdefault(mr, []).append(index)

    def choose(self, standing: Standing, count: int) -> list[Planned]:
        asked = itertools.chain(standing.answered, standing.pending, standing.passed)
        skip = {index for mr in asked for index in self._indexes.get(mr, ())}
        pending = [self._indexes[mr][0] for mr in standing.pending if mr in self._indexes]
        choices = self.chooser.choose(standing.wording, count, skip=skip, pending=pending)
        return [Planned(self._mrs[one.index], one.serves) for one in choices]


class Planner:
    def __init__(self, traffic: Traffic, first: Collection[AnyMR]) -> None:
        """Among inputs that are worth the same, those in `first` are preferred."""
        self._traffic = traffic
        self._pool = _Candidates(sorted(traffic.pool, key=lambda mr: mr not in first))
        self.chooser = self._pool.chooser

    def by_coverage(self, standing: Standing, count: int) -> list[Planned]:
        """The inputs whose answers would cover the most. Held-out ones wait until none is left."""
        shapes = Counter(map(_shape, standing.passed))
        postponed = [mr for mr in standing.passed if shapes[_shape(mr)] >= PASSES_TO_POSTPONE]
        planned: list[Planned] = []
        for assumed in [postponed, []] if postponed else [[]]:
            for held_out in (False, True):
                pending = [*standing.pending, *assumed, *(one.mr for one in planned)]
                candidates = self._held_out(standing.wording, pending) if held_out else self._pool
                wanted = count - len(planned)
                planned += candidates.choose(standing._replace(pending=pending), wanted)
                if len(planned) == count:
                    return planned
        return planned

    def _held_out(self, wording: Wording, pending: Sequence[AnyMR]) -> _Candidates:
        unapproved = [mr for mr in self._traffic.held_out if wording.say(mr) is None]
        return _Candidates([*unapproved, *pending])

    def for_drafts(self, standing: Standing, count: int) -> list[Planned]:
        """By coverage first, and then any input that is not approved: each one teaches a policy."""
        planned = [one for one in self.by_coverage(standing, count) if one.serves]
        taken = {*standing.answered, *standing.pending, *standing.passed}
        taken.update(one.mr for one in planned)
        inputs = dict.fromkeys([*self._traffic.pool, *self._traffic.held_out])
        others = (mr for mr in inputs if mr not in taken and standing.wording.say(mr) is None)
        return planned + [Planned(mr, 1) for mr in itertools.islice(others, count - len(planned))]


def _shape(mr: AnyMR) -> Hashable:
    return tuple((act, frozenset(item.attribute for item in items)) for act, items in parts_of(mr))
