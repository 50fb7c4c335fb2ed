"""Learns which n-grams say each slot that is not verbatim, for the decoder to insist on.

An n-gram around a slot's name is evidence for the slot if training texts that have it nearly
always have that slot: "no wifi" and "has wifi" are evidence, but "wifi" alone is not.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import attrs

from il_nlg.plugins.nlg import NO, UNKNOWN, YES, Pair, Slot
from il_nlg.plugins.nlg.cover import greedy_cover
from il_nlg.plugins.nlg.frames import comes_with_its_acts
from il_nlg.plugins.systems.generation import TrainingRows

LONGEST = 4
"""The most words of an n-gram: enough for "does not allow dogs". Stored evidence relies on it."""
CERTAIN = 0.85
"""The share of an n-gram's rows that must have the slot."""
CERTAIN_OF_OWN_WORDS = 0.55
"""A lower share for a constant's own words, as writers also use them for its near synonyms."""
SHARED = 0.5
"""An n-gram in this share of the opposite value's rows says neither a yes nor a no."""
ROUTINE = 0.25
"""The generator need not do what writers do in less than this share of a slot's rows."""
SLIPS = 0.03
"""The share of rows that corpora simply get wrong. An n-gram that misses no more is reliable."""
SLIPS_OF_A_NAME = 0.18
"""An n-gram that ends on the name has all its context, so it may miss more and still be barred."""
FEWEST_TO_BAR, FEWEST_RELIABLE = 3, 5
"""The rows that an n-gram needs to be barred from other MRs, and to count as reliable."""
MANY_ROWS = 30
"""From this many rows of a slot on, an n-gram that only one of them has is a slip."""
FEWEST_TO_OMIT = 20
"""With fewer rows, a wording that was not learned can't be told from a routine omission."""
PRECISION_POWER = 8
"""An n-gram's strength is its rows times its precision to this power: precise ones come first."""
SAMPLE = 300
"""Rows enough to estimate a share."""

OPTIONAL, PLANNED_ONLY, NEEDS_NAME, NEEDS_EVIDENCE = range(4)
"""What the beam demands of a slot: nothing, some words, one of its names, or its evidence."""

Ngram = tuple[str, ...]


@attrs.frozen
class Evidence:
    """How one slot is said. The words of an n-gram are joined by tabs."""

    says: Sequence[str] = ()
    """A sentence that has any of these n-grams says the slot."""
    continues: Sequence[str] = ()
    """These say it only after another slot of the same value, as "or pool" does after a no."""
    claims: Sequence[str] = ()
    """These may not appear unless the MR has the slot."""
    alone: int = PLANNED_ONLY
    """What is demanded when the attribute occurs once in the MR."""
    repeated: int = PLANNED_ONLY
    """What is demanded when the attribute occurs several times."""


class _NgramsAroundNames:
    """The n-grams around one attribute's names, and the values that their rows have."""

    def __init__(self, pairs: Sequence[Pair], attribute: str, names: set[str]) -> None:
        self.seen: Counter[Ngram] = Counter()
        """The rows that have each n-gram. Rows that repeat the attribute are not counted."""
        self.hits: dict[Slot, Counter[Ngram]] = defaultdict(Counter)
        """Of those, the rows that have the slot."""
        self.unaccompanied: dict[Slot, Counter[Ngram]] = defaultdict(Counter)
        """Of those, the rows in which no other attribute has the same value."""
        self.ngrams: dict[Slot, list[set[Ngram]]] = defaultdict(list)
        """The n-grams of each of the slot's rows that has a name."""
        self.alone: dict[Slot, list[Ngram]] = defaultdict(list)
        """The texts of the slot's rows in which its attribute occurs once."""
        self.repeated: dict[Slot, list[Ngram]] = defaultdict(list)
        """The texts of the slot's rows in which its attribute occurs several times."""
        staples: dict[str, set[Ngram]] = {}
        for frame, words, *_ in pairs:
            present = [slot for slot in frame.slots if slot.attribute == attribute]
            ngrams = set() if names.isdisjoint(words) else _around(words, names)
            staples[frame.act] = set() if present else ngrams & staples.get(frame.act, ngrams)
            for slot in present:
                (self.repeated if present[1:] else self.alone)[slot].append(words)
            if ngrams and len(present) < 2:
                self._count(ngrams, present, frame.slots)
        self.staples: set[Ngram] = set().union(*staples.values())
        """The n-grams that some act has in every text, though it never has the attribute."""

    def _count(self, ngrams: set[Ngram], present: Sequence[Slot], slots: Sequence[Slot]) -> None:
        self.seen.update(ngrams)
        for slot in present:
            self.ngrams[slot].append(ngrams)
            self.hits[slot].update(ngrams)
            if not slot.constant and sum(other.value == slot.value for other in slots) == 1:
                self.unaccompanied[slot].update(ngrams)


