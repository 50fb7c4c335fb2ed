"""Reads the lines of a filter's input in groups: as many as have arrived, and never waiting."""

import codecs
import io
import re
import sys
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from il_nlg.core import InputError
from il_nlg.plugins.formats.text_files import MAX_ROW_LENGTH, TOO_LONG

Line = tuple[str, str | InputError]
"""The line's place, and its text or why it has none."""

_UNDECODED = re.compile("[\0\udc80-\udcff]")


def read_lines(path: Path | None, encoding: str) -> Iterator[list[Line]]:
    """From a file, or else from standard input."""
    if not (path or sys.stdin):
        raise InputError("standard input is closed; name a file")
    try:
        "".encode(encoding)  # Refuses codecs such as hex, which are not for text.
        decoder = codecs.getincrementaldecoder(encoding)("surrogateescape")
    except (LookupError, UnicodeError):
        raise InputError(f"--encoding: unknown encoding {encoding!r}") from None
    newlines = io.IncrementalNewlineDecoder(decoder, translate=True)
    number, pending, chunk, dropping = 0, "", b" ", False
    with path.open("rb") if path else open(sys.stdin.fileno(), "rb", closefd=False) as file:
        while chunk:
            chunk = file.read1(1 << 16)
            try:
                *texts, pending = (pending + newlines.decode(chunk, final=not chunk)).split("\n")
            except UnicodeError as error:
                raise InputError(f"{path or 'stdin'}: not {encoding} text: {error}") from None
            # A line past the limit is refused at once, and the rest of it is dropped as it comes.
            if dropping:
                dropping, texts, pending = not texts, texts[1:], pending if texts else ""
            if len(pending) > MAX_ROW_LENGTH or (pending and not chunk):
                dropping, texts, pending = True, [*texts, pending], ""
            yield [
                (f"{path or 'stdin'}:{n}", _checked(text, encoding))
                for n, text in enumerate(texts, number + 1)
            ]
            number += len(texts)


def _checked(text: str, encoding: str) -> str | InputError:
    if len(text) > MAX_ROW_LENGTH:
        return InputError(TOO_LONG.format(MAX_ROW_LENGTH))
    if _UNDECODED.search(text):
        return InputError(f"not {encoding.upper()} text; name its encoding with --encoding")
    return unicodedata.normalize("NFC", text.replace("\ufeff", ""))
