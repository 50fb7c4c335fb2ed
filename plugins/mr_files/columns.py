"""What the columns of a user's table hold: MRs, attributes, texts or bookkeeping."""

import ast
import contextlib
import json
import re
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from il_nlg.core import InputError
from il_nlg.plugins.formats.json_files import decode_json
from il_nlg.plugins.formats.tables import Record
from il_nlg.plugins.nlg import parse_mr, parts_of

MR_COLUMN = re.compile(r"mrs?|meaning.?representations?")
PERHAPS_MR_COLUMN = re.compile(r"da|(dialog(ue)?.?)?acts?|input|source|src|meaning|triple(s|set)")
SOURCE_COLUMN = re.compile(r"(source|src|input|prompt)([ _-]?(text|sentence))?s?")
TEXT_COLUMN = re.compile(
    r"((human.?)?ref(erence)?|text|sentence|utterance|target|tgt|output|response)s?[ _-]?\d*"
)
BOOKKEEPING = re.compile(r"id|idx|index|#|split|unnamed: \d+")
OUTPUT_COLUMN = re.compile(r"(system.?)?(output|prediction|hypothesis|hyp|generated)s?")
_ABSENT = ("", "-", "–", "N/A", "n/a", "#N/A", "NaN", "NULL", "null")
_FAILED = ("#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!")
_SAMPLE = 20
_SWALLOWED_ROW = re.compile(r'\n"?[\w?]++(?:\([^\n()]*+\)|\[[^\n\[\]]*+\])"?[,;|](?! )')
_PYTHON_TOKEN = re.compile(
    r"""('(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+")(\s++(?=['"]))?|\b(?:None|True|False)\b"""
)


def mr_columns(names: Sequence[str], records: Sequence[Record]) -> list[str]:
    """Those that are named as MRs or, failing that, those that may be and do hold MRs."""
    return list(filter(MR_COLUMN.fullmatch, names)) or [
        name for name in filter(PERHAPS_MR_COLUMN.fullmatch, names) if has_mrs(records, name)
    ]


def output_columns(names: Sequence[str]) -> list[str]:
    """Those with a system's texts. Beside an output, a `ref` is only what it should have been."""
    return list(filter(OUTPUT_COLUMN.fullmatch, names)) or list(
        filter(TEXT_COLUMN.fullmatch, names)
    )


def only_column(path: Path, found: Sequence[str]) -> str | None:
    """The one column that was found for some purpose, if any was."""
    if len(found) > 1:
        raise InputError(f"{path}: the columns {' and '.join(found)} are rivals; keep one")
    return found[0] if found else None


def has_mrs(records: Sequence[Record], column: str) -> bool:
    """A value such as `Lido (north)` parses too, so only an MR with values counts."""
    for cell in (record.cells.get(column) for record in records[:_SAMPLE]):
        with contextlib.suppress(InputError):
            if isinstance(cell, dict):
                return True
            parts = parts_of(parse_mr(mr_text(cell, column)))
            if any(value for part in parts for _, value in part.items):
                return True
    return False


def mr_text(cell: Any, column: str) -> str:
    """The MR in a cell, which JSON may give as a list or an object."""
    if isinstance(cell, str) and re.match(r"[\[{\s]*[\[{]\s*'", cell):
        cell = from_literal(cell, column)
    if isinstance(cell, list) and any(isinstance(one, str) and " | " not in one for one in cell):
        raise InputError(f"expected one MR in {column!r}, but found several")
    return cell if isinstance(cell, str) else json.dumps(cell, ensure_ascii=False)


def from_literal(cell: str, column: str) -> Any:
    """A list or object as JSON, Python or numpy prints it; pandas saves the last two in a CSV."""

    def as_json(token: re.Match[str]) -> str:
        with warnings.catch_warnings(action="ignore"):
            # numpy puts no commas between the texts of a list.
            return json.dumps(ast.literal_eval(token[1] or token[0])) + ("," if token[2] else "")

    for rewrite in (str, lambda text: _PYTHON_TOKEN.sub(as_json, text)):
        with contextlib.suppress(json.JSONDecodeError, SyntaxError):
            value, stop = decode_json(text := rewrite(cell))
            if stop == len(text):
                return value
    raise InputError(
        f"the list in {column!r} must be written as in JSON or Python, with nothing after it"
    )


def checked_cell(cell: Any, column: str) -> Any:
    """Empty in place of a spreadsheet's "not available"; its other errors are refused."""
    if cell in _FAILED:
        raise InputError(f"{column!r} holds the spreadsheet error {cell}")
    return "" if cell == "#N/A" else cell


def attributes_as_json(record: Record, columns: Sequence[str]) -> str:
    """The attributes that a row has, as a JSON MR."""
    cells: dict[str, Any] = {}
    for name in columns:
        cell = checked_cell(record.cells.get(name, ""), name)
        if isinstance(cell, str) and cell.startswith(("['", '["', "[]")):
            cell = from_literal(cell, name)
        if isinstance(cell, dict):
            cells[name] = cell
        elif values := [one for one in listed(cell) if one is not None and one not in _ABSENT]:
            cells[name] = ["" if value == "?" else value for value in values]
    return json.dumps(cells, ensure_ascii=False)


def texts_in(record: Record, columns: Sequence[str]) -> list[str]:
    """The distinct texts that a row has in these columns, each of which may hold a list."""
    texts: list[str] = []
    for column in columns:
        cell = checked_cell(record.cells.get(column, ""), column)
        if isinstance(cell, str) and cell.startswith(('["', "['", "[]")):
            cell = from_literal(cell, column)
        elif isinstance(cell, str) and _SWALLOWED_ROW.search(cell):
            raise InputError('the text seems to run on into other rows; is a " not closed?')
        if not all(isinstance(text, str | None) for text in listed(cell)):
            raise InputError(f"{column!r} must hold a text or a list of texts")
        # A target is often repeated among its references.
        texts += [text for text in listed(cell) if text and text.strip() and text not in texts]
    return texts


def listed(cell: Any) -> list[Any]:
    return cell if isinstance(cell, list) else [cell]
