"""From drafts to training instances, less the texts that would teach to drop or invent a value."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import attrs

from il_nlg.core import InputError, Instance, Row, stable_hash
from il_nlg.plugins.nlg import Draft
from il_nlg.plugins.systems.subword.briefs import Briefing

DESCRIBED = 5
"""One row in so many shows its attributes' descriptions, as an unseen attribute later will."""
FEWEST_SOUND = 0.3
"""If a smaller share of the rows is sound, that is how this corpus is written, and all are kept."""


class Wordings(NamedTuple):
    """An instance's reference."""

    words: tuple[str, ...]
    pool: Sequence[tuple[str, ...]]
    """Every reference of its input."""


def lessons(
    rows: Sequence[Row], drafts: Sequence[Draft], briefing: Briefing, longest_prompt: int
) -> list[Instance]:
    """An instance for each distinct draft. Those of one input are adjacent."""
    copies: dict[Draft, list[Row]] = defaultdict(list)
    for row, draft in zip(rows, drafts, strict=True):
        copies[draft].append(row)
    found, sound = [], []
    pools: dict[object, list[tuple[str, ...]]] = defaultdict(list)
    for draft in sorted(copies):
        input, key = copies[draft][0].input, stable_hash(draft)
        names = [item.attribute for part in draft.parts for item in part.items]
        described = names if key % DESCRIBED == 0 else []
        brief = briefing.brief(input, draft.parts, described)
        if strange := [word for word in draft.words if not brief.pieces(word)]:
            brief = briefing.brief(input, draft.parts, described, strange)
        if len(brief.prompt.pieces) > longest_prompt or not (words := brief.read(draft.words)):
            continue
        size = sum(len(brief.pieces(word) or ()) for word in words)
        if size > longest_prompt:
            continue
        brief = attrs.evolve(brief, longest=max(brief.longest, size + 1))
        pools[input].append(words)
        found.append(
            Instance(brief, Wordings(words, pools[input]), key, len(copies[draft]), source=input)
        )
        if brief.required.keys() <= set(words) and not any(map(briefing.lexicon.invents, strange)):
            sound.append(found[-1])
    if not found:
        raise InputError(f"every training row has over {longest_prompt} pieces")
    return sound if len(sound) >= FEWEST_SOUND * len(found) else found
