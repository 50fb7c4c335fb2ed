"""`il-nlg train` with the default preset: whole commands, once the kernels are compiled."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from il_nlg.experiments.benchmarks.processes import PROGRAM, run

RUNS = (("sf-hotel", 2), ("laptop", 2), ("e2e", 2), ("e2e", 1))


def measure() -> Iterator[tuple[str, str]]:
    with tempfile.TemporaryDirectory() as folder:
        run(PROGRAM, "train", "demo", "--out", Path(folder, "warm-up"), "--set", "epochs=1")
        seconds, models = {}, {}
        for data, jobs in RUNS:
            model = Path(folder, "model")
            usage = run(PROGRAM, "train", data, "--out", model, "--jobs", jobs)
            seconds[data, jobs], models[data, jobs] = usage.seconds, model.read_bytes()
            size = model.stat().st_size / 1e6
            yield (
                f"{data}, --jobs {jobs}",
                f"{usage.seconds:.0f} s, {usage.gigabytes:.2f} GB, model {size:.1f} MB",
            )
        same = "identical" if models["e2e", 1] == models["e2e", 2] else "DIFFERENT"
        yield (
            "e2e, two cores against one",
            f"{seconds['e2e', 1] / seconds['e2e', 2]:.2f} times as fast, {same} models",
        )
