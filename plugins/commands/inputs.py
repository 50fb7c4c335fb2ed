"""The inputs of `il-nlg generate`: the rows of a table, or lines as they arrive."""

import functools
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from il_nlg.core import InputError, System
from il_nlg.plugins.commands.lines import Line, read_lines
from il_nlg.plugins.formats.conllu import looks_like_conllu
from il_nlg.plugins.formats.text_files import unquoted
from il_nlg.plugins.mr_files.input_files import (
    INPUT_HEADER,
    TABLE_SUFFIXES,
    expected_columns,
    is_input_header,
    table_rows,
)
from il_nlg.plugins.nlg import MrSystem


def read_inputs(
    path: Path | None, system: System, encoding: str, sheet: str
) -> Iterator[list[Line]]:
    """In groups, as they arrive."""
    attributes = system.known_attributes() if isinstance(system, MrSystem) else set()
    named_as_table = bool(path and path.suffix.lower() in TABLE_SUFFIXES)
    if path and named_as_table:
        tests = [functools.partial(is_input_header, attributes=attributes)]
        rows = table_rows(path, tests, attributes, encoding=encoding, sheet=sheet, options="--")
        if rows is not None:
            yield [(row.place, row.line) for row in rows]
            return
    groups = read_lines(path, encoding)
    if isinstance(system, MrSystem):
        yield from _mr_lines(groups, attributes, named_as_table)
    else:
        yield from _sentences(groups, named_as_table)


def _sentences(groups: Iterator[list[Line]], from_spreadsheet: bool) -> Iterator[list[Line]]:
    """Any word may be a sentence, and may stand in quotes, so no line is taken for a header."""
    for lines in groups:
        for place, text in lines:
            if looks_like_conllu(str(text)):
                raise InputError(f"{place}: this is CoNLL-U; say so with --conllu")
        yield [(place, _stripped(text, from_spreadsheet)) for place, text in lines]


def _mr_lines(
    groups: Iterator[list[Line]], attributes: Collection[str], named_as_table: bool
) -> Iterator[list[Line]]:
    at_top = True
    for group in groups:
        lines = []
        for place, text in group:
            text = _stripped(text, unquote=True)
            if at_top and text:
                at_top = False
                if INPUT_HEADER.fullmatch(str(text).lower()):
                    continue
                text = _unread_header(text, attributes, named_as_table) or text
            lines.append((place, text))
        yield lines


def _stripped(text: str | InputError, unquote: bool) -> str | InputError:
    if isinstance(text, InputError):
        return text
    return unquoted(text.strip()) if unquote else text.strip()


def _unread_header(
    line: str | InputError, attributes: Collection[str], named_as_table: bool
) -> InputError | None:
    """Why a first line is refused, if it looks more like the head of a table than like an MR."""
    if not isinstance(line, str) or re.search(r"[=\[{]|^[^,;\t|]*\(", line):
        return None
    if named_as_table:
        expected = expected_columns(attributes)
        return InputError(f"{line[:100]!r} is no MR, nor a header with {expected}")
    advice = f"give a table as a file whose name ends in {' or '.join(TABLE_SUFFIXES)}"
    return InputError(f"{line[:100]!r} is no MR; {advice}") if re.search(r"[,;\t|]", line) else None
