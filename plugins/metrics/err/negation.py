"""Which words of an English sentence are negated. In other languages, none are."""

import re
from collections.abc import Sequence

from il_nlg.plugins.metrics.err.plain_words import MASK, name_words
from il_nlg.plugins.nlg import DONT_CARE, NO, UNKNOWN, YES

Polarity = str | None
"""YES, NO or DONT_CARE; None where the sentence can be read either way."""


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_NEGATOR = re.compile(
    r"not|no|non|none|never|neither|nor|without|lack(s|ing)?|exclud(es?|ing)|zero|opposed"
    r"|(prohibit|forbid|ban|disallow|refuse|restrict)s?|unsuitable|(is|are|does|do)nt"
)
_NO_NEGATION = re.compile(r"not (only|just|(too )?far)\b|no ((more|less) than|problem|worries)\b")
_INDIFFERENCE = re.compile(r"not (\w+ )?(care|mind)\b|no (matter|preference)\b")
_DENIAL = re.compile(
    r" ((is|are|will) )?(not (\w+ )?(allowed|accepted|welcomed?|available|permitted|included|needed"
    r"|provided|offered|supported|taken|present|required)|un(available|welcome|friendly)"
    r"|prohibited|forbidden|banned|disallowed)(?= )(?! (for|to|towards) )"
)
_FREE_OF = re.compile(r" (child|children|kids?|dogs?|pets?|usb) free(?= )")
_REGRET = re.compile(r"nothing|nowhere|sorry|unfortunately|unable|unavailable|unsuccessful|fail\w*")
_HEDGES = {
    DONT_CARE: re.compile(
        r"\b(care|caring|mind|matters?|prefer\w*|regard\w*|irrespective|any\w*|all|either|whether"
        r"|whatever|concern\w*|important|issue|ignor\w+|disregard\w*|or (not|without)|vari\w+)\b"
    ),
    UNKNOWN: re.compile(r"\b((un)?(know\w*|sure|clear|certain)|info\w*|whether|data|tell|say)\b"),
}
_SHORT_ANSWER = re.compile(
    r"(?:\b(?:they|it|there) (?:\w+ly )?(?:do|does|is|are|will|can)(?P<no> not)?|^yes|^(?P<no_>no))"
    r"(?: [.!]| ,? ?(?:and|but)\b|$)"
)
_SUBJECTS = _set("i we they he she")
_VERBS = _set(
    "is are was has does do can will allows accepts offers provides serves takes features "
    "welcomes includes comes permits caters offering serving providing featuring"
)
_BREAKS = _set(". ; ! ? but though although however while whereas yet so if because")
_CLAUSES = _set("that which where who with")
_OPEN_HEADS = _set("come equipped concerned place one somewhere those people think believe")
"""A negation reaches past these into their clause: "does not come with", "not a place that"."""
_JOINS = _set(", and or nor")
_FRESH_STARTS = _set("a an the it its they also free with for in at")


def is_negator(word: str) -> bool:
    return bool(_NEGATOR.fullmatch(word))


def denies(words: Sequence[str]) -> bool:
    """Whether the text negates or regrets anything."""
    return any(is_negator(word) or _REGRET.fullmatch(word) for word in words)


def hedges(words: Sequence[str], special: str) -> bool:
    """Whether the text has words for indifference (DONT_CARE), or for ignorance (UNKNOWN)."""
    return bool(_HEDGES[special].search(" ".join(words)))


def short_answer(words: Sequence[str]) -> Polarity:
    """The YES of "Yes, they do.", the NO of "It does not.", or None."""
    if answer := _SHORT_ANSWER.search(" ".join(words)):
        return NO if answer["no"] or answer["no_"] else YES
    return None


