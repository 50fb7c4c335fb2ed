"""Tags a sentence from left to right, one action for each word."""

import unicodedata
from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from il_nlg.core import (
    Array,
    Batch,
    Features,
    InputError,
    Instance,
    Ragged,
    Row,
    Saved,
    States,
    System,
    kernel,
    option,
    stable_hash,
)
from il_nlg.plugins.systems.tagging import token_features
from il_nlg.plugins.systems.tagging.token_features import TagDictionary, Tokens, TokenTemplates

MAX_WORDS = 1000
MAX_TAGS = 30_000
# A state is a row of int16: these two numbers, then the tags, with NO_TAG for those to come.
POSITION, LENGTH, FIRST_TAG = range(3)
NO_TAG = -1


@kernel
def _append(data: Array, rows: Array, offsets: Array, tags: Array) -> None:
    for index, row in enumerate(rows):
        for tag in tags[offsets[index] : offsets[index + 1]]:
            data[row, FIRST_TAG + data[row, POSITION]] = tag
            data[row, POSITION] += 1


@kernel
def _earlier_tag(state: Array, back: int) -> int:
    return state[FIRST_TAG + state[POSITION] - back] if back <= state[POSITION] else NO_TAG


@kernel
def _keys(data: Array, rows: Array, starts: Array, history: int, keys: Array) -> None:
    """The token's number and the tags that features look at, in 16 bits each."""
    for index, row in enumerate(rows):
        keys[index] = starts[index] + data[row, POSITION]
        for back in range(1, history + 1):
            keys[index] = keys[index] << 16 | _earlier_tag(data[row], back) - NO_TAG


@kernel
def _features(data: Array, rows: Array, starts: Array, of_tokens: Array, keys: Array) -> None:
    """The token's own features, then one for each n-gram of tags that ends just before it."""
    own = of_tokens.shape[1]
    for index, row in enumerate(rows):
        token, ngram = starts[index] + data[row, POSITION], 1
        for column in range(own):
            keys[index, column] = of_tokens[token, column]
        for column in range(own, keys.shape[1]):
            ngram = ngram << 16 | _earlier_tag(data[row], column - own + 1) - NO_TAG
            keys[index, column] = ngram


