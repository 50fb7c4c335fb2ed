"""The beam search, with its rules and its two score terms."""

from collections.abc import Sequence
from typing import NamedTuple

import attrs
import numpy as np

from il_nlg.core import Array, Policy, States, advance
from il_nlg.plugins.decoders.faithful.consensus import Neighbourhoods, TrainingTexts
from il_nlg.plugins.decoders.faithful.extend import Extensions, Hypotheses, extend
from il_nlg.plugins.decoders.faithful.ngram_penalty import BORDER, CONTEXT, NgramPenalty
from il_nlg.plugins.decoders.faithful.rule_tables import Rules
from il_nlg.plugins.decoders.faithful.tuning import Tuning
from il_nlg.plugins.kit import log_probabilities
from il_nlg.plugins.systems.generation import Generation


class Candidate(NamedTuple):
    words: tuple[str, ...]
    score: float
    """The log probability per word, less the n-gram penalty, plus any credit for consensus."""
    state: States


@attrs.frozen
class FrameSearch:
    width: int
    rules: Rules
    tuning: Tuning
    sharpness: float
    texts: TrainingTexts
    consensus: float
    penalty: NgramPenalty | None

    def run(self, system: Generation, policy: Policy, states: States) -> list[Sequence[Candidate]]:
        """For each start state, about `width` different sentences within the rules, best first."""
        frames, totals = [one.input for one in states.batch.instances], np.zeros(len(states))
        if self.consensus:
            near = Neighbourhoods(self.texts, system.codebook, frames, self.tuning)
        found: list[dict[tuple[str, ...], Candidate]] = [{} for _ in frames]
        counts = np.zeros(len(frames), int)
        while len(states):
            states, totals = self._step(system, policy, states, totals)
            ended = system.finished(states)
            if len(done := states[ended].copy()):
                texts = system.tokens(done)
                scores = totals[ended] / (texts.sizes + 1) ** self.tuning.length_power
                if self.consensus:
                    credit = self.tuning.precedent * near.are_precedents(done.instances, texts)
                    scores += self.consensus * (near.agreement(done.instances, texts) + credit)
                lines = zip(done.instances.tolist(), system.outputs(done), scores, strict=True)
                for row, (frame, words, score) in enumerate(lines):
                    if words not in found[frame] or found[frame][words].score < score:
                        found[frame][words] = Candidate(words, float(score), done[row : row + 1])
                    counts[frame] = len(found[frame])
            going = ~ended & (counts[states.instances] < self.width)
            states, totals = states[going], totals[going]
        return [sorted(listed.values(), key=lambda one: -one.score) for listed in found]

    def _step(
        self, system: Generation, policy: Policy, states: States, totals: Array
    ) -> tuple[States, Array]:
        """Each frame's best `width` states one action later, and their log probabilities."""
        legal, shape = system.actions(states), (len(states.batch.instances), self.width)
        margin = self.tuning.margin + self.tuning.margin_growth * np.log(self.width)
        best = Extensions(
            np.full(shape, -np.inf), np.zeros(shape, np.int64), np.zeros(shape, np.int32), margin
        )
        scores = log_probabilities(policy, system, states, legal, self.sharpness)
        hypotheses = Hypotheses(states.data, states.rows, states.instances, totals)
        words = np.empty_like(states.data[0])
        extend(hypotheses, legal, scores, system.codebook.tables, self.rules, words, best)
        kept = best.totals > best.totals[:, :1] - margin
        states, totals = states[best.parents[kept]].copy(), best.totals[kept]
        actions, earlier = best.actions[kept], states.data[:, CONTEXT]
        advance(system, states, actions, known_legal=True)
        if self.penalty:
            ended = system.finished(states)
            rows = np.flatnonzero(ended | (actions >= system.codebook.first_word))
            totals[rows] -= self.penalty(earlier[rows], np.where(ended, BORDER, actions)[rows])
        return states, totals
