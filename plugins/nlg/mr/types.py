"""Meaning representations: one act, several acts, or triples."""

import functools
import re
from typing import NamedTuple

YES, NO, DONT_CARE, UNKNOWN = "yes", "no", "dont_care", "none"
_SPECIAL = {
    **dict.fromkeys(("yes", "true"), YES),
    **dict.fromkeys(("no", "false"), NO),
    **dict.fromkeys(("dont_care", "dontcare", "don't care", "dont care"), DONT_CARE),
    "none": UNKNOWN,
}


class Item(NamedTuple):
    """An attribute and its value as the user spelt it. The value is empty if there is none."""

    attribute: str
    value: str = ""

    @property
    def special(self) -> str | None:
        """YES, NO, DONT_CARE, UNKNOWN or "" for a value that is never said as itself."""
        return _SPECIAL.get(self.value.lower()) if self.value else ""


class MR(NamedTuple):
    """An act, which may be empty, with items. An attribute may occur more than once.

    Acts and attributes are in lower case, and all text is in Unicode's composed form.
    """

    act: str
    items: tuple[Item, ...] = ()


class Acts(NamedTuple):
    """Two or more acts, in the order given. A single act is always a plain `MR`."""

    acts: tuple[MR, ...]


class Triple(NamedTuple):
    """A fact, spelt as it was given: `Oak_Inn`, `cityServed`, `"14L/32R"`."""

    subject: str
    predicate: str
    object: str


class Triples(NamedTuple):
    """One or more facts, which may be about several subjects."""

    triples: tuple[Triple, ...]


AnyMR = MR | Acts | Triples
SUBJECT = "@subject"
"""The attribute that holds the subject of triples; spelt so that no predicate has its name."""

_LITERAL = re.compile(r'"(.+)"(?:\^\^\S+|@[a-zA-Z-]+| ?(\([^()"]*\)))?')
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")


def parts_of(mr: AnyMR) -> tuple[MR, ...]:
    """Any input as single acts.

    Triples give an MR without an act for each subject, in order of first appearance. Its first
    item is the `SUBJECT`, and the others are predicates (`city served`) with their objects,
    spelt as a text would: `Oak Inn`, `14L/32R`.
    """
    if isinstance(mr, MR):
        return (mr,)
    if isinstance(mr, Acts):
        return mr.acts
    facts: dict[str, list[Item]] = {}
    for subject, predicate, value in mr.triples:
        attribute = _without_underscores(_WORD_START.sub(" ", predicate)).lower()
        facts.setdefault(_as_text(subject), []).append(Item(attribute, _as_text(value)))
    return tuple(MR("", (Item(SUBJECT, subject), *items)) for subject, items in facts.items())


def _as_text(term: str) -> str:
    """RDF quotes literals, and writes names with underscores. An address keeps its own."""
    if literal := _LITERAL.fullmatch(term):
        return " ".join(f"{literal[1]} {literal[2] or ''}".split()) or term
    return term if "@" in term or "://" in term else _without_underscores(term)


def _without_underscores(name: str) -> str:
    return " ".join(name.replace("_", " ").split()) or name


@functools.lru_cache(2**14)
def meaning_of(mr: AnyMR) -> str:
    """The same for MRs that differ only in order, letter case or the spelling of yes and no."""
    parts = (
        (act, sorted((item.attribute, item.special or item.value.lower()) for item in items))
        for act, items in parts_of(mr)
    )
    return " ".join(sorted(map(repr, parts)))
