"""How many planted faults ERR finds, and how many of people's own texts it accuses.

ERR learns from the corpus without the texts that it is then shown. Faults are planted in those of
them that it lets pass. Nothing here uses ERR's own way of finding values, and an item that it
can't judge counts as a miss, unless the corpus's protocol rules the attribute out.
"""

import itertools
import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import attrs

from il_nlg.core import Corpus, Row, get_registry, open_corpus
from il_nlg.plugins.nlg import (
    MR,
    NO,
    SUBJECT,
    YES,
    Acts,
    AnyMR,
    Item,
    Triples,
    items_of,
    parts_of,
    protocol_of,
)

CORPORA = ("sf-hotel", "tv", "e2e", "dstc8-restaurants")
COLUMNS = {
    "values cut from the text": "Value cut",
    "items added to the MR": "Item unsaid",
    "flips of yes and no": "Yes or no flipped",
    "swaps of two values": "Swap",
    "changed numbers": "Number changed",
    "people's texts": "People's texts",
}
ROUNDS, TEXTS = 3, 500
"""Each round holds out another third of the split's distinct texts, but no more than so many."""

Case = tuple[AnyMR, str]
Planting = Callable[[AnyMR, str], Iterator[Case]]

_SENTENCE = re.compile(r"(?<=[a-z\d ][.?!]) +(?=\w)")
_AUXILIARY = re.compile(r"(?i) (is|are|was|does|do|will|can)\b")
_NEGATION = re.compile(r"(?i)\b(not|no|non)\b|n't")
_DANGLING = ("and", "with", "in the", "which is", "and it has a")


class Planter:
    """Each method gives all the ways to plant one kind of fault in a right pair of MR and text."""

    def __init__(self, corpus: Corpus, rows: Sequence[Row], seed: int) -> None:
        protocol, self._draw = protocol_of(corpus), random.Random(seed)
        self._counted = protocol.counted and protocol.counted | protocol.signals.keys()
        self._parts = [part for row in rows for part in parts_of(row.input)]
        self._companions: defaultdict[tuple[str, str], list[Item]] = defaultdict(list)
        """For an act and an attribute, the items that MRs have along with them."""
        for act, items in self._parts:
            for item in items:
                self._companions[act, item.attribute] += filter(self._counts, items)

    def wrong_facts(self) -> dict[str, Planting]:
        return {
            "values cut from the text": self.cut,
            "items added to the MR": self.add,
            "flips of yes and no": self.flip,
            "swaps of two values": self.swap,
            "changed numbers": self.renumber,
        }

    def other_faults(self) -> dict[str, Planting]:
        """For a checker, which is to find more than ERR counts. Some are edits of English."""
        return {
            "changed names": self.rename,
            "items dropped from the MR": self.drop,
            "negations put in": self.negate,
            "wrong subjects": self.reattach,
            "repeated sentences": self.repeat,
            "dangling ends": self.dangle,
            "lost words": self.shorten,
        }

    def cut(self, mr: AnyMR, text: str) -> Iterator[Case]:
        for _, (start, stop) in self._places(mr, text):
            yield mr, text[:start] + text[stop:]

    def add(self, mr: AnyMR, text: str) -> Iterator[Case]:
        """The text then drops an item or a bare act, of any kind: a question or a yes too."""
        parts, attributes = list(parts_of(mr)), {item.attribute for item in items_of(mr)}
        for at, (act, items) in enumerate(parts):
            fitting = self._companions[act, self._draw.choice(items).attribute] if items else []
            for item in self._draw.sample(fitting, min(5, len(fitting))):
                unsaid = item.special is not None or item.value.lower() not in text.lower()
                if unsaid and item.attribute not in attributes:
                    yield _joined([*parts[:at], MR(act, (*items, item)), *parts[at + 1 :]]), text
        other = self._draw.choice(self._parts)
        if not other.items and other.act not in {part.act for part in parts}:
            yield _joined([*parts, other]), text

    def flip(self, mr: AnyMR, text: str) -> Iterator[Case]:
        parts, attributes = parts_of(mr), [item.attribute for item in items_of(mr)]
        for item in items_of(mr):
            if item.special in (YES, NO) and attributes.count(item.attribute) == 1:
                other = {item: Item(item.attribute, NO if item.special == YES else YES)}
                yield _joined([MR(a, tuple(other.get(i, i) for i in x)) for a, x in parts]), text

    def swap(self, mr: AnyMR, text: str) -> Iterator[Case]:
        """Not of neighbours: "a Thai cheap place" says the same as "a cheap Thai place"."""
        places = sorted(self._places(mr, text), key=lambda pair: pair[1])
        for (one, (a, b)), (two, (c, d)) in itertools.combinations(places, 2):
            if one.attribute != two.attribute and re.search(r"\w", text[b:c]):
                yield mr, text[:a] + text[c:d] + text[b:c] + text[a:b] + text[d:]

    def renumber(self, mr: AnyMR, text: str) -> Iterator[Case]:
        """One digit is changed or added, or a plain number gets a minus sign."""
        for item, (start, stop) in self._places(mr, text):
            if digits := [at for at in range(start, stop) if text[at].isdigit()]:
                at = self._draw.choice(digits)
                other = self._draw.choice([one for one in "123456789" if one != text[at]])
                yield mr, text[:at] + other + text[at + 1 :]
                yield mr, text[:at] + other + text[at:]
                if item.value.isdigit():
                    yield mr, f"{text[:start]}-{text[start:]}"

    def rename(self, mr: AnyMR, text: str) -> Iterator[Case]:
        """One word of a value becomes a word that no corpus has."""
        for _, (start, stop) in self._places(mr, text):
            for word in re.compile(r"[^\W\d]{4,}").finditer(text, start, stop):
                name = "".join(self._draw.choices(["ka", "lor", "mi", "ven", "tu", "zar"], k=3))
                name = name.capitalize() if word[0].istitle() else name
                yield mr, text[: word.start()] + name + text[word.end() :]

    def drop(self, mr: AnyMR, text: str) -> Iterator[Case]:
        """The text then says a value, a yes or a no that its MR lacks."""
        said = [item for item, _ in self._places(mr, text) if item.attribute != SUBJECT]
        for item in said + [item for item in items_of(mr) if item.special in (YES, NO)]:
            rest = [MR(act, tuple(i for i in items if i != item)) for act, items in parts_of(mr)]
            yield _joined(rest), text

    def negate(self, mr: AnyMR, text: str) -> Iterator[Case]:
        """Only statements that give a value: a question means much the same when negated."""
        for sentence in _SENTENCE.split(text) if "?" not in text else ():
            if any(self._places(mr, sentence)) and not _NEGATION.search(sentence):
                for verb in _AUXILIARY.finditer(sentence):
                    negated = f"{sentence[: verb.end()]} not{sentence[verb.end() :]}"
                    yield mr, text.replace(sentence, negated)

    def reattach(self, mr: AnyMR, text: str) -> Iterator[Case]:
        """The MR gives one of its triples to another of its subjects."""
        triples = mr.triples if isinstance(mr, Triples) else ()
        for at, triple in enumerate(triples):
            for subject in dict.fromkeys(one.subject for one in triples):
                moved = triple._replace(subject=subject)
                if subject not in (triple.subject, triple.object) and moved not in triples:
                    yield Triples((*triples[:at], moved, *triples[at + 1 :])), text

    def repeat(self, mr: AnyMR, text: str) -> Iterator[Case]:
        for sentence in _SENTENCE.split(text):
            yield mr, f"{text} {sentence}"

    def dangle(self, mr: AnyMR, text: str) -> Iterator[Case]:
        for ending in _DANGLING:
            yield mr, f"{text.rstrip(' .?!')} {ending}."

    def shorten(self, mr: AnyMR, text: str) -> Iterator[Case]:
        """Two words are lost inside a sentence, as when two good halves are badly joined."""
        values = " ".join(item.value for item in items_of(mr)).lower()
        for words in re.finditer(r" ([a-z]+) ([a-z]+)(?= \w)", text):
            if words[1] not in values and words[2] not in values:
                yield mr, text[: words.start()] + text[words.end() :]

    def _counts(self, item: Item) -> bool:
        return not self._counted or item.attribute in self._counted

    def _places(self, mr: AnyMR, text: str) -> Iterator[tuple[Item, tuple[int, int]]]:
        """The values that stand in the text once, and in no other value."""
        items = items_of(mr)
        for item in filter(self._counts, items):
            pattern = re.compile(rf"(?i)(?<![\w.]){re.escape(item.value)}(?![\w+]|[.:]\d)")
            alone = sum(bool(pattern.search(one.value)) for one in items) == 1
            if item.special is None and alone and len(found := [*pattern.finditer(text)]) == 1:
                yield item, found[0].span()


