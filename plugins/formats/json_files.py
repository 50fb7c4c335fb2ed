"""Reads users' JSON and JSON Lines a record at a time, within stated limits."""

import json
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from il_nlg.core import InputError
from il_nlg.plugins.formats.malformed import Malformed
from il_nlg.plugins.formats.text_files import (
    MAX_NESTING,
    MAX_ROW_LENGTH,
    TOO_DEEP,
    blaming,
    gather,
    too_long,
)

MAX_BULKY_LENGTH = 5_000_000
_DECODER = json.JSONDecoder(
    object_pairs_hook=gather,
    parse_int=str,
    parse_float=str,
    parse_constant=lambda _: None,
    strict=False,
)
_BULK_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, strict=False)
_SPACE = re.compile(r"(?:\s+|(?:#|//)[^\n]*)*+")
_WRAPPER = re.compile(r'\{\s*"(?:data|rows|records|examples|items)"\s*:\s*(?=\[)')
_LIST_START, _LIST_END = re.compile(r"\["), re.compile(r"\]|\Z")
_LAST_BRACKET, _LAST_BRACKETS = re.compile(r"\]\s*\Z"), re.compile(r"\]\s*\}\s*\Z")
_COMMA, _END = re.compile(","), re.compile(r"\Z")
_LONE_BRACE, _REST_OF_LINE = re.compile(r"\{[ \t]*\n"), re.compile(".*")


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


def member(record: Any, key: str, kind: type, default: Any = None) -> Any:
    """What a JSON object has under the key, which must be of this kind."""
    value = record.get(key, default) if isinstance(record, dict) else None
    if not isinstance(value, kind):
        names: dict[type, str] = {str: "a text", list: "a list", dict: "an object"}
        raise InputError(f"expected an object with {names[kind]} under {key!r}")
    return checked_json(value) if kind is str else value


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
    cursor = _JsonCursor(path, text, bulky)
    is_wrapped = not lines and cursor.take(_WRAPPER)
    is_list = not lines and cursor.take(_LIST_START)
    while not cursor.is_at(_LIST_END if is_list else _END):
        line = cursor.line
        try:
            yield line, cursor.take_value()
        except json.JSONDecodeError as error:
            fault = f"not valid JSON: {error.msg.lower()}"
            # Only in JSON Lines is it known where the next record starts.
            if is_list or not malformed or cursor.is_at(_LONE_BRACE):
                raise InputError(f"{path}:{cursor.line_of(error)}: {fault}") from None
            malformed.add(f"{path}:{line}", fault)
            cursor.take(_REST_OF_LINE)
        cursor.take(_COMMA)
    if is_list and not cursor.is_at(_LAST_BRACKETS if is_wrapped else _LAST_BRACKET):
        ended = cursor.is_at(_END)
        problem = "the list is cut short" if ended else "more follows the list of records"
        raise InputError(f"{path}:{cursor.line}: {problem}")


class _JsonCursor:
    """A place in a file of JSON, which is never on a space or a comment."""

    def __init__(self, path: Path, text: str, bulky: bool) -> None:
        self._path, self._text, self._bulky = path, text, bulky
        self._limit = MAX_BULKY_LENGTH if bulky else MAX_ROW_LENGTH
        self._at, self.line = 0, 1
        # Decoding from a window keeps one huge record from filling the memory.
        self._window_start, self._window = 0, text[: 3 * self._limit]
        self._move_to(0)

    def is_at(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.match(self._text, self._at))

    def take(self, pattern: re.Pattern[str]) -> bool:
        if found := pattern.match(self._text, self._at):
            self._move_to(found.end())
        return bool(found)

    def take_value(self) -> Any:
        """Raises JSONDecodeError without moving, or InputError."""
        if self._at - self._window_start > self._limit:
            self._window_start = self._at
            self._window = self._text[self._at : self._at + 3 * self._limit]
        start = self._at - self._window_start
        try:
            with blaming(f"{self._path}:{self.line}"):
                value, stop = decode_json(self._window, start, bulky=self._bulky)
        except json.JSONDecodeError as error:
            reached = len(self._window) if error.msg.startswith("Unterminated") else error.pos
            self._check_length(reached - start)
            raise
        self._check_length(stop - start)
        self._move_to(self._window_start + stop)
        return value

    def line_of(self, error: json.JSONDecodeError) -> int:
        return self.line + self._text.count("\n", self._at, self._window_start + error.pos)

    def _check_length(self, length: int) -> None:
        if length > self._limit:
            raise too_long(f"{self._path}:{self.line}", self._limit)

    def _move_to(self, position: int) -> None:
        if space := _SPACE.match(self._text, position):
            position = space.end()
        self.line += self._text.count("\n", self._at, position)
        self._at = position
