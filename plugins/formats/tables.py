"""Tables as people save them: CSV, TSV, Excel, JSON and JSON Lines."""

import csv
import functools
import io
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from il_nlg.core import InputError, unknown
from il_nlg.plugins.formats import text_files as plain
from il_nlg.plugins.formats.delimited import BAD_QUOTES, RUNAWAY_QUOTE, Grid, delimited
from il_nlg.plugins.formats.json_files import json_records
from il_nlg.plugins.formats.malformed import Malformed
from il_nlg.plugins.formats.text_files import fold_name, gather

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".xlsx", *JSON_SUFFIXES)
SEPARATORS = ",;\t|"
MAX_TITLE_ROWS = 50
_JSON_START = re.compile(r'\s*+(?:\[\s*+\{|\{)\s*+"[^\t\n]*+(?:\n|\Z)')
_FORMULA = re.compile(r"'*[=+\-@\t\r]")

HeaderTest = Callable[[Sequence[str]], bool]
Header = tuple[int, Sequence[str]]
"""Its line, and its cells as they are written."""


class NoHeaderError(InputError):
    """No row passed the test for a header, so the file may be no table at all."""


class Record(NamedTuple):
    """A row, by column names in lower case. Cells are text without outer spaces.

    JSON may also give a list or dictionary, and a repeated column gives a list.
    """

    place: str
    """`file:line`, for messages."""
    line: int
    cells: dict[str, Any]

    def text(self, column: str) -> str:
        """A cell that must be one piece of text; empty if the row has no such cell."""
        if not isinstance(cell := self.cells.get(column, ""), str):
            raise InputError(f"{self.place}: expected one value for {column!r}, but found several")
        return cell


def read_table(
    path: Path,
    is_header: HeaderTest,
    *,
    expected: str = "the expected columns",
    encoding: str = "utf-8",
    separator: str = "",
    sheet: str = "",
    options: str = "",
    text: str | None = None,
    malformed: Malformed | None = None,
) -> list[Record]:
    """The rows under the first row whose names pass `is_header`, without the empty ones.

    The test gets the names as records have them. It also finds the separator and the sheet,
    unless they are given. `expected` says in messages what it looks for. A `text` that was
    read already is not read again, and is taken for JSON if it looks so. If the user can set
    `encoding` and `sheet`, `options` is what comes before those names, such as `--`.
    """
    malformed = malformed or Malformed()
    if path.suffix.lower() == ".xlsx":
        choice, grids = "sheet", _by_sheet(path, sheet)
    else:
        is_json = holds_json(path, text or "")
        text = plain.read_text(path, encoding, options=options) if text is None else text
        if is_json:
            records = list(_json_records(path, text, malformed))
            if not is_header(names := column_names(records)):
                raise _no_header(path, expected, names)
            return records
        choice, grids = "separator", _by_separator(path, text, separator, options)

    headers = {key: found for key, grid in grids.items() if (found := _header(grid(), is_header))}
    if not headers:
        rows = (cells for grid in grids.values() for _, cells in grid() if any(cells))
        raise _no_header(path, expected, next(rows, []))
    if choice == "separator":
        headers = _cleanly_cut(headers) or headers
    key, (line, cells) = next(iter(headers.items()))
    names = _names(cells)
    # A header of one column fits every separator.
    if len(headers) > 1 and (choice == "sheet" or len(names) > 1):
        rivals = " or ".join(map(repr, headers))
        raise InputError(f"{path}: the {choice} could be {rivals}; {_remedy(choice, options)}")
    return list(_records(path, names, (row for row in grids[key]() if row[0] > line), malformed))


def _by_sheet(path: Path, sheet: str) -> dict[str, Callable[[], Grid]]:
    from il_nlg.plugins.formats.workbooks import sheets

    grids = sheets(path)
    if sheet and sheet not in grids:
        raise InputError(f"{path}: {unknown('sheet', sheet, grids)}")
    return {sheet: grids[sheet]} if sheet else grids


def _by_separator(
    path: Path, text: str, separator: str, options: str
) -> dict[str, Callable[[], Grid]]:
    mark = "\t" if separator in ("tab", "\\t") else separator
    if len(mark) > 1 or mark == '"':
        raise InputError(f"{options}separator must be one character or tab, not {separator!r}")
    return {one: functools.partial(delimited, path, text, one) for one in mark or SEPARATORS}


