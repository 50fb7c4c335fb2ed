"""Times training against Vowpal Wabbit's, each in a process of its own on one core."""

import json
import sys
from pathlib import Path
from typing import Any, NamedTuple

from il_nlg.experiments.benchmarks.processes import run

# Each program prints the CPU seconds of training alone. A warm-up loads our compiled kernels.
OUR_PROGRAM = """
import json, sys, time
from il_nlg.core import configure, train
data, settings, warm_up = json.loads(sys.argv[1])
(corpus,), _ = configure(data, settings)
if warm_up:
    train("demo-" + corpus.system, {**settings, "split.train_rows": 20}, jobs=1)
started = time.process_time()
train(corpus, settings, jobs=1).save("ours")
print(time.process_time() - started)
"""
THEIR_PROGRAM = """
import sys, time, vowpalwabbit
started = time.process_time()
vowpalwabbit.Workspace(sys.argv[1]).finish()
print(time.process_time() - started)
"""


class CpuSeconds(NamedTuple):
    training: float
    whole_process: float


def ours(folder: Path, data: str, settings: dict[str, Any], warm_up: bool = False) -> CpuSeconds:
    """Leaves the model `ours` in the folder."""
    return _timed(folder, OUR_PROGRAM, json.dumps([data, settings, warm_up]))


def theirs(folder: Path, arguments: str) -> CpuSeconds:
    return _timed(folder, THEIR_PROGRAM, arguments)


def row(label: str, mine: float, its: float) -> tuple[str, str, str]:
    return label, f"{mine:.2f}", f"{its:.2f}"


def _timed(folder: Path, program: str, argument: str) -> CpuSeconds:
    usage = run(sys.executable, "-c", program, argument, folder=folder)
    return CpuSeconds(float(usage.printed), usage.cpu_seconds)
