"""Tells the user of training rows whose wording the model does not give back."""

from collections import defaultdict
from collections.abc import Sequence

from il_nlg.core import Model, Row, warn
from il_nlg.plugins.nlg.mr.types import meaning_of
from il_nlg.plugins.nlg.words import words_of

PROBED = 60
"""The inputs of a larger corpus that are tried first."""
FREE_SHARE = 0.5
"""If more of those get other words, the texts are free writing, and that is to be expected."""
SHOWN, NAMED = 3, 20
"""The rows that get a line each, and the further ones whose places share a line."""


def warn_of_misses(model: Model, rows: Sequence[Row], jobs: int = 1) -> None:
    """Name the training rows whose input gets none of the texts that training had for it."""
    by_input = defaultdict(list)
    for row in rows:
        by_input[meaning_of(row.input)].append(row)
    groups = list(by_input.values())
    if len(groups) > PROBED:
        probed = [groups[number * len(groups) // PROBED] for number in range(PROBED)]
        if len(_misses(model, probed, jobs)) > FREE_SHARE * PROBED:
            return
    misses = _misses(model, groups, jobs)
    places = [row.origin or model.system.show(row.input) for row, _ in misses]
    for place, (_, text) in zip(places[:SHOWN], misses, strict=False):
        warn(f"{place}: the model does not give this row's text, but: {text}")
    if rest := places[SHOWN:]:
        warn(f"nor does it give the texts of {len(rest):,} more: {_listed(rest)}")


def _listed(places: Sequence[str]) -> str:
    """The first place's file is named only once: `rows.csv:4; 9; 12`."""
    file = places[0].rpartition(":")[0] + ":"
    others = [place.removeprefix(file) for place in places[1:NAMED]]
    return "; ".join([places[0], *others]) + ("; ..." if len(places) > NAMED else "")


def _misses(model: Model, groups: Sequence[Sequence[Row]], jobs: int) -> list[tuple[Row, str]]:
    """Each group has the rows of one input. Gives its first, with what the model says instead."""
    texts = model.predict([group[0].input for group in groups], jobs)
    return [
        (group[0], text)
        for group, text in zip(groups, texts, strict=True)
        if _letters(text) not in (_letters(row.reference) for row in group)
    ]


def _letters(text: str) -> str:
    """A tokenised corpus has other spaces than its outputs, and writers forget stops."""
    return "".join(words_of(text))
