"""Best-first search, as in Dušek and Jurčíček (2015). A path's score is the sum of its actions'."""

import heapq

import attrs
import numpy as np

from il_nlg.core import (
    Array,
    Decoder,
    Policy,
    Ragged,
    Scorer,
    States,
    System,
    advance,
    option,
)
from il_nlg.plugins.kit import log_probabilities

Step = tuple[float, int, int, float]
"""Its negated priority, the row of the state that it starts from, its action, and its path's score.
A plain tuple, as the search makes millions."""


@attrs.define
class _Search:
    """The search for one input."""

    agenda: list[Step] = attrs.field(factory=list)
    closed: set[int] = attrs.field(factory=set)
    """The keys of the states that were expanded."""
    finished: list[tuple[float, int]] = attrs.field(factory=list)
    """The score and row of each finished state."""
    expansions: int = 0
    vain_expansions: int = 0
    """Those in a row that began below the best finished state."""
    scale: float = 0.0
    """The spread of the first actions' scores, which gives promise its unit."""


@attrs.frozen
class BestFirst(Decoder):
    """Always go on from the most promising state so far, and give the best finished ones."""

    patience: int = option(
        4, "End after so many expansions that are below the best output; 0 for never", minimum=0
    )
    most_expansions: int = option(
        50, "After so many, finish the best state greedily; 0 for no limit", minimum=0
    )
    promise: float = option(
        0.0, "The weight of the system's estimate of what is still to be gained", minimum=0
    )

    def search(
        self, system: System, policy: Policy, start: States, count: int
    ) -> tuple[States, Array]:
        """All inputs take their steps together, so that the policy scores them in one batch."""
        searches = [_Search() for _ in range(len(start))]
        reached, new, scores = start.copy(), searches, [0.0] * len(start)
        while new:
            rows = np.arange(len(reached) - len(new), len(reached))
            self._visit(system, policy, reached, rows, new, scores)
            new = [search for search in new if self._goes_on(search, count)]
            if steps := [heapq.heappop(search.agenda) for search in new]:
                _, origins, actions, scores = map(list, zip(*steps, strict=True))
                successors = reached[np.array(origins)].copy()
                advance(system, successors, np.array(actions, np.int32), known_legal=True)
                reached = States.join([reached, successors])
        best = [one for search in searches for one in heapq.nlargest(count, search.finished)]
        return reached[np.array([row for _, row in best], int)], np.array([s for s, _ in best])

    def _goes_on(self, search: _Search, count: int) -> bool:
        if not search.agenda:
            return False
        if search.finished and self._is_spent(search):
            return False
        return len(search.finished) < count or not 0 < self.patience <= search.vain_expansions

    def _is_spent(self, search: _Search) -> bool:
        return 0 < self.most_expansions <= search.expansions

    def _visit(
        self,
        system: System,
        policy: Policy,
        reached: States,
        rows: Array,
        searches: list[_Search],
        scores: list[float],
    ) -> None:
        """Note each search's new state as finished, or expand it unless it was met before."""
        finished = system.finished(reached[rows])
        for index in np.flatnonzero(finished).tolist():
            searches[index].finished.append((scores[index], int(rows[index])))
        going = np.flatnonzero(~finished)
        keys = policy.completion_keys(system, reached[rows[going]])
        fresh = []
        for index, key in zip(going.tolist(), rows[going] if keys is None else keys, strict=True):
            if key not in searches[index].closed or self._is_spent(searches[index]):
                searches[index].closed.add(key)
                fresh.append(index)
        if fresh:
            own = [searches[index] for index in fresh]
            self._expand(system, policy, reached, rows[fresh], own, np.array(scores)[fresh])

    def _expand(
        self,
        system: System,
        policy: Policy,
        reached: States,
        rows: Array,
        searches: list[_Search],
        scores: Array,
    ) -> None:
        states = reached[rows]
        legal = system.actions(states)
        gains = _gains(system, policy, states, legal)
        promise = system.promise(states) if self.promise else None
        for index, search in enumerate(searches):
            own = slice(legal.offsets[index], legal.offsets[index + 1])
            if not search.expansions:
                search.scale = float(gains[own].std())
            behind = search.finished and scores[index] < max(search.finished)[0]
            search.vain_expansions = search.vain_expansions + 1 if behind else 0
            search.expansions += 1
            totals = priorities = scores[index] + gains[own]
            if promise is not None:
                priorities = totals + self.promise * search.scale * promise[own]
            if self._is_spent(search) and not search.finished:  # From here on it is greedy.
                search.agenda.clear()
            origins = [int(rows[index])] * len(totals)
            columns = (-priorities).tolist(), origins, legal.values[own].tolist(), totals.tolist()
            for step in zip(*columns, strict=True):
                heapq.heappush(search.agenda, step)


def _gains(system: System, policy: Policy, states: States, legal: Ragged) -> Array:
    """Margins add up as they are. Any other scores are normalised in each state."""
    if isinstance(policy, Scorer) and policy.log_probabilities is False:
        return policy.checked_scores(system, states, legal).astype(np.float64)
    return log_probabilities(policy, system, states, legal).astype(np.float64)
