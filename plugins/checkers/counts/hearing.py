"""What the learned models say of one reading. Each thing is worked out when first asked for."""

import functools
import math

import numpy as np

from il_nlg.core import Array
from il_nlg.plugins.checkers.counts.joins import sentence_words
from il_nlg.plugins.checkers.counts.phrasing import STEM, Account, pieces_of
from il_nlg.plugins.checkers.counts.preferences import (
    WEIGHTS,
    crossed,
    hashed,
    score_table,
    surroundings,
)
from il_nlg.plugins.checkers.counts.reading import (
    COMMA,
    STOP,
    VALUE,
    Fact,
    Reading,
    role_of,
)
from il_nlg.plugins.checkers.counts.witnesses import Witnesses
from il_nlg.plugins.nlg.mr.types import DONT_CARE, NO, SUBJECT, UNKNOWN, YES

POLES = (YES, NO, DONT_CARE, UNKNOWN)
_ANY_POLE = ("", *(f"\t={pole}" for pole in POLES))
_BREAKS = frozenset((COMMA, VALUE))
NEAR = 3
"""A word of an attribute's name points to a value that is at most this far away."""
_POINTERS = {n: int(hashed([f"named {n}"])[0]) % WEIGHTS for n in range(-NEAR, NEAR + 1)}


