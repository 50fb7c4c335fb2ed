"""Learns from the texts which renderings each attribute's values get."""

import functools
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from il_nlg.core import Row
from il_nlg.plugins.nlg.cover import greedy_cover
from il_nlg.plugins.nlg.finding import find_verbatim
from il_nlg.plugins.nlg.mentions import Mention, find_mentions
from il_nlg.plugins.nlg.mr.types import parts_of
from il_nlg.plugins.nlg.renderings import (
    AS_GIVEN,
    COMMON_LANGUAGES,
    SCALES,
    Rendering,
    has_renderings,
)
from il_nlg.plugins.nlg.words import fold

SAMPLE, PROBES = 40, 6
"""The uses of an attribute on which renderings are tried, and those on which languages are."""
MOST_USES = 2000
"""The uses on which the chosen renderings are tested."""
LEAST_SHARE = 0.08
"""A rendering that writers don't keep to must account for this share of the sample."""
BY_CHANCE = ("words", "month", "cents", "percent")
"""These kinds may fit one value by chance, as Danish for 2 is "to", so they must fit two."""


class Use(NamedTuple):
    value: str
    text: str


def learn_renderings(rows: Sequence[Row]) -> dict[str, list[Rendering]]:
    """For the attributes that need any. A value is written by the first that takes it."""
    uses: dict[str, list[Use]] = defaultdict(list)
    for row in rows:
        for item in (item for part in parts_of(row.input) for item in part.items):
            if item.special is None:
                uses[item.attribute].append(Use(item.value, row.reference))
    learned = {name: _learn(tuple(_spread(own, MOST_USES))) for name, own in uses.items()}
    return {name: list(chosen) for name, chosen in learned.items() if set(chosen) - {AS_GIVEN}}


def _spread(uses: Sequence[Use], size: int) -> list[Use]:
    return list(uses[:: len(uses) // size + 1])


# A system and its checker learn from the same rows.
@functools.lru_cache(maxsize=256)
def _learn(uses: tuple[Use, ...]) -> list[Rendering]:
    typed = [use for use in uses if has_renderings(use.value)]
    if not typed:
        return _learn_case(uses)
    if not (unfound := _missed([], typed)):
        return []
    languages = _languages(_spread(unfound, PROBES))
    sample = _spread(typed, SAMPLE)
    chosen = _decision_list(sample, languages)
    # The sample may lack a rare case, such as the first of a month.
    missed = _missed(chosen, typed)
    if unseen := [use for use in missed if use not in sample]:
        amended = _decision_list(sample + _spread(unseen, PROBES), languages)
        if len(_missed(amended, typed)) < len(missed):
            chosen = amended
    return chosen + _unrounded(chosen)


def _unrounded(chosen: Sequence[Rendering]) -> list[Rendering]:
    """For a number with more decimals than the texts had. As given, 1.999 is 1999 in German."""
    if not chosen or chosen[-1].kind not in SCALES or chosen[-1].pattern.endswith("#"):
        return []
    return [chosen[-1]._replace(pattern=chosen[-1].pattern.partition(".")[0] + ".######")]


def _missed(renderings: Sequence[Rendering], uses: Sequence[Use]) -> list[Use]:
    """The uses whose texts lack the value as these renderings would write it."""

    def written(value: str) -> str:
        return next(filter(None, (one.of(value) for one in renderings)), value)

    return [use for use in uses if not find_verbatim(fold(use.text), fold(written(use.value)))]


def _languages(probes: Sequence[Use]) -> list[str]:
    """Those that these uses may be in. The rare ones are tried only if the common ones fail."""
    from babel import localedata
    from num2words import CONVERTER_CLASSES

    rare = [code for code in sorted(CONVERTER_CLASSES) if len(code) == 2]
    for languages in (COMMON_LANGUAGES, list(filter(localedata.exists, rare))):
        mentions = [find_mentions(*use, languages) for use in probes]
        if all(mentions):
            break
    used = {one.language for own in mentions for mention in own for one in mention.renderings}
    return [code for code in dict.fromkeys((*COMMON_LANGUAGES, *rare)) if code in {"en", *used}]


def _decision_list(sample: Sequence[Use], languages: Sequence[str]) -> list[Rendering]:
    """First any rendering that is right for all the values it takes, else the commonest; and on.

    So "9 AM", which refuses 9:30, comes before "9:30 AM" if writers drop the zeros.
    """
    fits: dict[Rendering, set[int]] = defaultdict(set)
    for number, use in enumerate(sample):
        for rendering in _whole_renderings(find_mentions(*use, languages)):
            fits[rendering].add(number)
    for rendering in (one for one in fits if one.kind in SCALES and one.pattern[0] not in "#0"):
        # Only a negative amount shows that the currency belongs to the rendering.
        fits[rendering] |= {n for n, use in enumerate(sample) if not _missed([rendering], [use])}
    left = set().union(*fits.values())

    def merit(rendering: Rendering, count: int) -> tuple[bool, int] | None:
        is_rule = not any(rendering.of(sample[n].value) for n in left - fits[rendering])
        is_common = count >= LEAST_SHARE * len(sample)
        if rendering.kind in BY_CHANCE:
            is_proven = is_common and len({sample[n].value for n in left & fits[rendering]}) > 1
        else:
            is_proven = is_common or is_rule
        return (is_rule, count) if is_proven else None

    chosen = []
    for rendering, covered in greedy_cover(fits, merit):
        chosen.append(rendering)
        left -= covered
    return chosen


def _whole_renderings(mentions: Sequence[Mention]) -> list[Rendering]:
    """None if the text has a timestamp's date and its time apart, as a value has one place."""
    renderings = [rendering for mention in mentions for rendering in mention.renderings]
    return [] if {"date", "time"} <= {one.kind for one in renderings} else renderings


def _learn_case(uses: Sequence[Use]) -> list[Rendering]:
    """A change of case that all the texts make, to several values: `ely` is written Ely."""
    fitting: list[Rendering] | None = None
    changed = set()
    for use in _spread(uses, SAMPLE):
        if found := [one for mention in find_mentions(*use) for one in mention.renderings]:
            fitting = [one for one in fitting or found if one in found]
            if not fitting:
                return []
            if AS_GIVEN not in found:
                changed.add(use.value)
    return fitting[:1] if fitting and len(changed) > 1 else []
