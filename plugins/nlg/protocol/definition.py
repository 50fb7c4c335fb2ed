"""What a corpus tells the metrics, and the gold alignments that it may carry."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

import attrs


@attrs.frozen
class Protocol:
    """How a corpus is scored. Nothing that generates may look at this."""

    name: Literal["exact", "delexicalised", "rnnlg", "bagel"] = "exact"
    """`exact` pools references by MR; the others by delexicalised MR. `delexicalised` differs
    from `exact` in nothing else, and suits ordinary text with few rows for each MR."""
    spellings: tuple[tuple[str, str], ...] = ()
    """Replacements of whole words, in order, that give the corpus's own spelling."""
    counted: frozenset[str] | None = None
    """The attributes whose literal values ERR looks for; None for all."""
    signals: Mapping[str, tuple[str, ...]] = attrs.field(factory=dict)
    """For each yes/no attribute, the words that show that it is mentioned."""
    keywords: Mapping[tuple[str, str], tuple[str, ...]] = attrs.field(factory=dict)
    """For an attribute and a lower-case value, regular expressions for its other wordings."""


class Span(NamedTuple):
    """`text[start:stop]` says `mr.items[item]`. A row's gold alignment is a tuple of these."""

    item: int
    start: int
    stop: int
