"""Decides what each free worker does next."""

import math
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Future, wait

import attrs

from il_nlg.core import Corpus, warn
from il_nlg.experiments.runner.execute.assessment import assess
from il_nlg.experiments.runner.execute.work import Goal, Task, unpack
from il_nlg.experiments.runner.execute.workers import Failure, Outcome, Workers, guarded
from il_nlg.experiments.runner.plan.runs import Run
from il_nlg.experiments.runner.plan.user_code import UserCode
from il_nlg.experiments.runner.store.records import RunResult


@attrs.define(eq=False)
class _Group:
    """Runs that are still to start, and the groundwork that they share."""

    waiting: list[list[Run]]
    """The runs of one list are tried on one training."""
    groundwork: bytes | None = None


@attrs.frozen
class _Job:
    group: _Group
    runs: Sequence[Run]
    """Empty while the group's groundwork is being prepared."""
    started: float = attrs.field(factory=time.monotonic)


class Schedule:
    """Prepares each groundwork once and a little ahead of need, and starts long runs first."""

    def __init__(self, runs: Sequence[Run], user_code: UserCode, scoring: bool) -> None:
        """With `scoring`, this process scores each run, while the worker that did it waits."""
        groups: dict[str, dict[str, list[Run]]] = {}
        # One fold after another, so that workers can keep its scoring caches.
        places = {fold: place for place, fold in enumerate(dict.fromkeys(r.fold for r in runs))}
        for run in sorted(runs, key=lambda run: places[run.fold]):
            key = run.fingerprint if run.seed is None else run.groundwork
            groups.setdefault(key, {}).setdefault(run.training, []).append(run)
        self._user_code, self._scoring = user_code, scoring
        self._waiting = [_Group(list(group.values())) for group in groups.values()]
        self._open: list[_Group] = []
        self._running: dict[Future[Outcome], _Job] = {}
        self._seconds: dict[str, float] = {}

    def execute(self, workers: Workers) -> Iterator[tuple[Run, RunResult | Failure]]:
        """Yields each run as it ends."""
        while self._waiting or self._open or self._running:
            count, threads = workers.capacity()
            while len(self._running) < count and (job := self._next(count, threads)):
                self._running[workers.submit(job[1])] = job[0]
            if not count and not self._running:
                time.sleep(1)
            done, _ = wait(self._running, timeout=1, return_when=FIRST_COMPLETED)
            # One at a time, so that the first worker does not wait for the second one's scores.
            if future := next((one for one in self._running if one in done), None):
                yield from self._finish(future, threads, workers)

    def _next(self, count: int, threads: int) -> tuple[_Job, Task] | None:
        preparing = [job.group for job in self._running.values() if not job.runs]
        while self._waiting and len(self._open) <= count:
            self._open.append(group := self._waiting.pop(0))
            if sum(map(len, group.waiting)) > 1:
                return _Job(group, ()), self._task(
                    group.waiting[0][:1], threads, None, "groundwork"
                )
        ready = [(runs, one) for one in self._open if one not in preparing for runs in one.waiting]
        if not ready:
            return None
        runs, group = max(ready, key=lambda pair: self._seconds.get(pair[0][0].arm, math.inf))
        group.waiting.remove(runs)
        if not group.waiting:
            self._open.remove(group)
        goal: Goal = "outputs" if self._scoring else "result"
        return _Job(group, runs), self._task(runs, threads, group.groundwork, goal)

    def _task(
        self, runs: Sequence[Run], threads: int, groundwork: bytes | None, goal: Goal
    ) -> Task:
        empty = attrs.evolve(runs[0].fold, corpus=Corpus("", "", {}))
        bare = [attrs.evolve(run, fold=empty) for run in runs]
        return Task(bare, runs[0].fold.packed, self._user_code, threads, groundwork, goal)

    def _finish(
        self, future: "Future[Outcome]", threads: int, workers: Workers
    ) -> Iterator[tuple[Run, RunResult | Failure]]:
        job, outcome = self._running.pop(future), _outcome(future, workers)
        for message in outcome.warnings:
            warn(message)
        failed = isinstance(outcome.value, Failure)
        if not job.runs:
            # If preparing failed, each run tries for itself: the fault may be one arm's alone.
            job.group.groundwork = None if failed else outcome.value
            return
        self._seconds[job.runs[0].arm] = time.monotonic() - job.started
        if not failed:
            values = outcome.value
        elif len(job.runs) == 1:
            values = [outcome.value]
        else:  # Likewise, if runs failed together, the fault may be one decoder's.
            values = []
        if left := job.runs[len(values) :]:
            job.group.waiting += [[run] for run in left]
            if job.group not in self._open:
                self._open.append(job.group)
        for run, value in zip(job.runs, values, strict=False):
            if self._scoring and not failed:
                corpus = unpack(run.fold.packed)  # A copy, whose caches are dropped in time.
                value = guarded(assess, run, corpus, value, threads)
            yield run, value


def _outcome(future: "Future[Outcome]", workers: Workers) -> Outcome:
    try:
        return future.result()
    except CancelledError:
        message = workers.explained("lost the workers; run the command again to resume")
        raise ConnectionError(message) from None
    except BrokenExecutor:
        return Outcome(Failure("its process crashed, or ran out of memory"), [])
    except Exception as error:
        message = workers.explained(" ".join(f"{type(error).__name__}: {error}".split()))
        return Outcome(Failure(message), [])
