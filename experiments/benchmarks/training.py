"""`il-nlg train` with the default preset: whole commands, once the kernels are compiled."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from il_nlg.experiments.benchmarks.processes import PROGRAM, Usage, run


def measure() -> Iterator[tuple[str, str]]:
    timed("demo", 2)
    for data in ("sf-hotel", "laptop", "e2e"):
        usage, model = timed(data, 2)
        size = f"model {len(model) / 1e6:.1f} MB"
        yield f"{data}, two cores", f"{usage.seconds:.0f} s, {usage.gigabytes:.2f} GB, {size}"


def timed(data: str, jobs: int) -> tuple[Usage, bytes]:
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model")
        return run(PROGRAM, "train", data, "--out", model, "--jobs", jobs), model.read_bytes()
