"""The inputs of `il-nlg generate`: lines, or a table's MR column or attribute columns."""

import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from il_nlg.core import InputError, System
from il_nlg.plugins.commands.lines import INPUT_HEADER, Line, read_lines
from il_nlg.plugins.formats.conllu import has_word_line
from il_nlg.plugins.formats.tables import NoHeaderError, Record, column_names, read_table
from il_nlg.plugins.formats.text_files import blaming
from il_nlg.plugins.mr_files import columns
from il_nlg.plugins.nlg import MrSystem, format_mr, parse_mr

SUFFIXES = (".csv", ".tsv", ".xlsx")


def read_inputs(
    path: Path | None, system: System, encoding: str, sheet: str
) -> Iterator[list[Line]]:
    """In groups, as they arrive."""
    attributes = system.attributes() if isinstance(system, MrSystem) else set()
    if path and (rows := _table(path, attributes, encoding, sheet)) is not None:
        yield rows
        return
    at_top = isinstance(system, MrSystem)
    for lines in read_lines(path, encoding):
        for index, (place, text) in enumerate(lines):
            if not isinstance(system, MrSystem) and has_word_line(str(text)):
                raise InputError(f"{place}: this is CoNLL-U; say so with --conllu")
            if at_top and text:
                lines[index] = place, _unread_header(text, path, attributes) or text
                at_top = False
        yield lines


def read_mrs(path: Path) -> list[str]:
    """The MRs of a file that no model has seen yet. Raises InputError for a malformed one."""
    lines = _table(path, (), "utf-8", "")
    if lines is None:
        lines = [line for group in read_lines(path, "utf-8") for line in group if line[1]]
    found = []
    for place, text in lines:
        with blaming(place):
            if isinstance(text, InputError):
                raise text
            found.append(format_mr(parse_mr(text)))
    return found


def _table(path: Path, attributes: Collection[str], encoding: str, sheet: str) -> list[Line] | None:
    """None if the file is no table. `attributes` are the model's, if its inputs are MRs."""

    def is_header(names: Sequence[str]) -> bool:
        if any(map(INPUT_HEADER.fullmatch, names)):
            return True
        others = [name for name in names if name not in attributes]
        known = len(others) < len(names) or any(map(columns.PERHAPS_MR_COLUMN.fullmatch, names))
        # Cut at its separators, the MR `ask(time,pier,cafe)` has a cell `pier` too.
        return bool(attributes) and known and not any(map(_is_piece_of_mr, others))

    if path.suffix.lower() not in SUFFIXES:
        return None
    try:
        expected = _expected(attributes)
        records = read_table(
            path, is_header, expected=expected, encoding=encoding, sheet=sheet, options="--"
        )
    except NoHeaderError:
        if path.suffix.lower() == ".xlsx":
            raise
        return None
    names = column_names(records)
    others = [name for name in names if name not in attributes]
    found = columns.mr_columns(others, records) or list(filter(INPUT_HEADER.fullmatch, others))
    if len(found) > 1:
        raise InputError(f"{path}: the columns {' and '.join(found)} are rivals; keep one")
    # An unknown column stays, so that the model refuses it and no value goes unsaid.
    unused = {
        name
        for name in others
        if columns.TEXT_COLUMN.fullmatch(name) or columns.BOOKKEEPING.fullmatch(name)
    }
    used = [name for name in names if name not in unused]
    return [
        (record.place, _cell(record, found[0]) if found else _mr_of(record, used))
        for record in records
    ]


def _unread_header(
    line: str | InputError, path: Path | None, attributes: Collection[str]
) -> InputError | None:
    """Why a first line is refused, if it looks more like the head of a table than like an MR."""
    if not isinstance(line, str) or re.search(r"[=\[{]|^[^,;\t|]*\(", line):
        return None
    if path and path.suffix.lower() in SUFFIXES:
        return InputError(f"{line[:100]!r} is no MR, nor a header with {_expected(attributes)}")
    advice = f"give a table as a file whose name ends in {' or '.join(SUFFIXES)}"
    return InputError(f"{line[:100]!r} is no MR; {advice}") if re.search(r"[,;\t|]", line) else None


def _expected(attributes: Collection[str]) -> str:
    known = ", ".join(sorted(attributes)[:12])
    return "a column called mr" + (known and f", or columns for the model's attributes: {known}")


def _is_piece_of_mr(cell: str) -> bool:
    return "=" in cell or any(cell.count(a) != cell.count(b) for a, b in ("()", "[]", "{}"))


def _cell(record: Record, column: str) -> str | InputError:
    try:
        text = columns.mr_text(record.cells[column], column)
    except InputError as error:
        return error
    # Skipping the row would put each later sentence beside the wrong one.
    return text or InputError(f"the row has nothing under {column!r}")


def _mr_of(record: Record, attributes: Sequence[str]) -> str | InputError:
    try:
        return format_mr(parse_mr(columns.attributes_as_json(record, attributes)))
    except InputError as error:
        return error
