"""Learns an `Orthography` from the training texts: first its rules, then their exceptions."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import attrs

from il_nlg.plugins.nlg.delexicalise import Delexicalised
from il_nlg.plugins.nlg.exceptions import Exceptions, Use
from il_nlg.plugins.nlg.frames import is_placeholder
from il_nlg.plugins.nlg.mentions import opens_sentence
from il_nlg.plugins.nlg.orthography import (
    ARTICLE,
    CAPITALISED_ARTICLE,
    CAPITALISED_VALUE,
    PLURAL,
    VALUE,
    Orthography,
    ends_with_stop,
    last_opening,
)
from il_nlg.plugins.nlg.words import (
    SENTENCE_ENDS,
    capitalised,
    fold,
    is_punctuation,
    is_unspaced,
    words_of,
)

INFLECTED_SHARE = 0.6
"""A value takes a form after a word if that share of its uses there had it."""
STOPPED_SHARE = 0.4
"""An act's sentences get a final stop if this share had one: writers often forget it."""
SLIPS, LONE_WORDINGS = 0.01, 200
"""Texts keep to a style if at most this share spell a repeated wording unlike the others, and at
most so many wordings can't be compared. Then one row makes an exception."""
FEWEST_FOR_A_HABIT = 5
"""Otherwise so many rows must agree on one, or it is taken for a slip."""
MOST_TEXTS = 2500
"""The distinct texts that are searched for exceptions."""
CLOSING = ")]”»%"
UNCLEAR = "<?>"
"""The spelling of a value that a capital would not have changed."""


class _Text(NamedTuple):
    """A training text without its values."""

    act: str
    words: tuple[str, ...]
    gaps: tuple[str, ...]
    spellings: tuple[str, ...]


def learn_orthography(rows: Sequence[Delexicalised], is_english: bool) -> Orthography:
    texts = Counter(map(_text_of, rows))
    touching = _Touching(texts)
    openings = _count_openings(texts)
    if cased := openings["upper"] + openings["lower"]:
        capitalises = openings["upper"] >= cased / 2
    else:
        capitalises = any(row.text != row.text.lower() for row in rows)
    keeps_to_a_style = not touching.is_tokenised and _keeps_to_a_style(texts)
    rules = Orthography(
        is_english,
        capitalises,
        _learn_spellings(texts),
        touching.joins_left(),
        touching.joins_right(),
        _learn_forms(rows, is_english, keeps_to_a_style),
        _learn_stops(texts),
        capitalises_values=capitalises and openings[CAPITALISED_VALUE] >= openings[VALUE],
        has_plurals=touching.plurals > 0,
        tokenised=touching.is_tokenised or not touching.left["."],
    )
    if touching.is_tokenised:
        return rules
    return _with_exceptions(rules, texts, 1 if keeps_to_a_style else FEWEST_FOR_A_HABIT)


def _text_of(row: Delexicalised) -> _Text:
    words, text = row.pair.words, row.text
    gaps = [text[one[1] : other[0]] for one, other in itertools.pairwise(row.spans)]
    # A stop that a value supplied has no characters of its own.
    spellings = [text[slice(*span)] or word for word, span in zip(words, row.spans, strict=True)]
    has_own_stop = bool(words) and ends_with_stop(spellings[-1], is_value=is_placeholder(words[-1]))
    for position, (_, value) in row.values.items():
        if capitalised(value) == value:
            spellings[position] = UNCLEAR
        else:
            spellings[position] = CAPITALISED_VALUE if spellings[position][0].isupper() else VALUE
    if has_own_stop:
        words, gaps, spellings = (*words, "."), [*gaps, ""], [*spellings, "."]
    return _Text(row.pair.frame.act, words, ("", *gaps)[: len(words)], tuple(spellings))


class _Touching:
    """How often each mark, and each word of an unspaced script, touches its neighbours."""

    def __init__(self, texts: Counter[_Text]) -> None:
        self.uses, self.left, self.right = Counter[str](), Counter[str](), Counter[str]()
        self.plurals = 0
        for (_, words, gaps, _), rows in texts.items():
            for position, word in enumerate(words):
                touches = position > 0 and not gaps[position]
                if word == PLURAL and touches and is_placeholder(words[position - 1]):
                    self.plurals += rows
                if (word.isascii() and word.isalnum()) or is_placeholder(word):
                    continue
                self.uses[word] += rows
                self.left[word] += rows if touches else 0
                self.right[word] += rows if gaps[position + 1 : position + 2] == ("",) else 0
        stops = [mark for mark in ",." if self.uses[mark]]
        self.is_tokenised = bool(stops) and not self._mostly(self.left).intersection(stops)

    def _mostly(self, counts: Counter[str]) -> set[str]:
        return {word for word, uses in self.uses.items() if counts[word] > uses / 2}

    def joins_left(self) -> set[str]:
        found = {word for word in self._mostly(self.left) if _may_cling(word[0])}
        if self.is_tokenised:  # Such a corpus can't show how its punctuation is written.
            found |= {word for word in self.uses if is_punctuation(word) or word[0] in "'’)"}
        return found

    def joins_right(self) -> set[str]:
        found = {word for word in self._mostly(self.right) if _may_cling(word[-1])}
        closing = {word for word in found if word in CLOSING or word[-1] in ".,;:!?"}
        return found - closing | ({"("} if self.is_tokenised else set())


def _may_cling(letter: str) -> bool:
    """A word such as "kid-friendly" touches the comma after it, but it is the comma that clings."""
    return not letter.isalnum() or is_unspaced(letter)