def _joined(parts: Sequence[MR]) -> AnyMR:
    return parts[0] if len(parts) == 1 else Acts(tuple(parts))


def verdicts(
    corpus: Corpus, split: str, rounds: int = ROUNDS, texts: int = TEXTS
) -> dict[str, list[tuple[Case, list[str]]]]:
    """People's texts, and one planted fault of each kind in each, with what ERR says of them."""
    rows = corpus.splits.get(split, corpus.splits["train"])
    order = list(dict.fromkeys(row.reference for row in rows))
    random.Random(0).shuffle(order)
    err = get_registry().find("metric", "err").load()()
    found: defaultdict[str, list[tuple[Case, list[str]]]] = defaultdict(list)
    for number in range(rounds):
        held = set(order[number::ROUNDS][:texts])
        shown = list({row.reference: row for row in rows if row.reference in held}.values())
        rest = {
            k: [r for r in some if r.reference not in held] for k, some in corpus.splits.items()
        }
        taught = attrs.evolve(corpus, splits=rest)
        err.signature(taught)  # makes it learn, and keep what it learned in the cache

        def judge(kind: str, cases: list[Case], taught: Corpus = taught) -> list[list[str]]:
            probe = attrs.evolve(taught, splits={"probe": [Row(mr, "") for mr, _ in cases]})
            probe.cache.update(taught.cache)
            faults = err.faults(probe, "probe", [text for _, text in cases])
            found[kind] += zip(cases, faults, strict=True)
            return faults

        own = [(row.input, row.reference) for row in shown]
        passed = [
            c for c, faults in zip(own, judge("people's texts", own), strict=True) if not faults
        ]
        draw = random.Random(number)
        for kind, spoil in Planter(corpus, rows, number).wrong_facts().items():
            judge(kind, [draw.choice(ways) for case in passed if (ways := list(spoil(*case)))])
    return {kind: cases for kind, cases in found.items() if cases}


def measure() -> Iterator[Sequence[str]]:
    yield "Corpus", *COLUMNS.values()
    for name in CORPORA:
        found = verdicts(open_corpus(name), "test")
        yield name, *(_share(found.get(kind, [])) for kind in COLUMNS)


def _share(cases: Sequence[tuple[Case, list[str]]]) -> str:
    return f"{100 * sum(bool(faults) for _, faults in cases) / len(cases):.1f}" if cases else ""
