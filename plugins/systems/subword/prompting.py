"""Makes an input's brief: its linearised prompt, and the trie of what it alone may say."""

import functools
from collections.abc import Iterable, Mapping, Sequence

import attrs
import numpy as np

from il_nlg.core import Array
from il_nlg.plugins.nlg import DONT_CARE, MR, SUBJECT, UNKNOWN, AnyMR, Copying, Item
from il_nlg.plugins.nlg.words import in_words
from il_nlg.plugins.systems.subword.attribute_words import split_compound
from il_nlg.plugins.systems.subword.briefs import Brief, Prompt
from il_nlg.plugins.systems.subword.lexicon import Lexicon
from il_nlg.plugins.systems.subword.mentions import (
    copied_items,
    mentions_due,
    placeholder,
    required_items,
)
from il_nlg.plugins.systems.subword.pieces import Entry, Pieces, Segmenter, Trie

LONGEST_PROMPT = 500
"""In pieces. Common models were pretrained on 512."""
ROOM, ROOM_PER_PIECE = 24, 2
"""A text may have so many pieces, and so many more for each piece of its prompt."""
SPECIALS = {DONT_CARE: "any", UNKNOWN: "unknown"}


@attrs.frozen(eq=False, slots=False)
class Prompter:
    copying: Copying
    lexicon: Lexicon
    segmenter: Segmenter
    descriptions: Mapping[str, str]

    def brief(
        self,
        input: AnyMR,
        parts: Sequence[MR],
        described: Iterable[str] = (),
        more_words: Iterable[str] = (),
    ) -> Brief:
        """The prompt has the descriptions of the attributes `described`."""
        notes = {name: self.descriptions[name] for name in described if name in self.descriptions}
        words = {*self.lexicon.own_words(parts, self.copying, notes.values()), *more_words}
        own = self._own_trie(copied_items(parts, self.copying), words)
        mentions = mentions_due(parts, self.copying, self.lexicon.said_once)
        prompt = self._prompt(parts, own, mentions, notes)
        return Brief(
            input,
            prompt,
            mentions,
            required_items(parts, self.copying),
            own,
            self._shared,
            self._shared_starts,
            longest=ROOM + ROOM_PER_PIECE * len(prompt.pieces),
            end=self.segmenter.size,
        )

    @functools.cached_property
    def _shared(self) -> Trie:
        return Trie(map(self._entry, self.lexicon.shared), self.segmenter)

    @functools.cached_property
    def _shared_starts(self) -> Array:
        return np.array(sorted(self._shared.following.get((), ())), np.int32)

    @functools.cached_property
    def _lower_case(self) -> set[str]:
        return {word.lower() for word in self.lexicon.shared}

    def _entry(self, word: str) -> Entry:
        return Entry(word, word, self.segmenter.word(word, self.copying.clings(word)))

    def _own_trie(self, copied: Mapping[str, Item], words: set[str]) -> Trie:
        exact = [(word, item.value) for word, item in copied.items()]
        # `today` stands for a value `Today`, which would else have to be said a second time.
        recased = [
            (word, other)
            for word, value in exact
            for other in self.lexicon.also_values
            if other.lower() == value.lower() and f"<{other}>" not in copied
        ]
        entries = [Entry(word, one, self.segmenter.value(one)) for word, one in (*recased, *exact)]
        entries += map(self._entry, sorted(words - self._shared.pieces.keys() - copied.keys()))
        return Trie(entries, self.segmenter, beside=self._shared)

    def _prompt(
        self, parts: Sequence[MR], own: Trie, mentions: Mapping[str, int], notes: Mapping[str, str]
    ) -> Prompt:
        """Reads `offer: name = Oak Inn | has wifi = no ; request: time`."""
        text, pieces, spans = self.segmenter.text, list[int](), []
        for act, items in parts:
            if pieces:
                pieces += self.segmenter.word(";", clings=True)
            if act:
                pieces += text(f"{in_words(act)}:" if items else in_words(act))
            bar: Pieces = ()
            for item in items:
                copied = own.pieces[placeholder(item)] if self.copying.is_copied(item) else ()
                if item.attribute == SUBJECT:
                    pieces += (*copied, *self.segmenter.word(":", clings=True))
                    continue
                pieces += bar
                label = self._label(item, None if copied else notes.get(item.attribute))
                value = copied or self._worded(item)
                span = (len(pieces), len(pieces) + len(label), len(pieces) + len(label + value))
                pieces += label + value
                bar = text("|")
                if copied:
                    spans += [(*span, copied)] * mentions[placeholder(item)]
                elif item.special is not None:
                    spans.append((*span, self._cue(item.attribute)))
        return Prompt(tuple(pieces), tuple(spans))

    def _label(self, item: Item, description: str | None) -> Pieces:
        label = self._name(item.attribute)
        if description is not None:
            label += f" ({description})"
        return self.segmenter.text(f"{label} =" if item.value else label)

    def _name(self, attribute: str) -> str:
        """Words that are run together are parted, if that takes no more pieces."""
        words = []
        for word in in_words(attribute).split():
            parted = " ".join(split_compound(word, self._lower_case))
            words.append(min(parted, word, key=lambda one: len(self.segmenter.text(one))))
        return " ".join(words)

    def _cue(self, attribute: str) -> Pieces:
        """What shows that a yes, a no or a bare attribute is said. By default its longest word."""
        longest = max(reversed(self._name(attribute).split()), key=len, default="")
        return self.segmenter.text(self.lexicon.cues.get(attribute, longest))

    def _worded(self, item: Item) -> Pieces:
        """A value that is not copied."""
        if not item.value:
            return ()
        if item.special:
            return self.segmenter.text(SPECIALS.get(item.special, item.special))
        is_code = item.attribute in self.copying.coded
        return self.segmenter.text(in_words(item.value) if is_code else item.value)
