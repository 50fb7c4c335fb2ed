"""The questions that are asked of a text, each answered with a few signs of a fault.

A higher sign is always worse. How much each weighs is learned, in `scales.py`.
"""

import functools
import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from il_nlg.plugins.checkers.counts.hearing import POLES, Hearing
from il_nlg.plugins.checkers.counts.joins import surprises, surprises_at_stop
from il_nlg.plugins.checkers.counts.phrasing import act_pieces, pieces_of
from il_nlg.plugins.checkers.counts.reading import (
    MARKS,
    STOP,
    VALUE,
    Fact,
    is_number,
)
from il_nlg.plugins.nlg.mr.types import NO, SUBJECT, YES


class Suspicion(NamedTuple):
    about: object
    """An item, an act, a pair of items or a word; None for the text as a whole."""
    signs: Sequence[float]
    message: str
    novel: bool
    """Whether training lacked what it is about, so that the signs say less."""


def _squashed(gain: float) -> float:
    """Neighbouring phrases tell the same story, so their gains don't simply add up."""
    return math.copysign(math.log1p(abs(gain)), gain)


def _shown(fact: Fact) -> str:
    name, value = fact.item
    return f"the subject {value}" if name == SUBJECT else f"{name}={value}" if value else name


def values(hearing: Hearing) -> Iterator[Suspicion]:
    word_counts = hearing.witnesses.word_counts
    for fact in hearing.reading.facts:
        if fact.special is None and not fact.whole:
            gain, silence = hearing.account.support(pieces_of(fact)[1:])
            drops = [word_counts.surprise_at_drop(word) for word in fact.lacking]
            signs = [
                word_counts.surprise_at_absence(fact),
                len(fact.lacking) / len(fact.value),
                max(drops, default=0),
                not fact.places,
                not fact.places and bool(fact.lacking),
                any(map(is_number, fact.lacking)),
                -_squashed(gain),
                silence,
                _is_replaced(hearing, fact),
            ]
            problem = "is changed or said only in part" if fact.places else "is missing"
            yield Suspicion(fact.item, signs, f"{_shown(fact)} {problem}", False)


def _is_replaced(hearing: Hearing, fact: Fact) -> bool:
    """Whether a word that is no part of ordinary wording stands by what is left of the value."""
    reading, outside = hearing.reading, hearing.witnesses.word_counts.outside
    near = (word for at in fact.places for word in reading.words[max(at - 1, 0) : at + 2])
    return bool(fact.lacking) and any(w not in outside and w not in reading.given for w in near)


def wordings(hearing: Hearing) -> Iterator[Suspicion]:
    """Of the items that have no value to copy."""
    for fact in (fact for fact in hearing.reading.facts if fact.special is not None):
        topic = hearing.topic(fact)
        gain, silence = hearing.account.support(topic)
        whole, _ = hearing.account.support(topic + pieces_of(fact)[2:])
        named = hearing.naming(fact.item.attribute).max(initial=0)
        signs = [-_squashed(gain), -_squashed(whole), silence, -named]
        problem = "seems to be missing" if fact.special else "seems not to be asked or named"
        yield Suspicion(fact.item, signs, f"{_shown(fact)} {problem}", hearing.is_new(fact))


def _acts(hearing: Hearing, bare: bool) -> Iterator[Suspicion]:
    for act, items in hearing.reading.parts:
        pieces = act_pieces(act, bare)
        if bare != bool(items) and hearing.witnesses.phrasing.numbers(pieces):
            gain, silence = hearing.account.support(pieces)
            signs = [-_squashed(gain), silence]
            yield Suspicion(act, signs, f"the act {act} seems not to be expressed", hearing.novel)


def polarities(hearing: Hearing) -> Iterator[Suspicion]:
    for fact in (fact for fact in hearing.reading.facts if fact.special in POLES):
        scores = {pole: hearing.score(places) for pole, places in hearing.poles(fact).items()}
        own = scores.pop(str(fact.special))
        if scores:
            place = hearing.anchor(fact)
            distance = min((abs(n - place) for n in hearing.negators_near(place)), default=math.inf)
            rule = distance < 4 if fact.special == YES else fact.special == NO and distance > 9
            known = bool(hearing.witnesses.word_counts.negators)
            signs = [_squashed(max(scores.values()) - own), known * (rule - 0.5)]
            message = f"{_shown(fact)} seems to be said as {max(scores, key=scores.__getitem__)}"
            yield Suspicion(fact.item, signs, message, hearing.is_new(fact))


