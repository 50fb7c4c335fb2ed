"""Reads the lines of a filter's input in groups: as many as have arrived, and never waiting."""

import codecs
import io
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from il_nlg.core import InputError
from il_nlg.plugins.kit.text import MAX_ROW_LENGTH, too_long

Line = tuple[str, str | InputError]
"""The line's place, and its text or why it has none."""

_HEADER = re.compile(r"mrs?|da|inputs?|meaning.?representations?")
_UNDECODED = re.compile("[\0\udc80-\udcff]")


def read_lines(path: Path | None, encoding: str) -> Iterator[list[Line]]:
    """From a file, the MR column of a table, or standard input."""
    if (
        path
        and path.suffix.lower() in (".csv", ".tsv", ".xlsx")
        and (cells := _column(path, encoding))
    ):
        yield cells
        return
    try:
        decoder = codecs.getincrementaldecoder(encoding)("surrogateescape")
    except LookupError:
        raise InputError(f"--encoding: unknown encoding {encoding!r}") from None
    newlines = io.IncrementalNewlineDecoder(decoder, translate=True)
    number, pending, chunk = 0, "", b" "
    with path.open("rb") if path else open(sys.stdin.fileno(), "rb", closefd=False) as file:
        while chunk:
            chunk = file.read1(1 << 16)
            try:
                *texts, pending = (pending + newlines.decode(chunk, final=not chunk)).split("\n")
            except UnicodeError as error:
                raise InputError(f"{path or 'stdin'}: not {encoding} text: {error}") from None
            if len(pending) > MAX_ROW_LENGTH:
                raise too_long(f"{path or 'stdin'}:{number + len(texts) + 1}")
            texts += [pending] if pending and not chunk else []
            lines = [
                (f"{path or 'stdin'}:{n}", _checked(text, encoding))
                for n, text in enumerate(texts, number + 1)
            ]
            header = not number and texts and _HEADER.fullmatch(str(lines[0][1]).lower())
            number += len(texts)
            yield lines[1:] if header else lines


def _checked(text: str, encoding: str) -> str | InputError:
    if _UNDECODED.search(text):
        return InputError(f"not {encoding.upper()} text; name its encoding with --encoding")
    text = text.replace("\ufeff", "").strip()
    # A spreadsheet quotes a cell that holds a comma.
    return text[1:-1].replace('""', '"') if re.fullmatch(r'"([^"]|"")*+"', text) else text


def _column(path: Path, encoding: str) -> list[Line]:
    from il_nlg.plugins.kit.tables import NoHeaderError, read_table

    try:
        records = read_table(
            path,
            lambda names: any(map(_HEADER.fullmatch, names)),
            expected="a column called mr",
            encoding=encoding,
            options="--",
        )
    except NoHeaderError:
        if path.suffix.lower() == ".xlsx":
            raise
        return []
    column = next(
        (name for record in records for name in record.cells if _HEADER.fullmatch(name)), ""
    )
    return [(record.place, record.text(column)) for record in records]
