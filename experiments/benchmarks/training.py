"""`il-nlg train` with the default preset: whole commands, once the kernels are compiled."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from il_nlg.experiments.benchmarks.processes import PROGRAM, Usage, run


def measure() -> Iterator[tuple[str, str]]:
    timed("demo", 2)
    for data in ("sf-hotel", "laptop", "e2e"):
        two, model = timed(data, 2)
        size = f"model {len(model) / 1e6:.1f} MB"
        yield f"{data}, two cores", f"{two.seconds:.0f} s, {two.gigabytes:.2f} GB, {size}"
    one, again = timed(data, 1)
    yield (
        f"{data}, one core",
        f"{one.seconds:.0f} s: two are {one.seconds / two.seconds:.2f} times as fast",
    )
    yield "the models from one core and from two", "identical" if model == again else "DIFFERENT"


def timed(data: str, jobs: int) -> tuple[Usage, bytes]:
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model")
        return run(PROGRAM, "train", data, "--out", model, "--jobs", jobs), model.read_bytes()
