"""Generation token by token, as sequence models do it: no content actions, and no alignments."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal, NamedTuple

import attrs
import numpy as np

from il_nlg.core import (
    Array,
    Batch,
    Decoder,
    Features,
    InputError,
    Instance,
    Ragged,
    Row,
    States,
    combine,
    label,
    stable_hash,
)
from il_nlg.plugins.nlg import Aligner, Pair
from il_nlg.plugins.systems.generation import Generation, layout

ACT, SLOT, SAID = range(3)
"""The roles of symbols. Stored models depend on these numbers."""


class OnePhrase(Aligner):
    """Makes each whole text a single phrase, for generation's expert and losses to follow."""

    def align(self, pairs: Sequence[Pair], seed: int) -> Sequence[Sequence[int]]:
        return [[0] * len(pair.words) for pair in pairs]


class Inventory(NamedTuple):
    """What each instance of a batch may say, and what it has to say."""

    legal: Ragged
    symbols: Ragged
    """Its act, and each slot with its turn: the second of two names is a symbol of its own."""
    placeholders: Array
    """Parallel to `symbols.values`: the word that says the symbol, or -1."""
    turns: Array


def _fixed(value: Any) -> Any:
    """Takes away one of generation's options that has no meaning here."""
    return attrs.field(default=value, init=False, repr=False)


@attrs.define(eq=False, slots=False)
class Tokenwise(Generation):
    """A sentence from an MR, one token at a time from the whole vocabulary."""

    parts: ClassVar[Mapping[str, str]] = {"expert": "reference", "loss": "bleu"}
    decoding_options: ClassVar[Sequence[str]] = ()

    order: Literal["plan-first", "alternate"] = _fixed("plan-first")
    dictionaries: Literal["aligned", "co-occurring"] = _fixed("aligned")
    shared_features: bool = _fixed(False)
    beam: int = _fixed(1)
    faithful: bool = _fixed(False)
    consensus: float = _fixed(0.0)
    fluency: float = _fixed(0.0)

    def learn(self, rows: Sequence[Row], aligner: Any, seed: int) -> Sequence[Instance]:
        return super().learn(rows, OnePhrase(), seed)

    def held_out(self, rows: Sequence[Row], aligner: Any) -> Sequence[Instance]:
        return super().held_out(rows, OnePhrase())

    def default_decoder(self) -> Mapping[str, Any]:
        return {"name": "rerank"}

    def with_decoder(self, decoder: Decoder) -> Generation:
        if "generation" in decoder.systems and "tokenwise" not in decoder.systems:
            raise InputError(f"{label(decoder)} checks phrases, which 'tokenwise' does not have")
        return super().with_decoder(decoder)

    def start(self, batch: Batch) -> Array:
        """Generation's states, with the plan already closed on one phrase, which holds it all."""
        data = super().start(batch)
        data[:, layout.PLANNED] = np.minimum(data[:, layout.SLOT_COUNT], 1)
        data[:, layout.CLOSED] = 1
        return np.pad(data, ((0, 0), (0, self._longest)))

    def actions(self, states: States) -> Ragged:
        full = states.data[states.rows, layout.LENGTH] >= self._longest
        return self._inventory(states).legal.take(np.where(full, -1, states.instances) + 1)

    def observe(self, states: States) -> Ragged:
        """The MR, and which of its verbatim values have been said."""
        inventory, words = self._inventory(states), self.tokens(states)
        places = inventory.symbols.positions(states.instances)
        symbols = inventory.symbols.take(states.instances)
        spoken = np.sort(words.owners * self.action_count + words.values)
        wanted = symbols.owners * self.action_count + inventory.placeholders[places]
        counts = np.searchsorted(spoken, wanted, "right") - np.searchsorted(spoken, wanted)
        said = (inventory.placeholders[places] >= 0) & (counts > inventory.turns[places])
        keys = np.insert(symbols.values, np.flatnonzero(said), combine(symbols.values[said], SAID))
        return Ragged(symbols.offsets + np.append(0, np.cumsum(said))[symbols.offsets], keys)

    def features(self, states: States) -> Features:
        """Each symbol with the last word, with the last two, and with the last three."""
        symbols, columns = self.observe(states), []
        keys = symbols.values
        for word in (layout.LAST_WORD, layout.SECOND_LAST_WORD, layout.THIRD_LAST_WORD):
            columns.append(keys := combine(keys, states.data[states.rows, word][symbols.owners]))
        return Features.of_states(Ragged(3 * symbols.offsets, np.stack(columns, 1).ravel()))

    def keys(self, states: States) -> Array:
        """The whole state, since its features look at every word said."""
        return states.data[states.rows] @ combine(np.arange(states.data.shape[1]), 1)

    def show_alignment(self, instance: Instance) -> str:
        return " ".join(instance.reference.words)

    @property
    def _longest(self) -> int:
        return max(self.codebook.caps.values())

    def _inventory(self, states: States) -> Inventory:
        def build() -> Inventory:
            book = self.codebook
            plain = [layout.END_PHRASE, *range(book.first_word, book.tables.first_placeholder)]
            # The first row of legal actions is for a text that has reached its greatest length.
            legal, symbols, words, turns = [plain[:1]], [], [], []
            for frame in (instance.input for instance in states.batch.instances):
                slots = frame.slots
                own = book.tables.placeholder[[book.slot[slot] for slot in slots]].tolist()
                turn = [slots[:place].count(slot) for place, slot in enumerate(slots)]
                named = [(SLOT, book.slot[slot], n) for slot, n in zip(slots, turn, strict=True)]
                legal.append(plain + sorted(set(own) - {-1}))
                symbols.append(list(map(stable_hash, [(ACT, book.act[frame.act]), *named])))
                words += [-1, *own]
                turns += [0, *turn]
            return Inventory(
                Ragged.of(legal), Ragged.of(symbols, np.int64), np.array(words), np.array(turns)
            )

        return states.batch.cached(Inventory, build)
