"""An experiment file that runs one arm again."""

import json
import re
from typing import Any

from il_nlg.core import Layer
from il_nlg.experiments.runner.store.summary import Entry


def arm_file(entry: Entry) -> str:
    """The arm's own settings, with those that it left to its preset as comments."""
    given = {"title": entry.arm, **entry.recipe}
    implied = Layer(entry.settings).values if entry.trained else {}
    tables: dict[str, list[str]] = {"": []}
    for key, value in {**given, **implied, **given}.items():
        if value is not None and f"tune.{key}" not in given:
            table, _, name = key.partition(".") if "." in key else ("", "", key)
            line = f"{'' if key in given else '# '}{_key(name)} = {_value(value)}\n"
            tables.setdefault(table, []).append(line)
    needs = [
        f"# Put {_value(one)} in a plugin file, and add --plugin FILE.\n" for one in entry.needs
    ]
    return "".join(needs) + "\n".join(
        (table and f"[{_key(table)}]\n") + "".join(lines) for table, lines in tables.items()
    )


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _value(name)


def _value(value: Any) -> str:
    """JSON's strings, numbers and lists are TOML's too, but for infinity and a raw DEL."""
    if isinstance(value, float):
        return repr(value)
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
