"""The wordings that a corpus declares, and those that the TOML files here know for it."""

import functools
import re
import tomllib
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from string import Template
from typing import Any, NamedTuple

from il_nlg.plugins.metrics.err.plain_words import Meaning, meaning_of_item
from il_nlg.plugins.nlg import NO, YES, Item, Protocol

KNOWN_CORPORA = ("bagel", "e2e", "laptop")
"""Each has a file `NAME-wordings.toml`. The first that fits a corpus applies to it."""


class CorpusPatterns(NamedTuple):
    source: str
    """Where the wordings came from, for the signature."""
    values: dict[Meaning, re.Pattern[str]]
    signals: dict[str, dict[str, re.Pattern[str]]]
    """For each yes/no attribute, the wordings of YES, and perhaps of NO."""
    everyday: re.Pattern[str]
    """Words that may say a value, but are no fault where they stand without one."""


def patterns_for(
    protocol: Protocol, attributes: Collection[str], spell: Callable[[str], str]
) -> CorpusPatterns:
    wordings = {(name, YES): list(map(re.escape, some)) for name, some in protocol.signals.items()}
    for (attribute, value), others in protocol.keywords.items():
        item = Item(attribute, value)
        itself = [] if item.special else [re.escape(spell(value))]
        wordings.setdefault(meaning_of_item(item), []).extend([*others, *itself])
    sources = ["declared"] if wordings or protocol.counted else []

    spelt = {re.sub(r"[\W_]", "", attribute): attribute for attribute in attributes}
    terms = _read("shared")["terms"]
    for name in KNOWN_CORPORA:
        file = _read(name)
        needed = set(file.get("for_attributes", ()))
        if protocol.name == file.get("for_protocol", protocol.name) and needed <= spelt.keys():
            sources.append(name)
            for attribute in spelt.keys() & file["wordings"].keys():
                for value, wording in file["wordings"][attribute].items():
                    wordings[spelt[attribute], value] = [_expand(wording, terms)]
            break

    found = CorpusPatterns("+".join(sources) or "learned", {}, {}, re.compile(terms["everyday"]))
    for (attribute, value), some in sorted(wordings.items()):
        pattern = re.compile(rf"(?<!\S)(?:{'|'.join(some)})(?!\S)")
        if value not in (YES, NO):
            found.values[attribute, value] = pattern
        elif attribute in attributes:
            found.signals.setdefault(attribute, {})[value] = pattern
    return found


@functools.cache
def _read(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}-wordings.toml").read_text("utf-8"))


def _expand(wording: Any, terms: Mapping[str, Any]) -> str:
    """One regular expression for a wording, as `shared-wordings.toml` describes them."""
    if isinstance(wording, list):
        return "|".join(_expand(one, terms) for one in wording)
    if isinstance(wording, dict):
        return _expand(terms[wording["term"]], {**terms, **wording})
    template = Template(wording)
    used = {name: f"(?:{_expand(terms[name], terms)})" for name in template.get_identifiers()}
    return template.substitute(used)
