"""Finds the words that a text repeats more often than its MR calls for."""

import itertools
from collections import Counter

from il_nlg.plugins.checkers.counts.reading import MARKS, QUESTION_MARK, STOP, Reading


def repeated_runs(reading: Reading) -> list[range]:
    """The places of each run of words that the text has had before."""
    words = list(reading.words)
    for fact in reading.facts:
        for place in fact.places:
            words[place] = " ".join(fact.words)
    places = _in_repeated_pairs(reading, words)
    if _parallel_facts(reading) > 1:
        places |= _in_repeated_sentences(words)
    groups = itertools.groupby(range(len(words)), places.__contains__)
    runs = (list(group) for is_repeated, group in groups if is_repeated)
    return [range(run[0], run[-1] + 1) for run in runs]


def _parallel_facts(reading: Reading) -> int:
    """How often the MR has one act or attribute. A right text may use their wording as often."""
    acts = Counter(part.act for part in reading.parts)
    attributes = Counter(fact.attribute for fact in reading.facts)
    return max([1, *acts.values(), *attributes.values()])


def _in_repeated_pairs(reading: Reading, words: list[str]) -> set[int]:
    allowed = _parallel_facts(reading)
    mentions = Counter(" ".join(fact.words) for fact in reading.facts if fact.places)
    seen, places = Counter[tuple[str, str]](), set[int]()
    for place, pair in enumerate(itertools.pairwise(words)):
        if not MARKS.isdisjoint(pair):
            continue
        seen[pair] += 1
        if seen[pair] > 1 and seen[pair] > min(mentions.get(word, allowed) for word in pair):
            places |= {place, place + 1}
        elif pair[0] == pair[1]:
            places.add(place + 1)
    return places


def _in_repeated_sentences(words: list[str]) -> set[int]:
    seen, places, start = set[tuple[str, ...]](), set[int](), 0
    for place, word in enumerate([*words, STOP]):
        if word in (STOP, QUESTION_MARK):
            if (sentence := tuple(words[start:place])) in seen:
                places.update(range(start, place))
            seen.add(sentence)
            start = place + 1
    return places
