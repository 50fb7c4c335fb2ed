"""Users' own tables: an MR column or a column for each attribute, and a text column."""

import contextlib
import functools
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import attrs

from il_nlg.core import InputError, Row, option, unknown, warn
from il_nlg.plugins.corpora.files import SPLIT_NAMES, FileReader, blaming, pair
from il_nlg.plugins.kit.tables import SUFFIXES, Record, read_table
from il_nlg.plugins.kit.text import decode_json, fold_name
from il_nlg.plugins.systems.generation import parse_mr

_MR_COLUMN = re.compile(r"mrs?|meaning.?representations?")
_PERHAPS_MR_COLUMN = re.compile(r"da|dialog(ue)?.?act|act|input|source|src|meaning")
_TEXT_COLUMN = re.compile(
    r"((human.?)?ref(erence)?|text|sentence|utterance|target|tgt|output|response)s?[ _-]?\d*"
)
_BOOKKEEPING = re.compile(r"id|idx|index|#|split|unnamed: \d+")
_ABSENT = ("", "-", "–", "N/A", "n/a", "#N/A", "NaN", "NULL", "null")
_FAILED = ("#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!")
_SAMPLE = 20


@attrs.frozen
class TableReader(FileReader):
    """CSV, TSV, Excel, JSON or JSON Lines, with MRs or attributes in columns beside the text."""

    mr_column: str = option("", "The column of MRs, if it has no usual name")
    text_column: str = option("", "The column of texts, if it has no usual name")
    attributes: tuple[str, ...] = option(
        (), "The columns that are attributes, in a table with no MR column; empty for all"
    )
    separator: str = option("", "The character between cells, or tab; by default, the header's")
    sheet: str = option("", "The sheet of a workbook; by default, the one with a text column")

    @classmethod
    def accepts(cls, path: Path) -> bool:
        # As the last reader to be asked, this one says what a folder lacks.
        return path.is_dir() or cls.recognises(path)

    @classmethod
    def recognises(cls, file: Path) -> bool:
        return file.suffix.lower() in SUFFIXES

    def rows(self, file: Path) -> Iterator[tuple[str, Row]]:
        wanted = repr(self.text_column) if self.text_column else "text, ref or the like"
        records = read_table(
            file,
            lambda names: len(names) > 1 and bool(self._text_columns(names)),
            expected=f"a column called {wanted} beside the MRs or attributes; "
            "add one, or name it with --set corpus.text_column=NAME",
            encoding=self.encoding,
            separator=self.separator,
            sheet=self.sheet,
        )
        if not records:
            return
        names = list(dict.fromkeys(name for record in records for name in record.cells))
        with blaming(str(file)):
            texts = self._one_kind_of_text(names)
            others = [name for name in names if name not in texts]
            mr_column = self._find_mr_column(others, records[:_SAMPLE])
            columns = [] if mr_column else self._attribute_columns(others, records[:_SAMPLE])
        if columns and not self.attributes:
            warn(
                f"no MR column, so each MR is made of the columns {', '.join(columns)}; "
                "choose others with --set corpus.attributes=[...]"
            )
        parse = functools.cache(parse_mr)
        for record in records:
            with blaming(record.place):
                cell = record.cells.get(mr_column, "") if mr_column else _cells(record, columns)
                if isinstance(cell, list):
                    raise InputError(f"expected one MR in {mr_column!r}, but found several")
                mr = parse(cell if isinstance(cell, str) else json.dumps(cell, ensure_ascii=False))
                split, references = _split_of(record, columns), _references(record, texts)
            yield from ((split, pair(mr, text, record.place)) for text in references or [""])

    def _text_columns(self, names: Sequence[str]) -> list[str]:
        if self.text_column:
            return [name for name in names if name == fold_name(self.text_column)]
        taken = [fold_name(name) for name in (self.mr_column, *self.attributes)]
        return [name for name in names if _TEXT_COLUMN.fullmatch(name) and name not in taken]

    def _one_kind_of_text(self, names: Sequence[str]) -> list[str]:
        """Numbered columns belong together, as do a target and its list of references."""
        columns = self._text_columns(names)
        kinds = {name.rstrip("0123456789 _-") for name in columns} - {"references", "refs"}
        if len(kinds) > 1:
            raise InputError(_ambiguous("text", columns))
        return columns

    def _find_mr_column(self, names: Sequence[str], sample: Sequence[Record]) -> str | None:
        if self.mr_column:
            return _existing(self.mr_column, names)
        if self.attributes:
            return None
        found = [name for name in names if _MR_COLUMN.fullmatch(name)] or [
            name for name in names if _PERHAPS_MR_COLUMN.fullmatch(name) and _has_mrs(sample, name)
        ]
        if len(found) > 1:
            raise InputError(_ambiguous("mr", found))
        return found[0] if found else None

    def _attribute_columns(self, names: Sequence[str], sample: Sequence[Record]) -> list[str]:
        if self.attributes:
            return [_existing(name, names) for name in self.attributes]
        for name in names:
            if name not in ("attributes", "slots") and _has_mrs(sample, name):
                raise InputError(
                    f"the column {name!r} seems to hold MRs; say so with --set "
                    f'corpus.mr_column="{name}", or list the attributes in corpus.attributes'
                )
        return [name for name in names if not _BOOKKEEPING.fullmatch(name)]


