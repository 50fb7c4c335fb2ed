"""The only rules that assume a language. `system.english = "off"` turns them off."""

import itertools
import re
from collections.abc import Sequence

from il_nlg.plugins.nlg.frames import is_placeholder
from il_nlg.plugins.nlg.words import unaccented

ENGLISH_SHARE = 0.25
"""Texts are English if over this share of them have a word that marks it."""
MARKERS = frozenset(
    """the you your has have had with and it its this that these there they their our are were been
    from about which what when where would should could cannot does need needs please thanks thank
    wanted new only into each any some""".split()  # noqa: SIM905
)
"""Common words that neighbouring languages lack, as they don't lack "is", "in", "for" or "was"."""
LEADING_ON = frozenset(
    """a an the its and or but which that it is are has
    with in at on of to by for located""".split()  # noqa: SIM905
)
"""Words that promise more, so that a sentence can't be cut after them."""
SUFFIXES = frozenset(("-s", "-es", "-ly", "-er", "-est", "-ed", "-ing"))
"""As a tokenised corpus may write them apart: `inch -s`."""
IRREGULAR = {("child", "s"): "children", ("true", "ly"): "truly"}

_FIRST_WORD = re.compile(r"\d[\d,]*|[^\W\d_]+")
_NUMBER_WITH_VOWEL = re.compile(r"8|1[18](?:\d\d|(?:,?\d{3})*)$")
_LETTERS_WITH_VOWEL = "aefhilmnorsx"
_SAID_AS_LETTERS = re.compile(
    r"""
      (?i:.|[b-df-hj-np-tv-xz]+)$                           # x, mp3
    | [A-Z]{2}$ | [AEIOU][A-Z]{2}$ | [A-Z]{2}[AEIOU]$         # EU, UFO, NBA
    | (?:FAQ|HIV|HOV|LED|MEP|MOT|SOS|SUV)$                   # unlike SIM and RAM
    | (?![A-Z][a-z])(?i:[hlmnx][^aeiouyh]|r[^aeiouyh]|f[^aeiouylrj]|s[bdfgjrsxz])   # HDMI
    """,
    re.VERBOSE,
)
_VOWEL_SOUND = re.compile(
    r"""
      a | i | e(?!u|w) | o(?!ne$|nce$|ui)
    | u(?![bfgklmrstv][aeiouy]|kr|ef|sd|cla|nan?im|nary|nesco|ni(?![dmn])) | uber
    | h(?:our|onest|onou?r|eir|ors$) | y[^aeiou] | x[^aeiouy]
    """,
    re.VERBOSE,
)
_FINAL_ARTICLE = re.compile(r"((?<!\S)a|(?:^|(?<=[.!?] )|(?<=\n))A)n? $")


def looks_english(texts: Sequence[Sequence[str]]) -> bool:
    """Of delexicalised texts. Values that get both `a` and `an` mark even the shortest."""
    marked = sum(not MARKERS.isdisjoint(words) or " is a" in " ".join(words) for words in texts)
    pairs = (pair for words in texts for pair in itertools.pairwise(words))
    return marked > ENGLISH_SHARE * len(texts) or {"a", "an"} <= {
        before for before, word in pairs if is_placeholder(word)
    }


def article_before(text: str) -> str:
    """`a` or `an`, by the sound that the text starts with: an hour, a euro, an EU rule, an 8."""
    found = _FIRST_WORD.search(unaccented(text))
    word = found[0].rstrip(",") if found else ""
    if word[:1].isdigit():
        has_vowel = bool(_NUMBER_WITH_VOWEL.match(word))
    elif _SAID_AS_LETTERS.match(word):
        has_vowel = word[0].lower() in _LETTERS_WITH_VOWEL
    else:
        has_vowel = bool(_VOWEL_SOUND.match(word.lower()))
    return "an" if has_vowel else "a"


def with_article_for(text: str, value: str) -> str:
    """The text, with a final `a` or `an` made to suit the value. "Pier A" has no article."""
    if found := _FINAL_ARTICLE.search(text):
        return f"{text[: found.start() + 1]}{article_before(value)[1:]} "
    return text


def with_suffix(stem: str, suffix: str) -> str:
    """The word that they make: inches, batteries, larger."""
    if (stem, suffix) in IRREGULAR:
        return IRREGULAR[stem, suffix]
    if re.search(r"[^aeiou]y$", stem) and suffix in ("s", "er", "ly"):
        return f"{stem[:-1]}i{'es' if suffix == 's' else suffix}"
    if suffix == "s" and stem.endswith(("s", "x", "ch", "sh")):
        return f"{stem}es"
    return stem + (suffix.removeprefix("e") if stem.endswith("e") else suffix)
