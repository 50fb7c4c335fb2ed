"""How many planted faults get a doubt, and how many right texts do.

Faults are planted in people's test texts that ERR passes, by code that shares nothing with the
check's own spoiling. The check learns the same under every preset, but for which values are copied
and the descriptions that `pretrained` reads, so no policy is trained.
"""

import random
import re
from collections.abc import Callable, Iterator, Mapping, Sequence

from il_nlg.core import Corpus, Row, configure, get_registry
from il_nlg.experiments.benchmarks.quality.planted_faults import Case, Spoiler
from il_nlg.plugins.nlg import NO, AnyMR, Copying, Item, Triples, items_of, parts_of
from il_nlg.plugins.systems.generation import Checker

CORPORA = ("dstc8-restaurants", "sf-restaurant", "tv", "dstc8")
TEXTS = 600
RIGHT = "people's texts"

_SENTENCE = re.compile(r"(?<=[a-z\d ][.?!]) +(?=\w)")
_AUXILIARY = re.compile(r"(?i)\b(is|are|was|does|do|will|can)\b(?! not|n't|'t| no\b)")
_NEGATION = re.compile(r"(?i) not\b|(?<!ca)(?<!wo)n't\b|\bno (?=\w)|\bnon[- ]")
_DANGLING = ("and", "with", "in the", "which is", "and it has a")


class Vandal:
    """More kinds of fault, as edits of English texts. The check's training makes other edits."""

    def __init__(self, rows: Sequence[Row], seed: int) -> None:
        self._rows, self._draw = rows, random.Random(seed)

    def kinds(self) -> dict[str, Callable[[AnyMR, str], Iterator[Case]]]:
        return {
            "sentences from another row": self.borrow,
            "dropped sentences": self.drop,
            "changed names": self.rename,
            "negations put in": self.negate,
            "negations taken out": self.affirm,
            "wrong subjects": self.reattach,
            "repeated sentences": self.repeat,
            "dangling ends": self.dangle,
        }

    def borrow(self, mr: AnyMR, text: str) -> Iterator[Case]:
        """One that has a value that this MR lacks, or the whole text of an MR with other items."""
        names = {item.attribute for item in items_of(mr)}
        for row in self._draw.choices(self._rows, k=5):
            items, sentences = items_of(row.input), _SENTENCE.split(row.reference)
            for sentence in sentences:
                if any(_said(i, sentence) and not _said(i, text) for i in items) or (
                    len(sentences) == 1 and items and names.isdisjoint(dict(items))
                ):
                    yield mr, f"{text} {sentence}"

    def drop(self, mr: AnyMR, text: str) -> Iterator[Case]:
        """One that holds the only mention of a value."""
        sentences = _SENTENCE.split(text)
        for at in range(len(sentences)) if sentences[1:] else ():
            rest = " ".join(sentences[:at] + sentences[at + 1 :])
            if any(_said(item, text) and not _said(item, rest) for item in items_of(mr)):
                yield mr, rest

    def rename(self, mr: AnyMR, text: str) -> Iterator[Case]:
        """One word of a value becomes a word that no corpus has."""
        for item in (item for item in items_of(mr) if _said(item, text)):
            for word in re.findall(r"[^\W\d]{4,}", item.value):
                name = "".join(self._draw.choices(["ka", "lor", "mi", "ven", "tu", "zar"], k=3))
                name = name.capitalize() if word[0].isupper() else name
                yield mr, re.sub(rf"(?i)\b{word}\b", name, text)

    def negate(self, mr: AnyMR, text: str) -> Iterator[Case]:
        """Only statements that give a value: a question means much the same when negated."""
        for sentence in _SENTENCE.split(text):
            if "?" not in text and not _NEGATION.search(sentence):
                for found in _AUXILIARY.finditer(sentence):
                    if found.start() and any(_said(item, sentence) for item in items_of(mr)):
                        negated = f"{sentence[: found.end()]} not{sentence[found.end() :]}"
                        yield mr, text.replace(sentence, negated)

    def affirm(self, mr: AnyMR, text: str) -> Iterator[Case]:
        """The text's only negation, where the MR has a no."""
        if any(item.special == NO for item in items_of(mr)) and len(_NEGATION.findall(text)) == 1:
            yield mr, _NEGATION.sub("", text)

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


def _said(item: Item, text: str) -> bool:
    return item.special is None and bool(re.search(rf"(?i)\b{re.escape(item.value)}\b", text))


def _added(mr: AnyMR, text: str, rows: Sequence[Row], draw: random.Random) -> Iterator[Case]:
    """`Spoiler.add`, for triples."""
    assert isinstance(mr, Triples)
    for row in draw.choices(rows, k=3):
        triple = draw.choice(row.input.triples)._replace(subject=mr.triples[0].subject)
        if not _said(parts_of(Triples((triple,)))[0].items[1], text):
            yield Triples((*mr.triples, triple)), text


def planted(corpus: Corpus, split: str) -> dict[str, list[Case]]:
    """People's texts that ERR passes, and then one fault of each kind in each."""
    rows = corpus.splits[split]
    faults = get_registry().find("metric", "err").load()().faults
    found = zip(rows, faults(corpus, split, [row.reference for row in rows]), strict=True)
    right = list({r.reference: (r.input, r.reference) for r, own in found if not own}.values())
    draw = random.Random(0)
    right = draw.sample(right, min(len(right), TEXTS))
    kinds = Spoiler(corpus, rows, 0).kinds() | Vandal(rows, 0).kinds()
    if isinstance(rows[0].input, Triples):
        kinds["items added to the MR"] = lambda mr, text: _added(mr, text, rows, draw)
    cases = {
        kind: [draw.choice(ways) for case in right if (ways := list(spoil(*case)))]
        for kind, spoil in kinds.items()
    }
    return {RIGHT: right} | {kind: own for kind, own in cases.items() if own}


def checker_of(corpus: Corpus, preset: str) -> Checker:
    rows = corpus.splits["train"]
    if preset == "pretrained":
        return Checker.learn(rows, Copying.learn(rows, (), ())[0].kinds, corpus.descriptions, 0)
    settings = configure(corpus, {"preset": preset})[1]
    checker = settings.build("checker")
    checker.learn(rows, corpus.descriptions, 0)
    return checker


def shares(checker: Checker, cases: Mapping[str, Sequence[Case]]) -> dict[str, float]:
    """The percentage of each kind that gets a doubt."""
    return {
        kind: 100 * sum(bool(checker.faults(*case)) for case in own) / len(own)
        for kind, own in cases.items()
    }


def measure() -> Iterator[tuple[str, str]]:
    for name in CORPORA:
        corpus = configure(name)[0][0]
        cases = planted(corpus, "test")
        light, full = (shares(checker_of(corpus, one), cases) for one in ("best", "pretrained"))
        for kind, own in cases.items():
            both = f"{light[kind]:.1f}% by best and neural, {full[kind]:.1f}% by pretrained"
            yield f"{name}, {kind}", f"of {len(own):,}: {both}"
        sizes = {kind: len(own) for kind, own in cases.items() if kind != RIGHT}
        pooled = [
            sum(one[kind] * size for kind, size in sizes.items()) / sum(sizes.values())
            for one in (light, full)
        ]
        yield f"{name}, all planted faults", "{:.1f}%, {:.1f}%".format(*pooled)