def _ambiguous(what: str, columns: Sequence[str]) -> str:
    choices = " or ".join(map(repr, columns))
    return f"the {what} column could be {choices}; choose with --set corpus.{what}_column=NAME"


def _existing(name: str, names: Sequence[str]) -> str:
    if fold_name(name) not in names:
        raise InputError(unknown("column", name, names))
    return fold_name(name)


def _has_mrs(sample: Sequence[Record], column: str) -> bool:
    """A value such as `Lido (north)` parses too, so only an MR with values counts."""
    for cell in (record.cells.get(column) for record in sample):
        with contextlib.suppress(InputError):
            if isinstance(cell, dict) or any(value for _, value in parse_mr(str(cell)).items):
                return True
    return False


def _cells(record: Record, columns: Sequence[str]) -> dict[str, Any]:
    """The attributes that a row has, as in a JSON MR."""
    cells: dict[str, Any] = {}
    for name in columns:
        cell = record.cells.get(name, "")
        if cell in _FAILED:
            raise InputError(f"{name!r} holds the spreadsheet error {cell}")
        if isinstance(cell, dict):
            cells[name] = cell
        elif values := [one for one in _listed(cell) if one is not None and one not in _ABSENT]:
            cells[name] = ["" if value == "?" else value for value in values]
    return cells


def _listed(cell: Any) -> list[Any]:
    return cell if isinstance(cell, list) else [cell]


def _split_of(record: Record, attributes: Sequence[str]) -> str:
    if "split" not in record.cells or "split" in attributes:
        return ""
    if (name := str(record.cells["split"]).lower()) not in SPLIT_NAMES:
        raise InputError(unknown("split", name, set(SPLIT_NAMES.values())))
    return SPLIT_NAMES[name]


def _references(record: Record, columns: Sequence[str]) -> list[str]:
    texts: list[str] = []
    for column in columns:
        cell = record.cells.get(column, "")
        if isinstance(cell, str) and cell.startswith(('["', "['", "[]")):
            try:
                cell, _ = decode_json(cell)
            except json.JSONDecodeError:
                raise InputError(f"the list in {column!r} must be written as JSON") from None
        if not all(isinstance(text, str | None) for text in _listed(cell)):
            raise InputError(f"{column!r} must hold a text or a list of texts")
        # A target is often repeated among its references.
        texts += [text for text in _listed(cell) if text and text.strip() and text not in texts]
    return texts
