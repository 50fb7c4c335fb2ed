"""A transition-based dependency parser, over words that have their tags."""

import functools
import textwrap
import unicodedata
from collections.abc import Sequence
from typing import Any, ClassVar, Literal

import attrs
import numpy as np

from il_nlg.core import (
    Array,
    Batch,
    Features,
    InputError,
    Instance,
    Output,
    Ragged,
    Row,
    Saved,
    States,
    System,
    option,
    stable_hash,
    warn,
)
from il_nlg.plugins.systems.parsing import arc_hybrid, state_features
from il_nlg.plugins.systems.parsing.arc_hybrid import FIRST_LABEL, FIRST_WORD, FRONT, LENGTH, NONE
from il_nlg.plugins.systems.parsing.trees import Trees, ancestors_of, projectivised

MAX_WORDS = 1000
MAX_LABELS = 1000
ROOT, UNSPECIFIED = "root", "dep"
"""Relations of Universal Dependencies."""
Tagged = tuple[tuple[str, ...], tuple[str, ...]]
"""An input: the words, and their tags."""
Tree = tuple[tuple[int, ...], tuple[str, ...]]
"""A reference or output: each word's head, counted from 1 with 0 for the root, and its label."""


@attrs.define
class Parsing(System):
    """Dependency parsing with arc-hybrid transitions, from words and their tags."""

    parts = {"expert": "reference", "loss": "attachment"}  # noqa: RUF012
    metrics: ClassVar[Sequence[str]] = ("las", "uas")

    labels: Literal["universal", "full", "none"] = option(
        "universal",
        "Learn relations without their subtypes (obl for obl:tmod), with, or not at all",
    )
    relations: list[str] = attrs.field(init=False, factory=list)
    """The relation that each label action stands for."""
    tags: list[str] = attrs.field(init=False, factory=list)
    """The tags that training had."""
    _features: tuple[str, str] = attrs.field(
        init=False, default=(state_features.FOR_ARCS, state_features.FOR_LABELS)
    )
    """Saved with a model, so that better templates can't change what a stored one says."""

    def __attrs_post_init__(self) -> None:
        if self.labels == "none":
            self.metrics = ("uas",)  # type: ignore[misc]

    @property
    def action_count(self) -> int:
        return FIRST_LABEL + len(self.relations)

    def action_names(self) -> Sequence[str]:
        return self.relations

    def learn(self, rows: Sequence[Row], aligner: Any, seed: int) -> Sequence[Instance]:
        for row in rows:
            if not (_is_pair(row.input, str) and _is_pair(row.reference, int)):
                raise InputError(f"{row.origin}: parsing needs tagged words with heads and labels")
            heads, labels = row.reference
            if _length(row.input, f"{row.origin}: ") != len(heads) or not _are_labels(labels):
                raise InputError(f"{row.origin}: each word needs a head and a one-word label")
            if ancestors_of(heads) is None:
                raise InputError(f"{row.origin}: the heads do not form a tree")
        self.tags = sorted({tag for row in rows for tag in row.input[1]})
        if self.labels != "none":
            self.relations = sorted({self._relation(x) for row in rows for x in row.reference[1]})
            if not 0 < len(self.relations) <= MAX_LABELS:
                raise InputError(
                    f"there are {len(self.relations):,} labels; the limits are 1 and {MAX_LABELS:,}"
                )
        # Sentences of like length share a batch, so that few steps are taken for a few stragglers.
        return [
            Instance(row.input, row.reference, stable_hash((number, row.input)))
            for number, row in sorted(enumerate(rows), key=lambda pair: len(pair[1].input[0]))
        ]

    def held_out(self, rows: Sequence[Row], aligner: Any) -> Sequence[Instance]:
        return [Instance(row.input, row.reference, stable_hash(row.input)) for row in rows]

    def start(self, batch: Batch) -> Array:
        lengths = [_length(instance.input) for instance in batch.instances]
        data = np.full((len(lengths), FIRST_WORD + 2 * max(lengths, default=0)), NONE, np.int16)
        data[:, LENGTH], data[:, FRONT] = lengths, 0
        return data

    def actions(self, states: States) -> Ragged:
        legal = _room(len(states), max(FIRST_LABEL, len(self.relations)), np.int32)
        arc_hybrid.list_actions(states.data, states.rows, len(self.relations), legal)
        return Ragged(legal.offsets, legal.values[: legal.offsets[-1]])

    def advance(self, states: States, actions: Array) -> None:
        self.replay(states, Ragged(np.arange(len(states) + 1), np.asarray(actions, np.int32)))

    def replay(self, states: States, paths: Ragged) -> None:
        arc_hybrid.take_actions(states.data, states.rows, bool(self.relations), paths)

    def finished(self, states: States) -> Array:
        header = states.data[states.rows, :FIRST_WORD]
        return (header[:, FRONT] == header[:, LENGTH]) & (header[:, arc_hybrid.TOP] == NONE)

    def keys(self, states: States) -> Array:
        keys = np.empty(len(states), np.int64)
        state_features.find_keys(states.data, states.rows, states.instances, keys)
        return keys

    def features(self, states: States) -> Features:
        return Features.of_states(_fill(state_features.compile_templates(*self._features), states))

    def observe(self, states: States) -> Ragged:
        plain = state_features.PLAIN
        return _fill(state_features.compile_templates(plain, plain), states)

    def reference_trees(self, batch: Batch) -> Trees:
        """The references, made projective. A label that training never saw is NONE."""

        def numbered() -> Trees:
            numbers = {relation: number for number, relation in enumerate(self.relations)}
            trees = [one.reference for one in batch.instances]
            heads = Ragged.of([_from_zero(tuple(heads)) for heads, _ in trees])
            unknown = NONE if numbers else 0
            labels = [numbers.get(self._relation(x), unknown) for _, its in trees for x in its]
            return Trees(heads.offsets, heads.values, np.array(labels, np.int32))

        return batch.cached("trees", numbered)

    def outputs(self, states: States) -> Sequence[Tree]:
        relations = self.relations or [ROOT]
        root = next((relation for relation in relations if relation.lower() == ROOT), None)
        trees = []
        for state in states.data[states.rows].tolist():
            length = state[LENGTH]
            arcs = state[FIRST_WORD : FIRST_WORD + 2 * length]
            heads = tuple((head + 1) % (length + 1) for head in arcs[::2])
            labels = [relations[label] for label in arcs[1::2]]
            trees.append((heads, _rooted(heads, labels, root)))
        return trees

    def written(self, inputs: Sequence[Any], states: States) -> list[Output]:
        known = set(self.tags)
        if any(2 * sum(tag not in known for tag in tags) > len(tags) for _, tags in inputs):
            some = textwrap.shorten(", ".join(self.tags), 60, placeholder=" ...")
            warn(
                "some sentences have tags that training never had, so their trees will be poor; "
                f"tag their words (in CoNLL-U, under UPOS) as in training: {some}"
            )
        return super().written(inputs, states)

    @classmethod
    def show(cls, value: Any) -> str:
        """An input as `The/DET cat/NOUN`, and a tree as `2:det 0:root`."""
        return " ".join(
            f"{first}{'/' if isinstance(first, str) else ':'}{second}"
            for first, second in zip(*value, strict=True)
        )

    def parse(self, line: str) -> Tagged:
        tokens = [token.rpartition("/") for token in unicodedata.normalize("NFC", line).split()]
        for word, slash, tag in tokens:
            if not (word and tag):
                raise InputError(
                    f"{word + slash + tag!r} has no tag: write WORD/TAG, or give a .conllu file"
                )
        return tuple(word for word, _, _ in tokens), tuple(tag for _, _, tag in tokens)

    def check(self, input: Tagged) -> None:
        if not _is_pair(input, str):
            raise InputError("a parser's input is a pair: the words, and a tag for each")
        _length(input)

    def save(self) -> Saved:
        features = list(self._features)
        return Saved({"relations": self.relations, "tags": self.tags, "features": features}, {})

    def load(self, saved: Saved) -> None:
        relations, features = saved.values["relations"], saved.values["features"]
        if not (_are_labels(relations) and len(relations) <= MAX_LABELS):
            raise ValueError("the labels are unsound")
        if len(features) != 2 or not all(isinstance(x, str) and len(x) < 20_000 for x in features):
            raise ValueError("the features are unsound")
        state_features.compile_templates(*features)
        self.tags = [str(tag) for tag in saved.values["tags"]]
        self.relations, self._features = list(relations), (features[0], features[1])

    def _relation(self, label: str) -> str:
        return label if self.labels == "full" else label.partition(":")[0] or label


