"""Changes rows of a table that a user may have saved, and keeps its layout and other columns."""

import codecs
import csv
import io
import itertools
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from il_nlg.core import InputError, warn, write_atomically
from il_nlg.plugins.formats.delimited import delimited
from il_nlg.plugins.formats.tables import MAX_TITLE_ROWS, Record, guarded, read_table
from il_nlg.plugins.formats.text_files import as_text, fold_name, read_bytes
from il_nlg.plugins.mr_files.columns import MR_COLUMN, TEXT_COLUMN

EXPECTED = "one column called mr and one called text"
SEPARATORS = ",;\t|"
FINAL_MARKS = tuple(".!?…。！？؟।")

Cells = Mapping[str, str]
"""By column name. A cell for a column that the table lacks is left out."""


def pair_columns(names: Sequence[str]) -> list[str]:
    """The names of the MR's column and the text's; nothing unless there is one of each."""
    found = [list(filter(pattern.fullmatch, names)) for pattern in (MR_COLUMN, TEXT_COLUMN)]
    return [one[0] for one in found] if all(len(one) == 1 for one in found) else []


def open_table(path: Path) -> "TableFile":
    """A missing or empty file counts as a table with no rows, and is not yet written."""
    if path.suffix.lower() == ".xlsx":
        return Workbook(path)
    if path.suffix.lower() not in ("", ".csv", ".tsv", ".tab", ".txt"):
        raise InputError(f"{path}: the name of a table of answers ends in .csv, .tsv or .xlsx")
    return DelimitedFile(path)


class TableFile(ABC):
    """A change is on disk when its method returns. After any but `append`, open the file anew."""

    path: Path
    names: list[str]
    """The header's cells, spelt as records have them."""
    _header_line: int

    @abstractmethod
    def records(self) -> list[Record]: ...

    @abstractmethod
    def append(self, cells: Cells) -> int:
        """Returns the new row's line."""

    @abstractmethod
    def change(self, changes: Mapping[int, Cells | None]) -> None:
        """Set cells of the rows on these lines, or remove a row."""

    def add_column(self, name: str, cell: str) -> None:
        """Every row gets this cell."""
        filled = {record.line: {name: cell} for record in self.records()}
        self.names.append(name)
        self.change({self._header_line: {name: name}, **filled})

    def _find_header(self, rows: Iterable[tuple[int, Sequence[Any]]]) -> bool:
        for line, cells in itertools.islice(rows, MAX_TITLE_ROWS + 1):
            self._header_line, self.names = line, [fold_name(str(cell or "")) for cell in cells]
            if pair_columns(self.names):
                return True
        return False

    def _replace_file(self, content: bytes) -> None:
        write_atomically(self.path, content)
        if os.name == "posix":  # Until its folder is synced, a power cut can undo the renaming.
            folder = os.open(self.path.resolve().parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)


