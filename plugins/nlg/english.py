"""The only rules that assume a language. `system.english = "off"` turns them off."""

import functools
import re
import unicodedata
from collections.abc import Sequence

_VOWEL_SOUND = re.compile(
    r"[aeio]|u(?![bnrst][aeiou]|s[ab]\b)|hour|hon[eo]|8|1[18](?!\d)|[fhlmnrsx](?![a-z])"
)
_CONSONANT_SOUND = re.compile(r"eu|one\b|once\b")
_IN_DOUBT = re.compile(r"(?i:h(on|ou|ei|or)|u\w|e[uw]|on[ce]|y[^aeiouy\W])|[FHLMNRSX][A-Z]")
_FINAL_ARTICLE = re.compile(r"((?<!\S)a|(?:^|(?<=[.!?] ))A)n? $")
LEADING_ON = frozenset(
    ("a", "an", "the", "its", "and", "or", "but", "which", "that", "it", "is", "are", "has")
) | {"with", "in", "at", "on", "of", "to", "by", "for", "located"}
"""Words that promise more, so that a sentence can't be cut after them."""
_MARKERS = frozenset(("the", "you", "has", "have", "with", "and", "it", "this"))
_IRREGULAR = {("child", "s"): "children", ("true", "ly"): "truly"}


def looks_english(texts: Sequence[Sequence[str]]) -> bool:
    marked = sum(not _MARKERS.isdisjoint(words) or " is a" in " ".join(words) for words in texts)
    return marked > len(texts) / 4


def article_before(text: str, *, is_value: bool) -> str:
    """inflect takes seconds to import, so it only gets the values that spelling leaves open."""
    plain = "".join(c for c in unicodedata.normalize("NFD", text) if not unicodedata.combining(c))
    if is_value and _IN_DOUBT.match(plain):
        return _inflected_article(plain.split()[0])
    lower = plain.lower()
    return "an" if _VOWEL_SOUND.match(lower) and not _CONSONANT_SOUND.match(lower) else "a"


@functools.lru_cache(maxsize=4096)
def _inflected_article(word: str) -> str:
    import inflect

    return inflect.engine().a(word).split()[0]


def with_article_for(text: str, value: str) -> str:
    """The text, with a final `a` or `an` made to suit the value. "Pier A" has no article."""
    found = _FINAL_ARTICLE.search(text)
    return (
        f"{text[: found.start() + 1]}{article_before(value, is_value=True)[1:]} " if found else text
    )


def with_suffix(stem: str, suffix: str) -> str:
    """Join a suffix that the corpus writes apart, as in `inch -s`."""
    if (stem, suffix) in _IRREGULAR:
        return _IRREGULAR[stem, suffix]
    if re.search(r"[^aeiou]y$", stem) and suffix in ("s", "er", "ly"):
        return f"{stem[:-1]}i{'es' if suffix == 's' else suffix}"
    if suffix == "s" and stem.endswith(("s", "x", "ch", "sh")):
        return f"{stem}es"
    return stem + suffix[stem.endswith("e") and suffix.startswith("e") :]
