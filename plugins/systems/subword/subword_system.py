"""Generation in a pretrained model's own pieces, with values that can only be copied whole."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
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
from il_nlg.plugins.nlg import (
    Acts,
    AnyMR,
    Copying,
    Draft,
    MrSystem,
    Triples,
    is_placeholder,
    parse_mr,
    parts_of,
)
from il_nlg.plugins.systems.subword.briefs import Brief, Place, Prompt
from il_nlg.plugins.systems.subword.instances import References, training_instances
from il_nlg.plugins.systems.subword.lexicon import Lexicon
from il_nlg.plugins.systems.subword.pieces import Segmenter
from il_nlg.plugins.systems.subword.prompting import LONGEST_PROMPT, Prompter
from il_nlg.plugins.systems.subword.recombining import recombined

FOREIGN_SHARE = 0.05
"""With more words that the tokenizer can't spell, the model is probably for another language."""


@attrs.define(eq=False, slots=False)
class Subword(MrSystem):
    """A text from any MR, in the pieces of a pretrained model's tokenizer."""

    parts: ClassVar[Mapping[str, str]] = {"expert": "pieces", "loss": "check"}
    textless_options = ("mrs", "recombined")

    placeholders: tuple[str, ...] = option((), "Attributes whose values are always said verbatim")
    constants: tuple[str, ...] = option((), "Attributes whose values' wording is always learned")
    mrs: tuple[str, ...] = option((), "MRs without texts, for a loss that needs no reference")
    recombined: int = option(2000, "Without those, make so many from the training MRs", minimum=0)

    _prompter: Prompter = attrs.field(init=False, repr=False)
    _known: dict[str, list[str]] = attrs.field(init=False, repr=False)
    """The `act` and `attribute` names that training had."""
    _most_at_once: int | None = attrs.field(init=False, repr=False)
    """The most acts or triples that a training input had. None for no limit."""
    _tokenizer: str = attrs.field(init=False, repr=False)
    _descriptions: Mapping[str, str] = attrs.field(init=False, repr=False)

    def idle_options(self) -> dict[str, str]:
        return {"recombined": "system.mrs is given"} if self.mrs else {}

    def meet(self, learner: Any, descriptions: Mapping[str, str]) -> None:
        if (tokenizer := learner.tokenizer()) is None:
            raise InputError(f"system 'subword' needs a tokenizer, which {label(learner)} lacks")
        self._tokenizer, self._descriptions = tokenizer, dict(descriptions)

    def learn(self, rows: Sequence[Row], aligner: Any, seed: int) -> Sequence[Instance]:
        copying, drafts = Copying.learn(rows, self.placeholders, self.constants)
        lexicon = Lexicon.learn(drafts, copying)
        segmenter = Segmenter(self._tokenizer, stand_ins=True)
        self._prompter = Prompter(copying, lexicon, segmenter, self._descriptions)
        self.pins = copying.pins
        _warn_of_foreign_words(drafts, segmenter)
        taught = training_instances(rows, drafts, self._prompter)
        parts = [part for instance in taught for part in parts_of(instance.source)]
        self._known = {
            "act": sorted({part.act for part in parts}),
            "attribute": sorted({item.attribute for part in parts for item in part.items}),
        }
        self._most_at_once = max(len(_members(instance.source)) for instance in taught)
        return [*taught, *self._textless([row.input for row in rows], seed)]

    def _textless(self, inputs: Sequence[AnyMR], seed: int) -> Iterator[Instance]:
        wanted = min(self.recombined, len(inputs))
        if own := list(self._own_mrs()):
            # A few MRs of the user's are repeated, so that they get as much of an epoch.
            mrs = own * max(wanted // len(own), 1)
        else:
            mrs = recombined(inputs, wanted, seed)
        no_references = References((), ((),))
        for number, mr in enumerate(mrs):
            if len((brief := self._brief(mr)).prompt.pieces) <= LONGEST_PROMPT:
                yield Instance(brief, no_references, stable_hash(number), textless=True, source=mr)

    def _own_mrs(self) -> Iterator[AnyMR]:
        for number, line in enumerate(self.mrs, 1):
            try:
                self.check(mr := self.parse(line))
            except InputError as error:
                raise InputError(f"system.mrs, number {number}: {error}") from None
            yield from self.policy_parts(mr)

    def save(self) -> Saved:
        prompter = self._prompter
        values = {
            "copying": prompter.copying.save(),
            "lexicon": attrs.asdict(prompter.lexicon),
            "descriptions": prompter.descriptions,
            "stand_ins": prompter.segmenter.stand_ins,
            "known": self._known,
            "most_at_once": self._most_at_once,
            **self.saved_wording(),
        }
        tokenizer = np.frombuffer(prompter.segmenter.definition.encode(), np.uint8)
        return Saved(values, {"tokenizer": tokenizer})

    def load(self, saved: Saved) -> None:
        values, arrays = saved
        self._prompter = Prompter(
            Copying.load(values["copying"]),
            cattrs.structure(values["lexicon"], Lexicon),
            Segmenter(arrays["tokenizer"].tobytes().decode(), bool(values["stand_ins"])),
            cattrs.structure(values["descriptions"], dict[str, str]),
        )
        self._known = {kind: list(map(str, values["known"][kind])) for kind in ("act", "attribute")}
        self.pins = self._prompter.copying.pins
        self.load_wording(values)
        self._most_at_once = most = values["most_at_once"]
        if most is not None and not (isinstance(most, int) and most > 0):
            raise ValueError("most_at_once must be a positive whole number")

    @property
    def action_count(self) -> int:
        """The tokenizer's pieces, and last the end of the text."""
        return self._prompter.segmenter.size + 1

    def action_names(self) -> Sequence[Any]:
        return (self._prompter.segmenter.definition,)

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
        return self._prompter.copying.write(words)[0]

    def parse(self, line: str) -> AnyMR:
        return parse_mr(line, self._known["attribute"] if hasattr(self, "_known") else ())

    def check(self, input: AnyMR) -> None:
        if not isinstance(input, AnyMR):
            raise InputError(f"expected an MR or its text, not {type(input).__name__}")
        size = max((len(self._brief(run).prompt.pieces) for run in self.divide(input)), default=0)
        if size > LONGEST_PROMPT:
            raise InputError(f"the MR has {size} pieces, and the model reads {LONGEST_PROMPT}")

    def policy_parts(self, input: AnyMR) -> Sequence[AnyMR]:
        """Parts no larger than training's inputs. More at once go wrong, and take far longer."""
        members, size = _members(input), self._most_at_once
        if size is None or len(members) <= size:
            return [input]
        runs = [members[first : first + size] for first in range(0, len(members), size)]
        if isinstance(input, Triples):
            return list(map(Triples, runs))
        return [Acts(run) if len(run) > 1 else run[0] for run in runs]

    def policy_outputs(self, input: AnyMR, parts: Sequence[list[Output]]) -> list[Output]:
        unseen = [
            f"training never had the {kind} {name!r}, so it is worded from its name"
            for kind, name in self._unseen(input)
        ]
        outputs = super().policy_outputs(input, parts)
        return [one._replace(doubts=(*unseen, *one.doubts)) for one in outputs]

    def instance_for(self, input: AnyMR) -> Instance:
        brief = self._brief(input)
        if len(brief.prompt.pieces) > LONGEST_PROMPT:
            prompt = Prompt(brief.prompt.pieces[:LONGEST_PROMPT])
            brief = attrs.evolve(brief, prompt=prompt, longest=LONGEST_PROMPT)
        return Instance(brief, key=stable_hash(input))

    def written(self, inputs: Sequence[AnyMR], states: States) -> list[Output]:
        write = self._prompter.copying.write
        return [Output(*write(words), 0.0, ()) for words in self.outputs(states)]

    def default_decoder(self) -> Mapping[str, Any]:
        return {"name": "checked"}

    def default_checker(self) -> str:
        return "counts"

    def attributes(self) -> set[str]:
        return set(self._known["attribute"])

    def _brief(self, input: AnyMR) -> Brief:
        described = [name for kind, name in self._unseen(input) if kind == "attribute"]
        return self._prompter.brief(input, self._prompter.copying.parts(input), described)

    def _unseen(self, input: AnyMR) -> list[tuple[str, str]]:
        names = [("act", part.act) for part in parts_of(input) if part.act]
        names += [("attribute", item.attribute) for part in parts_of(input) for item in part.items]
        return [
            (kind, name) for kind, name in dict.fromkeys(names) if name not in self._known[kind]
        ]


def _members(input: AnyMR) -> tuple[Any, ...]:
    """Its acts, or its triples with those of one subject together."""
    if not isinstance(input, Triples):
        return parts_of(input)
    subjects = [triple.subject for triple in input.triples]
    return tuple(sorted(input.triples, key=lambda triple: subjects.index(triple.subject)))


def _objects(places: Sequence[Place]) -> Array:
    return np.fromiter(places, object, len(places))


def _warn_of_foreign_words(drafts: Sequence[Draft], segmenter: Segmenter) -> None:
    words = Counter(word for draft in drafts for word in draft.words if not is_placeholder(word))
    foreign = sum(count for word, count in words.items() if not segmenter.knows(word))
    if (share := foreign / max(words.total(), 1)) > FOREIGN_SHARE:
        warn(
            f"the tokenizer can't spell {share:.0%} of the training words; "
            "set learner.model to a model for their language"
        )