def learn_evidence(rows: TrainingRows, unknown_is_marked: bool) -> dict[Slot, Evidence]:
    """`unknown_is_marked`: some words say UNKNOWN whatever the attribute, and one is demanded."""
    pairs, names = rows.pairs, rows.names
    constants = [slot for slot in names if slot.constant]
    candidates = {word for slot in constants for word in names[slot]}
    shared = {word for word in candidates if sum(s.suggests(word) for s in constants) > 1}
    found: dict[Slot, Evidence] = {}
    for attribute in sorted({slot.attribute for slot in names}):
        slots = [slot for slot in names if slot.attribute == attribute]
        usage = _NgramsAroundNames(
            pairs, attribute, {word for slot in slots for word in names[slot]}
        )
        found |= {slot: _evidence(slot, usage, set(names[slot]), shared) for slot in slots}
        # A question may offer yes and no in one clause; then neither needs words of its own.
        yes_no = [slot for slot in slots if slot.value in (YES, NO)]
        least = min((found[slot].repeated for slot in yes_no), default=0)
        found |= {slot: attrs.evolve(found[slot], repeated=least) for slot in yes_no}
        for slot in slots:
            # Its acts' own wording says it, so it needs no phrase.
            if not names[slot] and comes_with_its_acts(slot, pairs):
                found[slot] = Evidence(alone=OPTIONAL, repeated=OPTIONAL)
        if unknown_is_marked and slots == [unknown := Slot(attribute, UNKNOWN)]:
            # With no other value to tell it from, its name is enough.
            demand = min(found[unknown].alone, NEEDS_NAME)
            found[unknown] = Evidence(alone=demand, repeated=demand)
    return found


def _evidence(slot: Slot, usage: _NgramsAroundNames, names: set[str], shared: set[str]) -> Evidence:
    """`shared` has the words that several constants hold."""
    texts, hits = usage.alone[slot] or usage.repeated[slot], usage.hits[slot]
    fewest = 1 if len(texts) < MANY_ROWS else 2
    # For each candidate n-gram, the rows that have it and lack the slot.
    ambiguous = _ambiguous(slot, usage)
    misses = {
        ngram: usage.seen[ngram] - count
        for ngram, count in hits.items()
        if count >= fewest and not names.isdisjoint(ngram) and ngram not in ambiguous
    }
    # "whether it has wifi" does not make "it has wifi" any less of a yes.
    neutral = [s for s in usage.hits if slot.value in (YES, NO) and s.value not in (YES, NO)]
    wrong = {n: count - sum(usage.hits[s][n] for s in neutral) for n, count in misses.items()}

    says = _cover(usage.ngrams[slot], hits, wrong, CERTAIN, fewest)
    # "wifi and" may be evidence for a yes, but must not keep a sentence from "no wifi and".
    claims = {
        ngram
        for ngram in says - usage.staples
        if hits[ngram] >= FEWEST_TO_BAR
        and misses[ngram] < (SLIPS_OF_A_NAME if ngram[-1] in names else SLIPS) * hits[ngram]
    }
    says |= {n for n in wrong if wrong[n] < SLIPS * hits[n] and hits[n] >= FEWEST_RELIABLE}
    if slot.constant:
        # However few its rows, a name that no other text has is evidence in any context.
        says |= {(word,) for word in names if misses.get((word,)) == 0}
    own = {word for word in names if slot.constant and slot.suggests(word)}
    if _share(texts, {(word,) for word in own}, own) >= ROUTINE:
        # A paraphrase may suit two values alike, so a constant is said in its own words.
        misses = {ngram: count for ngram, count in misses.items() if not own.isdisjoint(ngram)}
        says = _cover(usage.ngrams[slot], hits, misses, CERTAIN_OF_OWN_WORDS, fewest)
        says |= {(word,) for word in own - shared}

    continues, unaccompanied = set(), usage.unaccompanied[slot]
    if any(unaccompanied[ngram] for ngram in says):
        continues = {ngram for ngram in says if unaccompanied[ngram] <= SLIPS * hits[ngram]}
    return Evidence(
        says=_shortest(says - continues),
        continues=_shortest(continues),
        claims=_shortest(claims),
        alone=_demand(slot, texts, says, names),
        repeated=_demand(slot, usage.repeated[slot] or texts, says, names),
    )


