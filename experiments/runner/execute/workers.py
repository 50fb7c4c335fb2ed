"""Worker processes on this machine, and the guard around each task on any machine."""

import contextlib
import logging.handlers
import multiprocessing
import os
import signal
import sys
import threading
import traceback
import types
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from pathlib import Path
from typing import Any, Protocol, TypeVar

import attrs

from il_nlg.core import InputError, PluginError, get_registry
from il_nlg.experiments.runner.execute.compiling import COMPILER
from il_nlg.experiments.runner.execute.work import Task, perform
from il_nlg.experiments.runner.plan.runs import Run
from il_nlg.plugins.formats.console import printable

T = TypeVar("T")
THREAD_LIMITS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")
"""Without these, torch and BLAS would start a thread for every core in every worker."""


@attrs.frozen
class Failure:
    message: str
    trace: str = ""
    bad_input: bool = False


@attrs.frozen
class Outcome:
    value: Any
    """What `perform` returned, or a Failure."""
    warnings: list[str]


class Workers(Protocol):
    def capacity(self) -> tuple[int, int]:
        """How many tasks can run at once, and the threads that each may use."""

    def submit(self, task: Task) -> "Future[Outcome]": ...

    def explained(self, problem: str) -> str:
        """The message of a fault in the workers themselves, with its likely cause."""

    def close(self) -> None: ...


def attempt(task: Task, set_up: Callable[[Task], None]) -> Outcome:
    """Perform a task, and bring back its warnings and any error as plain values."""
    logger, heard = logging.getLogger("il_nlg"), logging.handlers.BufferingHandler(sys.maxsize)
    logger.addHandler(heard)

    def work() -> Any:
        set_up(task)
        return perform(task)

    try:
        value = guarded(work)
    finally:
        logger.removeHandler(heard)
    return Outcome(value, [record.getMessage() for record in heard.buffer])


def guarded(function: Callable[..., T], *arguments: Any) -> T | Failure:
    try:
        return function(*arguments)
    except (Exception, SystemExit) as error:
        kind = "" if isinstance(error, InputError | PluginError) else f"{type(error).__name__}: "
        message = printable(" ".join(f"{kind}{error}".split()))
        return Failure(message, traceback.format_exc(), isinstance(error, InputError))


@attrs.define
class _Worker:
    """Each process is a pool of its own, so that a crash takes no other run with it."""

    environment: Mapping[str, str]
    pool: ProcessPoolExecutor | None = None
    last: "Future[Outcome] | None" = None


class LocalWorkers:
    """A process for each core or, if a learner trains on GPUs, for each of those."""

    def __init__(self, cores: int, runs: Sequence[Run], compiler_lock: Path | None) -> None:
        gpus = _gpus(runs)
        self._count = min(cores, len(runs), len(gpus) or cores)
        self._threads, self._compiler_lock = cores // self._count, compiler_lock
        limits = dict.fromkeys(THREAD_LIMITS, str(self._threads)) | {"OPENBLAS_NUM_THREADS": "1"}
        devices = [{"CUDA_VISIBLE_DEVICES": gpu} for gpu in gpus] or [{}] * self._count
        self._workers = [_Worker({**limits, **device}) for device in devices[: self._count]]
        self._processes: set[multiprocessing.process.BaseProcess] = set()

    def capacity(self) -> tuple[int, int]:
        return self._count, self._threads

    def submit(self, task: Task) -> "Future[Outcome]":
        idle = [one for one in self._workers if not one.last or one.last.done()]
        worker = max(idle, key=lambda one: one.pool is not None)
        if worker.pool:
            with contextlib.suppress(BrokenExecutor):
                worker.last = worker.pool.submit(attempt, task, _load_user_code)
                return worker.last
        context, others = multiprocessing.get_context("spawn"), multiprocessing.active_children()
        worker.pool = ProcessPoolExecutor(1, context, _start, (self._compiler_lock,))
        with _spawning(worker.environment):
            worker.last = worker.pool.submit(attempt, task, _load_user_code)
        self._processes.update(set(multiprocessing.active_children()) - set(others))
        return worker.last

    def explained(self, problem: str) -> str:
        return problem

    def close(self) -> None:
        for process in self._processes:
            process.kill()
        for worker in self._workers:
            if worker.pool:
                worker.pool.shutdown()


def _gpus(runs: Sequence[Run]) -> list[str]:
    """The devices that the runs' learners would train on, as CUDA numbers them."""
    trained = (run.settings.choices["learner"] for run in runs if run.seed is not None)
    learners = {repr(choice): choice for choice in trained}.values()
    count = max((choice.build().gpus() for choice in learners), default=0)
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    return (visible.split(",") if visible else list(map(str, range(count))))[:count]


@contextlib.contextmanager
def _spawning(environment: Mapping[str, str]) -> Iterator[None]:
    """Processes started here get these variables, and don't run the user's script again.

    They never see Ctrl-C, not even while they import: it is for us to stop them.
    """
    before, main = {name: os.environ.get(name) for name in environment}, sys.modules["__main__"]
    if mask := getattr(signal, "pthread_sigmask", None):
        mask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        os.environ.update(environment)
        sys.modules["__main__"] = types.ModuleType("__main__")
        yield
    finally:
        sys.modules["__main__"] = main
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value
        if mask:
            mask(signal.SIG_UNBLOCK, [signal.SIGINT])


def _start(compiler_lock: Path | None) -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows has no signal masks.
    threading.Thread(target=end_with_parent, daemon=True).start()
    if compiler_lock:
        COMPILER.take_turns(compiler_lock)


def _load_user_code(task: Task) -> None:
    # Checked only until they are loaded: a later edit no longer reaches this process.
    loaded = {found.distribution for found in get_registry().components()}
    for path, source in task.user_code.files.items():
        if path not in loaded and Path(path).read_bytes() != source:
            raise PluginError(f"{path} changed after the experiment started")
    task.user_code.install()
