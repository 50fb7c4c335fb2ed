"""Reads users' text and JSON, within stated limits."""

import contextlib
import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from il_nlg.core import InputError
from il_nlg.plugins.formats.malformed import Malformed

MAX_FILE_BYTES = 200_000_000
MAX_LINES = 5_000_000
MAX_ROW_LENGTH, MAX_BULKY_LENGTH = 100_000, 5_000_000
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


def member(record: Any, key: str, kind: type, default: Any = None) -> Any:
    """What a JSON object has under the key, which must be of this kind."""
    value = record.get(key, default) if isinstance(record, dict) else None
    if not isinstance(value, kind):
        wanted = {str: "a text", list: "a list", dict: "an object"}[kind]
        raise InputError(f"expected an object with {wanted} under {key!r}")
    return checked_json(value) if kind is str else value


def gather(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """A dictionary in which a repeated key has a list of its values, so that none is lost."""
    found: dict[str, list[Any]] = {}
    for key, value in pairs:
        found.setdefault(key, []).append(value)
    return {key: values if values[1:] else values[0] for key, values in found.items()}


_DECODER = json.JSONDecoder(
    object_pairs_hook=gather,
    parse_int=str,
    parse_float=str,
    parse_constant=lambda _: None,
    strict=False,
)
_BULK_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, strict=False)


def decode_json(text: str, start: int = 0, *, bulky: bool = False) -> tuple[Any, int]:
    """The JSON value at `start`, and where it ends. Numbers stay text, spelt as they are.

    Raises JSONDecodeError, or an InputError without a place.
    """
    try:
        value, stop = (_BULK_DECODER if bulky else _DECODER).raw_decode(text, start)
    except RecursionError:
        raise InputError(TOO_DEEP) from None
    return value if bulky else checked_json(value), stop


def checked_json(value: Any, levels: int = MAX_NESTING) -> Any:
    """Escapes can spell what `read_text` has already dealt with."""
    if isinstance(value, str):
        if re.search("[\0\ud800-\udfff]", value):
            raise InputError("an escape in the JSON stands for no character of text")
        return unicodedata.normalize("NFC", value)
    if isinstance(value, list | dict) and not levels:
        raise InputError(TOO_DEEP)
    if isinstance(value, dict):
        return gather(
            (checked_json(key, 0), checked_json(one, levels - 1)) for key, one in value.items()
        )
    return [checked_json(one, levels - 1) for one in value] if isinstance(value, list) else value


_SPACE = re.compile(r"(?:\s+|(?:#|//)[^\n]*)*+")
_WRAPPER = re.compile(r'\{\s*"(?:data|rows|records|examples|items)"\s*:\s*(?=\[)')


def json_records(
    path: Path,
    text: str,
    malformed: Malformed | None = None,
    *,
    lines: bool = False,
    bulky: bool = False,
) -> Iterator[tuple[int, Any]]:
    """Each item of a JSON list, or each value of JSON Lines, with the line where it starts.

    With `lines`, a list at the start is a record. Comments may stand between records. Records
    that are `bulky` may be longer, and the caller passes the little it uses to `checked_json`.
    """
    limit = MAX_BULKY_LENGTH if bulky else MAX_ROW_LENGTH

    def skip(position: int) -> int:
        return _SPACE.match(text, position).end()  # type: ignore[union-attr]

    at = skip(0)
    wrapper = None if lines else _WRAPPER.match(text, at)
    at = wrapper.end() if wrapper else at
    listed = not lines and text.startswith("[", at)
    at = skip(at + listed)
    line, counted, base, window = 1, 0, 0, text[: 3 * limit]
    while at < len(text) and not (listed and text[at] == "]"):
        line, counted = line + text.count("\n", counted, at), at
        # Decoding from a window keeps one huge record from filling the memory.
        if at - base > limit:
            base, window = at, text[at : at + 3 * limit]
        try:
            value, stop = decode_json(window, at - base, bulky=bulky)
        except json.JSONDecodeError as error:
            reached = len(window) if error.msg.startswith("Unterminated") else error.pos
            if base + reached - at > limit:
                raise too_long(f"{path}:{line}", limit) from None
            line_end = window.find("\n", at - base)
            if malformed and not listed and window[at - base : line_end].strip() != "{":
                malformed.add(f"{path}:{line}", f"not valid JSON: {error.msg.lower()}")
                at = skip(base + line_end) if line_end >= 0 else len(text)
                continue
            line += window.count("\n", at - base, error.pos)
            raise InputError(f"{path}:{line}: not valid JSON: {error.msg.lower()}") from None
        except InputError as error:
            raise InputError(f"{path}:{line}: {error}") from None
        if base + stop - at > limit:
            raise too_long(f"{path}:{line}", limit)
        yield line, value
        at = skip(base + stop)
        at = skip(at + text.startswith(",", at))
    if listed and not re.fullmatch(r"\]\s*\}\s*" if wrapper else r"\]\s*", text[at:]):
        line += text.count("\n", counted, at)
        problem = "more follows the list of records" if at < len(text) else "the list is cut short"
        raise InputError(f"{path}:{line}: {problem}")
