"""Brings texts and values to the plain words in which ERR compares them."""

import functools
import unicodedata
from collections.abc import Sequence

import regex

from il_nlg.plugins.nlg import MR, Item

Meaning = tuple[str, str]
"""An attribute, with a lower-case value or its special form."""

MASK = "_"
"""Stands in a text for a value that was found there."""

_REWRITES = [
    (regex.compile(pattern), replacement)
    for pattern, replacement in (
        (r" -(?:s|ly|er)\b|['’]s\b", ""),
        (r"n['’]t\b|(?<=\b(?:do|does|is|are))n t\b|(?<=\bcan)not\b", " not"),
        (r"(?<=\w) \(|: ", " , "),
        # One spelling for a number: 1,219.0 is 1219, 3,5 is 3.5, 22nd is 22 and 7pm is 7 pm.
        (r"(?<=\b\d{1,3}(?:,\d{3})*),(?=\d{3}(?!\d))", ""),
        (r"(?<=\d),(?=\d\d?(?![\d,]))", "."),
        (r"(?<=\d)(?:\.0+(?![\d.]\d|\d)|(?:st|nd|rd|th)\b)", ""),
        (r"(?<=\b\d+)(?=\p{L}+\b)", " "),
        # A dash is a sign only before a number, and not in a range such as "20 -25".
        (r"(?<![\w)]|\d )(?:[-−–]|minus |negative )(\p{Sc}?)(?=\d)", r"\1 −"),
        # Scripts without spaces are compared letter by letter.
        (r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]", r" \g<0> "),
    )
]
_ACCENT = regex.compile("[\u0300-\u036f]")
_WORD = regex.compile(r"−?[^\W_]+(?:(?<=\d)[.:]\d[^\W_]*)*\+*|[,.;!?\p{S}]")
_BRACKETS = r"[(\[{](?:[^()\[\]{}]++%s)*+[)\]}]"
_BRACKETED = regex.compile(_BRACKETS % ("|" + _BRACKETS % ("|" + _BRACKETS % "")))
"""Up to three deep. A recursive pattern takes minutes on a long run of opening brackets."""
_NAME_WORD = regex.compile(r"[^\W_]+")


def meaning_of_item(item: Item) -> Meaning:
    return item.attribute, item.value.lower() if item.special is None else item.special


def split_words(text: str) -> str:
    """Words without accents, and clause punctuation, with spaces. "a+" and "-3.5" are words."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", text)))
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return " ".join(_WORD.findall(text))


@functools.lru_cache(2**12)
def name_words(name: str) -> list[str]:
    """The words of an act, attribute or value: `has_wifi` has two."""
    return _NAME_WORD.findall(name.lower())


def without_listings(text: str, parts: Sequence[MR]) -> str:
    """The text without those brackets that hold nothing but words of the MR.

    To list an item, as in "(area: north)", is not to say it. "(in the north)" says it.
    """
    if not any(bracket in text for bracket in "([{"):
        return text
    values = [item.value.lower() for part in parts for item in part.items]
    names = [name for part in parts for name in (part.act, *(i.attribute for i in part.items))]
    given = {word for name in (*names, *values) for word in name_words(name)}

    def keep_or_drop(match: regex.Match[str]) -> str:
        in_a_value = any(match[0].lower() in value for value in values)
        return match[0] if in_a_value or not given.issuperset(name_words(match[0])) else " , "

    return _BRACKETED.sub(keep_or_drop, text)
