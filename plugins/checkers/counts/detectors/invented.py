"""Detects what the text says and the MR does not have."""

from collections.abc import Iterator

import numpy as np

from il_nlg.plugins.checkers.counts.analysis import Analysis, Suspect, damped
from il_nlg.plugins.checkers.counts.reading import MARKS, QUESTION_MARK, STOP, VALUE, is_number
from il_nlg.plugins.checkers.counts.word_rates import Concept, concept_of_act
from il_nlg.plugins.nlg.mr.types import DONT_CARE, NO, SUBJECT

ORDINARY_USES = 3
"""A capitalised word is ordinary wording if so many training texts had it as such."""
FEWEST_ROWS, FEWEST_SIGNALS = 5, 0.3
"""No text is accused of a concept that training had less often, or with fewer signal words."""


def stray_values(analysis: Analysis) -> Iterator[Suspect]:
    """Each number, name or word of other rows' values that this MR does not have."""
    reading, counts = analysis.reading, analysis.statistics.word_counts
    naming = {place for fact in reading.facts for place in reading.places_naming(fact.attribute)}
    for place, word in enumerate(reading.words):
        if word == VALUE or word in MARKS or word in reading.value_words or place in naming:
            continue
        written = reading.quote(place, place + 1)
        opens_sentence = place == 0 or reading.words[place - 1] in (STOP, QUESTION_MARK)
        is_capitalised = written[0].isupper() and not opens_sentence
        is_name = is_capitalised and counts.in_wording[word] < ORDINARY_USES
        if is_name or is_number(word) or counts.value_odds(word) > 0:
            features = {
                "value odds": counts.value_odds(word),
                "number": is_number(word),
                "capital": is_capitalised,
                "unexplained": -analysis.alignment.explained()[place],
            }
            yield Suspect(f"{written!r} is not in the MR", features)


def likeliest_claim(analysis: Analysis) -> Iterator[Suspect]:
    """The concept that the MR lacks and that would best explain the text."""
    rates, alignment, reading = analysis.statistics.word_rates, analysis.alignment, analysis.reading
    # An act needs two rows to be given any words. With fewer, all its wording would seem invented.
    acts = [concept_of_act(part) for part in reading.parts if part.act]
    if len(rates.columns(acts)) < len(acts):
        return
    by_phrase = alignment.gains_if_added()
    # A rare concept needs more evidence, or one of a large corpus's many would fit by chance.
    log_priors = np.log(rates.rows / rates.rows.max(initial=1))
    gains = by_phrase.sum(axis=0) - rates.phrase_totals + log_priors
    eligible = (rates.rows >= FEWEST_ROWS) & (rates.signal_totals >= FEWEST_SIGNALS)
    eligible[alignment.columns] = False
    # The words of an attribute that training lacked are easily taken for those of a known one.
    attributes = [Concept("attribute", fact.attribute) for fact in reading.facts]
    for column in np.argsort(-gains):
        if eligible[column] and (claim := _claim(rates.concepts[column])):
            place = int(by_phrase[: len(reading.words), column].argmax())
            features = {
                "gain": damped(gains[column]),
                "too long": alignment.excess_length,
                "regular corpus": analysis.statistics.ngrams.regularity,
                "new attribute": len(rates.columns(attributes)) < len(attributes),
            }
            yield Suspect(f"{reading.quote(place - 2, place + 3)!r} {claim}", features)
            return


def _claim(concept: Concept) -> str | None:
    """The complaint of a text that has this concept without its MR; None if that is no fault."""
    kind, name, value = concept
    if kind == "bare act":
        return f"seems to express {name}, which the MR lacks"
    if concept == Concept("special", "", NO):
        return "seems to deny something, and the MR does not"
    if concept == Concept("special", "", DONT_CARE):
        return "seems to say that something does not matter, and the MR does not"
    if kind in ("act", "another") or name in ("", SUBJECT):
        return None
    item = f"{name}={value}" if value else name
    return f"seems to speak of {item}, which the MR lacks"
