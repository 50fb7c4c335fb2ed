"""Runs a whole process and says what it used."""

import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

PROGRAM = Path(sys.executable).with_name("il-nlg")


class Usage(NamedTuple):
    cpu_seconds: float
    gigabytes: float
    printed: str


def run(*command: object, folder: Path | None = None) -> Usage:
    words = list(map(str, command))
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True, cwd=folder) as process:
        printed = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed")
    unit = 1 if sys.platform == "darwin" else 1024
    return Usage(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e9, printed)
