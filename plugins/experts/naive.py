"""The naive alignment of section 3.1."""

from collections.abc import Sequence

import attrs
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from il_nlg.core import option
from il_nlg.plugins.experts.anchors import FREE, anchor_placeholders, fill_gaps
from il_nlg.plugins.nlg import Aligner, Pair, is_punctuation

LONGEST = 4


@attrs.frozen
class Naive(Aligner):
    """Anchors each value at the n-gram most like it, or like its attribute; then fills the gaps."""

    threshold: float = option(
        0.3, "The least Levenshtein similarity of an anchor", minimum=0, maximum=1
    )
    correlated: bool = option(False, "First anchor at a word that is correlated with the value")

    def align(self, pairs: Sequence[Pair], seed: int) -> list[list[int]]:
        return [fill_gaps(pair.words, self._anchors(pair)) for pair in pairs]

    def _anchors(self, pair: Pair) -> list[int]:
        labels, words = anchor_placeholders(pair), pair.words
        waiting = {}
        for index, slot in enumerate(pair.frame.slots):
            names = [name for name in pair.names[index] if name in words] if self.correlated else ()
            places = (n for name in names for n, word in enumerate(words) if word == name)
            if (place := next((n for n in places if labels[n] == FREE), None)) is not None:
                labels[place] = index
            elif not slot.verbatim and slot.attribute and not names:
                waiting[index] = _letters(slot.value if slot.constant else slot.attribute)
        ngrams = _free_ngrams(words, labels) if waiting else {}
        first_match: dict[str, float] = {}
        while waiting and ngrams:
            matches = []
            for index, wanted in waiting.items():
                _, similarity, span = process.extractOne(
                    wanted, ngrams, scorer=Levenshtein.normalized_similarity
                )
                matches.append((-similarity, index, span))
            dissimilarity, index, (start, stop) = min(matches)
            if -dissimilarity <= self.threshold:
                break
            wanted = waiting.pop(index)
            # A yes and a no of one attribute may share a clause: the second needs as good a match.
            if first_match.setdefault(wanted, dissimilarity) < dissimilarity:
                continue
            labels[start:stop] = [index] * (stop - start)
            ngrams = {
                span: text for span, text in ngrams.items() if span[1] <= start or stop <= span[0]
            }
        return labels


def _letters(name: str) -> str:
    """Attribute names run their words together, so spaces count on neither side."""
    return name.replace(" ", "").replace("_", "")


def _free_ngrams(words: Sequence[str], labels: Sequence[int]) -> dict[tuple[int, int], str]:
    free = [label == FREE and not is_punctuation(w) for w, label in zip(words, labels, strict=True)]
    ngrams = {}
    for start in range(len(words)):
        text = ""
        for stop in range(start, min(start + LONGEST, len(words))):
            if not free[stop]:
                break
            ngrams[start, stop + 1] = text = text + words[stop]
    return ngrams