class DelimitedFile(TableFile):
    """Written as UTF-8. It gets the byte-order mark that Excel needs once it is not all ASCII."""

    def __init__(self, path: Path) -> None:
        self.path = path
        content = read_bytes(path) if path.exists() else b""
        self._text = _decoded(path, content)
        if not self._text.strip():
            self._text = "mr\ttext\n" if path.suffix.lower() in (".tsv", ".tab") else "mr,text\n"
        for separator in SEPARATORS:
            if self._find_header(delimited(path, self._text, separator)):
                self._separator = separator
                break
        else:
            raise InputError(f"{path}: expected a header with {EXPECTED}")
        self._cut_row = self._take_cut_row()
        self._line_count = self._text.count("\n")
        self._line_end = "\r\n" if content.partition(b"\n")[0].endswith(b"\r") else "\n"
        self._has_mark = content.startswith(codecs.BOM_UTF8)
        self._can_grow = content.endswith(b"\n") and bool(content.strip())

    def _take_cut_row(self) -> str:
        """Ends the last line, and takes it out if it is only the start of a row."""
        before, _, last = self._text.rpartition("\n")
        if not last:
            return ""
        self._text += "\n"
        line, cells = list(delimited(self.path, self._text, self._separator))[-1]
        if line == self._header_line or line < self._text.count("\n"):
            return ""
        if len(cells) >= len(self.names) and _looks_whole(last, before.split("\n")):
            return ""
        self._text = before + "\n"
        warn(f"{self.path}:{line}: the last row is cut short, and is not used: {last[:200]}")
        return last

    def records(self) -> list[Record]:
        return read_table(
            self.path,
            lambda names: bool(pair_columns(names)),
            separator=self._separator,
            text=self._text,
        )

    def append(self, cells: Cells) -> int:
        row = self._written([[guarded(cells.get(name, "")) for name in self.names]], csv.QUOTE_ALL)
        line = self._line_count + 1
        if self._can_grow and (self._has_mark or row.isascii()):
            with self.path.open("ab") as file:
                file.write(row.replace("\n", self._line_end).encode())
                file.flush()
                os.fsync(file.fileno())
            self._text += row
        else:
            self._replace(self._text + row)
        self._line_count += row.count("\n")
        return line

    def change(self, changes: Mapping[int, Cells | None]) -> None:
        rows = dict(delimited(self.path, self._text, self._separator))
        for line, cells in changes.items():
            if cells is None:
                del rows[line]
                continue
            rows[line] = [
                guarded(cells[name]) if name in cells else cell
                for name, cell in itertools.zip_longest(self.names, rows[line], fillvalue="")
            ]
        self._replace(self._written(rows.values(), csv.QUOTE_MINIMAL))

    def _written(self, rows: Iterable[Sequence[str]], quoting: Any) -> str:
        file = io.StringIO()
        writer = csv.writer(file, delimiter=self._separator, quoting=quoting, lineterminator="\n")
        writer.writerows(rows)
        return file.getvalue()

    def _replace(self, text: str) -> None:
        if self._cut_row:  # It may have been typed, so it is not thrown away.
            with self.path.with_name(f"{self.path.name}.cut").open("a", encoding="utf-8") as file:
                print(self._cut_row, file=file)
        has_mark = self._has_mark or not text.isascii()
        encoding = "utf-8-sig" if has_mark else "utf-8"
        self._replace_file(text.replace("\n", self._line_end).encode(encoding))
        self._text, self._has_mark, self._can_grow, self._cut_row = text, has_mark, True, ""


def _looks_whole(last: str, earlier: Sequence[str]) -> bool:
    """Whether a line without an end was typed so, and not cut: it ends as its neighbours do."""
    if last.count('"') % 2 or last.endswith(tuple(SEPARATORS)):
        return False
    if last.rstrip().endswith(('"', *FINAL_MARKS)):
        return True
    return not any(line.rstrip('"').endswith(FINAL_MARKS) for line in earlier)


def _decoded(path: Path, content: bytes) -> str:
    """Forgives a character that is cut short at the very end."""
    decoder = codecs.getincrementaldecoder("utf-8")("ignore")
    decoder.decode(content[-4:])
    unfinished = len(decoder.getstate()[0])
    return as_text(path, content[: len(content) - unfinished], "utf-8", options="")


class Workbook(TableFile):
    def __init__(self, path: Path) -> None:
        import openpyxl

        self.path = path
        if self._exists():
            self.records()  # This comes first, as it refuses a damaged or outsized workbook.
            self._book = openpyxl.load_workbook(path)
            self._refuse_formulas()
        else:
            self._book = openpyxl.Workbook()
            self._book.worksheets[0].append(["mr", "text"])
        for sheet in self._book.worksheets:
            if self._find_header(enumerate(sheet.values, 1)):
                self._sheet = sheet
                break
        else:
            raise InputError(f"{path}: expected a header with {EXPECTED}")

    def _exists(self) -> bool:
        return self.path.exists() and self.path.stat().st_size > 0

    def records(self) -> list[Record]:
        if not self._exists():
            return []
        return read_table(self.path, lambda names: bool(pair_columns(names)), expected=EXPECTED)

    def append(self, cells: Cells) -> int:
        line = self._sheet.max_row + 1
        self.change({line: cells})
        return line

    def change(self, changes: Mapping[int, Cells | None]) -> None:
        for line in sorted(changes, reverse=True):
            if (cells := changes[line]) is None:
                self._sheet.delete_rows(line)
                continue
            for name in set(cells) & set(self.names):
                # Reading takes an apostrophe before = for a guard, so it needs one of its own.
                text = guarded(cells[name]) if cells[name].startswith("'") else cells[name]
                cell = self._sheet.cell(line, self.names.index(name) + 1, text)
                cell.data_type = "s"  # Text that starts with = would be a formula.
        self._book.save(file := io.BytesIO())
        self._replace_file(file.getvalue())

    def _refuse_formulas(self) -> None:
        for sheet in self._book.worksheets:
            for cell in itertools.chain.from_iterable(sheet.rows):
                if cell.data_type == "f":
                    raise InputError(
                        f"{self.path}: cell {cell.coordinate} is a formula, whose result would be "
                        "lost when an answer is added; paste it as a value"
                    )
