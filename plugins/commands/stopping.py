"""Training that Ctrl-C ends early, rather than undoes."""

import contextlib
import signal
import sys
import threading
from typing import Any

from il_nlg.core import Corpus, Model, Progress, Settings, StopTraining, prepare, run_epochs, warn


def train_until_stopped(
    corpus: Corpus, settings: Settings, seed: int, jobs: int, progress: Progress
) -> tuple[Model, bool]:
    """The latest model, and whether it is unfinished. A second Ctrl-C stops at once.

    Raises KeyboardInterrupt if there is no policy yet.
    """
    with contextlib.closing(_Interrupts(progress)) as interrupts:
        # A learner that can't stop midway finishes its clone, or there would be nothing to keep.
        report = interrupts.report if settings.build("learner").stoppable else interrupts.show
        groundwork = prepare(corpus, settings, seed, jobs, report)
        interrupts.listen()
        for checkpoint in run_epochs(groundwork, corpus, settings, seed, jobs, interrupts.report):
            if interrupts.heard:
                return checkpoint.model, True
    if checkpoint.note:
        warn(checkpoint.note)
    return checkpoint.model, False


class _Interrupts:
    """Turns the first Ctrl-C into StopTraining, at the next report of progress."""

    def __init__(self, progress: Progress) -> None:
        self.heard = False
        self._progress = progress

    def listen(self) -> None:
        """Only the main thread may set a handler, and one that the caller has set must stay."""
        untouched = signal.getsignal(signal.SIGINT) is signal.default_int_handler
        if untouched and not self.heard and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGINT, self._hear)

    def report(self, label: str, done: int, total: int) -> None:
        if self.heard:
            raise StopTraining
        self.show(label, done, total)

    def show(self, label: str, done: int, total: int) -> None:
        self.listen()  # Before the first report there is nothing to keep.
        self._progress(label, done, total)

    def close(self) -> None:
        if signal.getsignal(signal.SIGINT) == self._hear:
            signal.signal(signal.SIGINT, signal.default_int_handler)

    def _hear(self, *_: Any) -> None:
        self.heard = True
        self.close()
        print("Stopping, to keep the model so far. Ctrl-C again drops it.", file=sys.stderr)
