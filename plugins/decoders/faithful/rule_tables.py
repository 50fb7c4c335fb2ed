"""Numbers the evidence and the word rules, for the beam's kernels."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from il_nlg.core import Array
from il_nlg.plugins.decoders.faithful.evidence import NEEDS_NAME, Evidence
from il_nlg.plugins.decoders.faithful.word_rules import WordRules
from il_nlg.plugins.nlg import NO, SENTENCE_ENDS, YES
from il_nlg.plugins.systems.generation import Codebook

MULTIPLIER = 0x2545F4914F6CDD1D


class SlotNgrams(NamedTuple):
    keys: Array
    """Sorted. An n-gram that belongs to two slots stands twice."""
    slots: Array
    ends: Array
    """By action: whether any of them ends on it."""


class Rules(NamedTuple):
    """`Evidence` and `WordRules` as kernels read them. Arrays are by action, but `demands`."""

    says: SlotNgrams
    continues: SlotNgrams
    claims: SlotNgrams
    demands: Array
    """By slot: what is demanded if its attribute occurs once, and if it is repeated."""
    is_stop: Array
    last: Array
    stray: Array
    once: Array
    """Names of yes/no attributes: a second mention might contradict the first."""
    owner: Array
    """The attribute that the MR must have for this word to be said, or -1."""
    hedge: Array
    """The value, DONT_CARE or UNKNOWN, that the MR must have for this word to be said, or -1."""
    in_order: bool
    no_doubles: bool
    no_loops: bool
    no_repeated_openings: bool
    """Whether a repeated trigram is a loop even if it holds a stop, as ". It is" does."""
    faithful: bool = True
    """Whether the rules on meaning apply."""
    whole: bool = True
    """Whether those on loops and loose ends do."""


def compile_rules(
    evidence: Sequence[Evidence], word_rules: WordRules, book: Codebook, without: Collection[str]
) -> Rules:
    def ngrams(name: str, by_slot: Sequence[Sequence[str]]) -> SlotNgrams:
        entries, ends = [], np.zeros(len(book.actions), np.bool_)
        for slot, listed in enumerate(() if name in without else by_slot):
            for ngram in listed:
                key, words = 0, book.encode(ngram.split("\t"))
                for word in reversed(words):
                    key = (key * MULTIPLIER + word + 2**63) % 2**64 - 2**63
                entries.append((key, slot))
                ends[words[-1]] = True
        keys, slots = np.array(sorted(entries), np.int64).reshape(-1, 2).T.copy()
        return SlotNgrams(keys, slots, ends)

    def flags(name: str, words: Iterable[str]) -> Array:
        flagged = np.zeros(len(book.actions), np.bool_)
        flagged[[book.word[word] for word in words if word in book.word]] = name not in without
        return flagged

    def needs(name: str, by_word: Mapping[str, str], numbers: dict[str, int]) -> Array:
        needed = np.full(len(book.actions), -1, np.int32)
        for word, wanted in () if name in without else by_word.items():
            needed[book.word[word]] = numbers[wanted]
        return needed

    tables, slots = book.tables, book.slot.items()
    demands = np.array([(one.alone, one.repeated) for one in evidence], np.int32)
    yes_no = np.array([number for slot, number in slots if slot.value in (YES, NO)], int)
    return Rules(
        ngrams("evidence", [one.says for one in evidence]),
        ngrams("continuations", [one.continues for one in evidence]),
        ngrams("claims", [one.claims for one in evidence]),
        np.minimum(demands, NEEDS_NAME) if "evidence" in without else demands,
        flags("", SENTENCE_ENDS),
        flags("", word_rules.last) | ("endings" in without),
        flags("", word_rules.stray_values),
        flags("single-mentions", (book.actions[word] for word in tables.names.take(yes_no).values)),
        needs("owners", word_rules.owners, {s.attribute: tables.attribute[n] for s, n in slots}),
        needs("hedges", word_rules.hedges, {s.value: tables.value[n] for s, n in slots}),
        "order" not in without,
        "doubled-words" not in without,
        "loops" not in without and not word_rules.loops_are_usual,
        "repeated-openings" not in without,
    )
