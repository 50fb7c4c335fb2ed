"""What commands share: their usual options, plain tables, and progress bars on standard error."""

import contextlib
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TextIO, cast

import typer

if TYPE_CHECKING:
    from il_nlg.core import Layer

DataArgument = Annotated[str, typer.Argument(help="A corpus name, a file, or a folder of splits.")]
SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Override a setting. May be repeated."),
]
PluginOption = Annotated[
    list[Path] | None, typer.Option("--plugin", help="Load this Python file as a plugin.")
]
SECONDS_TO_ESTIMATE, SECONDS_BETWEEN_LINES = 2, 20
_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202d\u202e]")
_shown: list[Callable[[str, int, int], None]] = []


def overrides(assignments: list[str] | None, plugins: list[Path] | None = None) -> "Layer":
    """The settings given with `--set`. Loads the files given with `--plugin`."""
    from il_nlg.core import Layer, get_registry

    get_registry().load_files(plugins or ())
    return Layer.from_assignments(assignments or ())


def printable(text: str) -> str:
    """With the characters that would steer a terminal, or reorder a line, spelt out: `\\x1b`.

    Those that `json.dumps` leaves raw are spelt as in JSON, so JSON keeps its meaning.
    """

    def spelt(found: re.Match[str]) -> str:
        code = ord(found[0])
        return f"\\x{code:02x}" if code < ord(" ") else f"\\u{code:04x}"

    return _CONTROL.sub(spelt, text)


class PrintableStream:
    """Stands in for standard output or error, so that no command can steer the terminal."""

    def __init__(self, stream: TextIO) -> None:
        self.unescaped = stream

    def write(self, text: str) -> int:
        self.unescaped.write(printable(text))
        return len(text)

    def writelines(self, lines: Iterable[str]) -> None:
        self.write("".join(lines))

    def isatty(self) -> bool:
        """Never, or libraries would write colours and bars, which would be spelt out."""
        return False

    def __getattr__(self, name: str) -> Any:
        return getattr(self.unescaped, name)


def unescaped(stream: Any) -> TextIO:
    """The real stream behind standard output or error, to draw on or to ask `isatty`."""
    return stream.unescaped if isinstance(stream, PrintableStream) else stream


def print_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], *, figures: bool = False
) -> None:
    """With `figures`, all columns but the first are aligned to the right."""
    from rich.cells import cell_len

    lines = [[printable(str(cell)) for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells: list[str] = []
        for cell, width in zip(line, widths, strict=True):
            gap = " " * (width - cell_len(cell))
            cells.append(gap + cell if figures and cells else cell + gap)
        print("  ".join(cells).rstrip())


class _StageClock:
    """Estimates the time left from the pace since a stage's first report."""

    def __init__(self) -> None:
        self._stage, self._first, self._started, self._printed = ("", 0), 0, 0.0, 0.0

    def left(self, label: str, done: int, total: int) -> str:
        now = time.monotonic()
        if (label, total) != self._stage:
            self._stage, self._first, self._started, self._printed = (label, total), done, now, now
        if not self._first < done < total or now - self._started < SECONDS_TO_ESTIMATE:
            return ""
        seconds = round((now - self._started) * (total - done) / (done - self._first))
        return f", {seconds // 60}:{seconds % 60:02} left"

    def is_line_due(self) -> bool:
        if due := time.monotonic() - self._printed >= SECONDS_BETWEEN_LINES:
            self._printed = time.monotonic()
        return due


@contextlib.contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    """A function to report progress to. Without a terminal, only a long stage gets a few lines."""
    if _shown:  # A terminal has room for one live bar, which a task within a task borrows.
        yield _shown[0]
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress, TimeElapsedColumn

    console = Console(file=unescaped(sys.stderr))
    columns = (*Progress.get_default_columns()[:3], TimeElapsedColumn())
    hidden = not console.is_terminal
    bar = Progress(*columns, console=console, transient=True, disable=hidden, redirect_stdout=False)
    # The bar swaps standard error for a stream that prints above it.
    with bar, contextlib.redirect_stderr(cast(TextIO, PrintableStream(sys.stderr))):
        task = bar.add_task("starting", total=None)
        clock = _StageClock()

        def report(label: str, done: int, total: int) -> None:
            left = clock.left(label, done, total)
            # The half step keeps the clock running between stages.
            description = escape(printable(label + left))
            bar.update(task, description=description, completed=done, total=total + 0.5)
            if hidden and left and clock.is_line_due():
                print(f"{label}: {done:,} of {total:,}{left}", file=sys.stderr)

        _shown.append(report)
        try:
            yield _shown[0]
        finally:
            _shown.clear()
