"""The generation system of Lampouras and Vlachos (2016)."""

import copy
from collections.abc import Collection, Mapping, Sequence
from typing import Any, ClassVar

import attrs
import cattrs.preconf.json

from il_nlg.core import (
    Decoder,
    InputError,
    Instance,
    Model,
    Output,
    Policy,
    Row,
    Saved,
    States,
    get_registry,
    stable_hash,
    unknown,
)
from il_nlg.plugins.checkers.counts.verdicts import Checker
from il_nlg.plugins.nlg.composition import joint
from il_nlg.plugins.nlg.delexicalise import sight_values
from il_nlg.plugins.nlg.mr.syntax import parse_mr
from il_nlg.plugins.nlg.mr.types import MR, SUBJECT, AnyMR, Item, Triples
from il_nlg.plugins.nlg.mr_system import MrSystem
from il_nlg.plugins.nlg.pins import Pins
from il_nlg.plugins.systems.generation.generation_options import GenerationOptions
from il_nlg.plugins.systems.generation.knowledge import Knowledge, TrainingRows, learn_knowledge
from il_nlg.plugins.systems.generation.machine.codebook import Codebook
from il_nlg.plugins.systems.generation.machine.machine import Machine
from il_nlg.plugins.systems.generation.machine.successors import (
    learn_successors,
    restore_successors,
)
from il_nlg.plugins.systems.generation.realiser import Realiser, joined

FORMAT_1_NAMES = {"grammar": "vocabulary", "surface": "orthography"}
CHECK = "check"
"""The key of the check among the saved values, and the start of its arrays' names."""


