"""Explains why rows that look alike have different wording, by finer features of their values.

Evidence is in nats: minus the log of the chance that a feature would split the rows so well.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from il_nlg.plugins.nlg.approved.facts import Facts, Name, Value
from il_nlg.plugins.nlg.approved.features import (
    Among,
    Comparison,
    Feature,
    Joint,
    Length,
    Threshold,
    Trait,
    WordClass,
    concerns,
    magnitude,
)
from il_nlg.plugins.nlg.approved.traits import OF_THE_START, TRAITS, itself
from il_nlg.plugins.nlg.cover import greedy_cover

MARGIN = 4.0
"""Every explanation is kept that has at most this much less evidence than the best. Some fifty
are tried, so one of them has about this much by chance."""
PROVEN = 6.0
"""A feature with so much evidence in all is heeded by every wording, also where no row shows it."""
RARE = 1 / 8
"""So few other rows for each taker may be exceptions. They then cast no doubt on unseen values."""
MOST_CAUSES = 4
"""Of one conflict. One that needs more is taken to be unexplained."""
MOST_ROWS = 100
"""On each side of a conflict, to bound the work."""


class Conflict(NamedTuple):
    """At one point of their texts, some rows go on one way, and others like them do not."""

    takers: Sequence[Facts]
    others: Sequence[Facts]
    beside: set[Name]
    """The values next to that point, which are the likeliest cause."""


class Explanation(NamedTuple):
    feature: Feature
    evidence: float
    excluded: frozenset[Facts]
    """The other rows, whose labels no taker has."""


def explain(conflict: Conflict, known: Sequence[Feature]) -> list[Explanation]:
    """All that may be the cause, given the `known` features; nothing if no cause is credible."""
    takers, others, kept = conflict.takers[:MOST_ROWS], conflict.others[:MOST_ROWS], []
    for _ in range(MOST_CAUSES if takers[1:] else 0):
        found = [_rated(one, takers, others) for one in _candidates(takers, others, known)]
        found = [one for one in found if one.excluded]
        best = max(found, key=lambda one: one.evidence, default=None)
        are_rare = len(others) <= RARE * len(takers)
        if best is None or (best.evidence <= 0 and not are_rare):
            break
        least = best.evidence - MARGIN
        close = [one for one in found if one.evidence >= least and one.excluded >= best.excluded]
        rivals = [one for one in close if _name_in(one) != _name_in(best)]
        close = [one for one in close if one not in rivals]
        # The same few rows meet in many conflicts, so a chance pattern could add up to a proof.
        rivals = [one._replace(evidence=0) for one in rivals]
        if are_rare or _name_in(best) in conflict.beside:
            rivals = [_as_exceptions(one, takers) for one in rivals]
        kept += [_as_exceptions(one, takers) if are_rare else one for one in close] + rivals
        if not (others := [facts for facts in others if facts not in best.excluded]):
            return kept
    return []


def _name_in(explanation: Explanation) -> Name | None:
    return getattr(explanation.feature, "name", None)


def _as_exceptions(explanation: Explanation, takers: Sequence[Facts]) -> Explanation:
    """Bar only the other rows' labels, and not all new ones, if the trait may fit by chance."""
    feature, evidence, excluded = explanation
    if not isinstance(feature, Trait):
        return explanation
    if feature.trait is itself:
        is_by_chance = not _recur(list(map(feature.label, takers)))
    else:
        is_by_chance = evidence < MARGIN
    exceptions = Among(feature.name, feature, frozenset(map(feature.label, excluded)))
    return explanation._replace(feature=exceptions) if is_by_chance else explanation


def _recur(values: Sequence[Hashable]) -> bool:
    return 2 * len(set(values)) <= len(values)


def _candidates(
    takers: Sequence[Facts], others: Sequence[Facts], known: Sequence[Feature]
) -> Iterator[Feature]:
    rows = [*takers, *others]
    names = sorted({name for facts in takers for name in facts.values})
    for name in names:
        values = {facts.values.get(name, ()) for facts in rows} - {()}
        if len(values) > 1:
            yield from (Trait(name, trait) for trait in TRAITS)
            yield from _thresholds(name, takers, others)
        if any(value[1:] for value in values):
            yield Length(name)
            yield from (Trait(name, trait, end) for trait in TRAITS for end in (0, -1))
    comparisons = itertools.starmap(Comparison, itertools.combinations(names, 2))
    yield from (one for one in comparisons if one.label(takers[0]) is not None)
    shared = [feature for feature in known if all(concerns(feature, facts) for facts in rows)]
    yield from (WordClass(f.name, f.classes, of_lists=True) for f in shared if type(f) is WordClass)
    labels = {feature: list(map(feature.label, takers)) for feature in shared}
    varying = {feature: own for feature, own in labels.items() if len(set(own)) > 1}
    joints = [*itertools.combinations(varying, 2), *(_telling(one, varying) for one in others)]
    yield from dict.fromkeys(Joint(frozenset(features)) for features in joints if features)