def _cleanly_cut(headers: dict[str, Header]) -> dict[str, Header]:
    """Without those that hold a rival's separator, as the row `Ely;27,90` does if cut at commas."""
    return {
        separator: (line, cells)
        for separator, (line, cells) in headers.items()
        if not any(rival in cell for cell in cells for rival in headers if rival != separator)
    }


def _remedy(choice: str, options: str) -> str:
    """Only corpora have a setting for the separator."""
    if options == plain.OPTIONS or (options and choice == "sheet"):
        return f"choose with {options}{choice}=..."
    return "keep only one" if choice == "sheet" else "use only one in the header"


def holds_json(path: Path, text: str) -> bool:
    return path.suffix.lower() in JSON_SUFFIXES or bool(_JSON_START.match(text))


def column_names(records: Iterable[Record]) -> list[str]:
    """Of all records, as those from JSON may differ."""
    return list(dict.fromkeys(name for record in records for name in record.cells))


def write_csv(rows: Iterable[Sequence[Any]], *, bom: bool = False, separator: str = ",") -> bytes:
    """UTF-8 CSV in which no text is a formula. Excel needs `bom` to see that it is UTF-8."""
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows(
        [guarded(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return file.getvalue().encode("utf-8-sig" if bom else "utf-8")


def guarded(cell: str) -> str:
    """So that a spreadsheet takes it for text, and not for a formula. Reading undoes this."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def _no_header(path: Path, expected: str, names: Sequence[str]) -> NoHeaderError:
    found = f"it starts with {', '.join(names)[:100]!r}" if names else "it is empty"
    return NoHeaderError(f"{path}: {found}, and has no header with {expected}")


def _header(grid: Grid, is_header: HeaderTest) -> Header | None:
    filled = (row for row in grid if any(row[1]))
    for line, cells in itertools.islice(filled, MAX_TITLE_ROWS + 1):
        names = [name for name in _names(cells) if name]
        if names and is_header(names):
            return line, cells
    return None


def _names(cells: Sequence[str]) -> list[str]:
    return [fold_name(_unguarded(cell)) for cell in cells]


def _unguarded(cell: str) -> str:
    return (cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell).strip()


def _records(path: Path, names: list[str], grid: Grid, malformed: Malformed) -> Iterator[Record]:
    # Unnamed columns on the left are margins or row numbers; any other is a sign of a fault.
    first = next(index for index, name in enumerate(names) if name)
    for line, row in grid:
        place = f"{path}:{line}"
        if row is BAD_QUOTES or row is RUNAWAY_QUOTE:
            fault = (
                'a cell that starts with " must double any " inside, and end with one '
                f"within the limit of {plain.MAX_ROW_LENGTH:,} characters"
            )
            if row is RUNAWAY_QUOTE:  # To skip it would lose an unknown number of rows.
                raise InputError(f"{place}: {fault}")
            malformed.add(place, fault)
            continue
        if sum(map(len, row)) > plain.MAX_ROW_LENGTH:
            raise plain.too_long(place)
        pairs = list(itertools.zip_longest(names, map(_unguarded, row), fillvalue=""))[first:]
        if stray := next((cell for name, cell in pairs if cell and not name), None):
            advice = "put quotes around a cell that holds the separator"
            malformed.add(place, f"{stray[:40]!r} is in a column with no name; {advice}")
            continue
        # Files that were joined repeat their header.
        if any(cell for _, cell in pairs) and any(fold_name(cell) != name for name, cell in pairs):
            yield Record(place, line, gather(pair for pair in pairs if pair[0]))


def _json_records(path: Path, text: str, malformed: Malformed) -> Iterator[Record]:
    for line, value in json_records(path, text, malformed):
        if not isinstance(value, dict):
            malformed.add(f"{path}:{line}", "expected a JSON object for each row")
        elif value:
            cells = gather((fold_name(name), _json_cell(cell)) for name, cell in value.items())
            yield Record(f"{path}:{line}", line, cells)


def _json_cell(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()
    return value.strip() if isinstance(value, str) else "" if value is None else value
