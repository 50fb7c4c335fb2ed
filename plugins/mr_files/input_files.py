"""Reads inputs without texts: one a line, or a table's MR column or attribute columns."""

import contextlib
import functools
import json
import re
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from il_nlg.core import InputError
from il_nlg.plugins.formats.tables import (
    HeaderTest,
    NoHeaderError,
    Record,
    column_names,
    read_table,
)
from il_nlg.plugins.formats.text_files import blaming, numbered_lines, read_text, unquoted
from il_nlg.plugins.mr_files import columns
from il_nlg.plugins.nlg import AnyMR, format_mr, parse_mr

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx")
INPUT_HEADER = re.compile(r"mrs?|da|inputs?|meaning.?representations?")
_STARTS_WITH_MR = re.compile(r"\s*+.*?(?:[=\[{]|\w\()")


class InputRow(NamedTuple):
    place: str
    given: Any
    """As the file has it: a string, or a dict for a row of attributes."""
    line: str | InputError
    """The input as one line, or why the row has none."""


class GivenInput(NamedTuple):
    place: str
    given: Any
    """As the file has it: a string, or a dict for a JSON line or a row of attributes."""
    mr: AnyMR


def read_given(
    path: Path,
    encoding: str = "utf-8",
    sheet: str = "",
    *,
    attributes: Collection[str] = (),
    options: str = "",
) -> list[GivenInput]:
    """All MRs of a file, with no model at hand. Raises InputError for a malformed one.

    Any `attributes` that are known help to find a header. `options` is as for `read_table`.
    """
    text = "" if path.suffix.lower() == ".xlsx" else read_text(path, encoding, options=options)
    rows = None
    if path.suffix.lower() in TABLE_SUFFIXES:
        tests: list[HeaderTest] = [functools.partial(is_input_header, attributes=attributes)]
        if not _STARTS_WITH_MR.match(text):
            # A row of several names is the likelier header, as a title has one cell.
            tests += [lambda names: len(names) > 1, bool]
        rows = table_rows(path, tests, attributes, text=text, sheet=sheet, options=options)
    parse = functools.cache(functools.partial(parse_mr, attributes=attributes))
    found = []
    for place, given, line in _line_rows(path, text) if rows is None else rows:
        with blaming(place):
            if isinstance(line, InputError):
                raise line
            mr = parse(line)
        is_json = rows is None and line.startswith(("{", "["))
        found.append(GivenInput(place, json.loads(line, strict=False) if is_json else given, mr))
    return found


def _line_rows(path: Path, text: str) -> list[InputRow]:
    lines = ((number, unquoted(line.strip())) for number, line in numbered_lines(path, text))
    rows = [InputRow(f"{path}:{number}", line, line) for number, line in lines if line]
    return rows[1:] if rows and INPUT_HEADER.fullmatch(rows[0].given.lower()) else rows


def is_input_header(names: Sequence[str], attributes: Collection[str]) -> bool:
    """Whether a row names a column of inputs, or one of a model's attributes."""
    if any(map(INPUT_HEADER.fullmatch, names)):
        return True
    others = [name for name in names if name not in attributes]
    known = len(others) < len(names) or any(map(columns.PERHAPS_MR_COLUMN.fullmatch, names))
    # Cut at its separators, the MR `ask(time,pier,cafe)` has a cell `pier` too.
    return bool(attributes) and known and not any(map(_is_fragment_of_mr, others))


def _is_fragment_of_mr(cell: str) -> bool:
    return "=" in cell or any(cell.count(a) != cell.count(b) for a, b in ("()", "[]", "{}"))


def expected_columns(attributes: Collection[str]) -> str:
    known = ", ".join(sorted(attributes)[:12])
    return "a column called mr" + (known and f", or columns for the model's attributes: {known}")


def table_rows(
    path: Path,
    header_tests: Sequence[Callable[[Sequence[str]], bool]],
    attributes: Collection[str],
    **how: Any,
) -> list[InputRow] | None:
    """Under the header that the earliest test finds. None for a text file that has no header."""
    for is_header in header_tests:
        with contextlib.suppress(NoHeaderError):
            return _rows(path, read_table(path, is_header, **how), attributes)
    if path.suffix.lower() == ".xlsx":
        raise InputError(f"{path}: it has no header with {expected_columns(attributes)}")
    return None


def _rows(path: Path, records: Sequence[Record], attributes: Collection[str]) -> list[InputRow]:
    names = column_names(records)
    others = [name for name in names if name not in attributes]
    found = columns.mr_columns(others, records) or list(filter(INPUT_HEADER.fullmatch, others))
    if mr_column := columns.only_column(path, found):
        return [_from_column(record, mr_column) for record in records]
    # An unknown column stays, so that the model refuses it and no value goes unsaid.
    unused = {
        name
        for name in others
        if columns.TEXT_COLUMN.fullmatch(name) or columns.BOOKKEEPING.fullmatch(name)
    }
    used = [name for name in names if name not in unused]
    return [_from_attributes(record, used) for record in records]


def _from_column(record: Record, column: str) -> InputRow:
    try:
        text = columns.mr_text(record.cells.get(column, ""), column)
    except InputError as error:
        return InputRow(record.place, "", error)
    # Skipping the row would put each later sentence beside the wrong one.
    return InputRow(record.place, text, text or InputError(f"the row has nothing under {column!r}"))


def _from_attributes(record: Record, attributes: Sequence[str]) -> InputRow:
    given = {name: record.cells.get(name, "") for name in attributes}
    try:
        line = format_mr(parse_mr(columns.attributes_as_json(record, attributes)))
    except InputError as error:
        return InputRow(record.place, given, error)
    return InputRow(record.place, given, line)
