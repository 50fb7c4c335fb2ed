"""Learns from a handful of rows that differ in one value alone, where the wording is fixed.

Free writers vary at random, so `traits.py` asks for a significant contrast. But if rows of one
frame differ only where a value does, then that value is the cause, however few the rows are.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import Any

from rapidfuzz.distance import Indel

from il_nlg.plugins.nlg.traits import FEWEST_VALUES, Trait, Use, grouped, trait_named
from il_nlg.plugins.nlg.values import OPEN_CLASS
from il_nlg.plugins.nlg.words import fold

NUMBERS = ("several", "one", "zero", "two", "few")
"""The traits of grammatical number, in the order in which they are tried."""
ALIKE = 0.75
"""Texts that differ only by agreement share at least so many of their characters."""
REPEATED_SHARE = 0.5
"""Codes are told from free variation if this share of their rows repeat another row's wording."""

Wording = Callable[[Use], Hashable]
WORDINGS: tuple[Wording, ...] = (lambda use: use.around, lambda use: use.words)
"""What a value may decide: first the words next to it, and then words anywhere in the text."""


def find_agreement(uses: Sequence[Use], wording: Wording) -> list[Trait]:
    """The traits of number that explain all variation within some act: "1 day", "3 days"."""
    acts = grouped(dict.fromkeys(uses), lambda use: use.frame.act)
    found = {name for own in acts for name in _explaining(own, wording)}
    return [trait_named(name, (use.value for use in uses)) for name in NUMBERS if name in found]


def _explaining(uses: Sequence[Use], wording: Wording) -> list[str]:
    """A decision list after which the rows of each frame agree, or nothing if there is none."""
    names = []
    for name in NUMBERS:
        if _is_fixed(uses, wording):
            break
        trait = Trait(name)
        inside = [use for use in uses if trait.holds(use.value)]
        outside = [use for use in uses if not trait.holds(use.value)]
        if _is_fixed(inside, wording) and _contrast(inside, outside, wording):
            names.append(name)
            uses = outside
    return names if _is_fixed(uses, wording) else []


def _is_fixed(uses: Sequence[Use], wording: Wording) -> bool:
    """Whether each frame has a single wording."""
    return len({(use.frame, wording(use)) for use in uses}) == len({use.frame for use in uses})


def _contrast(inside: Sequence[Use], outside: Sequence[Use], wording: Wording) -> bool:
    """Whether some frames have rows on both sides, which always differ, and only a little."""
    examples = {use.frame: use for use in inside}
    pairs = [(examples[use.frame], use) for use in outside if use.frame in examples]
    return bool(pairs) and all(
        wording(one) != wording(other)
        and Indel.normalized_similarity(" ".join(one.words), " ".join(other.words)) >= ALIKE
        for one, other in pairs
    )


def find_codes(uses: Sequence[Use], wording: Wording) -> set[str]:
    """The folded values that stand in their texts, and yet each have a wording of their own.

    "it arrived damaged" and "you cancelled it" are not two uses of one placeholder.
    """
    codes: set[str] = set()
    for own in grouped(uses, lambda use: use.frame.act):
        frames = grouped(own, lambda use: use.frame)
        rivals = [use for rows in frames if len(set(map(_value, rows))) > 1 for use in rows]
        if all(map(_is_plain_word, rivals)) and _is_by_value(rivals, wording):
            codes.update(map(_value, rivals))
    return codes


def find_led_codes(uses: Sequence[Use]) -> set[str]:
    """Codes of a small class that each have their own word before them, whatever the frame.

    "by bank transfer", "as shop credit" and "to your card" are three. A word that most of the
    values follow, or several, is a wording for any value.
    """
    codes: set[str] = set()
    for own in grouped(uses, lambda use: use.frame.act):
        rows = Counter(map(_value, own))
        is_fixed = len({(_value(use), use.before) for use in own}) == len(rows)
        if not (is_fixed and len(rows) < OPEN_CLASS and _mostly_repeated(rows)):
            continue
        for led in grouped(own, lambda use: use.before):
            values = set(map(_value, led))
            is_own = len(values) < FEWEST_VALUES and len(values) <= len(rows) / 2
            if is_own and all(map(_is_plain_word, led)):
                codes |= values
    return codes


def lone_word(uses: Sequence[Use]) -> set[str]:
    """The one folded value of all these uses, if it is a plain word, and its wording is fixed."""
    is_fixed = len({(_value(use), use.before) for use in uses}) == 1
    return {_value(uses[0])} if is_fixed and all(map(_is_plain_word, uses)) else set()


def _is_plain_word(use: Use) -> bool:
    """A name or a number is never a code, whatever a few rows suggest."""
    return use.spelling[0].islower()


def _is_by_value(uses: Sequence[Use], wording: Wording) -> bool:
    """Whether rows repeat their wordings, and yet no two values of a frame share one."""
    counts = Counter((use.frame, wording(use)) for use in uses)
    by_value = {(use.frame, wording(use), _value(use)) for use in uses}
    return len(by_value) == len(counts) and _mostly_repeated(counts)


def _mostly_repeated(rows: Counter[Any]) -> bool:
    return sum(count for count in rows.values() if count > 1) >= REPEATED_SHARE * rows.total()


def _value(use: Use) -> str:
    return fold(use.value.text)