def _ambiguous(slot: Slot, usage: _NgramsAroundNames) -> set[Ngram]:
    """If nine rows in ten are a no, "live music" is nearly always a no, yet does not say it."""
    if slot.value not in (YES, NO):
        return set()
    opposite = Slot(slot.attribute, NO if slot.value == YES else YES)
    most = max(2, SHARED * len(usage.ngrams.get(opposite, ())))
    return {ngram for ngram, count in usage.hits.get(opposite, {}).items() if count >= most}


def _around(words: Ngram, names: set[str]) -> set[Ngram]:
    return {
        words[start:stop]
        for position, word in enumerate(words)
        if word in names
        for start in range(max(0, position - LONGEST + 1), position + 1)
        for stop in range(position + 1, min(len(words), start + LONGEST) + 1)
    }


def _shortest(ngrams: set[Ngram]) -> list[str]:
    """The n-grams as they are stored, without those that hold a shorter one."""
    return sorted("\t".join(n) for n in ngrams if n[1:] not in ngrams and n[:-1] not in ngrams)


def _cover(
    rows: Sequence[set[Ngram]],
    hits: Counter[Ngram],
    misses: Mapping[Ngram, int],
    certain: float,
    fewest: int,
) -> set[Ngram]:
    """Take n-grams from the strongest down, judging each on the rows that those before it left.

    So "allow dogs and" is no evidence for a no, although it mostly follows "not".
    """
    strengths = {
        ngram: hits[ngram] * (hits[ngram] / (hits[ngram] + miss)) ** PRECISION_POWER
        for ngram, miss in misses.items()
        if hits[ngram] >= certain * (hits[ngram] + miss)
    }
    holders = {ngram: set[int]() for ngram in sorted(strengths)}
    for index, ngrams in enumerate(rows):
        for ngram in ngrams & holders.keys():
            holders[ngram].add(index)

    def merit(ngram: Ngram, new: int) -> tuple[float, int] | None:
        is_sound = new >= fewest and new >= certain * (new + misses[ngram])
        return (strengths[ngram], len(ngram)) if is_sound else None

    return {ngram for ngram, _ in greedy_cover(holders, merit)}


def _share(texts: Sequence[Ngram], ngrams: set[Ngram], names: set[str]) -> float:
    sample = texts[:: len(texts) // SAMPLE + 1]
    return sum(not ngrams.isdisjoint(_around(words, names)) for words in sample) / len(sample)


def _demand(slot: Slot, texts: Sequence[Ngram], says: set[Ngram], names: set[str]) -> int:
    if slot.value and _share(texts, says, names) >= ROUTINE:
        return NEEDS_EVIDENCE
    if _share(texts, {(name,) for name in names}, names) >= ROUTINE:
        return NEEDS_NAME
    return OPTIONAL if slot.constant and len(texts) >= FEWEST_TO_OMIT else PLANNED_ONLY
