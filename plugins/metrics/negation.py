"""Which words of an English sentence are negated. In other languages, none are."""

import re
from collections.abc import Sequence

_NEGATORS = re.compile(
    r"not|no|non|none|never|neither|nor|without|lack(s|ing)?|exclud(es?|ing)|zero|sans"
    r"|(prohibit|forbid|ban|disallow|refuse)s?|un(suitable|friendly)|(is|are|does|do)nt"
)
_IDIOMS = re.compile(
    r"not (only|just|far|too far|(\w+ )?(care|mind|matter|concerned|important|an issue))\b"
    r"|no (matter|preference|particular|specific|more than|less than)\b"
)
_DENIED = re.compile(
    r"((is|are|will) )?(not (\w+ )?(allowed|accepted|welcomed?|available|permitted|included"
    r"|provided|offered|supported|taken|present|an option)|unavailable|unwelcome|prohibited"
    r"|forbidden|banned|disallowed)\b(?! (for|to) )"
)
_VERBS = frozenset(
    [
        "is",
        "are",
        "was",
        "has",
        "does",
        "do",
        "can",
        "will",
        "allows",
        "accepts",
        "offers",
        "provides",
        "serves",
        "takes",
        "features",
        "welcomes",
        "includes",
        "comes",
        "permits",
        "caters",
        "offering",
        "serving",
        "providing",
        "featuring",
    ]
)
_BREAKS = frozenset(
    [
        ".",
        ";",
        "!",
        "?",
        "but",
        "though",
        "although",
        "however",
        "while",
        "whereas",
        "yet",
        "so",
        "if",
        "because",
    ]
)
_CLAUSES = frozenset(["that", "which", "where", "who", "with"])
_OPEN_HEADS = frozenset(["come", "equipped", "place", "one", "somewhere", "those", "people"])
"""A negation reaches past these into their clause: "does not come with", "not a place that"."""
_JOINS = frozenset((",", "and", "or", "nor"))
_FRESH_STARTS = frozenset(
    ["a", "an", "the", "it", "its", "they", "also", "free", "with", "for", "in", "at"]
)


def negated(words: Sequence[str], act: str = "") -> list[bool | None]:
    """For each word, whether it is negated; None where the sentence can be read either way."""
    marks: list[bool | None] = [False] * len(words)
    negators = {i for i, word in enumerate(words) if _NEGATORS.fullmatch(word)}
    negators -= {i for i in negators if _is_idiom(words, i)}
    negators -= _of_the_act(words, sorted(negators), act)
    for start in sorted(negators):
        _mark_following(words, start, marks)
    for start, word in enumerate(words):
        may_deny = word in ("not", "is", "are", "will") or word.startswith(("un", "pro", "forb"))
        if may_deny and _DENIED.match(" ".join(words[start : start + 6]) + " "):
            _mark_subjects(words, start, marks)
    return marks


def _is_idiom(words: Sequence[str], at: int) -> bool:
    either_way = list(words[max(at - 2, 0) : at]) in (["whether", "or"], ["with", "or"])
    return either_way or bool(_IDIOMS.match(" ".join(words[at : at + 4])))


def _of_the_act(words: Sequence[str], negators: Sequence[int], act: str) -> set[int]:
    """In "there is no laptop for business", `inform_no_match` has said the "no"."""
    parts = set(re.split(r"[\W_]", act))
    if not parts & {"no", "nomatch", "only"}:
        return set()
    found = [
        at
        for at in negators
        if words[at] in ("no", "none") and words[at - 1] not in ("with", "has", "and", ",")
    ]
    if "only" not in parts:
        found += [
            at
            for at in negators
            if words[at] == "not" and not _CLAUSES & set(words[max(at - 2, 0) : at])
        ]
    return {min(found)} if found else set()


def _mark_following(words: Sequence[str], start: int, marks: list[bool | None]) -> None:
    mark: bool | None = True
    stop = min(start + (3 if words[start] == "non" else 30), len(words))
    for at in range(start + 1, stop):
        word, before = words[at], words[at - 1]
        if before in _OPEN_HEADS or (before in _CLAUSES and words[at - 2] in _OPEN_HEADS):
            if word in _BREAKS or word in _JOINS:
                return
        elif word in _BREAKS or word in _CLAUSES or (word in _VERBS and before != "nor"):
            return
        if word in _JOINS and (words[start] == "non" or _starts_clause(words, at + 1)):
            return
        if word in (",", "and"):
            ahead = _segment(words, at + 1, 12, _BREAKS | _VERBS | _CLAUSES | {"and"})
            if not (word == "," and {"or", "nor"} & set(ahead)):
                if _FRESH_STARTS & set(ahead[:1]):
                    return
                mark = None
        elif mark is None and (word == "_" or not _JOINS & set(words[at - 3 : at])):
            return
        if marks[at] is not True:
            marks[at] = mark


def _segment(words: Sequence[str], start: int, most: int, ends: frozenset[str]) -> Sequence[str]:
    ahead = words[start : start + most]
    return ahead[: next((i for i, word in enumerate(ahead) if word in ends), most)]


def _starts_clause(words: Sequence[str], start: int) -> bool:
    """As "dogs" does in "has no wifi and dogs are allowed"."""
    ahead = _segment(words, start, 3, _BREAKS | _CLAUSES | _JOINS)
    return bool({"is", "are"} & set(ahead))


def _mark_subjects(words: Sequence[str], verb: int, marks: list[bool | None]) -> None:
    """Both in "dogs and cards are not accepted"; one in "takes dogs and cards are not accepted"."""
    stop, first = verb, True
    while True:
        start = stop
        while start and words[start - 1] not in _BREAKS | _CLAUSES | _JOINS:
            start -= 1
        opener = words[start - 1] if start else ""
        if opener == "with" or (_VERBS | {"have", "allow", "accept"}) & set(words[start:stop]):
            start = stop - 1 if first and words[stop - 1] not in _VERBS else stop
            opener = ""
        marks[start:stop] = [True] * (stop - start)
        if opener not in _JOINS:
            return
        stop, first = start - 1, False
