"""Reads users' text, within stated limits."""

import contextlib
import re
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from il_nlg.core import InputError

MAX_FILE_BYTES = 200_000_000
MAX_LINES = 5_000_000
MAX_ROW_LENGTH = 100_000
MAX_NESTING = 10
TOO_LONG = "the row is longer than the limit of {:,} characters"
TOO_DEEP = f"nested more than the limit of {MAX_NESTING} levels deep"
OPTIONS = "--set corpus."
"""What a user types before an option's name, for messages.

A command with flags passes `--`, and a file that has no options of its own passes nothing.
"""


def read_bytes(path: Path) -> bytes:
    """The content of a file or pipe that is within the size limit."""
    content = bytearray()
    try:
        with path.open("rb") as file:
            size = path.stat().st_size
            while size <= MAX_FILE_BYTES and (chunk := file.read(1 << 20)):
                content += chunk
                size = max(size, len(content))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if size > MAX_FILE_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_FILE_BYTES // 10**6} MB")
    return bytes(content)


def read_text(path: Path, encoding: str = "utf-8", *, options: str = OPTIONS) -> str:
    """The file's text with composed accents, `\\n` for line ends and no byte-order mark."""
    text = as_text(path, read_bytes(path), encoding, options)
    if text.count("\n") > MAX_LINES and path.suffix.lower() not in (".json", ".xml"):
        raise InputError(f"{path}: more than the limit of {MAX_LINES:,} lines")
    return text


def opening(file: Path, size: int = 4096) -> str:
    """The ASCII letters and signs at the start of a file, in any encoding, to tell its format."""
    if not file.is_file():
        return ""
    with file.open("rb") as content:
        return content.read(size).decode("ascii", "ignore").replace("\0", "")


def as_text(path: Path, content: bytes, encoding: str, options: str = OPTIONS) -> str:
    advice = "save it as UTF-8"
    if options:
        advice += f", or name its encoding with {options}encoding=cp1252 (or utf-16...)"
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}:{line}: not {encoding.upper()} text; {advice}") from None
    except (LookupError, UnicodeError):
        raise InputError(f"{options}encoding: unknown encoding {encoding!r}") from None
    text = text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")
    if (null := text.find("\0")) >= 0:
        line = text.count("\n", 0, null) + 1
        raise InputError(f"{path}:{line}: not {encoding.upper()} text (a NUL byte); {advice}")
    return unicodedata.normalize("NFC", text)


def numbered_lines(path: Path, text: str) -> Iterator[tuple[int, str]]:
    """Each line of a file's text, from 1 and without its end. Refuses one past the limit."""
    # Checked first, and in leaps, so that a long line at the end is refused at once.
    start = 0
    while len(text) - start > MAX_ROW_LENGTH:
        if (stop := text.rfind("\n", start, start + MAX_ROW_LENGTH + 1)) < 0:
            line = text.count("\n", 0, start) + 1
            raise too_long(f"{path}:{line}")
        start = stop + 1
    return enumerate((line[1] for line in re.finditer(r"(?!\Z)(.*)\n?", text)), 1)


def too_long(place: str, limit: int = MAX_ROW_LENGTH) -> InputError:
    return InputError(f"{place}: {TOO_LONG.format(limit)}")


@contextlib.contextmanager
def blaming(place: str) -> Iterator[None]:
    """Put the place in front of any InputError."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def unquoted(line: str) -> str:
    """Without the quotes that a spreadsheet puts around some cells when it saves one column."""
    return line[1:-1].replace('""', '"') if re.fullmatch(r'"([^"]|"")*+"', line) else line


def tidied(text: str) -> str:
    """With single spaces, and none at the ends of lines. Line breaks and no-break spaces stay."""
    lines = (re.sub(r"[^\S\xa0\u2007\u202f]+", " ", line).strip() for line in text.splitlines())
    return "\n".join(lines).strip()


def fold_name(name: str) -> str:
    """A name without the differences of letter case and spacing."""
    return unicodedata.normalize("NFC", " ".join(name.lower().split()))


def gather(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """A dictionary in which a repeated key has a list of its values, so that none is lost."""
    found: dict[str, list[Any]] = {}
    for key, value in pairs:
        found.setdefault(key, []).append(value)
    return {key: values if values[1:] else values[0] for key, values in found.items()}
