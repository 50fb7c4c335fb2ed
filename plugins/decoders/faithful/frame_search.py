"""The beam search, with its rules and its two score terms."""

from collections.abc import Iterator, Sequence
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
        near = None
        if self.consensus:
            near = Neighbourhoods(self.texts, system.codebook, frames, self.tuning)
        found: list[dict[tuple[str, ...], Candidate]] = [{} for _ in frames]
        counts, likeliest = np.zeros(len(frames), int), np.full(len(frames), -np.inf)
        while len(states):
            states, totals = self._step(system, policy, states, totals)
            ended = system.finished(states)
            np.maximum.at(likeliest, states.instances[ended], totals[ended])
            for frame, new in self._candidates(system, states[ended].copy(), totals[ended], near):
                old = found[frame].get(new.words)
                if not old or old.score < new.score:
                    found[frame][new.words] = new
                counts[frame] = len(found[frame])
            going = counts[states.instances] < self.width
            if self.tuning.waits_for_likelier:
                going |= totals > likeliest[states.instances]
            states, totals = states[going & ~ended], totals[going & ~ended]
        return [sorted(listed.values(), key=lambda one: -one.score) for listed in found]

    def _candidates(
        self, system: Generation, done: States, totals: Array, near: Neighbourhoods | None
    ) -> Iterator[tuple[int, Candidate]]:
        """Each finished state as a candidate, with the number of its frame."""
        if not len(done):
            return
        texts, frames = system.tokens(done), done.instances
        scores = totals / (texts.sizes + 1) ** self.tuning.length_power
        if near:
            credit = self.tuning.precedent * near.are_precedents(frames, texts)
            scores += self.consensus * (near.agreement(frames, texts) + credit)
        for row, words in enumerate(system.outputs(done)):
            yield int(frames[row]), Candidate(words, float(scores[row]), done[row : row + 1])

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
