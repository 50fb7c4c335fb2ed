"""The generation system of Lampouras and Vlachos (2016)."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import attrs
import cattrs.preconf.json

from il_nlg.core import (
    Decoder,
    InputError,
    Instance,
    Output,
    Row,
    Saved,
    States,
    stable_hash,
    unknown,
)
from il_nlg.plugins.legacy.decoding_without_model import DecodingWithoutModel
from il_nlg.plugins.nlg.approved.pins import Pins
from il_nlg.plugins.nlg.delexicalise import match_values
from il_nlg.plugins.nlg.mr.syntax import parse_mr
from il_nlg.plugins.nlg.mr.types import (
    DONT_CARE,
    MR,
    NO,
    SUBJECT,
    UNKNOWN,
    YES,
    AnyMR,
    Item,
    Triples,
)
from il_nlg.plugins.nlg.mr_system import MrSystem
from il_nlg.plugins.nlg.shapes import joint
from il_nlg.plugins.systems.generation.generation_options import GenerationOptions
from il_nlg.plugins.systems.generation.knowledge import (
    Knowledge,
    TrainingRows,
    instance_for,
    learn_knowledge,
)
from il_nlg.plugins.systems.generation.machine.codebook import Codebook
from il_nlg.plugins.systems.generation.machine.machine import Machine
from il_nlg.plugins.systems.generation.machine.successors import (
    learn_successors,
    restore_successors,
)
from il_nlg.plugins.systems.generation.realiser import Realiser

SPECIAL_KINDS = {
    YES: "yes/no",
    NO: "yes/no",
    DONT_CARE: "dont_care",
    UNKNOWN: "unknown",
    "": "empty",
}
"""What `describe` calls the values that are never said as themselves."""


@attrs.define(eq=False, slots=False)
class Generation(DecodingWithoutModel, Machine, MrSystem, GenerationOptions):
    """A sentence from an MR: content actions choose its attributes, and word actions say them."""

    parts: ClassVar[Mapping[str, str]] = {
        "expert": "reference",
        "loss": "harmonic",
        "aligner": "naive",
    }
    decoding_options: ClassVar[Sequence[str]] = ("beam", "consensus", "fluency")
    neutral_options = ("merge", "checked")

    knowledge: Knowledge = attrs.field(init=False, repr=False)
    realiser: Realiser = attrs.field(init=False, repr=False)
    training_rows: TrainingRows = attrs.field(init=False, repr=False)
    bound_decoder: Decoder | None = attrs.field(init=False, repr=False, default=None)

    def learn(self, rows: Sequence[Row], aligner: Any, seed: int) -> Sequence[Instance]:
        knowledge, self.training_rows, instances = learn_knowledge(self, rows, aligner, seed)
        self._adopt(knowledge)
        self.successors = learn_successors(instances, self.codebook)
        self._decoder_source = instances
        return instances

    def held_out(self, rows: Sequence[Row], aligner: Any) -> Sequence[Instance]:
        single = (row for row in rows if isinstance(row.input, MR))
        instances = (instance_for(self.knowledge, row, aligner) for row in single)
        return [
            instance
            for instance in instances
            if instance.input.act in self.codebook.act
            and self.codebook.slot.keys() >= set(instance.input.slots)
        ]

    def action_names(self) -> Sequence[str]:
        return self.codebook.actions

    def save(self) -> Saved:
        converter = cattrs.preconf.json.make_converter(unstruct_collection_overrides={set: sorted})
        values, arrays = self._saved_decoder()
        return Saved(
            {**values, **converter.unstructure(self.knowledge), **self.saved_wording()},
            {**arrays, **self.successors.arrays()},
        )

    def load(self, saved: Saved) -> None:
        self._adopt(cattrs.preconf.json.make_converter().structure(saved.values, Knowledge))
        self.successors = restore_successors(saved.arrays, self.action_count)
        self._decoder_source = saved
        self.load_wording(saved.values)

    def _adopt(self, knowledge: Knowledge) -> None:
        self.knowledge, self.codebook = knowledge, Codebook(knowledge.vocabulary)
        self.realiser = Realiser(knowledge.kinds, knowledge.vocabulary, knowledge.orthography)
        self.pins = Pins(knowledge.pins, knowledge.kinds, knowledge.orthography.english)
        self.bound_decoder = None

    def parse(self, line: str) -> AnyMR:
        return parse_mr(
            line, self.knowledge.vocabulary.dictionaries if hasattr(self, "knowledge") else ()
        )

    def check(self, input: AnyMR) -> None:
        if not isinstance(input, AnyMR):
            raise InputError(f"expected an MR or its text, not {type(input).__name__}")
        vocabulary = self.knowledge.vocabulary
        for part in self.divide(input):
            if isinstance(input, Triples):
                self._check_attributes(part)
                continue
            if not part.act and "" not in self.codebook.act:
                known = ", ".join(vocabulary.acts[:12])
                raise InputError(f"the MR has no act; the model knows {known}")
            if part.act not in self.codebook.act:
                raise InputError(unknown("act", part.act, vocabulary.acts))
            self._check_attributes(part)
            if not self.knowledge.kinds.items(part) and ("", part.act) not in self.codebook.slot:
                raise InputError(f"training never had the act {part.act!r} without attributes")

    def _check_attributes(self, mr: MR) -> None:
        known = self.knowledge.vocabulary.dictionaries
        for attribute in (item.attribute for item in mr.items if item.attribute not in known):
            problem = unknown("attribute", attribute, filter(None, known))
            raise InputError("training had no triples" if attribute == SUBJECT else problem)

    def policy_parts(self, input: AnyMR) -> Sequence[MR]:
        return self.knowledge.composition.parts(input)

    def policy_outputs(self, input: AnyMR, parts: Sequence[list[Output]]) -> list[Output]:
        return self.knowledge.composition.join(input, parts, self.knowledge.orthography)

    def acts_in_order(self, input: AnyMR) -> Sequence[MR]:
        parts = self.policy_parts(input)
        return parts if parts[1:] else super().acts_in_order(input)

    def instance_for(self, input: MR) -> Instance:
        frame = self.realiser.request(input).frame
        return Instance(frame, key=stable_hash(frame))

    def written(self, inputs: Sequence[MR], states: States) -> list[Output]:
        both = zip(map(self.realiser.request, inputs), self.outputs(states), strict=True)
        return [self.realiser.sentence(request, words, 0.0, None) for request, words in both]

    def default_decoder(self) -> Mapping[str, Any]:
        if self._overrides_decoding():
            return {}
        return self._beam() if self.faithful or self.beam > 1 else {"name": "greedy"}

    def _beam(self) -> dict[str, Any]:
        weights = {"consensus": self.consensus, "fluency": self.fluency}
        return {"name": "faithful", "width": self.beam, "rules": self.faithful, **weights}

    def default_checker(self) -> str:
        return "counts" if self.checked else "none"

    def with_decoder(self, decoder: Decoder) -> "Generation":
        system = copy.copy(self)
        system.bound_decoder = decoder
        return system

    def attributes(self) -> set[str]:
        return set(self.describe())

    def describe(self) -> dict[str, dict[str, str]]:
        """The kind of each attribute's values; of the verbatim ones, only the commonest."""
        kinds: dict[str, dict[str, str]] = {}
        for slot in (slot for slot in self.knowledge.vocabulary.slots if slot.attribute):
            if slot.verbatim:
                kind, values = "verbatim", self.knowledge.values.get(slot.attribute, [])
            else:
                kind, values = SPECIAL_KINDS.get(slot.value, "constant"), [slot.value]
            if slot.attribute in self.knowledge.kinds.lists:
                kind = f"list of {kind}"
            kinds.setdefault(slot.attribute, {}).update(dict.fromkeys(values, kind))
        return kinds

    def lacking(self, row: Row) -> list[Item]:
        """The verbatim values that the row's text does not have."""
        kinds = self.knowledge.kinds
        matched = match_values(attrs.evolve(row, input=joint(row.input, numbered=True)), kinds)
        both = zip(matched.items, matched.matches, strict=True)
        return [item for item, match in both if kinds.slot(item).verbatim and not match.places]

    def show_alignment(self, instance: Instance) -> str:
        return " ".join(
            f"[{slot}: {' '.join(words)}]" for slot, words in instance.reference.phrases
        )
