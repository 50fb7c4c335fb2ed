"""Detects wording that is broken whatever the MR: badly joined, cut short, or repeated."""

import math
from collections.abc import Iterator

from il_nlg.plugins.checkers.counts.analysis import Analysis, Suspect
from il_nlg.plugins.checkers.counts.ngrams import Sentences
from il_nlg.plugins.checkers.counts.reading import STOP
from il_nlg.plugins.checkers.counts.repetition import repeated_runs


def worst_join(analysis: Analysis) -> Iterator[Suspect]:
    """The least likely pair of neighbouring words. It says more if the corpus has few wordings."""
    ngrams, (words, places) = analysis.statistics.ngrams, Sentences.of(analysis.reading)
    surprises = ngrams.surprises(words, 2, analysis.tuning.ngram_proof)
    place = places[int(surprises.argmax())]
    message = f"the wording seems broken at {analysis.reading.quote(place - 1, place + 3)!r}"
    worst = surprises.max()
    yield Suspect(message, {"surprise": worst, "regular corpus": ngrams.regularity * min(worst, 1)})


def worst_end(analysis: Analysis) -> Iterator[Suspect]:
    """The sentence whose last word, and last two, are the least likely before a stop."""
    ngrams, (words, places) = analysis.statistics.ngrams, Sentences.of(analysis.reading)
    bigrams = ngrams.surprises(words, 2, analysis.tuning.ngram_proof)
    trigrams = ngrams.surprises(words, 3, analysis.tuning.ngram_proof)
    stops = [at for at in range(2, len(words)) if words[at] == STOP]
    stop = max(stops, key=lambda at: bigrams[at - 1] + trigrams[at - 2])
    quote = analysis.reading.quote(places[stop] - 3, places[stop])
    features = {"last word": bigrams[stop - 1], "last two words": trigrams[stop - 2]}
    yield Suspect(f"a sentence seems to break off at {quote!r}", features)


def worst_repetition(analysis: Analysis) -> Iterator[Suspect]:
    """The repeated run of words that people's texts are least likely to repeat."""
    reading, counts = analysis.reading, analysis.statistics.word_counts

    def surprise(run: range) -> float:
        return sum(counts.surprise_if_repeated(reading.words[place]) for place in run)

    if runs := repeated_runs(reading):
        worst = max(runs, key=surprise)
        features = {
            "surprise": math.log1p(surprise(worst)),
            "share of text": sum(map(len, runs)) / len(reading.words),
            "doubled word": len(worst) == 1,
        }
        yield Suspect(f"{reading.quote(worst.start, worst.stop)!r} is repeated", features)
