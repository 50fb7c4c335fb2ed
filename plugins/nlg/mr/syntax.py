"""Reads and writes MRs in every supported syntax."""

import contextlib
import json
import re
import unicodedata
from collections.abc import Container, Iterator
from typing import Literal

from il_nlg.core import InputError
from il_nlg.plugins.formats.json_files import decode_json
from il_nlg.plugins.formats.text_files import MAX_NESTING, fold_name
from il_nlg.plugins.nlg.mr.structured import (
    MAX_ITEMS,
    MAX_LENGTH,
    as_json,
    brief,
    checked_act,
    from_json,
    joined,
    too_long,
    wrapped_mr,
)
from il_nlg.plugins.nlg.mr.types import MR, Acts, AnyMR

Syntax = Literal["semicolons", "commas", "brackets", "json"]


def _balanced(opening: str, closing: str, inside: str) -> str:
    """A pattern for a pair of brackets, which may hold more of them."""
    pattern = rf"{opening}(?:{inside})*+{closing}"
    for _ in range(MAX_NESTING - 1):
        pattern = rf"{opening}(?:{inside}|{pattern})*+{closing}"
    return pattern


def _quoted(opening: str, closing: str) -> str:
    """The closing quote is the one before a separator, so an apostrophe needs no escape.

    An opening quote after `=` shows that a separator or quote is missing, and stops the match.
    """
    inside = rf"[^\\={closing}]++|\\.|=(?!\s*{opening}(?!\s*(?:[;,]|$)))|{closing}(?!\s*(?:[;,]|$))"
    return rf"{opening}(?:{inside})*+{closing}"


# Repeats are possessive throughout, so that no input makes a match backtrack for long.
_NAME = r"""[^\s()\[\]{}=;,"'][^()\[\]{}=;,"]*+"""
_BRACKETED = _balanced(r"\[", r"\]", r"[^\\\[\]]++|\\.")
_QUOTED = "|".join(_quoted(*pair) for pair in ("''", '""', "‘’", "“”"))
_BARE = (
    rf"""(?!['"‘“])(?:[^;,=()]++|,(?!\s*+(?:{_NAME}=|$))|{_balanced("[(]", "[)]", "[^()]++")})*+"""
)
_ITEM = re.compile(
    rf"\s*+({_NAME})(?:({_BRACKETED})|=\s*+(?:({_QUOTED})|(?=,)|({_BARE})))?"
    rf"\s*+(?:[;,]|$|(?(2)(?={_NAME}\[)|(?!)))",
    re.DOTALL,
)
_ACT = re.compile(rf"({_NAME})?\((.*)\)[\s;.]*+", re.DOTALL)
_BETWEEN_ACTS = re.compile(
    r"(?<=\))[\s&@;,|+]*+(?:and\s++)?(?=[^\s()\[\]=;,][^()\[\]=;,]{0,99}+\()"
)
_AFTER_COMMA = re.compile(r",([^,()]++)(?=,|$)")
_LONE_WORD = re.compile(r",\s*+([^\W\d]\w*+)\s*+(?:,|$)")
_ESCAPE = re.compile(r"""\\([\\'"\[\]])""")


def parse_mr(text: str, attributes: Container[str] = ()) -> AnyMR:
    """Read an MR in any syntax. Raises an InputError, to which the caller adds the place.

    The known `attributes` decide whether `b` in `act(a=x, b)` is one, or part of a value.
    """
    if len(text) > MAX_LENGTH:
        raise too_long()
    text = unicodedata.normalize("NFC", text.lstrip("\ufeff")).strip()
    if not text:
        raise InputError("the MR is empty")
    if text[0] in "{[":
        return _parse_json(text, attributes)
    try:
        return _parse_acts(text, attributes)
    except InputError as error:
        raise InputError(f"malformed MR {brief(text)}: {error}") from None


def _parse_acts(text: str, attributes: Container[str]) -> MR | Acts:
    """A value may hold what looks like a further act, so a gap counts only after a whole act."""
    gaps = list(_BETWEEN_ACTS.finditer(text)) if text[0] != "(" and _ACT.match(text) else []
    try:
        return _parse_act(text, attributes)
    except InputError:
        if not gaps:
            raise
    if len(gaps) >= MAX_ITEMS:
        raise InputError(f"more than the limit of {MAX_ITEMS} acts")
    acts, start = [], 0
    for gap in gaps:
        with contextlib.suppress(InputError):
            acts.append(_parse_act(text[start : gap.start()], attributes))
            start = gap.end()
    if not _ACT.fullmatch(text, start):
        raise InputError(_diagnose(text[start:]))
    return joined([*acts, _parse_act(text[start:], attributes)])


