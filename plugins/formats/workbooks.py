"""Excel workbooks, to and from rows of text."""

import datetime
import decimal
import functools
import io
import re
import unicodedata
import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.styles import Alignment, Font
from openpyxl.utils.escape import unescape

from il_nlg.core import InputError, warn
from il_nlg.plugins.formats.archives import blaming_damage, open_archive, unpacked
from il_nlg.plugins.formats.text_files import read_bytes

MAX_UNPACKED_BYTES = 50_000_000
MAX_ROWS, MAX_COLUMNS = 1_048_576, 1_000
_TEXT_FORMAT = "@"
_NOT_IN_XML = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]")
_PLAIN_NUMBER = re.compile(r"(0+)(?:\.(0+))?(%?)")
_MERGED_ROWS = re.compile(rb'mergeCell ref="([A-Z]+(\d+):[A-Z]+(?!\2")\d+)"')


def write_workbook(rows: Sequence[Sequence[str]], widths: Sequence[int]) -> bytes:
    """One sheet under a header. No cell is a formula, and what is typed in one stays text."""
    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    for line, row in enumerate(rows, 1):
        for column, text in enumerate(row, 1):
            cell = sheet.cell(line, column)
            if text:
                cell.value = _NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
                cell.data_type = "s"
            cell.number_format, cell.font = _TEXT_FORMAT, Font("Calibri", 11, bold=line == 1)
            cell.alignment = Alignment(wrap_text=True, vertical="top")
    for cell, width in zip(sheet[1], widths, strict=True):
        sheet.column_dimensions[cell.column_letter].width = width
    sheet.freeze_panes = "A2"
    book.save(file := io.BytesIO())
    return file.getvalue()


def sheets(path: Path) -> dict[str, Callable[[], Iterator[tuple[int, list[str]]]]]:
    """For each sheet by name, a function that gives its numbered rows."""
    content = read_bytes(path)
    archive = open_archive(path, content, MAX_UNPACKED_BYTES, "; save it as CSV")
    for name in archive.namelist():
        if merged := _MERGED_ROWS.search(unpacked(path, archive, name)):
            warn(f"{path}: the merged cells {merged[1].decode()} fill their first row only")
    with blaming_damage(path):
        with warnings.catch_warnings(action="ignore"):
            values, formulas = (
                openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=computed)
                for computed in (True, False)
            )
        return {
            sheet.title: functools.partial(_rows, path, sheet, formulas[sheet.title])
            for sheet in values.worksheets
        }


def _rows(path: Path, values: Any, formulas: Any) -> Iterator[tuple[int, list[str]]]:
    # The size that a sheet claims is often wrong.
    values.reset_dimensions()
    formulas.reset_dimensions()
    with blaming_damage(path):
        for line, (cells, written) in enumerate(zip(values.rows, formulas.rows, strict=True), 1):
            if line > MAX_ROWS or len(cells) > MAX_COLUMNS:
                raise InputError(
                    f"{path}:{line}: past the limit of {MAX_ROWS:,} rows or {MAX_COLUMNS:,} columns"
                )
            for cell, source in zip(cells, written, strict=True):
                uncomputed = source.data_type == "f" and cell.value is None
                failed = cell.data_type == "e" and cell.value != "#N/A"
                if failed or (uncomputed and cell.data_type == "n"):
                    raise InputError(
                        f"{path}:{line}: cell {cell.coordinate} is a formula with no result; "
                        "mend it and save the workbook again, or make it text"
                    )
            yield line, [_shown(path, cell) for cell in cells]


def _shown(path: Path, cell: Any) -> str:
    """A cell as the spreadsheet shows it, where that does not depend on the user's locale."""
    value = cell.value
    if value is None or isinstance(value, str):
        return unicodedata.normalize("NFC", unescape(value or ""))
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        if plain := _PLAIN_NUMBER.fullmatch(cell.number_format):
            digits, decimals, percent = plain.groups("")
            # Spreadsheets keep 15 digits, and round halves away from zero.
            number = decimal.Decimal(f"{value:.15g}").scaleb(2 if percent else 0)
            width = len(digits) + len(decimals) + bool(decimals) + (value < 0)
            with decimal.localcontext(rounding=decimal.ROUND_HALF_UP):
                return f"{number:0{width}.{len(decimals)}f}{percent}"
        if cell.number_format in ("General", _TEXT_FORMAT):
            return f"{value:.15g}"
    warn(
        f"{path}: cells in the format {cell.number_format!r} are read as in 1234.5, 2024-01-31 or "
        "09:30; make them text to keep their spelling"
    )
    if isinstance(value, datetime.datetime | datetime.time):
        return re.sub(r" 00:00:00$|:00$", "", str(value))
    return f"{value:.15g}" if isinstance(value, float) else str(value)