@attrs.define(eq=False, slots=False)
class Generation(Machine, MrSystem, GenerationOptions):
    """A sentence from an MR: content actions choose its attributes, and word actions say them."""

    parts: ClassVar[Mapping[str, str]] = {
        "expert": "reference",
        "loss": "harmonic",
        "aligner": "naive",
    }
    decoding_options: ClassVar[Sequence[str]] = ("beam", "consensus", "fluency")

    knowledge: Knowledge = attrs.field(init=False, repr=False)
    realiser: Realiser = attrs.field(init=False, repr=False)
    training_rows: TrainingRows = attrs.field(init=False, repr=False)
    checker: Checker | None = attrs.field(init=False, repr=False, default=None)
    _pins: Pins = attrs.field(init=False, repr=False)
    bound_decoder: Decoder | None = attrs.field(init=False, repr=False, default=None)
    _decoder_source: Sequence[Instance] | Saved = attrs.field(init=False, repr=False, default=())
    """What the default decoder is made from, if the system is used without a model's decoder."""

    def learn(self, rows: Sequence[Row], aligner: Any, seed: int) -> Sequence[Instance]:
        knowledge, self.training_rows, instances = learn_knowledge(self, rows, aligner, seed)
        self._adopt(knowledge)
        self.successors = learn_successors(instances, self.codebook)
        self._decoder_source = instances
        self.checker = Checker.learn(rows, knowledge.kinds, {}, seed) if self.checked else None
        return instances

    def save(self) -> Saved:
        converter = cattrs.preconf.json.make_converter(unstruct_collection_overrides={set: sorted})
        values, arrays = Saved({}, {}) if self.bound_decoder else self._own_decoder().save()
        if self.checker:
            own = self.checker.save()
            values = {**values, CHECK: own.values}
            arrays = {**arrays, **{f"{CHECK} {name}": one for name, one in own.arrays.items()}}
        return Saved(
            {**values, **converter.unstructure(self.knowledge)},
            {**arrays, **self.successors.arrays()},
        )

    def load(self, saved: Saved) -> None:
        values = {FORMAT_1_NAMES.get(name, name): value for name, value in saved.values.items()}
        self._adopt(cattrs.preconf.json.make_converter().structure(values, Knowledge))
        self.successors = restore_successors(saved.arrays, self.action_count)
        self._decoder_source, self.checker = saved, None
        if CHECK in values:
            names = (name for name in saved.arrays if name.startswith(f"{CHECK} "))
            arrays = {name.removeprefix(f"{CHECK} "): saved.arrays[name] for name in names}
            self.checker = Checker.load(Saved(values[CHECK], arrays), self.knowledge.kinds)

    def _adopt(self, knowledge: Knowledge) -> None:
        self.knowledge, self.codebook = knowledge, Codebook(knowledge.vocabulary)
        self.realiser = Realiser(knowledge.kinds, knowledge.vocabulary, knowledge.orthography)
        self._pins = Pins(knowledge.pins, knowledge.kinds, knowledge.orthography.english)
        self.bound_decoder = None

    def parse(self, line: str) -> AnyMR:
        return parse_mr(
            line, self.knowledge.vocabulary.dictionaries if hasattr(self, "knowledge") else ()
        )

    def check(self, input: AnyMR) -> None:
        if not isinstance(input, AnyMR):
            raise InputError(f"expected an MR or its text, not {type(input).__name__}")
        vocabulary = self.knowledge.vocabulary
        for part in self.knowledge.composition.parts(input):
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

    def _parts(self, input: AnyMR) -> list[MR | str]:
        """What to say, in order: MRs, or the sentences that are pinned for them."""
        if whole := self._pins.sentence(joint(input)):
            return [whole]
        return [self._pins.sentence(mr) or mr for mr in self.knowledge.composition.parts(input)]

    def divide(self, input: AnyMR) -> Sequence[MR]:
        return [part for part in self._parts(input) if isinstance(part, MR)]

    def assemble(self, input: AnyMR, parts: Sequence[list[Output]]) -> list[Output]:
        said = self._parts(input)
        if all(isinstance(part, MR) for part in said):
            return self._doubted(input, joined(parts))
        # Pinned wording is the user's own, so only the other parts are checked, one by one.
        rest = iter(parts)
        return joined(
            [
                self._doubted(part, next(rest))
                if isinstance(part, MR)
                else [Output(part, part, 0.0, ())]
                for part in said
            ]
        )

    def _doubted(self, input: AnyMR, outputs: list[Output]) -> list[Output]:
        # Only a model's system has a decoder. A learner's validation passes read no doubts.
        if not (self.checker and self.bound_decoder):
            return outputs
        return [self.checker.doubted(input, output) for output in outputs]

    def instance_for(self, input: MR) -> Instance:
        frame = self.realiser.request(input).frame
        return Instance(frame, key=stable_hash(frame))

    def written(self, inputs: Sequence[MR], states: States) -> list[Output]:
        both = zip(map(self.realiser.request, inputs), self.outputs(states), strict=True)
        return [self.realiser.sentence(request, words, 0.0, None) for request, words in both]

    def default_decoder(self) -> Mapping[str, Any]:
        if type(self).decode is not Generation.decode or type(self).write is not Generation.write:
            return {}
        return self._beam() if self.faithful or self.beam > 1 else {"name": "greedy"}

    def _beam(self) -> dict[str, Any]:
        weights = {"consensus": self.consensus, "fluency": self.fluency}
        return {"name": "faithful", "width": self.beam, "rules": self.faithful, **weights}

    def _own_decoder(self) -> Decoder:
        options = self._beam()
        decoder = _built_in(options.pop("name"))(**options)
        restores = isinstance(self._decoder_source, Saved)
        (decoder.load if restores else decoder.learn)(self, self._decoder_source)
        return decoder

    def with_decoder(self, decoder: Decoder) -> "Generation":
        system = copy.copy(self)
        system.bound_decoder = decoder
        return system

    def decode(self, policy: Policy, inputs: Sequence[AnyMR]) -> list[str]:
        return [sentences[0].text for sentences in self.write(policy, inputs)]

    def write(self, policy: Policy, mrs: Sequence[AnyMR], count: int = 1) -> list[list[Output]]:
        """Up to `count` different sentences for each MR, best first, with any doubts."""
        decoder = self.bound_decoder
        # A greedy decoder has no variants to give, so a plain beam finds them.
        if not decoder or (count > 1 and type(decoder) is _built_in("greedy")):
            decoder = self._own_decoder()
        return Model(Generation.with_decoder(self, decoder), policy, {}).write(mrs, count)

    def pin(self, mr: AnyMR, sentence: str, fixed: Collection[str] = ()) -> None:
        self._pins.add(joint(mr), sentence, fixed)

    def unpin(self, mr: AnyMR, fixed: Collection[str] = ()) -> None:
        self._pins.remove(joint(mr), fixed)

    def attributes(self) -> set[str]:
        return set(self.describe())

    def describe(self) -> dict[str, dict[str, str]]:
        """The kind of each attribute's values; of the verbatim ones, only the commonest."""
        kinds: dict[str, dict[str, str]] = {}
        special = {
            "yes": "yes/no",
            "no": "yes/no",
            "dont_care": "dont_care",
            "none": "unknown",
            "": "empty",
        }
        for slot in (slot for slot in self.knowledge.vocabulary.slots if slot.attribute):
            listed = slot.attribute in self.knowledge.kinds.lists
            values = (
                self.knowledge.values.get(slot.attribute, ()) if slot.verbatim else [slot.value]
            )
            kind = "verbatim" if slot.verbatim else special.get(slot.value, "constant")
            kinds.setdefault(slot.attribute, {}).update(
                dict.fromkeys(values, f"list of {kind}" if listed else kind)
            )
        return kinds

    def lacking(self, row: Row) -> list[Item]:
        """The verbatim values that the row's text does not have."""
        kinds = self.knowledge.kinds
        sighted_row = sight_values(attrs.evolve(row, input=joint(row.input)), kinds)
        sighted = zip(sighted_row.items, sighted_row.sightings, strict=True)
        return [item for item, seen in sighted if kinds.slot(item).verbatim and not seen.places]

    def show_alignment(self, instance: Instance) -> str:
        return " ".join(
            f"[{slot}: {' '.join(words)}]" for slot, words in instance.reference.phrases
        )


def _built_in(decoder: str) -> Any:
    registry = get_registry()
    return registry.find("decoder", registry.name_for("il-nlg", "decoder", decoder)).load()
