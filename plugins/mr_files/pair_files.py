"""Reads texts with their MRs, whoever wrote them: in the file's order, and empty ones too."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from il_nlg.core import InputError, Layer, Row, get_registry, open_corpus
from il_nlg.plugins.formats.malformed import Malformed
from il_nlg.plugins.formats.tables import Record, column_names, read_table
from il_nlg.plugins.formats.text_files import tidied
from il_nlg.plugins.mr_files import columns
from il_nlg.plugins.nlg import AnyMR

_EXPECTED = "a column called text, output or the like, beside the MRs or attributes"


def read_pairs(
    path: Path, parse: Callable[[str], AnyMR], encoding: str = "utf-8", sheet: str = ""
) -> list[Row]:
    """From a table, which may be a pipe, or from a corpus in a format of its own."""
    if not path.exists():
        raise InputError(f"{path}: no such file")
    readers = (one for one in get_registry().components("reader") if one.name != "table")
    if path.is_dir() or (path.is_file() and any(one.load().accepts(path) for one in readers)):
        layer = Layer({"corpus.encoding": encoding} if encoding != "utf-8" else {}, "--encoding")
        rows = [row for own in open_corpus(path, [layer]).splits.values() for row in own]
        if not all(isinstance(row.input, AnyMR) for row in rows):
            raise InputError(f"{path}: expected MRs and texts")
        return rows
    malformed = Malformed(advice="nothing was checked")
    records = read_table(
        path,
        lambda names: len(names) > 1 and bool(columns.output_columns(names)),
        expected=_EXPECTED,
        encoding=encoding,
        sheet=sheet,
        options="--",
        malformed=malformed,
    )
    rows = list(_rows(path, records, parse, malformed))
    malformed.report()
    if not rows:
        raise InputError(f"{path}: the file has no rows")
    return rows


def _rows(
    path: Path, records: Sequence[Record], parse: Callable[[str], AnyMR], malformed: Malformed
) -> Iterator[Row]:
    names = column_names(records)
    texts = columns.output_columns(names)
    unused = (columns.OUTPUT_COLUMN, columns.TEXT_COLUMN, columns.BOOKKEEPING)
    others = [name for name in names if not any(one.fullmatch(name) for one in unused)]
    mr_column = columns.only_column(path, columns.mr_columns(others, records))
    if records and not others:
        raise InputError(f"{path}: expected {_EXPECTED}")
    for record in records:
        with malformed.row(record.place):
            if mr_column:
                mr = parse(columns.mr_text(record.cells.get(mr_column) or "", mr_column))
            else:
                mr = parse(columns.attributes_as_json(record, others))
            said = columns.texts_in(record, texts) or [""]
            yield from [Row(mr, tidied(text), record.place) for text in said]
