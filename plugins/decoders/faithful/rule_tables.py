"""Numbers the evidence and the word rules, for the beam's kernels."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from il_nlg.core import Array
from il_nlg.plugins.decoders.faithful.evidence import NEEDS_NAME, Evidence
from il_nlg.plugins.decoders.faithful.word_rules import WordRules
from il_nlg.plugins.nlg import SENTENCE_ENDS
from il_nlg.plugins.systems.generation import Codebook

MULTIPLIER = 0x2545F4914F6CDD1D
"""An n-gram's key is a polynomial in this number, of its words from the last to the first."""


class SlotNgrams(NamedTuple):
    keys: Array
    """Sorted. An n-gram that belongs to two slots stands twice."""
    slots: Array
    ends: Array
    """By action: whether any of them ends on it."""


class Rules(NamedTuple):
    """`Evidence` and `WordRules` as kernels read them."""

    apply: bool
    """If not, the beam is a plain one."""
    says: SlotNgrams
    continues: SlotNgrams
    claims: SlotNgrams
    demand_alone: Array
    """By slot: what is demanded if its attribute occurs once in the frame."""
    demand_repeated: Array
    """By slot: what is demanded if its attribute occurs several times."""
    is_stop: Array
    """By action: whether it is a mark that ends a sentence."""
    may_end: Array
    """By action: whether a sentence may end on it."""
    hedge: Array
    """By action: the value, DONT_CARE or UNKNOWN, that the frame must have for it, or -1."""
    may_loop: Array
    """By act: whether its sentences may repeat a trigram."""
    in_order: bool
    """Whether an attribute's values must be said in the order given."""


def compile_rules(
    evidence: Sequence[Evidence], word_rules: WordRules, book: Codebook, without: Collection[str]
) -> Rules:
    """`evidence` is by slot, and `without` names the rules to leave out."""

    def ngrams(rule: str, by_slot: Sequence[Sequence[str]]) -> SlotNgrams:
        return _numbered(() if rule in without else by_slot, book)

    def demands(by_slot: Sequence[int]) -> Array:
        demanded = np.array(by_slot, np.int32)
        return np.minimum(demanded, NEEDS_NAME) if "evidence" in without else demanded

    hedge = np.full(len(book.actions), -1, np.int32)
    if "hedges" not in without:
        values = {slot.value: book.tables.value[number] for slot, number in book.slot.items()}
        for word, value in word_rules.hedges.items():
            hedge[book.word[word]] = values[value]
    return Rules(
        apply=True,
        says=ngrams("evidence", [one.says for one in evidence]),
        continues=ngrams("continuations", [one.continues for one in evidence]),
        claims=ngrams("claims", [one.claims for one in evidence]),
        demand_alone=demands([one.alone for one in evidence]),
        demand_repeated=demands([one.repeated for one in evidence]),
        is_stop=_flags(SENTENCE_ENDS, book),
        may_end=_flags(word_rules.last, book) | ("endings" in without),
        hedge=hedge,
        may_loop=np.array([a in word_rules.looping_acts or "loops" in without for a in book.act]),
        in_order="order" not in without,
    )


def _numbered(by_slot: Sequence[Sequence[str]], book: Codebook) -> SlotNgrams:
    entries, ends = [], np.zeros(len(book.actions), np.bool_)
    for slot, ngrams in enumerate(by_slot):
        for ngram in ngrams:
            key, words = 0, book.encode(ngram.split("\t"))
            for word in reversed(words):
                # It wraps round as the kernel's 64-bit integers do.
                key = (key * MULTIPLIER + word + 2**63) % 2**64 - 2**63
            entries.append((key, slot))
            ends[words[-1]] = True
    keys, slots = np.array(sorted(entries), np.int64).reshape(-1, 2).T.copy()
    return SlotNgrams(keys, slots, ends)


def _flags(words: Iterable[str], book: Codebook) -> Array:
    flagged = np.zeros(len(book.actions), np.bool_)
    flagged[[book.word[word] for word in words if word in book.word]] = True
    return flagged
