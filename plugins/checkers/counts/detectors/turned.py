"""Detects a yes that is said as a no or the reverse, and a negation that the MR lacks."""

import math
from collections.abc import Iterator, Sequence

from il_nlg.core import Array
from il_nlg.plugins.checkers.counts.analysis import Analysis, Suspect, damped
from il_nlg.plugins.checkers.counts.ranker import Contrast, cells_of, context_of, hashed
from il_nlg.plugins.checkers.counts.reading import COMMA, STOP, VALUE, Fact
from il_nlg.plugins.checkers.counts.word_rates import Concept
from il_nlg.plugins.nlg.mr.types import DONT_CARE, NO, UNKNOWN, YES

POLARITIES = (YES, NO, DONT_CARE, UNKNOWN)
NAME_BONUS = 0.5
"""How much a word of an attribute's own name is preferred as the place where it is said."""
LEAST_CHANCE = 1e-4
"""No number of negators is taken to be less likely than this."""
MOST_NEGATORS = 9
"""Of the negators in a text, no more than so many count."""


def wrong_polarities(analysis: Analysis) -> Iterator[Suspect]:
    """Each yes, no or the like, against the other polarity that suits the text best."""
    for fact, polarity in _polar_facts(analysis):
        cells = _cells_by_polarity(analysis, fact, _context(analysis, fact))
        scores = {one: analysis.statistics.ranker.score(own) for one, own in cells.items()}
        given = scores.pop(polarity)
        rival = max(scores, key=scores.__getitem__)
        has_negators = bool(analysis.statistics.word_counts.negators)
        features = {
            "margin": damped(scores[rival] - given),
            "no negator": polarity == NO and has_negators and not analysis.negators,
        }
        yield Suspect(f"{fact} seems to be said as {rival}", features)


def polarity_contrasts(analysis: Analysis) -> Iterator[Contrast]:
    """What the ranker learns from a right text: its polarities suit it, and others don't."""
    stems = analysis.reading.stems
    for fact, polarity in _polar_facts(analysis):
        cells = _cells_by_polarity(analysis, fact, _context(analysis, fact))
        given = cells.pop(polarity)
        yield from (Contrast(given, other) for other in cells.values())
        # Without its only negator the text says yes, though its other words are those of a no.
        if polarity == NO and len(analysis.negators) == 1 and len(stems) > 1:
            negator, anchor = analysis.negators[0], _anchor(analysis, fact)
            affirmed = [*stems[:negator], *stems[negator + 1 :]]
            context = _keys(analysis, affirmed, anchor - 1 if negator < anchor else anchor)
            cells = _cells_by_polarity(analysis, fact, context)
            yield Contrast(cells[YES], cells[NO])


def _polar_facts(analysis: Analysis) -> Iterator[tuple[Fact, str]]:
    """Not of an attribute that has two polarities, as the words of each speak against the other."""
    facts = analysis.reading.facts
    for fact in facts:
        polarities = {other.special for other in facts if other.attribute == fact.attribute}
        if fact.special in POLARITIES and len(polarities) == 1:
            yield fact, fact.special


def _cells_by_polarity(analysis: Analysis, fact: Fact, context: list[str]) -> dict[str, Array]:
    """For yes, no, the fact's own polarity, and any other that training had for its attribute."""
    cells, keys = {}, hashed(context)
    for polarity in POLARITIES:
        concept = Concept("special", fact.attribute, polarity)
        if polarity in (YES, NO, fact.special) or analysis.statistics.word_rates.columns([concept]):
            labels = hashed([f"={polarity}", f"{fact.attribute}={polarity}"])
            cells[polarity] = cells_of(labels, keys)
    return cells


def _anchor(analysis: Analysis, fact: Fact) -> int:
    """The place of the word that most surely names the attribute, whatever its polarity."""
    concepts = [Concept("special", fact.attribute, polarity) for polarity in POLARITIES]
    scores = analysis.alignment.association([Concept("attribute", fact.attribute), *concepts])
    scores[analysis.reading.places_naming(fact.attribute)] += NAME_BONUS
    scores[analysis.negators] = -1
    return int(scores.argmax())


def _context(analysis: Analysis, fact: Fact) -> list[str]:
    """The keys of the words around the anchor, and of the nearest negator in its sentence."""
    stems, anchor = analysis.reading.stems, _anchor(analysis, fact)
    keys = _keys(analysis, stems, anchor)
    for negator in sorted(analysis.negators, key=lambda place: abs(place - anchor)):
        between = stems[min(negator, anchor) : max(negator, anchor)]
        if STOP not in between:
            other_clause = COMMA in between or VALUE in between
            distance = max(-4, min((negator - anchor) // 2, 3))
            return [*keys, f"not {negator < anchor} {other_clause}", f"not {distance}"]
    return keys


def _keys(analysis: Analysis, stems: Sequence[str], anchor: int) -> list[str]:
    """A key that every text has, then keys for the anchor, every word, and the words near by."""
    anywhere = dict.fromkeys(f"any {place < anchor} {stem}" for place, stem in enumerate(stems))
    near = context_of(stems, anchor, analysis.tuning.window)
    return ["", f"at {stems[anchor]}", *anywhere, *near]


def extra_negators(analysis: Analysis) -> Iterator[Suspect]:
    """The negator that the MR explains least, by the Poisson chance of a text with so many."""
    if not analysis.negators:
        return
    statistics, alignment = analysis.statistics, analysis.alignment
    letters = analysis.reading.stem_letters
    expected = alignment.expected_count(word[:letters] for word in statistics.word_counts.negators)
    fewer = range(min(len(analysis.negators), MOST_NEGATORS))
    chance_of_fewer = sum(math.exp(-expected) * expected**n / math.factorial(n) for n in fewer)
    place = min(analysis.negators, key=alignment.explained().__getitem__)
    message = f"{analysis.reading.quote(place - 2, place + 3)!r} denies what the MR does not"
    yield Suspect(message, {"surprise": -math.log(max(1 - chance_of_fewer, LEAST_CHANCE))})
