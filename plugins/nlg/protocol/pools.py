"""Delexicalising for scoring and retrieval, which must not depend on the generator's own."""

import functools
import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

import regex

from il_nlg.core import Corpus, Row
from il_nlg.plugins.nlg.mr.types import MR, SUBJECT, Acts, AnyMR, Item, parts_of
from il_nlg.plugins.nlg.protocol.blanks import Blank, stands_in
from il_nlg.plugins.nlg.protocol.definition import Protocol

COPIED_SHARE = 0.9
"""A value is copied if it stands verbatim in this share of its texts."""
MANY_VALUES = 20
"""For an attribute with more values, half will do: addresses are copied, though often respelt."""
RARE = 10
"""A value with fewer rows is treated like its attribute, unless it recurs, always verbatim."""


def items_of(mr: AnyMR) -> list[Item]:
    """What a text has to say. An entity that is both an object and a subject is said once."""
    items = [item for part in parts_of(mr) for item in part.items]
    objects = {item.value for item in items if item.attribute != SUBJECT}
    return [item for item in items if item.attribute != SUBJECT or item.value not in objects]


class Placeholders(NamedTuple):
    """Says which values are copied into texts, and so may be swapped for one another."""

    is_copied: Callable[[Item], bool]
    ordered: bool = False
    """Whether MRs that differ only in the order of their items are different, as in BAGEL."""

    @staticmethod
    def learn(rows: Iterable[Row]) -> "Placeholders":
        """The values that nearly all of their texts have verbatim."""
        seen: Counter[object] = Counter()
        verbatim: Counter[object] = Counter()
        key: object
        for row in rows:
            for item in items_of(row.input):
                if item.special is None:
                    stands = stands_in(item.value, row.reference)
                    for key in (item.attribute, (item.attribute, item.value.lower())):
                        seen[key] += 1
                        verbatim[key] += stands
        variety = Counter(key[0] for key in seen if isinstance(key, tuple))
        copied = {}
        for key, count in seen.items():
            many = variety[key[0] if isinstance(key, tuple) else key] > MANY_VALUES
            copied[key] = verbatim[key] >= (0.5 if many else COPIED_SHARE) * count
        common = {
            key: copied[key] for key, n in seen.items() if n >= RARE or n == verbatim[key] > 1
        }
        return Placeholders(functools.partial(_look_up, common, copied))

    @staticmethod
    def of(corpus: Corpus) -> "Placeholders":
        """Those of the corpus's protocol."""
        if (name := protocol_of(corpus).name) in _DECLARED:
            return Placeholders(_DECLARED[name], ordered=name == "bagel")
        if "placeholders" not in corpus.cache:
            rows = itertools.chain.from_iterable(corpus.splits.values())
            corpus.cache["placeholders"] = Placeholders.learn(rows)
        return corpus.cache["placeholders"]

    def values(self, mr: AnyMR) -> dict[Blank, str]:
        """The copied values. MRs of one shape give the same blanks, in any order of their acts."""
        parts = parts_of(mr)
        if len(parts) > 1:
            mr = Acts(tuple(sorted(parts, key=self.shape)))
        values: dict[Blank, str] = {}
        for item in items_of(mr):
            if item.special is None and self.is_copied(item):
                earlier = sum(attribute == item.attribute for attribute, _ in values)
                values[item.attribute, earlier] = item.value
        return values

    def parts(self, mr: AnyMR) -> list[str]:
        """The items of the delexicalised MR."""
        parts = [self._delexicalise(item) for part in parts_of(mr) for item in part.items]
        return parts if self.ordered else sorted(parts)

    def shape(self, mr: AnyMR) -> str:
        """The delexicalised MR. The order of acts and of subjects makes no difference."""
        parts = parts_of(mr)
        shapes = sorted(f"{part.act}({';'.join(self.parts(part))})" for part in parts)
        # A chain of triples is worded unlike the same triples about unrelated subjects.
        subjects = {part.items[0].value for part in parts if _has_subject(part)}
        links = (i for p in parts for i in p.items[1:] if i.value in subjects)
        return " ".join([*shapes, *sorted(f"{link.attribute}->" for link in links)])

    def _delexicalise(self, item: Item) -> str:
        if item.special is not None:
            return f"{item.attribute}={item.special}"
        return f"{item.attribute}={'_' if self.is_copied(item) else repr(item.value.lower())}"


def _has_subject(part: MR) -> bool:
    return bool(part.items) and part.items[0].attribute == SUBJECT


def _look_up(values: Mapping[object, bool], attributes: Mapping[object, bool], item: Item) -> bool:
    return values.get((item.attribute, item.value.lower()), attributes.get(item.attribute, True))


_DECLARED: dict[str, Callable[[Item], bool]] = {
    "rnnlg": lambda _: True,
    "bagel": lambda item: bool(regex.fullmatch(r"X\d*", item.value)),
}


def protocol_of(corpus: Corpus) -> Protocol:
    """How the corpus is scored; by exact MR, unless it says otherwise."""
    return corpus.protocol or Protocol()


def pool_keys(corpus: Corpus, split: str) -> list[str]:
    """A key for each row. Rows with the same key share their references."""
    exact = protocol_of(corpus).name == "exact"
    placeholders = Placeholders(lambda _: False) if exact else Placeholders.of(corpus)
    shape = functools.cache(placeholders.shape)
    return [shape(row.input) for row in corpus.splits[split]]
