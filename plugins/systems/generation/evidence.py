"""Learns what makes a sentence faithful and whole, for the decoder to insist on.

An n-gram around a slot's name is evidence for the slot if training texts that have it nearly
always have that slot: "no wifi" and "has wifi" are evidence, but "wifi" alone is not.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

import attrs

from il_nlg.plugins.systems.generation.frames import Pair, Slot, is_placeholder
from il_nlg.plugins.systems.generation.mr import NO, YES
from il_nlg.plugins.systems.generation.names import is_own_word
from il_nlg.plugins.systems.generation.text import SENTENCE_ENDS, is_punctuation

LONGEST = 4
CERTAIN = 0.85
"""The share of an n-gram's rows that must have the slot."""
CERTAIN_OF_OWN_WORDS = 0.55
"""Less for a constant's own words: writers also use them for its near synonyms."""
ROUTINE = 0.25
"""What fewer of a slot's rows do than this is not asked of the generator."""

OPTIONAL, PLANNED_ONLY, NEEDS_NAME, NEEDS_EVIDENCE = range(4)

Ngram = tuple[str, ...]


@attrs.frozen
class Evidence:
    """Lists are by slot, in the grammar's order."""

    says: list[list[str]]
    """N-grams, joined by tabs, any of which says the slot."""
    claims: list[list[str]]
    """N-grams that may not appear unless the MR has the slot."""
    demands: list[tuple[int, int]]
    """What the slot needs when its attribute occurs once in the MR, and when more often."""
    last: set[str]
    """The words that may end a sentence."""
    owners: dict[str, str]
    """Words that hardly occur without some attribute, and so may not."""
    stray_values: set[str]
    """Words that are nearly always a placeholder's value: as plain words they are inventions."""


def _around(words: Ngram, names: set[str]) -> set[Ngram]:
    return {
        words[start:stop]
        for position, word in enumerate(words)
        if word in names
        for start in range(max(0, position - LONGEST + 1), position + 1)
        for stop in range(position + 1, min(len(words), start + LONGEST) + 1)
    }


def _shortest(ngrams: set[Ngram]) -> list[str]:
    """Without those that hold another."""
    return sorted("\t".join(n) for n in ngrams if n[1:] not in ngrams and n[:-1] not in ngrams)


def _attribute_evidence(
    pairs: Sequence[Pair],
    slots: Sequence[Slot],
    names: Mapping[Slot, Sequence[str]],
    shared: set[str],
) -> Iterator[tuple[Slot, set[Ngram], set[Ngram], tuple[int, int]]]:
    attribute, all_names = slots[0].attribute, {word for slot in slots for word in names[slot]}
    seen: Counter[Ngram] = Counter()
    ngram_sets: dict[Slot, list[set[Ngram]]] = defaultdict(list)
    texts: dict[tuple[Slot, bool], list[Ngram]] = defaultdict(list)
    for frame, words, *_ in pairs:
        present = [slot for slot in frame.slots if slot.attribute == attribute]
        for slot in present:
            texts[slot, len(present) > 1].append(words)
        if len(present) < 2 and not all_names.isdisjoint(words):
            seen.update(ngrams := _around(words, all_names))
            if present:
                ngram_sets[present[0]].append(ngrams)
    hits_of = {slot: Counter(n for ngrams in ngram_sets[slot] for n in ngrams) for slot in slots}
    for slot in slots:
        rows, own_names = texts[slot, False] or texts[slot, True], set(names[slot])
        if not rows:
            continue
        hits = hits_of[slot]
        fewest = 1 if len(rows) < 30 else 2
        misses = {
            n: seen[n] - hit
            for n, hit in hits.items()
            if hit >= fewest and not own_names.isdisjoint(n)
        }
        # "whether it has wifi" does not make "it has wifi" any less of a yes.
        neutral = (
            hits_of[s] for s in slots if slot.value in (YES, NO) and s.value not in (YES, NO)
        )
        excused = sum(neutral, Counter[Ngram]())
        faults = {ngram: count - excused[ngram] for ngram, count in misses.items()}
        says = _cover(ngram_sets[slot], hits, faults, CERTAIN, fewest)
        # "wifi and" may be evidence for a yes, but must not keep a sentence from "no wifi and".
        claims = {
            n
            for n in says
            if hits[n] >= 3 and misses[n] < (0.18 if n[-1] in own_names else 0.03) * hits[n]
        }
        says |= {n for n, count in faults.items() if count < 0.03 * hits[n] and hits[n] >= 5}
        own = {word for word in own_names if slot.constant and is_own_word(word, slot)}
        if _share(rows, {(word,) for word in own}, own) >= ROUTINE:
            # A paraphrase may suit two values alike, so a constant is said in its own words.
            misses = {ngram: count for ngram, count in misses.items() if not own.isdisjoint(ngram)}
            says = _cover(ngram_sets[slot], hits, misses, CERTAIN_OF_OWN_WORDS, fewest)
            says |= {(word,) for word in own - shared}
        once, repeated = (
            _demand(slot, texts[slot, many] or rows, says, own_names) for many in (False, True)
        )
        yield slot, says, claims, (once, repeated)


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
        ngram: hits[ngram] * (hits[ngram] / (hits[ngram] + miss)) ** 8
        for ngram, miss in misses.items()
        if hits[ngram] >= certain * (hits[ngram] + miss)
    }
    holders: dict[Ngram, set[int]] = defaultdict(set)
    for index, ngrams in enumerate(rows):
        for ngram in ngrams & strengths.keys():
            holders[ngram].add(index)
    taken, covered = set(), set[int]()
    for ngram in sorted(strengths, key=lambda n: (-strengths[n], -len(n), n)):
        new = len(holders[ngram] - covered)
        if new >= fewest and new >= certain * (new + misses[ngram]):
            taken.add(ngram)
            covered |= holders[ngram]
    return taken