def polarities(words: Sequence[str], act: str = "") -> list[Polarity]:
    """What the sentence makes of each of its words."""
    marks: list[Polarity] = [YES] * len(words)
    negators = [at for at, word in enumerate(words) if is_negator(word)]
    negators = [at for at in negators if "why" not in words[at - 1 : at]]  # "why not try..."
    of_the_act = _negator_of_the_act(words, negators, act)
    for at in negators:
        ahead = " ".join(words[at : at + 3])
        either_way = list(words[max(at - 2, 0) : at]) in (["whether", "or"], ["with", "or"])
        if either_way or _INDIFFERENCE.match(ahead):
            _mark_following(words, at, DONT_CARE, marks)
        elif at != of_the_act and not _NO_NEGATION.match(ahead):
            _mark_following(words, at, NO, marks)
    text = f" {' '.join(words)} "
    for denial in _DENIAL.finditer(text):
        _mark_subjects(words, text.count(" ", 0, denial.start()), marks)
    for free in _FREE_OF.finditer(text):
        marks[text.count(" ", 0, free.start())] = NO
    return marks


def _negator_of_the_act(words: Sequence[str], negators: Sequence[int], act: str) -> int | None:
    """In "there is no laptop for business", `inform_no_match` has said the "no"."""
    parts = set(name_words(act))
    for at in negators:
        before, ahead = words[max(at - 2, 0) : at], " ".join(words[at : at + 3])
        if "only" in parts:
            if ahead.startswith("no other") or (
                words[at] == "no" and {"is", "are"} & set(before[-1:])
            ):
                return at
        elif parts & {"no", "nomatch"}:
            if words[at] in ("no", "none") and not {"with", "has", "and"} & set(before[-1:]):
                return at
            if words[at] == "not" and not (_INDIFFERENCE.match(ahead) or _CLAUSES & set(before)):
                return at
    return None


def _mark_following(
    words: Sequence[str], start: int, mark: Polarity, marks: list[Polarity]
) -> None:
    stop = min(start + (3 if words[start] == "non" else 30), len(words))
    for at in range(start + 1, stop):
        word, before = words[at], words[at - 1]
        opened = before in _OPEN_HEADS or (before in _CLAUSES and words[at - 2] in _OPEN_HEADS)
        new_clause = (
            word in _CLAUSES
            or word in _SUBJECTS
            or (word in _VERBS and before not in ("nor", "not"))
        )
        opened |= before in _SUBJECTS
        if (word in _BREAKS and before != "not") or (new_clause and not opened):
            return
        if word in _JOINS and (words[start] == "non" or _starts_clause(words, at + 1)):
            return
        if word == "and" and mark == DONT_CARE and at + 1 < len(words):
            # "do not care about price and wifi" is plain; "...and want wifi" is not.
            marks[at + 1] = DONT_CARE
        if word in (",", "and"):
            # "no wifi, parking or pool" denies all three; "no wifi and parking" may or may not.
            ahead = _segment(words, at + 1, 12, _BREAKS | _VERBS | _CLAUSES | {"and"})
            if not (word == "," and {"or", "nor"} & set(ahead)):
                if _FRESH_STARTS & set(ahead[:1]):
                    return
                mark = None
        elif mark is None and (word == MASK or not _JOINS & set(words[max(at - 3, 0) : at])):
            return
        elif mark == DONT_CARE and word in ("for", "in"):
            mark = None
        if mark or marks[at] == YES:
            marks[at] = mark


def _segment(words: Sequence[str], start: int, most: int, ends: frozenset[str]) -> Sequence[str]:
    ahead = words[start : start + most]
    return ahead[: next((at for at, word in enumerate(ahead) if word in ends), most)]


def _starts_clause(words: Sequence[str], start: int) -> bool:
    """As "dogs" does in "has no wifi and dogs are allowed"."""
    return bool({"is", "are"} & set(_segment(words, start, 3, _BREAKS | _CLAUSES | _JOINS)))


def _mark_subjects(words: Sequence[str], verb: int, marks: list[Polarity]) -> None:
    """Both in "dogs and cards are not accepted"; one in "takes dogs and cards are not accepted"."""
    stop, ends = verb, _BREAKS | _CLAUSES | _JOINS
    while True:
        start = stop
        while start and words[start - 1] not in ends:
            start -= 1
        opener = words[start - 1] if start else ""
        if opener == "with" or (_VERBS | {"have", "allow", "accept"}) & set(words[start:stop]):
            # These words belong to another verb, but for the last if nothing parts it from ours.
            start, opener = stop - 1 if 0 < stop == verb else stop, ""
        marks[start:stop] = [NO] * (stop - start)
        if opener not in _JOINS:
            return
        stop = start - 1
