"""How long a writer waits for the page's questions, with 100,000 of the shop's inputs."""

import json
import statistics
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

from il_nlg.core import Teacher, Teaching
from il_nlg.experiments.benchmarks.approving import shop
from il_nlg.plugins.teachers.page.desk import Desk
from il_nlg.plugins.teaching import teach
from il_nlg.plugins.teaching.session import Session

INPUTS, ANSWERS = 100_000, 30


class Writer(Teacher):
    """Makes the calls that the page makes, and times those that a person would wait for."""

    approves = True

    def __init__(self) -> None:
        self.started = time.thread_time()
        self.waits: list[float] = []

    def teach(self, teaching: Teaching) -> None:
        assert isinstance(teaching, Session)
        desk = Desk(teaching)
        mr = desk.state()["question"]["mr"]
        self.waits.append(time.thread_time() - self.started)
        for _ in range(ANSWERS):
            desk.progress()  # The page calls this while the person reads.
            text, started = shop.say(json.loads(mr)), time.thread_time()
            mr = desk.answer(mr, text)["question"]["mr"]
            self.waits.append(time.thread_time() - started)


def measure() -> Iterator[Sequence[str]]:
    random = Random(0)
    with tempfile.TemporaryDirectory() as folder:
        inputs, answers, out = (Path(folder, name) for name in ("in.jsonl", "answers.csv", "model"))
        inputs.write_text("\n".join(json.dumps(shop.draw(random)) for _ in range(INPUTS)))
        writer = Writer()
        teach(inputs=inputs, answers=answers, out=out, teacher=writer, settings={"epochs": 0})
    first, *later = writer.waits
    yield "Inputs", "First question", f"Next {ANSWERS}, median", "Slowest"
    yield (
        f"{INPUTS:,}",
        f"{first:.0f} s",
        f"{statistics.median(later):.2f} s",
        f"{max(later):.2f} s",
    )
