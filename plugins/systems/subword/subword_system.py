"""Generation in a pretrained model's own pieces, with values that can only be copied whole."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, ClassVar

import attrs
import cattrs
import numpy as np

from il_nlg.core import (
    Array,
    Batch,
    InputError,
    Instance,
    Output,
    Ragged,
    Row,
    Saved,
    States,
    label,
    option,
    stable_hash,
    warn,
)
from il_nlg.plugins.nlg import AnyMR, Copying, Draft, MrSystem, is_placeholder, parse_mr, parts_of
from il_nlg.plugins.systems.subword.briefs import Brief, Briefing, Place, Prompt
from il_nlg.plugins.systems.subword.lessons import Wordings, lessons
from il_nlg.plugins.systems.subword.lexicon import Lexicon
from il_nlg.plugins.systems.subword.pieces import Speller
from il_nlg.plugins.systems.subword.recombining import recombined

LONGEST_PROMPT = 500
"""In pieces. Common models were pretrained on 512."""
FOREIGN_SHARE = 0.05
"""With more words that the tokenizer can't spell, the model is probably for another language."""


@attrs.define(eq=False, slots=False)
class Subword(MrSystem):
    """A text from any MR, in the pieces of a pretrained model's tokenizer."""

    parts: ClassVar[Mapping[str, str]] = {"expert": "pieces", "loss": "check"}

    placeholders: tuple[str, ...] = option((), "Attributes whose values are always said verbatim")
    constants: tuple[str, ...] = option((), "Attributes whose values' wording is always learned")
    mrs: tuple[str, ...] = option((), "MRs without texts, for a loss that needs no reference")
    recombined: int = option(2000, "Without those, make so many from the training MRs", minimum=0)

    _briefing: Briefing = attrs.field(init=False, repr=False)
    _known: dict[str, list[str]] = attrs.field(init=False, repr=False)
    """The `act` and `attribute` names that training had."""
    _given: tuple[str, Mapping[str, str]] = attrs.field(init=False, repr=False)

    def meet(self, learner: Any, descriptions: Mapping[str, str]) -> None:
        if (tokenizer := learner.tokenizer()) is None:
            raise InputError(f"system 'subword' needs a tokenizer, which {label(learner)} lacks")
        self._given = tokenizer, descriptions

    def learn(self, rows: Sequence[Row], aligner: Any, seed: int) -> Sequence[Instance]:
        definition, descriptions = self._given
        copying, drafts = Copying.learn(rows, self.placeholders, self.constants)
        speller = Speller(definition)
        self._briefing = Briefing(copying, Lexicon.learn(drafts), speller, dict(descriptions))
        parts = [part for draft in drafts for part in draft.parts]
        self._known = {
            "act": sorted({part.act for part in parts}),
            "attribute": sorted({item.attribute for part in parts for item in part.items}),
        }
        _warn_of_foreign_words(drafts, speller)
        taught = lessons(rows, drafts, self._briefing, LONGEST_PROMPT)
        return [*taught, *self._textless([row.input for row in rows], seed)]

    def _textless(self, inputs: Sequence[AnyMR], seed: int) -> Iterator[Instance]:
        own = []
        for number, line in enumerate(self.mrs, 1):
            try:
                self.check(mr := self.parse(line))
            except InputError as error:
                raise InputError(f"system.mrs, number {number}: {error}") from None
            own.append(mr)
        wanted = min(self.recombined, len(inputs))
        # A few MRs of the user's are repeated, so that they get as much of an epoch.
        for number, mr in enumerate(
            own * (wanted // len(own) or 1) if own else recombined(inputs, wanted, seed)
        ):
            if len((brief := self._brief(mr)).prompt.pieces) <= LONGEST_PROMPT:
                yield Instance(
                    brief, Wordings((), ((),)), stable_hash(number), textless=True, source=mr
                )

    def save(self) -> Saved:
        briefing = self._briefing
        values = {
            "copying": briefing.copying.save(),
            "lexicon": attrs.asdict(briefing.lexicon),
            "descriptions": briefing.descriptions,
            "known": self._known,
        }
        tokenizer = np.frombuffer(briefing.speller.definition.encode(), np.uint8)
        return Saved(values, {"tokenizer": tokenizer})

    def load(self, saved: Saved) -> None:
        values, arrays = saved
        copying = Copying.load(values["copying"])
        self._briefing = Briefing(
            copying,
            cattrs.structure(values["lexicon"], Lexicon),
            Speller(arrays["tokenizer"].tobytes().decode()),
            cattrs.structure(values["descriptions"], dict[str, str]),
        )
        self._known = {kind: list(map(str, values["known"][kind])) for kind in ("act", "attribute")}

    @property
    def action_count(self) -> int:
        """The tokenizer's pieces, and last the end of the text."""
        return self._briefing.speller.size + 1

    def start(self, batch: Batch) -> Array:
        return _objects([Place()] * len(batch.instances))

    def places(self, states: States) -> list[tuple[Brief, Place]]:
        briefs = [instance.input for instance in states.batch.instances]
        both = zip(states.instances.tolist(), states.data[states.rows], strict=True)
        return [(briefs[instance], place) for instance, place in both]

    def actions(self, states: States) -> Ragged:
        legal = [brief.legal(place) for brief, place in self.places(states)]
        return Ragged.sized(list(map(len, legal)), np.concatenate([np.empty(0, np.int32), *legal]))

    def advance(self, states: States, actions: Array) -> None:
        both = zip(self.places(states), actions.tolist(), strict=True)
        states.data[states.rows] = _objects([b.after(place, action) for (b, place), action in both])

    def finished(self, states: States) -> Array:
        return np.array([place.done for place in states.data[states.rows]], np.bool_)

    def observe(self, states: States) -> Ragged:
        """The pieces of the prompt."""
        return Ragged.of([brief.prompt.pieces for brief, _ in self.places(states)], np.int64)

    def keys(self, states: States) -> Array:
        """All that a state has besides its input and history, which is nothing."""
        return np.zeros(len(states), np.int64)

    def outputs(self, states: States) -> list[tuple[str, ...]]:
        return [place.words for place in states.data[states.rows]]

    def references(self, instance: Instance) -> Sequence[tuple[str, ...]]:
        own, pool = instance.reference
        return [own, *(words for words in pool if words != own)]

    def numbers(self, words: Sequence[str]) -> list[int]:
        """A number for each word, whatever its case, for the losses that count n-grams."""
        return [stable_hash(word.lower()) % 2**31 for word in words]

    def tokens(self, states: States) -> Ragged:
        return Ragged.of(list(map(self.numbers, self.outputs(states))))

    def text(self, words: Sequence[str]) -> str:
        return self._briefing.copying.write(words)[0]

    def parse(self, line: str) -> AnyMR:
        return parse_mr(line, self._known["attribute"] if hasattr(self, "_known") else ())

    def check(self, input: AnyMR) -> None:
        if not isinstance(input, AnyMR):
            raise InputError(f"expected an MR or its text, not {type(input).__name__}")
        if (size := len(self._brief(input).prompt.pieces)) > LONGEST_PROMPT:
            raise InputError(f"the MR has {size} pieces, and the model reads {LONGEST_PROMPT}")

    def divide(self, input: AnyMR) -> Sequence[AnyMR]:
        return [] if self._briefing.copying.pinned_for(input) else [input]

    def assemble(self, input: AnyMR, parts: Sequence[list[Output]]) -> list[Output]:
        if pinned := self._briefing.copying.pinned_for(input):
            return [Output(pinned, pinned, 0.0, ())]
        unseen = [
            f"training never had the {kind} {name!r}, so it is worded from its name"
            for kind, name in self._unseen(input)
        ]
        return [one._replace(doubts=(*unseen, *one.doubts)) for one in parts[0]]

    def has_approved_wording(self, input: AnyMR) -> bool:
        return bool(self._briefing.copying.pinned_for(input))

    def instance_for(self, input: AnyMR) -> Instance:
        brief = self._brief(input)
        if len(brief.prompt.pieces) > LONGEST_PROMPT:
            prompt = Prompt(brief.prompt.pieces[:LONGEST_PROMPT])
            brief = attrs.evolve(brief, prompt=prompt, longest=LONGEST_PROMPT)
        return Instance(brief, key=stable_hash(input))

    def written(self, inputs: Sequence[AnyMR], states: States) -> list[Output]:
        write = self._briefing.copying.write
        return [Output(*write(words), 0.0, ()) for words in self.outputs(states)]

    def default_decoder(self) -> Mapping[str, Any]:
        return {"name": "checked"}

    def default_checker(self) -> str:
        return "counts"

    def attributes(self) -> set[str]:
        return set(self._known["attribute"])

    def pin(self, mr: AnyMR, sentence: str, fixed: Collection[str] = ()) -> None:
        self._briefing.copying.pin(mr, sentence, fixed)

    def unpin(self, mr: AnyMR, fixed: Collection[str] = ()) -> None:
        self._briefing.copying.unpin(mr, fixed)

    def _brief(self, input: AnyMR) -> Brief:
        described = [name for kind, name in self._unseen(input) if kind == "attribute"]
        return self._briefing.brief(input, self._briefing.copying.parts(input), described)

    def _unseen(self, input: AnyMR) -> list[tuple[str, str]]:
        names = [("act", part.act) for part in parts_of(input) if part.act]
        names += [("attribute", item.attribute) for part in parts_of(input) for item in part.items]
        return [
            (kind, name) for kind, name in dict.fromkeys(names) if name not in self._known[kind]
        ]


def _objects(places: Sequence[Place]) -> Array:
    return np.fromiter(places, object, len(places))


def _warn_of_foreign_words(drafts: Sequence[Draft], speller: Speller) -> None:
    words = Counter(word for draft in drafts for word in draft.words if not is_placeholder(word))
    foreign = sum(count for word, count in words.items() if not speller.knows(word))
    if (share := foreign / max(words.total(), 1)) > FOREIGN_SHARE:
        warn(
            f"the tokenizer can't spell {share:.0%} of the training words; "
            "set learner.model to a model for their language"
        )