@attrs.define
class Tagging(System):
    """Sequence tagging from left to right, by the words around a token and the tags before it."""

    parts = {"expert": "tags", "loss": "hamming"}  # noqa: RUF012
    metrics = ("accuracy",)

    history: int = option(1, "How many earlier tags the features see", minimum=0, maximum=2)
    tags: list[str] = attrs.field(init=False, factory=list)
    """The tag that each action stands for."""
    _lexicon: TagDictionary = attrs.field(init=False, default=TagDictionary({}))

    @property
    def action_count(self) -> int:
        return len(self.tags)

    def action_names(self) -> Sequence[str]:
        return self.tags

    def learn(self, rows: Sequence[Row], aligner: Any, seed: int) -> Sequence[Instance]:
        for row in rows:
            if not _are_tags(row.reference) or len(row.input) != len(row.reference):
                raise InputError(f"{row.origin}: tagging needs words, each with a one-word tag")
            _length(row.input, f"{row.origin}: ")
        self.tags = sorted({tag for row in rows for tag in row.reference})
        if not 0 < len(self.tags) <= MAX_TAGS:
            raise InputError(
                f"there are {len(self.tags):,} tags; the limits are 1 and {MAX_TAGS:,}"
            )
        self._lexicon = TagDictionary.of(
            pair
            for row in rows
            for pair in zip(map(str.lower, row.input), row.reference, strict=True)
        )
        # Sentences of like length share a batch, so that few steps are taken for a few stragglers.
        return [
            Instance(row.input, tuple(row.reference), stable_hash((number, row.input)))
            for number, row in sorted(enumerate(rows), key=lambda pair: len(pair[1].input))
        ]

    def held_out(self, rows: Sequence[Row], aligner: Any) -> Sequence[Instance]:
        return [Instance(row.input, tuple(row.reference), stable_hash(row.input)) for row in rows]

    def start(self, batch: Batch) -> Array:
        lengths = [_length(instance.input) for instance in batch.instances]
        data = np.full((len(lengths), FIRST_TAG + max(lengths, default=0)), NO_TAG, np.int16)
        data[:, POSITION], data[:, LENGTH] = 0, lengths
        return data

    def actions(self, states: States) -> Ragged:
        # Every state has all tags, so one list serves, cut to length.
        cache, count = states.batch.cache, len(self.tags)
        if "actions" not in cache or len(cache["actions"].offsets) <= len(states):
            every = np.tile(np.arange(count, dtype=np.int32), len(states))
            cache["actions"] = Ragged(np.arange(len(states) + 1) * count, every)
        offsets, values = cache["actions"]
        return Ragged(offsets[: len(states) + 1], values[: len(states) * count])

    def advance(self, states: States, actions: Array) -> None:
        _append(states.data, states.rows, np.arange(len(states) + 1), actions)

    def replay(self, states: States, paths: Ragged) -> None:
        _append(states.data, states.rows, *paths)

    def finished(self, states: States) -> Array:
        return self.positions(states) == states.data[:, LENGTH][states.rows]

    def keys(self, states: States) -> Array:
        starts, keys = self._tokens(states.batch).starts, np.empty(len(states), np.int64)
        _keys(states.data, states.rows, starts[states.instances], self.history, keys)
        return keys

    def features(self, states: States) -> Features:
        return Features.of_states(self._describe(states, self._tokens(states.batch), self.history))

    def observe(self, states: States) -> Ragged:
        return self._describe(states, self._tokens(states.batch, token_features.PLAIN), 0)

    def _tokens(self, batch: Batch, templates: TokenTemplates = ()) -> Tokens:
        def build() -> Tokens:
            own = (
                token_features.TEMPLATES
                if self._lexicon.entries
                else token_features.WITHOUT_LEXICON
            )
            sentences = tuple(tuple(one.input) for one in batch.instances)
            return token_features.tokens_of(sentences, templates or own, self._lexicon)

        return batch.cached(("tokens", len(templates)), build)

    def _describe(self, states: States, tokens: Tokens, history: int) -> Ragged:
        starts, of_tokens = tokens
        width = of_tokens.shape[1] + history
        keys = np.empty((len(states), width), np.int64)
        _features(states.data, states.rows, starts[states.instances], of_tokens, keys)
        return Ragged(np.arange(len(states) + 1) * width, keys.ravel())

    def positions(self, states: States) -> Array:
        """How many words each state has tagged."""
        return states.data[:, POSITION][states.rows]

    def chosen_tags(self, states: States) -> Array:
        """A table in which line `states.rows[i]` has the actions of state `i`, padded with -1."""
        return states.data[:, FIRST_TAG:]

    def correct_tags(self, batch: Batch) -> Ragged:
        """The reference of each instance, as actions; -1 for a tag that training never saw."""

        def numbered() -> Ragged:
            numbers = {tag: number for number, tag in enumerate(self.tags)}
            references = (one.reference for one in batch.instances)
            return Ragged.of([[numbers.get(tag, NO_TAG) for tag in tags] for tags in references])

        return batch.cached("tags", numbered)

    def outputs(self, states: States) -> Sequence[tuple[str, ...]]:
        chosen, lengths = self.chosen_tags(states)[states.rows], self.positions(states)
        names = np.array(self.tags, object)[chosen[chosen != NO_TAG]]
        return [tuple(tags) for tags in Ragged.sized(lengths, names).lists()]

    def parse(self, line: str) -> tuple[str, ...]:
        return tuple(unicodedata.normalize("NFC", line).split())

    def check(self, input: Sequence[str]) -> None:
        _length(input)

    def save(self) -> Saved:
        return Saved({"tags": self.tags, "lexicon": self._lexicon.entries}, {})

    def load(self, saved: Saved) -> None:
        tags = saved.values["tags"]
        if not (_are_tags(tags) and 0 < len(tags) <= MAX_TAGS):
            raise ValueError("the tags are unsound")
        lexicon = dict(saved.values.get("lexicon", {}))
        if not all(_are_tags(its) and its for _, its in lexicon.values()):
            raise ValueError("the lexicon is unsound")
        self.tags, self._lexicon = tags, TagDictionary(lexicon)


def _are_tags(tags: Any) -> bool:
    """An output is its tags joined by spaces, so a tag can hold none."""
    return isinstance(tags, tuple | list) and all(
        isinstance(tag, str) and tag.split() == [tag] for tag in tags
    )


def _length(words: Sequence[str], place: str = "") -> int:
    if len(words) > MAX_WORDS:
        raise InputError(f"{place}a sentence has {len(words):,} words; the limit is {MAX_WORDS:,}")
    return len(words)
