"""What `teach` gets approved from 50 rows and 250 answers, and how fast such a text is said."""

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
from il_nlg.plugins.teaching import teach


def measure(names: Sequence[str] = tuple(jobs.JOBS), seed: int = 0) -> Iterator[tuple[str, str]]:
    for name in names:
        job, random = jobs.JOBS[name], Random(seed)
        with tempfile.TemporaryDirectory() as folder:
            model = _taught(job, random, Path(folder))
        new = examples(job, jobs.NEW_INPUTS, random)
        inputs, approved, approved_faulty, faulty = jobs.tally(model, new)
        yield f"{name}: new inputs approved", f"{approved / inputs:.1%} of {inputs:,}"
        yield f"{name}: approved texts that differ from the house style", str(approved_faulty)
        yield f"{name}: all texts that differ", f"{faulty / inputs:.2%}"
        seconds = _seconds_each(model, examples(job, jobs.NEW_INPUTS, random))
        yield f"{name}: an approved text from a JSON line, one to a call", f"{1e3 * seconds:.2f} ms"


def _taught(job: ModuleType, random: Random, folder: Path) -> Model:
    rows, inputs, model = folder / "rows.csv", folder / "inputs.jsonl", folder / "model"
    with rows.open("w", encoding="utf-8", newline="") as file:
        first = examples(job, jobs.FIRST_ROWS, random)
        csv.writer(file).writerows([("mr", "text"), *((one.line, one.text) for one in first)])
    lines = (one.line for one in examples(job, jobs.TRAFFIC, random))
    inputs.write_text("\n".join(lines), encoding="utf-8")
    teach(
        rows,
        approved=[rows],
        inputs=inputs,
        answers=folder / "answers.csv",
        teacher=f"{job.__file__}:say",
        budget=jobs.ANSWERS,
        out=model,
        jobs=1,
    )
    return load(model)


def _seconds_each(model: Model, new: Sequence[Example]) -> float:
    """The mean over inputs that the model has not met, with parsing. The others are left out."""
    times = []
    for one in new:
        started = time.process_time()
        if model.say([one.line])[0].approved:
            times.append(time.process_time() - started)
    return sum(times) / len(times)
