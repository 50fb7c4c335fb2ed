"""Distilling `pretrained` on dstc8-restaurants into students that see no text by a person.

The teacher answers each distinct MR of the training split, through `il-nlg teach`.
"""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from il_nlg.core import configure, load, open_corpus, score
from il_nlg.experiments.benchmarks.processes import PROGRAM, run
from il_nlg.plugins.nlg import format_mr

DATA = "dstc8-restaurants"
STUDENTS = {"best": (), "greedy": ("--set", "decoder.name=greedy")}
HEADER = "Model", "BLEU", "ERR", "ms for an MR", "Times as fast", "Start-up, s", "MB"


class Said(NamedTuple):
    texts: dict[Any, str]
    """By MR."""
    milliseconds: float
    """Of CPU time for each, with the model loaded. It includes finding the doubts."""


def measure() -> Iterator[tuple[str, ...]]:
    with tempfile.TemporaryDirectory() as folder:
        teacher = Path(folder, "teacher.model")
        one_thread = ("--jobs", 1, "--set", "learner.threads=1")
        run(PROGRAM, "train", DATA, "--preset", "pretrained", *one_thread, "--out", teacher)
        students = [distil(teacher, Path(folder), name) for name in STUDENTS]
        yield from table({path: say(path, "test") for path in (teacher, *students)}, "test")


def distil(teacher: Path, folder: Path, name: str) -> Path:
    """The students share one table of answers, so only the first has anything to ask."""
    mrs = [format_mr(row.input) for row in open_corpus(DATA).splits["train"]]
    (inputs := folder / "inputs.txt").write_text("\n".join(mrs), "utf-8")
    student = folder / f"{name}.model"
    files = ("--inputs", inputs, "--answers", folder / "answers.csv", "--out", student)
    run(PROGRAM, "teach", "--teacher", teacher, "--jobs", 1, *files, *STUDENTS[name])
    return student


def say(path: Path, split: str) -> Said:
    model, splits = load(path), open_corpus(DATA).splits
    model.write([row.input for row in splits["train"][:5]])  # Loads the kernels.
    mrs = list(dict.fromkeys(row.input for row in splits[split]))
    started = time.process_time()
    written = model.write(mrs)
    seconds = time.process_time() - started
    texts = {mr: outputs[0].text for mr, outputs in zip(mrs, written, strict=True)}
    return Said(texts, 1000 * seconds / len(mrs))


def table(models: dict[Path, Said], split: str) -> Iterator[tuple[str, ...]]:
    """The first model is the teacher."""
    (corpus,), settings = configure(DATA)
    teacher = next(iter(models.values()))
    yield HEADER
    for path, said in models.items():
        outputs = [said.texts[row.input] for row in corpus.splits[split]]
        totals = score(corpus, split, outputs, settings).totals()
        yield (
            path.stem,
            f"{totals['bleu']:.1f}",
            f"{totals['err']:.2f}",
            f"{said.milliseconds:.1f}",
            f"{teacher.milliseconds / said.milliseconds:.0f}",
            f"{_start_up(path, format_mr(corpus.splits[split][0].input)):.1f}",
            f"{path.stat().st_size / 1e6:.1f}",
        )


def _start_up(model: Path, mr: str) -> float:
    """The CPU seconds of the whole of `il-nlg generate`, for one MR."""
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "mr.txt")).write_text(mr, "utf-8")
        return run(PROGRAM, "generate", model, file).cpu_seconds
