"""A budget is for one run, and a run that was cut off goes on with what it had left."""

import contextlib
import json
from pathlib import Path

from il_nlg.core import write_atomically


def start_budget(answers: Path, budget: int, settled: int) -> int:
    """How many questions may be asked. `settled` counts those answered or passed in any run."""
    with contextlib.suppress(OSError, ValueError, TypeError, KeyError):
        earlier = json.loads(_note(answers).read_bytes())
        if earlier["budget"] == budget and earlier["settled"] <= settled:
            return max(budget - (settled - earlier["settled"]), 0)
    write_atomically(_note(answers), json.dumps({"budget": budget, "settled": settled}).encode())
    return budget


def end_budget(answers: Path) -> None:
    _note(answers).unlink(missing_ok=True)


def _note(answers: Path) -> Path:
    return answers.with_name(f".{answers.name}.unfinished")