def _telling(other: Facts, labels: dict[Feature, list[Hashable]]) -> list[Feature]:
    """A few features in which each taker differs from the other row, given the takers' labels."""
    differing = {}
    for feature, own in labels.items():
        label = feature.label(other)
        differing[feature] = {number for number, one in enumerate(own) if one != label}
    return [feature for feature, _ in greedy_cover(differing, lambda _, count: count)]


def _thresholds(name: Name, takers: Iterable[Facts], others: Iterable[Facts]) -> Iterator[Feature]:
    own, rival = (
        [size for facts in rows if (size := magnitude(facts.values.get(name, ()))) is not None]
        for rows in (takers, others)
    )
    if own and (larger := [size for size in rival if size > max(own)]):
        yield Threshold(name, max(own), min(larger))
    if own and (smaller := [size for size in rival if size < min(own)]):
        yield Threshold(name, max(smaller), min(own))


def _rated(feature: Feature, takers: Sequence[Facts], others: Sequence[Facts]) -> Explanation:
    """The evidence is how much shorter it makes a list of which rows are the takers."""
    own = set(map(feature.label, takers))
    labels = {facts: feature.label(facts) for facts in others}
    excluded = frozenset(facts for facts, label in labels.items() if label not in own)
    rows, size = len(takers) + len(others), len(takers)
    saved = _log_choose(rows, size) - _log_choose(rows - len(excluded), size)
    cost = _log_choose(len(own.union(labels.values())), len(own))
    return Explanation(feature, saved - cost, excluded)


def _log_choose(total: int, chosen: int) -> float:
    return math.log(math.comb(total, chosen))


def proven_features(
    explained: Iterable[tuple[Conflict, list[Explanation]]], values: Mapping[Name, Sequence[Value]]
) -> list[Feature]:
    """The features that any wording may depend on, since some has been shown to.

    `values` has those of all rows. Classes of values that seldom recur would only list the rows.
    """
    evidence: dict[Feature, float] = defaultdict(float)
    traits: dict[tuple[str, object], float] = defaultdict(float)
    """A trait such as gender goes with an attribute, whatever the act."""
    sides: dict[str, list[tuple[set[str], set[str]]]] = defaultdict(list)
    for conflict, explanations in explained:
        for feature, nats, excluded in explanations:
            evidence[feature] += max(nats, 0)
            if isinstance(feature, Trait) and feature.element is None:
                traits[feature.name.attribute, feature.trait] += max(nats, 0)
                if feature.trait is itself:
                    own, rival = (_values(feature.name, r) for r in (conflict.takers, excluded))
                    sides[feature.name.attribute].append((own, rival))

    proven = _merged_thresholds({f: n for f, n in evidence.items() if isinstance(f, Threshold)})
    proven += [
        f for f, nats in evidence.items() if isinstance(f, Length | Comparison) and nats >= PROVEN
    ]
    for name, own_values in values.items():
        own_traits = [trait for trait in TRAITS if traits[name.attribute, trait] >= PROVEN]
        if itself in own_traits and _recur(own_values):
            proven.append(WordClass(name, _classes(sides[name.attribute])))
        else:
            proven += [
                Trait(name, trait) for trait in own_traits if trait not in (*OF_THE_START, itself)
            ]
    return proven


def _values(name: Name, rows: Iterable[Facts]) -> set[str]:
    return {value[0] for facts in rows if len(value := facts.values.get(name, ())) == 1}


def _merged_thresholds(evidence: dict[Threshold, float]) -> list[Feature]:
    """Thresholds whose unknown ranges overlap are one, which lies in them all."""
    merged: dict[Threshold, float] = {}
    for one in sorted(evidence, key=lambda one: -evidence[one]):
        nats = evidence[one]
        for other in list(merged):
            below, above = max(one.below, other.below), min(one.above, other.above)
            if one.name == other.name and below < above:
                one, nats = Threshold(one.name, below, above), nats + merged.pop(other)
        merged[one] = nats
    return [one for one, nats in merged.items() if nats >= PROVEN]


def _classes(sides: Sequence[tuple[set[str], set[str]]]) -> dict[str, int]:
    """Groups values that were on the same side of a conflict, and never on opposite ones.

    A value that could belong to several groups is left out, and so stays a class of its own.
    """
    allies, rivals = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
    for one, other in (pair for side in sides for pair in (side, side[::-1])):
        for value in one:
            allies[value] |= one
            rivals[value] |= other
    groups: list[set[str]] = []
    for value in sorted(rivals, key=lambda value: (-len(rivals[value]), value)):
        possible = [group for group in groups if not group & rivals[value]]
        if not possible:
            groups.append({value})
        elif len(possible) == 1 and possible[0] & allies[value]:
            possible[0].add(value)
    return {value: number for number, group in enumerate(groups) for value in group}
