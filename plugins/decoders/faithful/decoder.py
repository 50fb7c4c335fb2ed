"""From MRs to sentences: a strict search first, and laxer ones for what it leaves."""

from collections import Counter
from collections.abc import Sequence
from typing import ClassVar, Literal

import attrs
import cattrs.preconf.json
import numpy as np
from rapidfuzz.distance import Indel

from il_nlg.core import (
    Array,
    Batch,
    Decoder,
    Instance,
    Output,
    Policy,
    Saved,
    States,
    begin,
    finish,
    option,
    stable_hash,
)
from il_nlg.plugins.decoders.faithful.act_profiles import ActProfile, learn_profiles
from il_nlg.plugins.decoders.faithful.consensus import TrainingTexts
from il_nlg.plugins.decoders.faithful.evidence import Evidence, learn_evidence
from il_nlg.plugins.decoders.faithful.frame_search import Candidate, FrameSearch
from il_nlg.plugins.decoders.faithful.ngram_penalty import NgramPenalty
from il_nlg.plugins.decoders.faithful.rule_tables import compile_rules
from il_nlg.plugins.decoders.faithful.sentence_checks import SentenceChecks
from il_nlg.plugins.decoders.faithful.tuning import Tuning
from il_nlg.plugins.decoders.faithful.word_rules import WordRules, learn_word_rules
from il_nlg.plugins.nlg import MR, Frame
from il_nlg.plugins.systems.generation import Generation, Request

Safeguard = Literal[
    # Rules that bar an action.
    "order",
    "evidence",
    "continuations",
    "claims",
    "hedges",
    "endings",
    "loops",
    # A check that rejects a sentence.
    "fragments",
    # Fallbacks.
    "wider-beam",
    "give-up-items",
]
Retired = Literal["owners", "repeated-values", "punctuation", "unknown-values", "suffixes"]
"""Rules that did not pay, and are gone. Settings may still switch them off."""


@attrs.frozen
class Learned:
    """What a model file holds of the decoder, besides the training texts."""

    evidence: list[Evidence] = attrs.field(factory=list)
    """By slot, in the codebook's order."""
    word_rules: WordRules = attrs.field(factory=WordRules)
    habits: dict[str, ActProfile] = attrs.field(factory=dict)
    """By act."""
    tuning: Tuning = attrs.field(factory=Tuning)