def denials(hearing: Hearing) -> Iterator[Suspicion]:
    """More negators than the MR calls for."""
    if count := len(places := hearing.negators):
        expected = hearing.account.expected(hearing.witnesses.word_counts.negators)
        fewer = sum(expected**n / math.factorial(n) for n in range(min(count, 9)))
        surprise = -math.log(max(1 - math.exp(-expected) * fewer, 1e-4))
        licensed = sum(
            fact.special in POLES and fact.special != YES for fact in hearing.reading.facts
        )
        place = min(places, key=hearing.account.explained().__getitem__)
        message = f"{hearing.reading.quote(place - 2, place + 3)!r} denies what the MR does not"
        yield Suspicion(None, [surprise, min(count - licensed, 1)], message, hearing.novel)


def relations(hearing: Hearing) -> Iterator[Suspicion]:
    """The value is there, but not as what the MR says it is."""
    numbers = {fact.value: number for number, fact in enumerate(hearing.placed)}
    for fact in (f for f in hearing.reading.facts if f.places and f.item.attribute != SUBJECT):
        name, number = fact.item.attribute, numbers[fact.value]
        gain, silence = hearing.account.support(hearing.topic(fact))
        fit = hearing.score(hearing.fit_as(number, name))
        signs = [-_squashed(gain), silence, -_squashed(fit), -hearing.naming(name).max()]
        message = f"{fact.item.value!r} seems not to be given as the {name}"
        yield Suspicion(fact.item, signs, message, hearing.is_new(fact))


def subjects(hearing: Hearing) -> Iterator[Suspicion]:
    for fact in hearing.reading.facts if len(hearing.placed) > 2 else ():
        if subject := hearing.subject_of(fact):
            scores = {one: hearing.score(places) for one, places in hearing.links(fact).items()}
            own, other = scores.pop(subject), max(scores, key=scores.__getitem__)
            message = f"{_shown(fact)} seems to be said of {other.item[1]}, not {subject.item[1]}"
            yield Suspicion(fact.item, [_squashed(scores[other] - own)], message, False)


def swaps(hearing: Hearing) -> Iterator[Suspicion]:
    """Only the likeliest swap: a value that fits its place badly makes all its swaps look good."""
    facts, fits = hearing.placed, hearing.fits
    pairs = [
        (fits[a][b] + fits[b][a] - fits[a][a] - fits[b][b], a, b)
        for a, b in itertools.combinations(range(len(facts)), 2)
        if facts[a].item.attribute != facts[b].item.attribute
    ]
    if pairs:
        gain, a, b = max(pairs)
        least = min(fits[a][b] - fits[b][b], fits[b][a] - fits[a][a])
        message = f"{_shown(facts[a])} and {_shown(facts[b])} seem to have changed places"
        yield Suspicion(None, [_squashed(gain), _squashed(least)], message, hearing.novel)


def strays(hearing: Hearing) -> Iterator[Suspicion]:
    """Numbers, names and values that the MR does not have."""
    reading, word_counts = hearing.reading, hearing.witnesses.word_counts
    explained = hearing.account.explained()
    for place, word in enumerate(reading.words):
        if word == VALUE or word in MARKS or word in reading.given or hearing.is_name_word(word):
            continue
        token, outside = reading.tokens[reading.spans[place][0]], word_counts.outside.get(word, 0)
        capital = token[0].isupper() and place > 0 and reading.words[place - 1] not in ".?"
        odds = word_counts.value_odds(word)
        if is_number(word) or odds > 0 or (capital and outside < 3):
            beside = VALUE in reading.words[max(place - 1, 0) : place + 2]
            signs = [
                odds,
                -math.log1p(outside),
                is_number(word),
                capital,
                -explained[place],
                beside,
                word in word_counts.alone,
            ]
            yield Suspicion(word, signs, f"{token!r} is not in the MR", hearing.novel)


