"""Whole commands with the default preset on one core, once the kernels are compiled."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from il_nlg.core import open_corpus
from il_nlg.experiments.benchmarks.processes import PROGRAM, Usage, run
from il_nlg.plugins.nlg import format_mr

DATA = "sf-hotel"
REPEATS = 3


def measure() -> Iterator[Sequence[str]]:
    yield "Command", "CPU seconds", "Peak memory"
    mrs = list(dict.fromkeys(format_mr(row.input) for row in open_corpus(DATA).splits["test"]))
    with tempfile.TemporaryDirectory() as folder:
        model, one, every = Path(folder, "model"), Path(folder, "one"), Path(folder, "every")
        one.write_text(mrs[0], "utf-8")
        every.write_text("\n".join(mrs), "utf-8")
        run(PROGRAM, "train", "demo", "--out", model, "--set", "split.train_rows=50")
        usage = run(PROGRAM, "train", DATA, "--out", model, "--jobs", 1)
        yield f"train {DATA}", *_shown(usage)
        commands = {
            "generate, one MR": (PROGRAM, "generate", model, one),
            f"generate, {len(mrs)} MRs": (PROGRAM, "generate", model, every),
        }
        for name, command in commands.items():
            runs = (run(*command) for _ in range(REPEATS))
            yield name, *_shown(min(runs, key=lambda usage: usage.cpu_seconds))


def _shown(usage: Usage) -> tuple[str, str]:
    return f"{usage.cpu_seconds:.2f}", f"{usage.gigabytes:.2f} GB"
