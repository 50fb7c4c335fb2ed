"""What a text has already said of its prompt, which the decoder's attention is told.

Fine-tuned on little, a small model loses track, and drops or repeats values.
"""

import functools
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from il_nlg.core import Array
from il_nlg.plugins.systems.subword import Prompt

AGES = (0, 2, 5)
"""Pieces since a value was said. Its attribute may still follow, as in `2 hdmi ports`."""
FIRST_BIASES = (0.0, 1.0, 0.0, -1.0, -4.0, 1.0, 0.0, -3.0, -4.0)
"""On attention, by kind of piece: any other; then, for an attribute and for its value, unsaid and
at each of the AGES. Each head learns its own from these."""
UNSAID_ATTRIBUTE, UNSAID_VALUE = 1, 2 + len(AGES)


class _Item(NamedTuple):
    """Pieces are held as the characters of a string, which Python searches fast."""

    attribute: slice
    value: slice
    cue: str
    """The pieces that say it."""
    times: int
    """How often the text must have them."""
    longer_cues: list[str]
    """The other cues that hold its own."""


def kinds(prompt: Prompt, text: Sequence[int], steps: Array, width: int) -> Array:
    """For each of these steps of the text, the kind of each of the prompt's `width` pieces."""
    found, written = np.zeros((len(steps), width), np.int64), _as_string(text)
    for item in _items(prompt):
        ages = _ages(item, written, steps)[:, None] if item.cue in written else 0
        found[:, item.attribute] = UNSAID_ATTRIBUTE + ages
        found[:, item.value] = UNSAID_VALUE + ages
    return found


@functools.lru_cache(4096)
def _items(prompt: Prompt) -> list[_Item]:
    cues, found = {_as_string(cue) for *_, cue in prompt.items}, []
    for (first, middle, stop, pieces), times in Counter(prompt.items).items():
        cue = _as_string(pieces)
        longer = [other for other in cues if cue in other and cue != other]
        found.append(_Item(slice(first, middle), slice(middle, stop), cue, times, longer))
    return found


def _ages(item: _Item, written: str, steps: Array) -> Array:
    """At each step: 0 while the item is unsaid, and then how many of the AGES it has reached."""
    ages, mentions = np.zeros((2, len(steps)), np.int64)
    longer = [span for cue in item.longer_cues for span in _spans(cue, written)]
    for start, stop in _spans(item.cue, written):
        # `6` seems said only until it turns out to be part of `6 pm`.
        until = min((b for a, b in longer if a <= start and stop <= b), default=len(written) + 1)
        mentioned = (stop <= steps) & (steps < until)
        mentions += mentioned
        said = mentioned & (mentions == item.times)
        ages[said] = np.searchsorted(AGES, steps[said] - stop, "right")
    return ages


def _spans(cue: str, written: str) -> Iterator[tuple[int, int]]:
    start = written.find(cue)
    while start >= 0:
        yield start, start + len(cue)
        start = written.find(cue, start + 1)


def _as_string(pieces: Sequence[int]) -> str:
    return "".join(map(chr, pieces))