class Hearing:
    def __init__(self, witnesses: Witnesses, reading: Reading) -> None:
        self.witnesses, self.reading = witnesses, reading
        self._namings: dict[str, Array] = {}

    def is_new(self, fact: Fact) -> bool:
        """Whether training lacked the attribute, or never had it in this way."""
        pieces = pieces_of(fact)[: 1 if fact.special is None else 2]
        return any(piece not in self.witnesses.phrasing.pieces for piece in pieces)

    @functools.cached_property
    def novel(self) -> bool:
        return any(map(self.is_new, self.reading.facts))

    def topic(self, fact: Fact) -> list[str]:
        """Its own pieces. A new attribute borrows those of the most similar that training had."""
        names = self.witnesses.likes(fact.item.attribute)
        if fact.special is None:
            return names
        return names + [f"{name}\t={fact.special}" for name in names]

    @functools.cached_property
    def account(self) -> Account:
        known = self.witnesses.phrasing.pieces
        new = [fact for fact in self.reading.facts if fact.item.attribute not in known]
        borrowed = [piece for fact in new for piece in self.topic(fact)]
        return Account(self.witnesses.phrasing, self.reading, borrowed)

    @functools.cached_property
    def excess(self) -> float:
        """The log of how much longer the text is than the MR calls for."""
        expected = self.witnesses.phrasing.lengths[self.account.pieces].sum()
        return math.log((len(self.reading.words) + 3) / (expected + 3))

    @functools.cached_property
    def sentences(self) -> tuple[list[str], list[int]]:
        return sentence_words(self.reading)

    @functools.cached_property
    def run_counts(self) -> list[Array]:
        return self.witnesses.joins.counted(self.sentences[0])

    def naming(self, attribute: str) -> Array:
        """For each word, how well it matches the attribute's name or description, from 0 to 1."""
        if attribute not in self._namings:
            match = self.witnesses.names.matcher(attribute)
            self._namings[attribute] = np.array(list(map(match, self.reading.words)))
        return self._namings[attribute]

    def is_name_word(self, word: str) -> bool:
        names = self.witnesses.names
        return any(names.matcher(fact.item.attribute)(word) for fact in self.reading.facts)

    def score(self, places: Array) -> float:
        return float(self.witnesses.weights[places].sum(dtype=float))

    def anchor(self, fact: Fact) -> int:
        """The place of the word that most surely names the attribute, whatever its pole."""
        name = fact.item.attribute
        topic = [f"{one}{end}" for one in self.witnesses.likes(name) for end in _ANY_POLE]
        shares = self.account.shares(topic) + 0.5 * self.naming(name)
        shares[self.negators] = 0
        return int(shares.argmax())

    @functools.cached_property
    def negators(self) -> list[int]:
        known = self.witnesses.word_counts.negators
        return [place for place, word in enumerate(self.reading.words) if word in known]

    def negators_near(self, place: int) -> list[int]:
        """Those of its sentence, the nearest first."""
        words = self.reading.words
        near = (n for n in self.negators if STOP not in words[min(n, place) : max(n, place)])
        return sorted(near, key=lambda n: abs(n - place + 0.5))

    def poles(self, fact: Fact, undenied: bool = False) -> dict[str, Array]:
        """The weights that speak for yes, no and the like; perhaps with negators left out."""
        name, place, words = fact.item.attribute, self.anchor(fact), list(self.reading.words)
        around = ["", f"at {words[place][:STEM]}"]
        if undenied:
            place -= sum(n < place for n in self.negators)
            words = [word for n, word in enumerate(words) if n not in self.negators]
        for n in () if undenied else self.negators_near(place)[:1]:
            apart = not _BREAKS.isdisjoint(words[min(n, place) : max(n, place)])
            around += [f"not {n < place} {apart}", f"not {max(min((n - place) // 2, 3), -4)}"]
        around += dict.fromkeys(f"any {n < place} {w[:STEM]}" for n, w in enumerate(words))
        keys, known = hashed(around + surroundings(words, place)), self.witnesses.phrasing.pieces
        return {
            pole: crossed(hashed([f"={pole}", f"{name}={pole}"]), keys)
            for pole in POLES
            if pole in (YES, NO, fact.special) or f"{name}\t={pole}" in known
        }

    @functools.cached_property
    def placed(self) -> list[Fact]:
        """One fact for each value that the text has."""
        return list({fact.value: fact for fact in self.reading.facts[::-1] if fact.places}.values())

    @functools.cached_property
    def _roles(self) -> list[list[str]]:
        facts = self.reading.facts
        return [
            [role for fact in facts if fact.value == one.value for role in role_of(fact, facts)]
            for one in self.placed
        ]

    @functools.cached_property
    def _cues(self) -> list[Array]:
        cues = self.witnesses.names.cues
        return [cues(roles, one.value) for roles, one in zip(self._roles, self.placed, strict=True)]

    @functools.cached_property
    def _surroundings(self) -> list[Array]:
        words = self.reading.words
        return [
            hashed(dict.fromkeys(key for at in one.places[:3] for key in surroundings(words, at)))
            for one in self.placed
        ]

    def _pointers(self, value: int, place: int) -> list[int]:
        """The weights for one value's attribute being named right beside another's place."""
        at = self.placed[place].places[0]
        return [_POINTERS[n - at] for n in self._named[value] if abs(n - at) <= NEAR]

    @functools.cached_property
    def _named(self) -> list[list[int]]:
        return [np.flatnonzero(self.naming(one.item.attribute)).tolist() for one in self.placed]

    def fit(self, value: int, place: int) -> Array:
        """The weights that speak for one of the placed values in the place of another."""
        own = crossed(self._cues[value], self._surroundings[place])
        return np.append(own, np.array(self._pointers(value, place), int))

    def fit_as(self, place: int, attribute: str) -> Array:
        """And for a value in its own place, if it had this attribute."""
        cues = self.witnesses.names.cues([attribute], self.placed[place].value)
        return crossed(cues, self._surroundings[place])

    @functools.cached_property
    def fits(self) -> list[list[float]]:
        """The score of each placed value in the place of each."""
        if not self.placed:
            return []
        weights = self.witnesses.weights
        table = score_table(weights, self._cues, self._surroundings).tolist()
        for value in (value for value, named in enumerate(self._named) if named):
            for place in range(len(table)):
                table[value][place] += sum(map(weights.item, self._pointers(value, place)))
        return table

    def links(self, fact: Fact) -> dict[Fact, Array]:
        """The weights that speak for each placed value as the subject of this placed object."""
        words, at = self.reading.words, fact.places[-1]
        stems = [STOP, STOP, *(word[:STEM] for word in words), STOP, STOP]
        own = ["", fact.item.attribute, *(f"< {' '.join(stems[at + n : at + 2])}" for n in (0, 1))]
        links = {}
        for other in (one for one in self.placed if one.value != fact.value):
            place = min(other.places, key=lambda n: abs(n - at) + 4 * (n > at))
            between = words[min(place, at) + 1 : max(place, at)]
            way = f"{place < at} {min(between.count(VALUE), 2)} {STOP in between}"
            keys = [*own, f"> {stems[place + 3]}", f"> {stems[place + 3]} {stems[place + 4]}"]
            keys += [f"after {stems[place + 1]}", f"opens {VALUE not in words[: other.places[0]]}"]
            # The words that lead up to the object, such as "which" or "it", tell who is meant.
            lead = between[::-1] if place < at else between
            lead = lead[: lead.index(VALUE)] if VALUE in lead else lead
            keys += [f"~{word[:STEM]}" for word in lead[:8]]
            links[other] = crossed(hashed([f"link {way}"]), hashed(keys))
        return links

    def subject_of(self, fact: Fact) -> Fact | None:
        """Among the placed values, if the fact is a placed object of that subject alone."""
        facts = self.reading.facts
        parts = {one.part for one in facts if one.value == fact.value and one.item[0] != SUBJECT}
        subjects = {one.value for one in facts if one.item[0] == SUBJECT and {one.part} == parts}
        if fact.item.attribute == SUBJECT or not fact.places:
            return None
        return next((one for one in self.placed if one.value in subjects - {fact.value}), None)
