"""From texts to trees of content words, by a tagger and a parser that are trained on a treebank."""

import functools
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from il_nlg.core import Corpus, InputError, Layer, Model, Row, open_corpus, train
from il_nlg.plugins.nlg import is_placeholder

FUNCTION_TAGS = {"ADP", "AUX", "CCONJ", "DET", "PART", "PUNCT", "SCONJ"}
"""The universal tags of the words that are folded into their heads."""
MARKERS = {"case", "mark", "cc", "cop"}
"""The relations of the folded words that a formeme names."""
NAME_TAG = "PROPN"
"""For a placeholder that the tagger takes for a function word, which would be folded away."""
WHOLE_TREEBANK = {"split.valid_share": 0, "split.test_share": 0}


class Folded(NamedTuple):
    """A function word."""

    position: int
    form: str
    relation: str


class Word(NamedTuple):
    """A content word, with all that depends on it, each in the order of the sentence."""

    position: int
    form: str
    relation: str
    tag: str
    folded: tuple[Folded, ...]
    children: tuple["Word", ...]

    @property
    def lemma(self) -> str:
        return self.form.lower()

    @property
    def formeme(self) -> str:
        """Its syntactic form: the tag, with the preposition or else the relation."""
        markers = [word.form.lower() for word in self.folded if word.relation in MARKERS]
        return f"{self.tag}:{'+'.join(markers) or self.relation}"

    def descendants(self) -> list["Word"]:
        """Itself too."""
        return [self, *(word for child in self.children for word in child.descendants())]


def analyse(
    sentences: Sequence[Sequence[str]], stand_ins: Mapping[str, str], treebank: str
) -> list[Word]:
    """The top word of each sentence. The parser reads each placeholder as its stand-in."""
    tagger, parser = _analysers(treebank)
    read = [tuple(stand_ins.get(word, word) for word in one) for one in sentences]
    tags = _usual_tags(sentences, [line.split() for line in tagger.predict(read)])
    parses = parser.predict(list(zip(read, tags, strict=True)))
    return list(map(_fold, sentences, tags, parses))


@functools.cache
def _analysers(treebank: str) -> tuple[Model, Model]:
    try:
        corpus = open_corpus(treebank, [Layer({"system.name": "parsing"})])
    except InputError as error:
        raise InputError(
            "the planner needs a treebank in the texts' language, to make its trees: "
            f"set system.treebank to a CoNLL-U file or a corpus ({error})"
        ) from None
    if corpus.system != "parsing":
        raise InputError(f"system.treebank: {treebank} holds no dependency trees")
    parsed = corpus.splits["train"]
    tagged = [Row(row.input[0], row.input[1], row.origin) for row in parsed]
    settings = {**WHOLE_TREEBANK, "epochs": 1}
    return (
        train(Corpus(treebank, "tagging", {"train": tagged}), settings, jobs=1),
        train(Corpus(treebank, "parsing", {"train": parsed}), settings, jobs=1),
    )


def _usual_tags(
    sentences: Sequence[Sequence[str]], tagged: Sequence[Sequence[str]]
) -> list[tuple[str, ...]]:
    """Each word gets its commonest tag everywhere, so that like sentences get like trees."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for words, tags in zip(sentences, tagged, strict=True):
        for word, tag in zip(words, tags, strict=True):
            counts[word.lower()][
                NAME_TAG if is_placeholder(word) and tag in FUNCTION_TAGS else tag
            ] += 1
    usual = {word: tags.most_common(1)[0][0] for word, tags in counts.items()}
    return [tuple(usual[word.lower()] for word in words) for words in sentences]


def _fold(forms: Sequence[str], tags: Sequence[str], parse: str) -> Word:
    """A function word that heads a content word, as a faulty parse may have it, stays a node."""
    arcs = [arc.split(":", 1) for arc in parse.split()]
    dependents = defaultdict(list)
    for position, (head, _) in enumerate(arcs):
        dependents[int(head) - 1].append(position)

    def word_at(position: int) -> Word:
        folded, children = list[Folded](), []
        for word in map(word_at, dependents[position]):
            if word.tag in FUNCTION_TAGS and not word.children:
                folded += (Folded(word.position, word.form, word.relation), *word.folded)
            else:
                children.append(word)
        own = position, forms[position], arcs[position][1], tags[position]
        return Word(*own, tuple(sorted(folded)), tuple(children))

    return word_at(dependents[-1][0])
