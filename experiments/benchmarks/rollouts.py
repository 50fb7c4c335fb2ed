"""One epoch of LOLS with learned roll-outs, as each shortcut is turned on. CPU time, one core."""

import time
from collections.abc import Iterator, Sequence

from il_nlg.core import configure, prepare, run_epochs, train

DATA = "sf-hotel"
EPOCH = {
    "preset": "paper",
    "epochs": 1,
    "strategy": {"schedule": "fixed", "expert_probability": 0, "correction": "off"},
}
SHORTCUTS = {
    "none": {"system.merge": False, "rollout.remember": False, "rollout.top_k": 0},
    "merged rows": {"rollout.remember": False, "rollout.top_k": 0},
    "and remembered completions": {"rollout.top_k": 0},
    "and the top five": {},
}


def measure() -> Iterator[Sequence[str]]:
    yield "Shortcuts", "CPU seconds", "Roll-outs"
    train("demo", {**EPOCH, "split.train_rows": 50}, jobs=1)  # Loads the compiled kernels.
    for name, changes in SHORTCUTS.items():
        (corpus,), settings = configure(DATA, EPOCH | changes)
        epochs = run_epochs(prepare(corpus, settings, 0), corpus, settings, 0)
        next(epochs)
        started = time.process_time()
        rollouts = next(epochs).rollouts
        yield name, f"{time.process_time() - started:.2f}", f"{rollouts:,}"
