"""Training that Ctrl-C ends early, rather than undoes."""

import contextlib
import signal
import sys
from typing import Any

from il_nlg.core import Corpus, Model, Progress, Settings, StopTraining, prepare, run_epochs


def train_until_stopped(
    corpus: Corpus, settings: Settings, seed: int, jobs: int, progress: Progress
) -> tuple[Model, bool]:
    """The latest model, and whether it is unfinished. A second Ctrl-C stops at once."""
    stoppable = settings.build("learner").stoppable
    stopped, model, handler = False, None, signal.getsignal(signal.SIGINT)

    def on_interrupt(*_: Any) -> None:
        nonlocal stopped
        stopped = True
        signal.signal(signal.SIGINT, handler)
        print("Stopping, to keep the model so far. Ctrl-C again drops it.", file=sys.stderr)

    def report(label: str, done: int, total: int) -> None:
        if stopped:
            raise StopTraining
        # Not before the first report: until then there is nothing to keep.
        if stoppable and handler is signal.default_int_handler:
            signal.signal(signal.SIGINT, on_interrupt)
        progress(label, done, total)

    try:
        groundwork = prepare(corpus, settings, seed, jobs, report)
        with contextlib.suppress(StopTraining):
            for checkpoint in run_epochs(groundwork, corpus, settings, seed, jobs, report):
                model = checkpoint.model
                if stopped:
                    break
    finally:
        if stoppable:
            signal.signal(signal.SIGINT, handler)
    if model is None:
        raise KeyboardInterrupt
    return model, stopped