def _rooted(heads: Sequence[int], labels: list[str], root: str | None) -> tuple[str, ...]:
    """If the treebank has a `root` relation, it goes to the word whose head is 0, and no other."""
    if root:
        labels = [UNSPECIFIED if label == root else label for label in labels]
        labels = [label if head else root for head, label in zip(heads, labels, strict=True)]
    return tuple(labels)


@functools.lru_cache(1 << 14)
def _from_zero(heads: tuple[int, ...]) -> list[int]:
    """The projective tree, with words counted from 0 and the root last."""
    return [(head - 1) % (len(heads) + 1) for head in projectivised(heads)]


def _room(rows: int, width: int, dtype: type) -> Ragged:
    return Ragged(np.zeros(rows + 1, np.int64), np.empty(rows * width, dtype))


def _fill(chosen: state_features.Templates, states: States) -> Ragged:
    sentences = (tuple(map(tuple, one.input)) for one in states.batch.instances)
    starts, views = states.batch.cached("words", lambda: state_features.words_of(tuple(sentences)))
    words = state_features.Words(starts[states.instances], views)
    found = _room(len(states), len(chosen.keys), np.int64)
    atoms = np.empty(len(state_features.ATOMS), np.int64)
    state_features.list_features(states.data, states.rows, words, chosen, atoms, found)
    return Ragged(found.offsets, found.values[: found.offsets[-1]])


def _is_pair(value: Any, kind: type) -> bool:
    """Whether this is a sequence of `kind` and one of as many strings."""
    match value:
        case [[*firsts], [*seconds]] if len(firsts) == len(seconds):
            return all(isinstance(x, kind) for x in firsts) and all(type(x) is str for x in seconds)
    return False


def _are_labels(labels: Any) -> bool:
    """An output is joined by spaces, so a label can hold none."""
    return isinstance(labels, tuple | list) and all(
        isinstance(label, str) and label.split() == [label] for label in labels
    )


def _length(input: Tagged, place: str = "") -> int:
    if (length := len(input[0])) > MAX_WORDS:
        raise InputError(f"{place}a sentence has {length:,} words; the limit is {MAX_WORDS:,}")
    return length