@attrs.define(eq=False)
class Faithful(Decoder):
    """A beam that completes only sentences that say the MR, and owns up to what it can't check."""

    systems: ClassVar[Sequence[str]] = ("generation",)

    width: int = option(20, "The beam's width", minimum=1, maximum=200)
    rules: bool = option(True, "Complete only sentences that say the MR, with no loop or loose end")
    consensus: float = option(
        2.0, "The weight of agreement with similar MRs' training texts", minimum=0, maximum=100
    )
    fluency: float = option(
        0.5, "The weight of a penalty on words that seldom follow", minimum=0, maximum=100
    )
    sharpness: float = option(
        8.0, "Multiplies a learner's margins, to make logits of them", minimum=0, maximum=1000
    )
    without: tuple[Literal[Safeguard, Retired], ...] = option(
        (), "Rules and fallbacks to switch off, for ablations"
    )

    _learned: Learned = attrs.field(init=False, repr=False)
    _checks: SentenceChecks | None = attrs.field(init=False, repr=False)
    _search: FrameSearch = attrs.field(init=False, repr=False)

    def learn(self, system: Generation, instances: Sequence[Instance]) -> None:
        learned = Learned(tuning=Tuning())
        if self.rules:
            rows = system.training_rows
            word_rules = learn_word_rules(rows.pairs)
            found = learn_evidence(rows, word_rules.marks_unknown)
            evidence = [found.get(slot, Evidence()) for slot in system.codebook.slot]
            learned = Learned(evidence, word_rules, learn_profiles(rows), Tuning())
        kept = instances if self.consensus or self.fluency else ()
        self._adopt(system, learned, TrainingTexts.gather(kept, system.codebook))

    def save(self) -> Saved:
        converter = cattrs.preconf.json.make_converter(unstruct_collection_overrides={set: sorted})
        return Saved(converter.unstructure(self._learned), self._search.texts.arrays())

    def load(self, system: Generation, saved: Saved) -> None:
        learned = cattrs.preconf.json.make_converter().structure(saved.values, Learned)
        book = system.codebook
        needed = self.consensus or self.fluency
        texts = (
            TrainingTexts.restore(saved.arrays, book) if needed else TrainingTexts.gather((), book)
        )
        self._adopt(system, learned, texts)

    def _adopt(self, system: Generation, learned: Learned, texts: TrainingTexts) -> None:
        if (self.consensus or self.fluency) and not len(texts.words.values):
            raise ValueError("the training texts have no words")
        book, tuning = system.codebook, learned.tuning
        evidence = learned.evidence if self.rules else [Evidence()] * len(book.slot)
        by_slot = dict(zip(book.slot, evidence, strict=True))
        rules = compile_rules(evidence, learned.word_rules, book, self.without)
        penalty = None
        if self.fluency:
            sizes = len(book.actions), book.tables.first_placeholder
            penalty = NgramPenalty(texts.words, *sizes, self.fluency, tuning)
        self._learned, self._checks = learned, None
        if self.rules:
            fragments = "fragments" not in self.without
            self._checks = SentenceChecks(by_slot, learned.word_rules, learned.habits, fragments)
        self._search = FrameSearch(
            width=self.width,
            rules=rules._replace(apply=self.rules),
            tuning=tuning,
            sharpness=self.sharpness,
            texts=texts,
            consensus=self.consensus,
            penalty=penalty,
        )

    def search(
        self, system: Generation, policy: Policy, start: States, count: int
    ) -> tuple[States, Array]:
        """The strict search alone, which may find nothing for a frame."""
        found = [
            one for listed in self._search.run(system, policy, start) for one in listed[:count]
        ]
        states = States.join([start[:0], *(one.state for one in found)])
        return states, np.array([one.score for one in found])

    def idle_options(self) -> dict[str, str]:
        idle = {} if self.rules else {"without": "the rules are off"}
        if not self.rules and self.width == 1:
            idle |= dict.fromkeys(("consensus", "fluency", "sharpness"), "the search is greedy")
        return idle

    def write(
        self, system: Generation, policy: Policy, inputs: Sequence[MR], count: int = 1
    ) -> list[list[Output]]:
        done: dict[MR, list[Output]] = {}
        waiting = {mr: self._request(system, mr) for mr in inputs}

        def attempt(requests: dict[MR, Request], search: FrameSearch) -> None:
            frames = list(dict.fromkeys(one.frame for one in requests.values() if one.frame.slots))
            searched = search.run(system, policy, _start(system, frames)) if frames else []
            found = dict(zip(frames, searched, strict=True))
            for mr, request in list(requests.items()):
                if chosen := self._choose(system, request, found.get(request.frame, ()), count):
                    done[mr] = chosen
                    del waiting[mr]

        tuning = self._learned.tuning
        width = self.width if count == 1 else max(self.width, int(tuning.width_per_variant * count))
        strict = attrs.evolve(self._search, width=width)
        if self.rules or width > 1:
            attempt(waiting, strict)
        if self.rules and "wider-beam" not in self.without:
            # A rare value's only wording may be what the penalty held back.
            wide = attrs.evolve(strict, width=int(tuning.widening * self.width), penalty=None)
            attempt(waiting, wide)
        while easier := {mr: r for mr in waiting if (r := self._easier(system, waiting[mr]))}:
            waiting |= easier
            attempt(easier, strict)
        if waiting:
            states = _start(system, [request.frame for request in waiting.values()])
            finish(system, states, policy)
            for row, (mr, words) in enumerate(zip(waiting, system.outputs(states), strict=True)):
                greedy = Candidate(words, 0.0, states[row : row + 1])
                done[mr] = [self._last_resort(system, waiting[mr], greedy)]
        return [done[mr] for mr in inputs]

    def _request(self, system: Generation, mr: MR) -> Request:
        request = system.realiser.request(mr)
        while self._checks and (places := self._checks.new_codes(request)):
            request = system.realiser.giving_up(request, places[0])
        return request

    def _choose(
        self, system: Generation, request: Request, candidates: Sequence[Candidate], count: int
    ) -> list[Output]:
        """The best candidates that pass the checks and differ enough from one another."""
        chosen, tuning = list[Output](), self._learned.tuning
        for candidate in candidates:
            if chosen and candidate.score < chosen[0].score - tuning.variant_margin:
                break
            if self._checks and self._checks.rejects(request, candidate.words):
                continue
            sentence = self._sentence(system, request, candidate)
            words = sentence.raw.split()
            likeness = (Indel.normalized_similarity(words, other.raw.split()) for other in chosen)
            if max(likeness, default=0) <= tuning.most_alike:
                chosen.append(sentence)
                if len(chosen) == count:
                    break
        return chosen

    def _sentence(self, system: Generation, request: Request, candidate: Candidate) -> Output:
        sentence = system.realiser.sentence(request, *candidate)
        doubts = self._checks.doubts(request, candidate.words) if self._checks else ()
        return sentence._replace(doubts=(*doubts, *sentence.doubts))

    def _easier(self, system: Generation, request: Request) -> Request | None:
        """Give up the item, of those not verbatim, for which the fewest wordings are known."""
        if not self._checks or "give-up-items" in self.without:
            return None
        slots, evidence = request.slots, self._checks.evidence
        wordings = [(len(evidence[s].says), n) for n, s in enumerate(slots) if not s.verbatim]
        return system.realiser.giving_up(request, min(wordings)[1]) if wordings else None

    def _last_resort(self, system: Generation, request: Request, greedy: Candidate) -> Output:
        """The greedy sentence without repeated placeholders, and then the values that it lacks."""
        if not self._checks:
            return self._sentence(system, request, greedy)
        said = () if self._checks.rejects(request, greedy.words) else greedy.words
        due = Counter(slot.placeholder for slot in request.slots if slot.verbatim)
        words: list[str] = []
        for word in said:
            if word not in due or words.count(word) < due[word]:
                words.append(word)
        # The k-th of a placeholder says its k-th value, so it is the last values that are lacking.
        spoken, lacking = Counter(words), list(request.unsayable)
        for item, slot in zip(request.items, request.slots, strict=True):
            if slot.verbatim and spoken[slot.placeholder]:
                spoken[slot.placeholder] -= 1
            elif slot.verbatim or not words:
                lacking.append(item)
        request = request._replace(unsayable=lacking)
        sentence = self._sentence(system, request, greedy._replace(words=tuple(words)))
        unchecked = ("found no sentence that passes every check",) if words else ()
        return sentence._replace(doubts=sentence.doubts + unchecked)


def _start(system: Generation, frames: Sequence[Frame]) -> States:
    return begin(system, Batch([Instance(frame, key=stable_hash(frame)) for frame in frames]))
