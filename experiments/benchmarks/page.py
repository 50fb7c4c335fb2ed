"""The page of results: each table stands under a comment that names its benchmark."""

import re
from collections.abc import Sequence

_NAMED_TABLE = re.compile(r"<!-- benchmark: (?P<name>\w+) -->\n+(?:\|.*\n)*")


def benchmarks(text: str) -> list[str]:
    return [found["name"] for found in _NAMED_TABLE.finditer(text)]


def table(rows: Sequence[Sequence[str]]) -> str:
    """In Markdown. The first row is the header."""
    header, *body = (f"| {' | '.join(row)} |\n" for row in rows)
    return "".join([header, "|---" * len(rows[0]) + "|\n", *body])


def replaced(text: str, name: str, new_table: str) -> str:
    def replacement(found: re.Match[str]) -> str:
        return f"<!-- benchmark: {name} -->\n\n{new_table}" if found["name"] == name else found[0]

    return _NAMED_TABLE.sub(replacement, text)
