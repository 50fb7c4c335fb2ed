"""A synthetic corpus about evening classes, written by a seeded generator."""

import random
import re
from collections.abc import Sequence

from il_nlg.core import Corpus, Row, Source
from il_nlg.plugins.corpora import demo_wording as wording
from il_nlg.plugins.nlg import MR, Item, Protocol, Span, meaning_of

NOTICE = (
    "The demo corpus is synthetic, so its results say nothing about real text. "
    "For real data, use --data sf-hotel or another name from `il-nlg data list`."
)
SIZES = {"train": 900, "valid": 300, "test": 300}
SHAPES = 420
SLIP = 0.03
"""The chance of each kind of carelessness in a text."""

Piece = tuple[int | None, str]
"""Some words, after the item that they say, if any."""


class Demo(Source):
    """Synthetic sentences about evening classes, for trying things out offline."""

    def load(self) -> Corpus:
        writer = _Writer(random.Random(0))
        shapes = [writer.shape() for _ in range(SHAPES)]
        # A few shapes are common and most are rare, so that test has some that train lacks.
        weights = [1 / (rank + 20) for rank in range(SHAPES)]
        splits = {
            split: [
                writer.row(shape, f"demo {split}:{number}")
                for number, shape in enumerate(writer.random.choices(shapes, weights, k=size), 1)
            ]
            for split, size in SIZES.items()
        }
        protocol = Protocol("delexicalised", signals=wording.SIGNALS, keywords=wording.KEYWORDS)
        return Corpus("demo", "generation", splits, protocol=protocol, notice=NOTICE)


class _Writer:
    def __init__(self, source: random.Random) -> None:
        self.random = source

    def shape(self) -> MR:
        """An MR with `{}` for each verbatim value."""
        [name] = self.random.choices(list(wording.ACTS), [a.weight for a in wording.ACTS.values()])
        act = wording.ACTS[name]
        items = [Item(attribute, "{}") for attribute in act.subject]
        for attribute in self.random.sample(act.attributes, self.random.choice(act.sizes)):
            values = [value for known, value in act.phrases if known == attribute]
            repeats = 2 if name == "select" or (attribute == "day" and self._chance(0.2)) else 1
            value = self.random.choice(values)
            items += [Item(attribute, value)] * (repeats if value == "{}" else 1)
        order = [*act.subject, *act.attributes]
        return MR(name, tuple(sorted(items, key=lambda item: order.index(item.attribute))))

    def row(self, shape: MR, origin: str) -> Row:
        items: list[Item] = []
        for attribute, value in shape.items:
            if value == "{}":
                unused = [v for v in wording.VALUES[attribute] if (attribute, v) not in items]
                value = self.random.choice(unused)
            items.append(Item(attribute, value))
        mr = MR(shape.act, tuple(items))
        text, spans = "", []
        for item, words in self._careless(self._pieces(shape)):
            words = words if item is None else words.format(items[item].value)
            if not text or text[-1] in ".?!":
                words = words[0].upper() + words[1:]
            if re.search(r"\b[Aa]$", text) and words[0] in "aeiou":
                text += "n"
            text += words if not text or words[0] in ",.?!" else f" {words}"
            if item is not None:
                spans.append(Span(item, len(text) - len(words), len(text)))
        return Row(mr, text, origin, tuple(spans), meaning_of(mr))

    def _pieces(self, shape: MR) -> list[Piece]:
        """Fill one of the act's frames."""
        act = wording.ACTS[shape.act]
        attributes = [item.attribute for item in shape.items]
        frame = self._prefer(act.frames)
        details = [
            name for name in dict.fromkeys(attributes) if name not in (*act.subject, *frame.split())
        ]
        if self._chance(0.35):
            self.random.shuffle(details)
        if len(details) > 2 and self._chance(SLIP):
            details.pop()
        # A long list of details spills into a second sentence.
        cut = self.random.randint(1, len(details) - 1) if len(details) > 2 else len(details)
        first, second = (details[:cut], details[cut:]) if act.spills else (details, [])
        pieces: list[Piece] = []
        for word in frame.split():
            if word in ("PHRASES", "CLAUSES"):
                pieces += self._listed(shape, first, word == "CLAUSES")
            elif word in wording.VALUES:
                pieces += [(attributes.index(word), "{}")] if word in attributes else []
            else:
                pieces.append((None, word))
        if second:
            pieces += [(None, self._prefer(("it", "the class", "this one")))]
            pieces += [*self._listed(shape, second, True), (None, ".")]
        return pieces

    def _listed(self, shape: MR, attributes: Sequence[str], clauses: bool) -> list[Piece]:
        table = wording.CLAUSES if clauses else wording.ACTS[shape.act].phrases
        pieces: list[Piece] = []
        for position, attribute in enumerate(attributes):
            if position and position == len(attributes) - 1 and (clauses or self._chance(0.4)):
                pieces.append((None, "and"))
            elif position and (clauses or self._chance(0.3)):
                pieces.append((None, ","))
            first, *again = (i for i, item in enumerate(shape.items) if item.attribute == attribute)
            pieces.append((first, self._prefer(table[shape.items[first]])))
            pieces += [(i, "or {}" if shape.act == "select" else "and {}") for i in again]
        return pieces

    def _careless(self, pieces: list[Piece]) -> list[Piece]:
        """Now and then swap two letters, double a word or forget the last stop."""
        plain = [i for i, (item, word) in enumerate(pieces) if item is None and word[2:].isalpha()]
        if plain and self._chance(SLIP):
            word = pieces[at := self.random.choice(plain)][1]
            pieces[at] = (None, word[:-2] + word[-1] + word[-2])
        if plain and self._chance(SLIP / 3):
            pieces.insert(at := self.random.choice(plain), pieces[at])
        return pieces[:-1] if self._chance(SLIP) else pieces

    def _prefer(self, wordings: Sequence[str]) -> str:
        """Earlier wordings are the commoner ones."""
        return self.random.choices(wordings, [1 / (1 + i) for i in range(len(wordings))])[0]

    def _chance(self, probability: float) -> bool:
        return self.random.random() < probability
