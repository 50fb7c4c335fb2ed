"""Generating with a loaded model on one core, and starting the program."""

import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from il_nlg.core import load, open_corpus, train
from il_nlg.experiments.benchmarks.processes import PROGRAM, run

REPEATS = 7


def measure() -> Iterator[tuple[str, str]]:
    laptop = open_corpus("laptop")
    mrs = list(dict.fromkeys(row.input for row in laptop.splits["test"]))
    with tempfile.TemporaryDirectory() as folder:
        path, line = Path(folder, "model"), Path(folder, "mr.txt")
        for preset, decoder in (("paper", "greedy"), ("best", "beam")):
            train(laptop, {"preset": preset, "epochs": 1}).save(path)
            model = load(path)
            model.generate(mrs[:10])
            started = time.process_time()
            model.generate(mrs)
            rate = len(mrs) / (time.process_time() - started)
            yield f"laptop, {preset} ({decoder}): distinct MRs a second", f"{rate:,.0f}"
        hotel = open_corpus("sf-hotel")
        model = train(hotel)
        model.save(path)
        line.write_text(model.system.show(hotel.splits["test"][0].input))
        commands = {
            "import numpy": (sys.executable, "-c", "import numpy"),
            "il-nlg --help": (PROGRAM, "--help"),
            "il-nlg generate, one MR, sf-hotel": (PROGRAM, "generate", path, line),
        }
        rounds = [
            {name: run(*one).seconds for name, one in commands.items()} for _ in range(REPEATS)
        ]
        fastest = {name: min(times[name] for times in rounds) for name in commands}
        for name, seconds in fastest.items():
            yield (
                name,
                f"{seconds:.2f} s, {seconds / fastest['import numpy']:.1f} times numpy's import",
            )
