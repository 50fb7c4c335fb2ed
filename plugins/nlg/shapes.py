"""The shape of an input with several parts, and such an input as one MR.

Two inputs have the same shape only if they have the same acts, each with the same attributes, and
if their triples form the same graph. So a text for one, with its values exchanged, states the
facts of the other. The items of their `joint` MRs correspond one to one, in order.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from il_nlg.plugins.nlg.mr.types import MR, SUBJECT, AnyMR, Item, Triples, parts_of


class Shape(NamedTuple):
    outline: str
    """Each part's act and attributes."""
    links: str
    """For triples, a number for each fact's object: equal things have equal numbers, and the
    subjects have the first. It is empty for acts."""

    def __str__(self) -> str:
        return self.outline + self.links


def shape_of(input: AnyMR) -> Shape:
    outline = " ".join(sorted(map(_outline, parts_of(input))))
    if not isinstance(input, Triples):
        return Shape(outline, "")
    parts = _sorted_parts(input)
    numbers = {_subject(part): number for number, part in enumerate(parts)}
    links = [
        [numbers.setdefault(fact.value, len(numbers)) for fact in _by_attribute(_facts(part))]
        for part in parts
    ]
    return Shape(outline, repr(links))


def joint(input: AnyMR, *, numbered: bool = False) -> MR:
    """The items of all parts as one MR. Only with its shape does it show whose each item is.

    An attribute that an earlier part has too is named after its own act, as in `keep day`; or, for
    triples and if `numbered`, after its part's place, as in `2 day`. If `numbered`, a subject's
    repeated predicate is numbered too, as in `city #2`, if other facts hang on any of its objects.
    """
    if isinstance(input, MR):
        return input
    parts = _sorted_parts(input)
    objects = _objects(parts) if len(parts) > 1 else set()
    linked = objects & set(map(_subject, parts))
    taken: set[str] = set()
    items: list[Item] = []
    for number, part in enumerate(parts, 1):
        owner = number if numbered or isinstance(input, Triples) else part.act
        # A subject that is another's object is said once, as that object.
        own = _facts(part) if _subject(part) in linked else part.items
        leading_on = {name for name, value in own if numbered and value in linked}
        turns = Counter[str]()
        for name, value in _by_attribute(own):
            turns[name] += 1
            suffix = f" #{turns[name]}" if name in leading_on and turns[name] > 1 else ""
            items.append(Item((f"{owner} {name}" if name in taken else name) + suffix, value))
        taken.update(turns)
    return MR(" + ".join(part.act for part in parts), tuple(items))


def named_parts(input: AnyMR) -> list[MR]:
    """The parts, with a subject's predicates as its act, since they decide how it is said."""
    return [MR(part.act or ", ".join(predicates(part)), part.items) for part in parts_of(input)]


def predicates(part: MR) -> list[str]:
    """The sorted predicates of one subject's triples. Any other MR has none."""
    return [] if _subject(part) is None else sorted(fact.attribute for fact in _facts(part))


def _sorted_parts(input: AnyMR) -> list[MR]:
    """Of parts with the same outline, a subject that no fact leads to comes first."""
    parts = named_parts(input)
    objects = _objects(parts)
    return sorted(parts, key=lambda part: (_outline(part), _subject(part) in objects))


def _outline(part: MR) -> str:
    return repr((part.act, sorted(item.attribute for item in part.items)))


def _subject(part: MR) -> str | None:
    return part.items[0].value if part.items and part.items[0].attribute == SUBJECT else None


def _facts(part: MR) -> tuple[Item, ...]:
    return tuple(item for item in part.items if item.attribute != SUBJECT)


def _objects(parts: Sequence[MR]) -> set[str]:
    return {fact.value for part in parts for fact in _facts(part)}


def _by_attribute(items: Sequence[Item]) -> list[Item]:
    """The values of one attribute keep their order."""
    return sorted(items, key=lambda item: item.attribute)
