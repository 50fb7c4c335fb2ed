"""Runs a whole process and says what it used."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

PROGRAM = Path(sys.executable).with_name("il-nlg")


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    gigabytes: float
    printed: str


def run(*command: object, folder: Path | None = None) -> Usage:
    started, words = time.perf_counter(), list(map(str, command))
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True, cwd=folder) as process:
        printed = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed")
    unit = 1 if sys.platform == "darwin" else 1024
    seconds, cpu_seconds = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    return Usage(seconds, cpu_seconds, usage.ru_maxrss * unit / 1e9, printed)


def call(module: str, function: str, *arguments: object) -> Usage:
    """Call a benchmark's function in a new process, so that its peak memory is its own."""
    program = f"import {module} as m; print(m.{function}(*{arguments!r}))"
    return run(sys.executable, "-c", program)
