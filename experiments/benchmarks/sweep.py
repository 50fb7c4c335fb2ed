"""How much faster a sweep runs on two cores than on one."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

DATA = "sf-hotel"


def measure() -> Iterator[tuple[str, str]]:
    """Whole commands, from start-up to the report, once the kernels are compiled."""
    _seconds("--data", "demo", "--set", "seeds=[0]", "--set", "epochs=1")
    one, two = (_seconds("--data", DATA, "--jobs", jobs) for jobs in ("1", "2"))
    yield f"ablation_decay on {DATA}, --jobs 1", f"{one:.0f} s"
    yield f"ablation_decay on {DATA}, --jobs 2", f"{two:.0f} s"
    yield "--jobs 2 against --jobs 1", f"{one / two:.2f} times as fast"


def _seconds(*arguments: str) -> float:
    program = Path(sys.executable).with_name("il-nlg")
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        command = [str(program), "run", "ablation_decay", "--out", folder, *arguments]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - started
