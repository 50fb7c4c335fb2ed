"""The user's inputs: those to choose questions from, and those set aside to measure on."""

import contextlib
import json
from collections import Counter
from collections.abc import Sequence

from il_nlg.core import InputError, stable_hash
from il_nlg.plugins.mr_files.input_files import GivenInput
from il_nlg.plugins.nlg import AnyMR, format_mr, parse_mr

HELD_OUT_SHARE, MAX_HELD_OUT = 0.2, 1000
_DRAWS = 1 << 20


class Traffic:
    def __init__(self, inputs: Sequence[GivenInput], from_table: bool) -> None:
        self._from_table = from_table
        self.given = {one.mr: one.given for one in reversed(inputs)}
        """How the file first has each MR."""
        self.mrs = [one.mr for one in inputs]
        held = _held_out(self.mrs)
        self.held_out = [self.mrs[index] for index in held]
        self.pool = [mr for index, mr in enumerate(self.mrs) if index not in held]
        self.only_held_out = set(self.held_out).difference(self.pool)

    def line(self, mr: AnyMR) -> str:
        """The MR in one line: as the file has it, if that reads the same by itself."""
        given = self.given.get(mr, "")
        if self._from_table and not isinstance(given, str):
            return format_mr(mr)
        line = given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)
        with contextlib.suppress(InputError):
            if line.isprintable() and parse_mr(line) == mr:
                return line
        return format_mr(mr)


def _held_out(mrs: Sequence[AnyMR]) -> dict[int, None]:
    """Indexes, drawn by content: no input joins them because the file grows or is sorted."""
    seen, draws = Counter[AnyMR](), []
    for index, mr in enumerate(mrs):
        seen[mr] += 1
        draws.append((stable_hash(f"{seen[mr]} {mr!r}") % _DRAWS, index))
    drawn = sorted(one for one in draws if one[0] < HELD_OUT_SHARE * _DRAWS)
    return dict.fromkeys(index for _, index in drawn[:MAX_HELD_OUT])