def claims(hearing: Hearing) -> Iterator[Suspicion]:
    """The piece that the MR lacks and that would best explain the text."""
    phrasing, reading = hearing.witnesses.phrasing, hearing.reading
    additions = hearing.account.additions()
    gains = additions.sum(0) - phrasing.totals + hearing.witnesses.claim_odds
    gains[hearing.account.pieces] = -np.inf
    if additions.size and gains[best := int(gains.argmax())] > -np.inf:
        place = int(additions[: len(reading.words), best].argmax())
        signs = [_squashed(gains[best]), additions[:, best].max(), hearing.excess]
        message = f"{reading.quote(place - 2, place + 3)!r} {hearing.witnesses.claim(best)}"
        yield Suspicion(None, signs, message, hearing.novel)


def joins(hearing: Hearing) -> Iterator[Suspicion]:
    words, places = hearing.sentences
    found = surprises(hearing.run_counts)
    most = [float(own.max(initial=0)) for own in found]
    size = most.index(max(most))
    start = int(found[size].argmax())
    quote = hearing.reading.quote(places[start] - 1, places[start + size + 1] + 2)
    signs = [*most, words.count(VALUE) == len(words) - words.count(STOP)]
    yield Suspicion(None, signs, f"the wording seems broken at {quote!r}", hearing.novel)


def ends(hearing: Hearing) -> Iterator[Suspicion]:
    """The sentence that has the least likely end."""
    words, places = hearing.sentences
    stops = [at for at, word in enumerate(words) if word == STOP and at]
    signs = {at: surprises_at_stop(hearing.run_counts, at) for at in stops}
    at = max(stops, key=lambda at: sum(signs[at]))
    quote = hearing.reading.quote(places[at] - 3, places[at])
    yield Suspicion(None, signs[at], f"a sentence seems to break off at {quote!r}", hearing.novel)


def loops(hearing: Hearing) -> Iterator[Suspicion]:
    reading, word_counts = hearing.reading, hearing.witnesses.word_counts
    asked = Counter(fact.value for fact in reading.facts)
    again = [f for f in hearing.placed if f.whole and len(f.places) > asked[f.value]]
    if runs := {
        (start, size): [
            word_counts.surprise_at_repeat(w) for w in reading.words[start : start + size]
        ]
        for start, size in reading.repeats()
    }:
        start, size = run = max(runs, key=lambda run: sum(runs[run]))
        signs = [
            math.log1p(sum(runs[run])),
            max(runs[run]),
            sum(size for _, size in runs) / len(reading.words),
            size == 1,
            bool(again),
            hearing.excess,
        ]
        yield Suspicion(None, signs, f"{reading.quote(start, start + size)!r} is repeated", False)


class Question(NamedTuple):
    kind: str
    ask: Callable[[Hearing], Iterator[Suspicion]]
    prior: Sequence[float]
    """The weight of each sign and then the bias, before any are learned."""
    odds: float
    """A doubt needs signs that are this much commoner in spoilt texts than in people's."""
    excusable: bool = False
    """Whether unfamiliar wording may raise the signs of a right text."""


QUESTIONS = {
    "value": Question("missing", values, (0.7, 1, 0.5, 0.5, 1, 1, 0.7, 0.5, 2, -1.5), 1.5),
    "wording": Question("missing", wordings, (0.3, 0.8, 1, 2, 0.5), 3, True),
    "bare act": Question("missing", functools.partial(_acts, bare=True), (1, 0.7, 0), 4, True),
    "act": Question("missing", functools.partial(_acts, bare=False), (1.2, 0.5, -1), 16, True),
    "polarity": Question("turned", polarities, (2.5, 1, 0), 3),
    "denial": Question("turned", denials, (1.2, 0.7, -3), 3, True),
    "swap": Question("misattached", swaps, (2, 0.5, -0.5), 8, True),
    "relation": Question("misattached", relations, (0.5, 1.5, 1.3, 1, -0.5), 3, True),
    "subject": Question("misattached", subjects, (2, -2), 5, True),
    "stray": Question("invented", strays, (0.7, 0.3, 3, 1.5, 0.7, 0, 1, -1), 3),
    "claim": Question("invented", claims, (1, 0.3, 1, -3), 8, True),
    "join": Question("broken", joins, (1, 0.7, 0.4, 0.2, 3, -1.5), 12),
    "end": Question("broken", ends, (2, 1, 0.7, -1.5), 8),
    "loop": Question("broken", loops, (1.5, 0.5, 5, 2, 1, 1, -4.5), 10, True),
}
