"""A budget is for one run, and a run that was cut off goes on with what it had left."""

import contextlib
import json
from pathlib import Path

from il_nlg.core import write_atomically


class Budget:
    def __init__(self, answers: Path, budget: int | None, settled: int) -> None:
        """`settled` counts the questions that earlier runs have had answered or passed."""
        self._note, self.left = answers.with_name(f".{answers.name}.unfinished"), budget
        if budget is None:
            return
        with contextlib.suppress(OSError, ValueError, TypeError, KeyError):
            earlier = json.loads(self._note.read_bytes())
            if earlier["budget"] == budget and earlier["settled"] <= settled:
                self.left = max(budget - (settled - earlier["settled"]), 0)
                return
        write_atomically(self._note, json.dumps({"budget": budget, "settled": settled}).encode())

    def close(self) -> None:
        self._note.unlink(missing_ok=True)
