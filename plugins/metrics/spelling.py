"""Brings outputs and references to one spelling, as the corpus's protocol wants it."""

import re
import unicodedata

from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a

from il_nlg.core import Corpus
from il_nlg.plugins.nlg import protocol_of

_PUNCTUATION = re.compile(r"""[!?;"()]|(?<!\d)[.,]|[.,](?!\d)""")
_DETACHED_SUFFIX = re.compile(r"(\w+) -(s|ly|er)\b")
_TOKENIZE_13A = Tokenizer13a()


class Spelling:
    def __init__(self, corpus: Corpus) -> None:
        self._protocol = protocol_of(corpus).name
        self._replacements = dict(protocol_of(corpus).spellings) or _suffixed_words(corpus)
        known = "|".join(map(re.escape, self._replacements)) or "(?!)"
        self._replaced = re.compile(rf"(?<![\w'-])(?:{known})(?![\w'-])")

    @staticmethod
    def of(corpus: Corpus) -> "Spelling":
        if "spelling" not in corpus.cache:
            corpus.cache["spelling"] = Spelling(corpus)
        return corpus.cache["spelling"]

    def respell(self, text: str) -> str:
        """Lower case, with the corpus's own spellings."""
        text = " ".join(unicodedata.normalize("NFC", text).lower().split())
        if self._protocol == "rnnlg":
            text = text.replace("’", "'")
        return self._replaced.sub(lambda word: self._replacements[word[0]], text)

    def tokenize(self, text: str) -> str:
        """The tokens that BLEU, ROUGE and NIST compare, joined by spaces."""
        text = self.respell(text)
        if self._protocol == "rnnlg":
            text = self.respell(_PUNCTUATION.sub(r" \g<0> ", text).replace("'s", " 's"))
            return text.rstrip(" .?!")
        if self._protocol == "bagel":
            text = re.sub(r"\bx\d+\b", "x", text)
        return _TOKENIZE_13A(text)

    @property
    def signature(self) -> str:
        tokens = "words" if self._protocol == "rnnlg" else "13a"
        spellings = f"|spellings:{len(self._replacements)}" if self._replacements else ""
        return f"protocol:{self._protocol}|case:lc|tok:{tokens}{spellings}"


def _suffixed_words(corpus: Corpus) -> dict[str, str]:
    """Where a corpus writes "hotel -s" and declares no spellings, "hotels" is still that."""
    texts = (row.reference for rows in corpus.splits.values() for row in rows)
    found = (word for text in texts if " -" in text for word in _DETACHED_SUFFIX.findall(text))
    return {f"{stem}{suffix}".lower(): f"{stem} -{suffix}".lower() for stem, suffix in found}