def _owners(pairs: Sequence[Pair]) -> dict[str, str]:
    rows, everywhere = Counter[str](), Counter[str]()
    together: dict[str, Counter[str]] = defaultdict(Counter)
    for pair in pairs:
        everywhere.update(words := set(pair.words))
        for attribute in {slot.attribute for slot in pair.frame.slots}:
            rows[attribute] += 1
            together[attribute].update(words)
    # The rarest attribute comes last and so wins: it explains the word best.
    return {
        word: attribute
        for attribute in sorted(rows, key=lambda name: (-rows[name], name))
        if attribute and (base := rows[attribute] / len(pairs)) < 0.8
        for word, count in sorted(together[attribute].items())
        if 1 - count / everywhere[word] <= 0.1 * (1 - base)
        and count * -math.log(base) >= 7
        and count >= 0.05 * rows[attribute]
    }


def _share(texts: Sequence[Ngram], ngrams: set[Ngram], names: set[str]) -> float:
    sample = texts[:: len(texts) // 300 + 1]
    return sum(not ngrams.isdisjoint(_around(words, names)) for words in sample) / len(sample)


def _demand(slot: Slot, texts: Sequence[Ngram], says: set[Ngram], names: set[str]) -> int:
    if slot.value and _share(texts, says, names) >= ROUTINE:
        return NEEDS_EVIDENCE
    if _share(texts, {(name,) for name in names}, names) >= ROUTINE:
        return NEEDS_NAME
    # With few rows, a wording that was not learned can't be told from a routine omission.
    return OPTIONAL if slot.constant and len(texts) >= 20 else PLANNED_ONLY


def learn_evidence(
    pairs: Sequence[Pair],
    slots: Sequence[Slot],
    names: Mapping[Slot, Sequence[str]],
    values: Counter[str],
) -> Evidence:
    """`values` counts the folded values that placeholders stood for."""
    by_attribute: dict[str, list[Slot]] = defaultdict(list)
    for slot in filter(names.__contains__, slots):
        by_attribute[slot.attribute].append(slot)
    constants = [slot for slot in slots if slot.constant]
    candidates = {word for slot in constants for word in names[slot]}
    shared = {word for word in candidates if sum(is_own_word(word, s) for s in constants) > 1}
    learned = {
        slot: (_shortest(says), _shortest(claims), demands)
        for group in by_attribute.values()
        for slot, says, claims, demands in _attribute_evidence(pairs, group, names, shared)
    }
    for yes in (
        slot for slot in learned if slot.value == YES and slot._replace(value=NO) in learned
    ):
        # A question may offer yes and no in one clause; then neither needs words of its own.
        both = (yes, yes._replace(value=NO))
        together = min(learned[slot][2][1] for slot in both)
        for slot in both:
            learned[slot] = (*learned[slot][:2], (learned[slot][2][0], together))
    plain: tuple[list[str], list[str], tuple[int, int]] = ([], [], (PLANNED_ONLY, PLANNED_ONLY))
    says, claims, demands = zip(*(learned.get(slot, plain) for slot in slots), strict=True)

    texts = [pair.words for pair in pairs]
    everywhere = Counter(word for words in texts for word in words)
    ends = Counter(
        w[n] for w in texts for n in range(len(w)) if n + 1 == len(w) or w[n + 1] in SENTENCE_ENDS
    )
    usual_ends = {word for word, count in ends.items() if count >= 0.03 * everywhere[word]}
    stray = {word for word, count in values.items() if 0 < everywhere[word] < 0.25 * count}
    return Evidence(
        list(says),
        list(claims),
        list(demands),
        {
            word
            for word in everywhere
            if is_placeholder(word) or (word in usual_ends and not is_punctuation(word))
        },
        _owners(pairs),
        stray - {word for words in names.values() for word in words},
    )