def _opens(text: _Text, position: int) -> bool:
    return position == 0 or (
        text.words[position - 1] in SENTENCE_ENDS and text.gaps[position] != ""
    )


def _count_openings(texts: Counter[_Text]) -> Counter[str]:
    """How sentences start: in `upper` or `lower` case, or with a value in one of its spellings."""
    counts = Counter[str]()
    for text, rows in texts.items():
        for position, spelling in enumerate(text.spellings):
            if _opens(text, position):
                case = (
                    "upper" if spelling[0].isupper() else "lower" if spelling[0].islower() else ""
                )
                counts[case or spelling] += rows
    return counts


def _learn_spellings(texts: Counter[_Text]) -> dict[str, str]:
    counts = Counter[str]()
    for text, rows in texts.items():
        for position, spelling in enumerate(text.spellings):
            # A capital after a stop shows nothing, unless there are more, as in "WiFi".
            after_stop = position == 0 or text.words[position - 1][-1] in SENTENCE_ENDS
            if not after_stop or spelling[1:] != spelling[1:].lower():
                counts[spelling] += rows
    commonest = {fold(spelling): spelling for spelling, _ in reversed(counts.most_common())}
    return {
        word: one for word, one in commonest.items() if word != one and not is_placeholder(word)
    }


def _learn_forms(
    rows: Sequence[Delexicalised], is_english: bool, keeps_to_a_style: bool
) -> dict[str, dict[str, str]]:
    """English values don't inflect, so in English only a style can change them."""
    if is_english and not keeps_to_a_style:
        return {}
    written: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for row in rows:
        for position, (_, value) in row.values.items():
            form = row.text[slice(*row.spans[position])]
            if keeps_to_a_style:
                is_same = form in (value, capitalised(value))
            else:
                is_same = "".join(words_of(form)) == "".join(words_of(value))
            if row.pair.words[position + 1 : position + 2] == (PLURAL,) and is_english:
                is_same = True
            before = row.pair.words[position - 1] if position else ""
            written[fold(value), before]["" if is_same else form] += 1
    forms: dict[str, dict[str, str]] = defaultdict(dict)
    for (value, before), counts in written.items():
        form, count = counts.most_common(1)[0]
        if form and count >= INFLECTED_SHARE * counts.total():
            forms[value][before] = form
    return dict(forms)


def _learn_stops(texts: Counter[_Text]) -> dict[str, dict[str, str]]:
    marks: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    sizes = Counter[str]()
    for (act, words, _, _), rows in texts.items():
        sizes[act] += rows
        if words and words[-1] in SENTENCE_ENDS:
            for opening in ("", last_opening(words)):
                marks[act][opening][words[-1]] += rows
    return {
        act: {opening: counts.most_common(1)[0][0] for opening, counts in by_opening.items()}
        for act, by_opening in marks.items()
        if by_opening[""].total() >= STOPPED_SHARE * sizes[act]
    }


def _body(words: Sequence[str]) -> Sequence[str]:
    """Without the final punctuation, which no policy learns."""
    size = len(words)
    while size > 1 and is_punctuation(words[size - 1]):
        size -= 1
    return words[:size]


def _keeps_to_a_style(texts: Counter[_Text]) -> bool:
    versions: dict[object, Counter[object]] = defaultdict(Counter)
    for (act, words, gaps, spellings), rows in texts.items():
        plain = tuple(spelling for spelling in spellings if not is_placeholder(spelling))
        versions[act, _body(words)][gaps, plain] += rows
    repeated = [counts for counts in versions.values() if counts.total() > 1]
    slips = sum(counts.total() - max(counts.values()) for counts in repeated)
    is_comparable = len(versions) - len(repeated) <= LONE_WORDINGS
    return is_comparable and slips <= max(1, SLIPS * sum(counts.total() for counts in repeated))


def _with_exceptions(rules: Orthography, texts: Counter[_Text], fewest: int) -> Orthography:
    gaps, spellings, stops = list[Use](), list[Use](), list[Use]()
    for text, rows in list(texts.items())[:: len(texts) // MOST_TEXTS + 1]:
        plain = rules.plain(text.words)
        for position, (gap, spelling) in enumerate(rules.by_rule(plain)):
            gaps.append(Use(plain, position, text.gaps[position], gap, rows))
            for own in _spelling_at(text, position, spelling):
                spellings.append(Use(plain, position, own, spelling, rows))
        size = len(_body(plain))
        usual = rules.usual_stop(text.act, text.words[:size])
        stops.append(Use(plain[:size], size, "".join(plain[size:]), usual, rows))
    return attrs.evolve(
        rules,
        odd_gaps=Exceptions.learn(gaps, fewest),
        odd_spellings=Exceptions.learn(spellings, fewest),
        odd_stops=Exceptions.learn(stops, fewest),
    )


def _spelling_at(text: _Text, position: int, by_rule: str) -> Iterator[str]:
    """If the text shows it. Before a value, "A" is a letter's name unless it opens a sentence."""
    spelling = text.spellings[position]
    if by_rule in (ARTICLE, CAPITALISED_ARTICLE):
        before = "".join(map("".join, zip(text.gaps[: position + 1], text.words, strict=False)))
        opens = opens_sentence(before, len(before) - len(text.words[position]))
        if spelling.islower():
            spelling = ARTICLE
        elif opens or spelling != "A":
            spelling = CAPITALISED_ARTICLE
    if spelling != UNCLEAR:
        yield spelling
