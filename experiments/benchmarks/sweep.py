"""How much faster a sweep runs on two cores than on one."""

import tempfile
from collections.abc import Iterator

from il_nlg.experiments.benchmarks.processes import PROGRAM, run

EXPERIMENT, DATA = "compare_algorithms", "sf-hotel"


def measure() -> Iterator[tuple[str, str]]:
    """Whole commands, from start-up to the report, once the kernels are compiled."""
    _seconds("--data", "demo", "--set", "seeds=[0]", "--set", "epochs=1")
    one, two = (_seconds("--data", DATA, "--jobs", jobs) for jobs in ("1", "2"))
    yield f"{EXPERIMENT} on {DATA}, --jobs 1", f"{one:.0f} s"
    yield f"{EXPERIMENT} on {DATA}, --jobs 2", f"{two:.0f} s"
    yield "--jobs 2 against --jobs 1", f"{one / two:.2f} times as fast"


def _seconds(*arguments: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        return run(PROGRAM, "run", EXPERIMENT, "--out", folder, *arguments).seconds
