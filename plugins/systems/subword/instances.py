"""From drafts to training instances, less the texts that would teach to drop or invent a value."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import attrs

from il_nlg.core import InputError, Instance, Row, stable_hash, warn
from il_nlg.plugins.nlg import Draft
from il_nlg.plugins.systems.subword.briefs import Brief, Place
from il_nlg.plugins.systems.subword.prompting import LONGEST_PROMPT, Prompter

DESCRIBED = 5
"""One row in so many shows its attributes' descriptions, as an unseen attribute later will."""
FEWEST_SOUND = 0.3
"""If a smaller share of the rows is sound, that is how this corpus is written, and all are kept."""

DROPS = "lack a value of their MR"
INVENTS = "have a name or number that their MR lacks"
BREAKS_OFF = "begin a value or word and don't finish it"
TOO_LONG = f"or MRs have over {LONGEST_PROMPT} of the tokenizer's pieces"
UNSOUND, UNWRITABLE = (DROPS, INVENTS), (BREAKS_OFF, TOO_LONG)


class References(NamedTuple):
    words: tuple[str, ...]
    """The instance's own."""
    pool: Sequence[tuple[str, ...]]
    """All of its input's."""


class _Candidate(NamedTuple):
    """A distinct draft, with the rows that have it."""

    rows: list[Row]
    key: int
    brief: Brief
    words: tuple[str, ...]
    flaw: str | None


def training_instances(
    rows: Sequence[Row], drafts: Sequence[Draft], prompter: Prompter
) -> list[Instance]:
    """An instance for each distinct draft that is kept. Those of one input are adjacent."""
    copies: dict[Draft, list[Row]] = defaultdict(list)
    for row, draft in zip(rows, drafts, strict=True):
        copies[draft].append(row)
    candidates = [_candidate(copies[draft], draft, prompter) for draft in sorted(copies)]
    writable = [one for one in candidates if one.flaw not in UNWRITABLE]
    if not writable:
        raise InputError(f"no training row is of use: their texts {candidates[0].flaw}")
    kept = [one for one in writable if not one.flaw]
    flaws = [*UNSOUND, *UNWRITABLE]
    if len(kept) < FEWEST_SOUND * len(writable):
        kept, flaws = writable, [*UNWRITABLE]
    for flaw in flaws:
        left_out = {id(row) for one in candidates if one.flaw == flaw for row in one.rows}
        _warn_of([row for row in rows if id(row) in left_out], len(rows), flaw)

    pools = defaultdict(list)
    for one in writable:
        pools[one.brief.input].append(one.words)
    return [
        Instance(brief, References(words, pools[brief.input]), key, len(own), source=brief.input)
        for own, key, brief, words, _ in kept
    ]


def _candidate(rows: list[Row], draft: Draft, prompter: Prompter) -> _Candidate:
    input, key = rows[0].input, stable_hash(draft)
    described = []
    if key % DESCRIBED == 0:
        described = [item.attribute for part in draft.parts for item in part.items]
    brief = prompter.brief(input, draft.parts, described)
    if barred := [word for word in draft.words if not brief.pieces(word)]:
        brief = prompter.brief(input, draft.parts, described, barred)
    words = brief.read(draft.words) or ()
    size = sum(len(brief.pieces(word) or ()) for word in words)
    flaw = None
    if max(size, len(brief.prompt.pieces)) > LONGEST_PROMPT:
        flaw = TOO_LONG
    elif not words:
        flaw = BREAKS_OFF
    elif brief.unsaid(Place(words)):
        flaw = DROPS
    elif any(map(prompter.lexicon.invents, barred)):
        flaw = INVENTS
    brief = attrs.evolve(brief, longest=max(brief.longest, size + 1))
    return _Candidate(rows, key, brief, words, flaw)


def _warn_of(left_out: Sequence[Row], total: int, flaw: str) -> None:
    if left_out:
        first = left_out[0].origin or repr(left_out[0].reference[:60])
        warn(
            f"left out {len(left_out):,} of {total:,} training rows, whose texts {flaw}; "
            f"the first is {first}"
        )
