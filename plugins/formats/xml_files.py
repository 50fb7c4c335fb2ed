"""Reads users' XML a record at a time, within stated limits."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from il_nlg.core import InputError
from il_nlg.plugins.formats.text_files import (
    MAX_NESTING,
    MAX_ROW_LENGTH,
    TOO_DEEP,
    opening,
    read_text,
    too_long,
)

_CHUNK = 16_384
_DECLARED_ENCODING = re.compile(r"""\s*<\?xml[^>]*\sencoding\s*=\s*["']([\w.:-]+)""")


def read_xml(path: Path, encoding: str) -> str:
    """A file that is not in the `encoding` is read in the one that it declares."""
    try:
        return read_text(path, encoding)
    except InputError as error:
        if not (declared := _DECLARED_ENCODING.match(opening(path))):
            raise
        try:
            return read_text(path, declared[1])
        except InputError:
            raise InputError(f"{error}; nor is it {declared[1]}, as it declares") from None


def xml_records(path: Path, text: str, tag: str) -> Iterator[tuple[int, Element]]:
    """Each element with this tag, after the line where it starts."""
    records = _XmlRecords(path, tag)
    idle = 0
    for start in range(0, len(text) + 1, _CHUNK):
        try:
            records.parser.Parse(text[start : start + _CHUNK], start + _CHUNK > len(text))
        except expat.ExpatError as error:
            cause = expat.ErrorString(error.code)
            raise InputError(f"{path}:{error.lineno}: not valid XML: {cause}") from None
        idle = 0 if records.done else idle + _CHUNK
        if idle > MAX_ROW_LENGTH + _CHUNK:
            raise too_long(f"{path}:{records.line}")
        yield from records.done
        records.done.clear()


class _XmlRecords:
    """ElementTree's own parsers give no line numbers, and can't refuse entities."""

    def __init__(self, path: Path, tag: str) -> None:
        self._path, self._tag, self._depth, self._record_depth = path, tag, 0, 0
        self._builder = TreeBuilder()
        self.line = 1
        self.done: list[tuple[int, Element]] = []
        self.parser = expat.ParserCreate()
        self.parser.StartElementHandler, self.parser.EndElementHandler = self._start, self._end
        self.parser.CharacterDataHandler = self._text
        self.parser.StartDoctypeDeclHandler = lambda *_: self._refuse(
            "a DOCTYPE is refused, as its entities could be of any size or name other files"
        )

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth > MAX_NESTING:
            self._refuse(TOO_DEEP)
        if tag == self._tag and self._record_depth:
            self._refuse(f"an <{tag}> inside another; is an </{tag}> missing?")
        if tag == self._tag:
            self._builder, self._record_depth = TreeBuilder(), self._depth
            self.line = self.parser.CurrentLineNumber
        if self._record_depth:
            self._builder.start(tag, attributes)

    def _text(self, text: str) -> None:
        if self._record_depth:
            self._builder.data(text)

    def _end(self, tag: str) -> None:
        if self._record_depth:
            self._builder.end(tag)
        if self._depth == self._record_depth:
            self.done.append((self.line, self._builder.close()))
            self._record_depth = 0
        self._depth -= 1

    def _refuse(self, fault: str) -> None:
        raise InputError(f"{self._path}:{self.parser.CurrentLineNumber}: {fault}")
