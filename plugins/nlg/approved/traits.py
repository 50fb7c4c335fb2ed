"""Traits of a single value that the words round it may follow."""

import re
import unicodedata
from collections.abc import Hashable
from typing import NamedTuple

from il_nlg.plugins.nlg import english
from il_nlg.plugins.nlg.approved.facts import kind_of, number_in
from il_nlg.plugins.nlg.renderings import moment_of

_SUITING_A_SOUND = re.compile(
    r"(?<!\w)(?:\w{1,6}['’]|(?:an?|az|d[eu]|l[aeo]|que|ce|au|[yeou]|il|un[oa]?|del|[ae]d"
    r"|[wzsvk]e?|[всо]|во|со|об) )$"
)
"""Words that may change with the next word's first sound. Conflicts bring others to light."""
SEVERAL_PLURALS = re.compile("[ąćęłńśźżčřšžěůėįųāīțșа-я\u0621-\u064a]")
"""Letters of the languages in which a noun has other forms after 2 and after 5."""
_VOWELS = "aeiouæøœıαεηιουωаеиоуыэюяіїє"


def _letters(element: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFD", element.lower()))) or " "


class Sound(NamedTuple):
    """How a value begins: enough for "a" or "an", and for "de" or "d'"."""

    start: str
    article: str
    is_spelt_out: bool


def sound(element: str) -> Sound:
    letter = _letters(element)[0]
    start = "vowel" if letter in _VOWELS else letter if letter in "hy" else "other"
    return Sound(start, english.article_before(element), element[:2].isupper())


def word_suiting_a_sound(words: str) -> str | None:
    """The last of the words, if it is known to change with the sound that follows."""
    last = _SUITING_A_SOUND.search(words[-10:].lower())
    return last[0] if last else None


def first_letter(element: str) -> Hashable:
    return _letters(element)[0]


def last_letter(element: str) -> Hashable:
    return _letters(element)[-1]


def first_word(element: str) -> Hashable:
    return " " in element and element.split()[0]


def plural_category(element: str) -> Hashable:
    """As in the Slavic languages. In some of those 21 is like 1 and 22 like 2, in others not."""
    number = abs(number_in(element) or 0)
    if number % 10 not in (1, 2, 3, 4) or 10 < number % 100 < 20:
        return "many"
    return "one" if number % 10 == 1 else "few", number > 20


def weekday(element: str) -> Hashable:
    date = moment_of(element).date
    return date and date.weekday()


def day(element: str) -> Hashable:
    date = moment_of(element).date
    return date and date.day


def month(element: str) -> Hashable:
    date = moment_of(element).date
    return date and date.month


def itself(element: str) -> Hashable:
    return element


OF_THE_START = (sound, first_letter)
"""These traits change only the word before the value."""
OF_DATES = (weekday, day, month)
TRAITS = (*OF_THE_START, last_letter, first_word, kind_of, plural_category, *OF_DATES, itself)
