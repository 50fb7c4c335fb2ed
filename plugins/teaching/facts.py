"""An MR in plain form, for a person who doesn't program."""

from typing import NamedTuple

from il_nlg.plugins.nlg import DONT_CARE, SUBJECT, UNKNOWN, AnyMR, Item, parts_of

_PLAIN_VALUES: dict[str | None, str] = {DONT_CARE: "any will do", UNKNOWN: "none", "": "?"}


class FactGroup(NamedTuple):
    heading: str
    """The act, or the subject of triples; it may be empty."""
    facts: list[tuple[str, list[str]]]
    """Each attribute, with its values."""


def fact_groups(mr: AnyMR) -> list[FactGroup]:
    groups = []
    for act, items in parts_of(mr):
        values: dict[str, list[str]] = {}
        for item in items:
            values.setdefault(item.attribute, []).append(_plain_value(item))
        heading = values.pop(SUBJECT, [plain_name(act)])[0]
        groups.append(FactGroup(heading, [(plain_name(name), values[name]) for name in values]))
    return groups


def fact_lines(mr: AnyMR) -> str:
    """A line for each act, such as `shipped: order = 11; item = mug, pan`."""
    lines = []
    for heading, facts in fact_groups(mr):
        listed = "; ".join(f"{name} = {', '.join(values)}" for name, values in facts)
        lines.append(": ".join(filter(None, (heading, listed))))
    return "\n".join(lines)


def plain_name(name: str) -> str:
    return name.replace("_", " ")


def _plain_value(item: Item) -> str:
    return _PLAIN_VALUES.get(item.special, item.value)
