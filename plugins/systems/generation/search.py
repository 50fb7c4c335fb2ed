"""Finds sentences for frames: greedily, or with a beam."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from il_nlg.core import (
    Array,
    Batch,
    Instance,
    Mixture,
    Policy,
    Ragged,
    Scorer,
    States,
    advance,
    begin,
    finish,
    stable_hash,
)
from il_nlg.plugins.systems.generation.beam import Checks, Choices, extend
from il_nlg.plugins.systems.generation.consensus import agreement
from il_nlg.plugins.systems.generation.frames import Frame
from il_nlg.plugins.systems.generation.layout import CURRENT, LENGTH

if TYPE_CHECKING:
    from il_nlg.plugins.systems.generation.system import Generation

LENGTH_POWER = 0.8
"""Log probabilities are divided by the length to this power, or short sentences always win."""
MARGIN = 12.0
"""A hypothesis that is this far below its input's best, in log probability, is dropped."""


class Candidate(NamedTuple):
    words: tuple[str, ...]
    score: float
    """The log probability per word, plus any credit for consensus."""
    state: States


def _start(system: "Generation", frames: Sequence[Frame]) -> States:
    return begin(system, Batch([Instance(frame, key=stable_hash(frame)) for frame in frames]))


def greedy(system: "Generation", policy: Policy, frames: Sequence[Frame]) -> list[Candidate]:
    states = _start(system, frames)
    finish(system, states, policy)
    outputs = enumerate(system.outputs(states))
    return [Candidate(words, 0.0, states[row : row + 1]) for row, words in outputs]


def scores_of(system: "Generation", policy: Policy, states: States, legal: Ragged) -> Array:
    """A policy's scores; for a mixture, those of the member that each state draws."""
    if isinstance(policy, Scorer):
        return policy.checked_scores(system, states, legal)
    if not isinstance(policy, Mixture):
        return np.where(
            legal.values == policy.choose(system, states)[legal.owners], 0, -np.float32(5)
        )
    scores = np.empty(len(legal.values), np.float32)
    for member, rows in policy.draw(states):
        scores[legal.positions(rows)] = scores_of(system, member, states[rows], legal.take(rows))
    return scores


def beam_search(
    system: "Generation", policy: Policy, frames: Sequence[Frame], width: int, checks: Checks
) -> list[list[Candidate]]:
    """For each frame, about `width` different sentences that pass the checks, best first."""
    states, totals = _start(system, frames), np.zeros(len(frames))
    found: list[dict[tuple[str, ...], Candidate]] = [{} for _ in frames]
    counts, words = np.zeros(len(frames), int), np.empty(states.data.shape[1], np.int32)
    while len(states):
        legal, shape = system.actions(states), (len(frames), width)
        choices = Choices(
            np.full(shape, -np.inf), np.zeros(shape, np.int64), np.zeros(shape, np.int32)
        )
        scores = scores_of(system, policy, states, legal)
        tables, rules = system.codebook.tables, system.rules
        extend(
            states.data,
            states.rows,
            states.instances,
            totals,
            legal,
            scores,
            tables,
            rules,
            checks,
            words,
            choices,
        )
        kept = choices.totals > choices.totals[:, :1] - MARGIN
        states, totals = states[choices.parents[kept]].copy(), choices.totals[kept]
        advance(system, states, choices.actions[kept])
        ended = system.finished(states)
        if ended.any():
            done = states[ended].copy()
            lengths = done.data[:, LENGTH] - done.data[:, CURRENT] + 1
            means = totals[ended] / lengths**LENGTH_POWER
            for row, (frame, output) in enumerate(
                zip(done.instances, system.outputs(done), strict=True)
            ):
                if output not in found[frame] or found[frame][output].score < means[row]:
                    found[frame][output] = Candidate(output, means[row], done[row : row + 1])
                counts[frame] = len(found[frame])
        going = ~ended & (counts[states.instances] < width)
        states, totals = states[going], totals[going]
    both = zip(frames, found, strict=True)
    return [_ranked(system, frame, list(listed.values())) for frame, listed in both]


def _ranked(system: "Generation", frame: Frame, candidates: list[Candidate]) -> list[Candidate]:
    if system.consensus and len(candidates) > 1:
        words = Ragged.of([system.codebook.encode(one.words) for one in candidates])
        bonuses = system.consensus * agreement(system.precedents, system.codebook, frame, words)
        both = zip(candidates, bonuses.tolist(), strict=True)
        candidates = [Candidate(one.words, one.score + bonus, one.state) for one, bonus in both]
    return sorted(candidates, key=lambda one: -one.score)
