"""A table of the report, and how it is set in Markdown."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import attrs

CODE = "\0"
"""Stands on both sides of code in prose. Users' text can hold a backtick, but not this."""
MINUS = "\N{MINUS SIGN}"
CUT_OFF = "An interval in brackets is cut off where the possible values end."


def code(text: str) -> str:
    return f"{CODE}{text}{CODE}"


def from_backticks(message: str) -> str:
    """Prose, from a notice or error that marks its code with backticks."""
    return re.sub(r"`([^`]+)`", lambda found: code(found[1]), message.replace(CODE, ""))


def set_prose(prose: str, plain: Callable[[str], str], as_code: Callable[[str], str]) -> str:
    parts = enumerate(prose.split(CODE))
    return "".join(as_code(part) if number % 2 else plain(part) for number, part in parts)


class Cell(NamedTuple):
    text: str = ""
    interval: str = ""
    """As `± 0.25`, or by its ends in brackets."""
    strong: bool = False
    shade: float = 0.0
    """From 0 for the worst score of a grid to 1 for the best. Only the page shows it."""


class Heading(NamedTuple):
    text: str
    meaning: str = ""
    """In plain words, for the page."""
    side: str = "r"


@attrs.frozen
class ReportTable:
    name: str
    title: str
    caption: str
    header: Sequence[Heading]
    rows: Sequence[Sequence[Cell]]
    apart: Sequence[Sequence[Cell]] = ()
    """Rows of another kind, such as published figures, which stand under a rule."""
    across: tuple[str, int] | None = None
    """A heading that spans the last columns, and their number."""

    @property
    def full_caption(self) -> str:
        cells = (cell for row in (*self.rows, *self.apart) for cell in row)
        cut_off = any(cell.interval.startswith("[") for cell in cells)
        return f"{self.caption} {CUT_OFF}" if cut_off else self.caption

    def markdown(self) -> str:
        def escaped(text: str) -> str:
            plain = re.sub(r"[\\`*_\[\]|$~]", r"\\\g<0>", text)
            return plain.replace("&", "&amp;").replace("<", "&lt;")

        def as_code(text: str) -> str:
            return escaped(text) if "`" in text or "|" in text else f"`{text}`"

        def text(cell: Cell) -> str:
            plain = set_prose(cell.text, escaped, as_code)
            interval = cell.interval and f" {escaped(cell.interval)}"
            return (f"**{plain}**" if cell.strong else plain) + interval

        names = [Cell(heading.text) for heading in self.header]
        lines = [list(map(text, row)) for row in (names, *self.rows, *self.apart)]
        lines.insert(1, ["--:" if heading.side == "r" else "---" for heading in self.header])
        body = "".join(f"| {' | '.join(line)} |\n" for line in lines)
        return f"{body}\n{text(Cell(self.full_caption))}\n"
