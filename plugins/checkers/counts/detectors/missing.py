"""Detects what the MR has and the text does not say."""

from collections.abc import Iterator

from il_nlg.plugins.checkers.counts.analysis import Analysis, Suspect, damped
from il_nlg.plugins.checkers.counts.word_rates import Concept, concept_of_act, concepts_of_value


def unsaid_values(analysis: Analysis) -> Iterator[Suspect]:
    """Each value that the text lacks as it stands. Writers may have put it in other words."""
    for fact in analysis.reading.facts:
        if fact.words and not fact.said:
            features = {
                "seldom unsaid": analysis.statistics.word_counts.surprise_if_unsaid(fact),
                "share lacking": len(fact.lacking) / len(fact.words),
                "no paraphrase": -damped(analysis.alignment.gain(concepts_of_value(fact))),
            }
            problem = "is changed or said only in part" if fact.places else "is missing"
            yield Suspect(f"{fact} {problem}", features)


def unworded(analysis: Analysis) -> Iterator[Suspect]:
    """Each item or act that has no value to copy, so that only its wording can show it."""
    for fact in analysis.reading.facts:
        if fact.special is not None:
            concepts = [Concept("attribute", fact.attribute), *concepts_of_value(fact)]
            problem = "seems to be missing" if fact.special else "seems not to be asked or named"
            yield Suspect(f"{fact} {problem}", _features(analysis, concepts, fact.attribute))
    for part in analysis.reading.parts:
        concepts = [concept_of_act(part)]
        if not part.items and analysis.statistics.word_rates.columns(concepts):
            message = f"the act {part.act} seems not to be expressed"
            yield Suspect(message, _features(analysis, concepts, part.act))


def _features(analysis: Analysis, concepts: list[Concept], name: str) -> dict[str, float]:
    return {
        "no gain": -damped(analysis.alignment.gain(concepts)),
        "silence": analysis.alignment.silence(one for one in concepts if one.name == name),
        "named": bool(analysis.reading.places_naming(name)),
    }
