"""How long a writer waits for the page's questions, by the clock, with 100,000 inputs."""

import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import requests

from il_nlg.experiments.benchmarks.approving import shop
from il_nlg.experiments.benchmarks.processes import PROGRAM

INPUTS, ANSWERS = 100_000, 20
COMMAND = PROGRAM, "teach", "--inputs", "inputs.jsonl", "--answers", "answers.csv", "--out", "model"


def measure() -> Iterator[Sequence[str]]:
    random = Random(0)
    with tempfile.TemporaryDirectory() as folder:
        lines = (json.dumps(shop.draw(random)) for _ in range(INPUTS))
        Path(folder, "inputs.jsonl").write_text("\n".join(lines))
        with subprocess.Popen(COMMAND, cwd=folder, stderr=subprocess.PIPE, text=True) as process:
            try:
                first, *later = _waits(process)
            finally:
                process.kill()
    yield "Inputs", "First question", f"Next {ANSWERS}, median", "Slowest"
    yield f"{INPUTS:,}", f"{first:.0f} s", *(f"{f(later):.2f} s" for f in (statistics.median, max))


def _waits(process: subprocess.Popen[str]) -> Iterator[float]:
    """Makes the calls that the page makes."""
    started, http = time.perf_counter(), requests.Session()
    http.trust_env = False
    api = next(line for line in process.stderr or () if "http://" in line).split()[-1] + "api/"
    mr = http.post(api + "state", json={}).json()["question"]["mr"]
    yield time.perf_counter() - started
    for _ in range(ANSWERS):
        http.post(api + "progress", json={})  # While the person reads.
        answer, started = {"mr": mr, "text": shop.say(json.loads(mr))}, time.perf_counter()
        mr = http.post(api + "answer", json=answer).json()["question"]["mr"]
        yield time.perf_counter() - started
