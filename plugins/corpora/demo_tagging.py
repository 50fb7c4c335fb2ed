"""A synthetic tagging corpus, drawn from a small grammar whose words are ambiguous."""

import random
from collections.abc import Iterator

from il_nlg.core import Corpus, Row, Source

NOTICE = (
    "The demo-tagging corpus is synthetic, so its results say nothing about real text. "
    "For real data, use --data ud-ewt."
)
SIZES = {"train": 400, "valid": 150, "test": 150}

# Phrases may be read in more than one way ("the light watches"), so no tagger can be perfect.
_RULES = {
    "sentence": (
        "subject predicate PUNCT|subject predicate place PUNCT|VERB thing place PUNCT|"
        "subject predicate CCONJ predicate PUNCT|subject VERB SCONJ subject predicate PUNCT"
    ),
    "subject": "thing|PRON|thing place",
    "thing": "DET NOUN|DET ADJ NOUN|NOUN|DET NOUN NOUN|ADJ NOUN",
    "predicate": "VERB thing|VERB|AUX VERB thing|VERB ADV|VERB PART VERB thing|AUX ADJ|VERB PRON",
    "place": "ADP thing",
}
_NOUN_OR_VERB = "watch book plant park fish train cook play duck ship paint water walk saw light"
_WORDS = {
    "NOUN": f"{_NOUN_OR_VERB} can will back well round garden kettle river lamp goat ticket orange",
    "VERB": f"{_NOUN_OR_VERB} like clean open back dry bring carry see find lose borrow have",
    "ADJ": "light clean open dry round fast orange late green quiet heavy early back",
    "ADV": "fast well back late early round often slowly outside",
    "ADP": "in to near like round after outside before with",
    "DET": "the a that this her every",
    "PRON": "they we you that this her it",
    "AUX": "can will must have may",
    "SCONJ": "that after before if",
    "CCONJ": "and but or",
    "PART": "to",
    "PUNCT": ". !",
}


class DemoTagging(Source):
    """Synthetic sentences with part-of-speech tags, for trying things out offline."""

    def load(self) -> Corpus:
        source = random.Random(0)
        splits: dict[str, list[Row]] = {split: [] for split in SIZES}
        for split, size in SIZES.items():
            for number in range(1, size + 1):
                words, tags = zip(*_expand("sentence", source), strict=True)
                splits[split].append(Row(words, tags, f"demo-tagging {split}:{number}"))
        return Corpus("demo-tagging", "tagging", splits, notice=NOTICE)


def _expand(symbol: str, source: random.Random) -> Iterator[tuple[str, str]]:
    if symbol in _RULES:
        for part in source.choice(_RULES[symbol].split("|")).split():
            yield from _expand(part, source)
    else:
        word = source.choice(_WORDS[symbol].split())
        if symbol in ("NOUN", "VERB") and source.random() < 0.3:
            word += "es" if word.endswith(("ch", "sh")) else "s" * (word[-1] not in "ye")
        yield word, symbol
