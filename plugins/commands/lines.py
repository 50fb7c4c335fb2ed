"""Reads the lines of a filter's input in groups: as many as have arrived, and never waiting."""

import codecs
import io
import itertools
import re
import sys
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path

from il_nlg.core import InputError
from il_nlg.plugins.formats.text_files import MAX_ROW_LENGTH, TOO_LONG

Line = tuple[str, str | InputError]
"""The line's place, and its text or why it has none."""

CHUNK_BYTES = 1 << 16
_UNDECODED = re.compile("[\0\udc80-\udcff]")


def read_lines(path: Path | None, encoding: str) -> Iterator[list[Line]]:
    """From a file, or else from standard input."""
    numbers = itertools.count(1)
    for texts in _whole_lines(_arriving_text(path, encoding)):
        yield [(f"{path or 'stdin'}:{next(numbers)}", _checked(text, encoding)) for text in texts]


def _arriving_text(path: Path | None, encoding: str) -> Iterator[str]:
    """With `\\n` for line ends. A byte that can't be decoded stays, to fault only its own line."""
    if not (path or sys.stdin):
        raise InputError("standard input is closed; name a file")
    try:
        "".encode(encoding)  # Refuses codecs such as hex, which are not for text.
        characters = codecs.getincrementaldecoder(encoding)("surrogateescape")
    except (LookupError, UnicodeError):
        raise InputError(f"--encoding: unknown encoding {encoding!r}") from None
    decoder = io.IncrementalNewlineDecoder(characters, translate=True)
    with path.open("rb") if path else open(sys.stdin.fileno(), "rb", closefd=False) as file:
        try:
            while chunk := file.read1(CHUNK_BYTES):
                yield decoder.decode(chunk)
            yield decoder.decode(b"", final=True)
        except UnicodeError as error:
            raise InputError(f"{path or 'stdin'}: not {encoding} text: {error}") from None


def _whole_lines(chunks: Iterable[str]) -> Iterator[list[str]]:
    """A line past the limit is given at once, and the rest of it is dropped as it comes."""
    unfinished, is_dropping = "", False
    for chunk in chunks:
        if is_dropping:
            _, line_end, chunk = chunk.partition("\n")
            is_dropping = not line_end
        *lines, unfinished = (unfinished + chunk).split("\n")
        if len(unfinished) > MAX_ROW_LENGTH:
            lines.append(unfinished)
            unfinished, is_dropping = "", True
        yield lines
    if unfinished:
        yield [unfinished]


def _checked(text: str, encoding: str) -> str | InputError:
    if len(text) > MAX_ROW_LENGTH:
        return InputError(TOO_LONG.format(MAX_ROW_LENGTH))
    if _UNDECODED.search(text):
        return InputError(f"not {encoding.upper()} text; name its encoding with --encoding")
    return unicodedata.normalize("NFC", text.replace("\ufeff", ""))
