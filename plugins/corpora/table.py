"""Users' own tables: an MR column or a column for each attribute, and a text column."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import attrs

from il_nlg.core import InputError, Row, option, unknown, warn
from il_nlg.plugins.formats.folders import split_called
from il_nlg.plugins.formats.tables import SUFFIXES, Record, column_names, read_table
from il_nlg.plugins.formats.text_files import OPTIONS, blaming, fold_name
from il_nlg.plugins.kit.file_reader import FileReader, RawPair, RowMaker
from il_nlg.plugins.mr_files.columns import (
    BOOKKEEPING,
    SOURCE_COLUMN,
    TEXT_COLUMN,
    attributes_as_json,
    has_mrs,
    mr_columns,
    mr_text,
    texts_in,
)

_SAMPLED_ROWS = 200
_WORDS_OF_RUNNING_TEXT = 3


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

    def rows(self, file: Path, maker: RowMaker) -> Iterator[tuple[str, Row]]:
        return maker.rows(self._pairs(file, maker))

    def _pairs(self, file: Path, maker: RowMaker) -> Iterator[RawPair]:
        wanted = repr(self.text_column) if self.text_column else "text, ref or the like"
        records = read_table(
            file,
            lambda names: len(names) > 1 and bool(self._text_columns(names)),
            expected=f"a column called {wanted} beside the MRs or attributes; "
            "add one, or name it with --set corpus.text_column=NAME",
            encoding=self.encoding,
            separator=self.separator,
            sheet=self.sheet,
            options=OPTIONS,
            malformed=maker.malformed,
        )
        if not records:
            return
        names = column_names(records)
        with blaming(str(file)):
            texts = self._one_kind_of_text(names)
            others = [name for name in names if name not in texts]
            mr_column = self._find_mr_column(others, records)
            columns = [] if mr_column else self._attribute_columns(others, records)
        if columns and not self.attributes:
            _refuse_text_to_text(file, records[:_SAMPLED_ROWS], columns, texts)
            warn(
                f"no MR column, so each MR is made of the columns {', '.join(columns)}; "
                "choose others with --set corpus.attributes=[...]"
            )
        for record in records:
            with maker.malformed.row(record.place):
                if mr_column:
                    mr = mr_text(record.cells.get(mr_column, ""), mr_column)
                else:
                    mr = attributes_as_json(record, columns)
                split, references = _split_of(record, columns), texts_in(record, texts)
                yield RawPair(record.place, mr, references, split)

    def _text_columns(self, names: Sequence[str]) -> list[str]:
        if self.text_column:
            return [name for name in names if name == fold_name(self.text_column)]
        taken = [fold_name(name) for name in (self.mr_column, *self.attributes)]
        return [name for name in names if TEXT_COLUMN.fullmatch(name) and name not in taken]

    def _one_kind_of_text(self, names: Sequence[str]) -> list[str]:
        """Numbered columns belong together, as do a target and its list of references."""
        columns = self._text_columns(names)
        kinds = {name.rstrip("0123456789 _-") for name in columns} - {"references", "refs"}
        if len(kinds) > 1:
            raise InputError(_ambiguous("text", columns))
        return columns

    def _find_mr_column(self, names: Sequence[str], records: Sequence[Record]) -> str | None:
        if self.mr_column:
            return _existing(self.mr_column, names)
        if self.attributes:
            return None
        if len(found := mr_columns(names, records)) > 1:
            raise InputError(_ambiguous("mr", found))
        return found[0] if found else None

    def _attribute_columns(self, names: Sequence[str], records: Sequence[Record]) -> list[str]:
        if self.attributes:
            return [_existing(name, names) for name in self.attributes]
        for name in names:
            if name not in ("attributes", "slots") and has_mrs(records, name):
                raise InputError(
                    f"the column {name!r} seems to hold MRs; say so with --set "
                    f'corpus.mr_column="{name}", or list the attributes in corpus.attributes'
                )
        return [name for name in names if not BOOKKEEPING.fullmatch(name)]


def _refuse_text_to_text(
    file: Path, records: Sequence[Record], columns: Sequence[str], texts: Sequence[str]
) -> None:
    """As an attribute, a text to translate or rewrite would be a code that is seen only once."""

    def mostly(column: str, test: Callable[[str, Record], bool]) -> bool:
        passed = sum(test(str(record.cells.get(column, "")), record) for record in records)
        return passed > len(records) / 2

    def is_unsaid(cell: str, record: Record) -> bool:
        said = " ".join(str(record.cells.get(text, "")) for text in texts)
        return not re.search(rf"(?<![A-Za-z]){re.escape(cell)}(?![A-Za-z])", said)

    def is_wordy(cell: str, record: Record) -> bool:
        return len(cell.split()) >= _WORDS_OF_RUNNING_TEXT and not cell.startswith(("[", "{"))

    def is_varied(column: str) -> bool:
        return len({str(record.cells.get(column)) for record in records}) > len(records) / 2

    unsaid = [name for name in columns if mostly(name, is_unsaid)]
    running = [name for name in unsaid if mostly(name, is_wordy)]
    named = list(filter(SOURCE_COLUMN.fullmatch, unsaid if len(columns) == 1 else running))
    if named or (running == columns and all(map(is_varied, columns))):
        raise InputError(
            f"{file}: the column {(named or running)[0]!r} holds plain text, but inputs must be "
            "MRs, such as offer(pier=Ely), or attributes in columns. For text to text, write a "
            "plain task: see `il-nlg plugins new NAME --kind system`. If it is an attribute "
            "after all, list it in corpus.attributes"
        )


def _ambiguous(what: str, columns: Sequence[str]) -> str:
    choices = " or ".join(map(repr, columns))
    return f"the {what} column could be {choices}; choose with --set corpus.{what}_column=NAME"


def _existing(name: str, names: Sequence[str]) -> str:
    if fold_name(name) not in names:
        raise InputError(unknown("column", name, names))
    return fold_name(name)


def _split_of(record: Record, attributes: Sequence[str]) -> str:
    if "split" not in record.cells or "split" in attributes:
        return ""
    return split_called(str(record.cells["split"]))
