"""Inputs that training never had, made by crossing those that it had."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence

from il_nlg.plugins.nlg import MR, NO, SUBJECT, YES, Acts, AnyMR, Item, Triple, Triples, parts_of

BORROWED = 0.6
"""The chance that a part takes on each item that its partner has and it lacks."""
TRIES = 5
"""For each input wanted. A small corpus may have few new combinations."""


def recombined(inputs: Sequence[AnyMR], count: int, seed: int) -> list[AnyMR]:
    """Up to `count`. Large inputs are the likelier parents, as policies go wrong on those."""
    draw, known = random.Random(seed), dict.fromkeys(inputs)
    kin: dict[str, list[MR]] = defaultdict(list)
    for part in (part for input in known for part in parts_of(input)):
        kin[_family(part)].append(part)
    sizes = [sum(len(part.items) for part in parts_of(input)) + 1 for input in known]
    found: dict[AnyMR, None] = {}
    for parent in draw.choices(list(known), sizes, k=TRIES * count):
        parts = [_crossed(part, kin[_family(part)], draw) for part in parts_of(parent)]
        child: AnyMR = parts[0] if len(parts) == 1 else Acts(tuple(parts))
        if isinstance(parent, Triples):
            child = Triples(tuple(_triples(parts)))
        if len(found) < count and parts != list(parts_of(parent)) and child not in known:
            found[child] = None
    return list(found)


def _family(part: MR) -> str:
    """Its act or, for triples, its subject."""
    has_subject = part.items and part.items[0].attribute == SUBJECT
    return f"{SUBJECT} {part.items[0].value}" if has_subject else part.act


def _crossed(part: MR, kin: Sequence[MR], draw: random.Random) -> MR:
    """Mixed with a part that shares an attribute, so that one domain's stay together."""
    own = {item.attribute for item in part.items}
    others = draw.choices(kin, k=TRIES)
    partner = next((one for one in others if not own.isdisjoint(dict(one.items))), part)
    items = list(part.items)
    for item in partner.items:
        full = len(items) >= max(len(one.items) for one in (part, *others))
        if item.attribute not in own and draw.random() < BORROWED and not full:
            items.append(item)
            own.add(item.attribute)
    return MR(part.act, tuple(_turned(item, draw) for item in items))


def _turned(item: Item, draw: random.Random) -> Item:
    return Item(item.attribute, draw.choice((YES, NO))) if item.special in (YES, NO) else item


def _triples(parts: Sequence[MR]) -> Iterator[Triple]:
    for _, (subject, *facts) in parts:
        yield from (Triple(subject.value, *fact) for fact in facts)
