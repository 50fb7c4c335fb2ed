"""How much faster a sweep runs on two cores than on one."""

import statistics
import tempfile
from collections.abc import Iterator

from il_nlg.experiments.benchmarks.processes import PROGRAM, run

EXPERIMENT, DATA = "compare_algorithms", "sf-hotel"
REPEATS = 3


def measure() -> Iterator[tuple[str, str]]:
    """Whole commands, from start-up to the report, once the kernels are compiled."""
    _seconds("--data", "demo", "--set", "seeds=[0]", "--set", "epochs=1")
    rounds = [[_seconds("--data", DATA, "--jobs", jobs) for jobs in "12"] for _ in range(REPEATS)]
    for one, two in rounds:
        yield f"{EXPERIMENT} on {DATA}, --jobs 1 and 2", f"{one:.1f} s and {two:.1f} s"
    ratio = statistics.median(one / two for one, two in rounds)
    yield "--jobs 2 against --jobs 1, the median", f"{ratio:.2f} times as fast"


def _seconds(*arguments: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        return run(PROGRAM, "run", EXPERIMENT, "--out", folder, *arguments).seconds
