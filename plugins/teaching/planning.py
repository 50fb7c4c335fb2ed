"""Decides which inputs to ask about next."""

import functools
import itertools
from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Sequence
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
        return [Planned(self._mrs[one.position], one.serves) for one in choices]


class Planner:
    def __init__(self, traffic: Traffic, first: Collection[AnyMR]) -> None:
        """Among inputs that are worth the same, those in `first` are preferred."""
        self._traffic, self._pool = traffic, sorted(traffic.pool, key=lambda mr: mr not in first)
        self._all = _Candidates(self._pool)
        self.chooser = self._all.chooser

    def by_coverage(self, standing: Standing, count: int) -> list[Planned]:
        """The inputs whose answers would cover the most."""
        planned: list[Planned] = []
        for candidates, assumed in self._in_turn(standing, planned):
            pending = [*standing.pending, *assumed, *(one.mr for one in planned)]
            planned += candidates.choose(standing._replace(pending=pending), count - len(planned))
            if len(planned) == count:
                break
        return planned

    def _in_turn(
        self, standing: Standing, planned: Sequence[Planned]
    ) -> Iterator[tuple[_Candidates, Sequence[AnyMR]]]:
        """Where to look for questions, each time with the inputs to treat as answered."""
        passes = Counter(map(_shape, standing.passed))
        postponed = [mr for mr in standing.passed if passes[_shape(mr)] >= PASSES_TO_POSTPONE]
        if postponed:
            welcome = (mr for mr in self._pool if passes[_shape(mr)] < PASSES_TO_POSTPONE)
            yield _Candidates([*welcome, *postponed]), postponed
        yield self._all, ()
        held_out = (mr for mr in self._traffic.held_out if standing.wording.say(mr) is None)
        yield _Candidates([*held_out, *standing.pending, *(one.mr for one in planned)]), ()

    def for_drafts(self, standing: Standing, count: int) -> list[Planned]:
        """By coverage first, and then any input that is not approved: each one teaches a policy."""
        planned = [one for one in self.by_coverage(standing, count) if one.serves]
        taken = {*standing.answered, *standing.pending, *standing.passed}
        taken.update(one.mr for one in planned)
        inputs = dict.fromkeys([*self._traffic.pool, *self._traffic.held_out])
        others = (mr for mr in inputs if mr not in taken and standing.wording.say(mr) is None)
        return planned + [Planned(mr, 1) for mr in itertools.islice(others, count - len(planned))]


@functools.lru_cache(2**17)
def _shape(mr: AnyMR) -> Hashable:
    return tuple((act, frozenset(item.attribute for item in items)) for act, items in parts_of(mr))