def _parse_act(text: str, attributes: Container[str]) -> MR:
    whole = _ACT.fullmatch(text)
    act, body = (whole[1] or "", whole[2].strip()) if whole else ("", text)
    return checked_act(act, list(_parse_items(body, bool(whole), attributes)))


def _parse_items(body: str, in_act: bool, known: Container[str]) -> Iterator[tuple[str, str]]:
    at, commas_separate = 0, ";" not in body
    while at < len(body):
        if not (match := _ITEM.match(body, at)):
            raise InputError(_diagnose(body[at:].strip()))
        attribute, bracketed, quoted, bare = match.groups()
        at = match.end()
        if enclosed := bracketed or quoted:
            yield attribute, _ESCAPE.sub(r"\1", enclosed[1:-1])
            continue
        if not in_act and "=" not in match[0]:
            raise InputError("expected act(attribute=value;...), attribute[value], ... or JSON")
        if bare and "," in bare and commas_separate:
            tails = _AFTER_COMMA.finditer(bare)
            if lone := next((tail for tail in tails if fold_name(tail[1]) in known), None):
                bare, at = bare[: lone.start()], match.start(4) + lone.start(1)
            if word := _LONE_WORD.search(bare):
                raise InputError(
                    f"{word[1]!r} may be an attribute or part of a value; "
                    f"write {word[1]}= or put the value in quotes"
                )
        yield attribute, bare or ""


def _diagnose(rest: str) -> str:
    for opening, closing in ("()", "[]"):
        if rest.count(opening) != rest.count(closing):
            return f"its {opening} and {closing} do not pair up"
        if rest.count(opening) > MAX_NESTING:
            return f"cannot read {brief(rest)}; the limit on nested brackets is {MAX_NESTING}"
    return f"cannot read {brief(rest)}; look for a missing name, quote or separator"


def _parse_json(text: str, attributes: Container[str]) -> AnyMR:
    try:
        value, stop = decode_json(text)
    except json.JSONDecodeError as error:
        raise InputError(f"malformed MR {brief(text)}: as JSON, {error.msg.lower()}") from None
    if text[stop:]:
        raise InputError(f"malformed MR {brief(text)}: expected one JSON object or list")
    inner = wrapped_mr(value, attributes)
    if isinstance(inner, str):
        return parse_mr(inner, attributes)
    return from_json(value if inner is None else inner)


def format_mr(mr: AnyMR, syntax: Syntax | None = None) -> str:
    """Write an MR so that `parse_mr` gives it back; in JSON if nothing else would.

    The syntax defaults to `act(a='x';b=y)`, or to `a[x], b[y]` if there is no act.
    """
    if isinstance(mr, MR):
        return _format_act(mr, syntax or ("semicolons" if mr.act else "brackets"))
    if isinstance(mr, Acts) and syntax != "json":
        text = " ".join(_format_act(act, syntax or "semicolons") for act in mr.acts)
        with contextlib.suppress(InputError):
            if parse_mr(text) == mr:
                return text
    return as_json(mr)


def _format_act(mr: MR, syntax: Syntax) -> str:
    names = [mr.act or "-", *(item.attribute for item in mr.items)]
    if syntax == "json" or not all(re.fullmatch(_NAME, name) for name in names):
        return as_json(mr)
    if syntax == "brackets":
        body = ", ".join(name + "[" + _escaped(value, "[]") + "]" for name, value in mr.items)
        return f"{mr.act}({body})" if mr.act else body
    separator, quote = ";'" if syntax == "semicolons" else ',"'
    parts = []
    for name, value in mr.items:
        # Only a quoted value can stand before a comma and a lone attribute without ambiguity.
        plain = re.fullmatch(r"\w+", value) and (separator == ";" or all(v for _, v in mr.items))
        written = value if plain else quote + _escaped(value, quote) + quote
        parts.append(f"{name}={written}" if value else name)
    return f"{mr.act}({separator.join(parts)})"


def _escaped(value: str, marks: str) -> str:
    return re.sub(rf"([\\{re.escape(marks)}])", r"\\\1", value)
