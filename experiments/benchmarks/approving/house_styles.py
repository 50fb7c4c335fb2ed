"""What `il-nlg teach` gets approved from 50 rows and 250 answers, and how fast that is said."""

import csv
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from types import ModuleType

from il_nlg.core import Model, load
from il_nlg.experiments.benchmarks.approving import jobs
from il_nlg.experiments.benchmarks.approving.jobs import Example, examples
from il_nlg.experiments.benchmarks.processes import PROGRAM, run
from il_nlg.plugins.nlg.shapes import shape_of

COMMAND = (
    "teach rows.csv --approved rows.csv --inputs inputs.jsonl --answers answers.csv --out model "
    f"--budget {jobs.ANSWERS} --jobs 1"
)


def measure() -> Iterator[Sequence[str]]:
    yield "Job", "Shapes", "Approved", "Of those, wrong", "Wrong of all", "`teach`", "A text"
    for name, job in jobs.JOBS.items():
        with tempfile.TemporaryDirectory() as folder:
            yield name, *_figures(job, Path(folder))


def _figures(job: ModuleType, folder: Path) -> list[str]:
    random = Random(0)
    sizes = jobs.FIRST_ROWS, jobs.TRAFFIC, jobs.NEW_INPUTS, jobs.NEW_INPUTS
    first, traffic, new, timed = (examples(job, size, random) for size in sizes)
    with (folder / "rows.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("mr", "text"), *((one.line, one.text) for one in first)])
    (folder / "inputs.jsonl").write_text("\n".join(one.line for one in traffic), "utf-8")
    usage = run(PROGRAM, *COMMAND.split(), "--teacher", f"{job.__file__}:say", folder=folder)
    model = load(folder / "model")
    inputs, approved, approved_faulty, faulty = jobs.tally(model, new)
    return [
        f"{len({shape_of(one.mr) for one in traffic}):,}",
        f"{approved / inputs:.1%}",
        str(approved_faulty),
        f"{faulty / inputs:.1%}",
        f"{usage.cpu_seconds:.0f} s",
        f"{1e3 * _seconds_each(model, timed):.2f} ms",
    ]


def _seconds_each(model: Model, new: Sequence[Example]) -> float:
    """The mean over approved inputs that the model has not met, one to a call, with parsing."""
    times = []
    for one in new:
        started = time.process_time()
        if model.say([one.line])[0].approved:
            times.append(time.process_time() - started)
    return sum(times) / len(times)
