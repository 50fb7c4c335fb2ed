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
from il_nlg.plugins.systems.generation.beam import Checks, Choices, Hypotheses, extend
from il_nlg.plugins.systems.generation.consensus import Neighbourhoods
from il_nlg.plugins.systems.generation.fluency import BORDER, CONTEXT
from il_nlg.plugins.systems.generation.frames import Frame

if TYPE_CHECKING:
    from il_nlg.plugins.systems.generation.system import Generation

LENGTH_POWER = 0.8
"""Log probabilities are divided by the length to this power, or short sentences always win."""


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


def _log_normalisers(legal: Ragged, scores: Array) -> Array:
    tops = np.maximum.reduceat(scores, legal.offsets[:-1])
    masses = np.exp(scores - np.repeat(tops, legal.sizes))
    return tops + np.log(np.add.reduceat(masses, legal.offsets[:-1]))


def _extended(
    system: "Generation", policy: Policy, states: States, totals: Array, width: int, checks: Checks
) -> tuple[States, Array]:
    """Each frame's best `width` states one action later, and their log probabilities."""
    legal, shape = system.actions(states), (len(states.batch.instances), width)
    nowhere = np.zeros(shape, np.int64), np.zeros(shape, np.int32)
    # A wide beam is asked for when likely sentences have failed, so it looks further down too.
    choices = Choices(np.full(shape, -np.inf), *nowhere, margin=1.5 + 2 * np.log(width))
    scores, words = scores_of(system, policy, states, legal), np.empty_like(states.data[0])
    bases, tables = totals - _log_normalisers(legal, scores), system.codebook.tables
    hypotheses = Hypotheses(states.data, states.rows, states.instances, bases)
    extend(hypotheses, legal, scores, tables, system.rules, checks, words, choices)
    kept = choices.totals > choices.totals[:, :1] - choices.margin
    states, totals = states[choices.parents[kept]].copy(), choices.totals[kept]
    actions, earlier = choices.actions[kept], states.data[:, CONTEXT]
    advance(system, states, actions, known_legal=True)
    if checks.fluent and system.ngrams:
        ended = system.finished(states)
        rows = np.flatnonzero(ended | (actions >= system.codebook.first_word))
        said = np.where(ended, BORDER, actions)
        totals[rows] -= system.fluency * system.ngrams.oddness(earlier[rows], said[rows])
    return states, totals


def beam_search(
    system: "Generation", policy: Policy, frames: Sequence[Frame], width: int, checks: Checks
) -> list[list[Candidate]]:
    """For each frame, about `width` different sentences that pass the checks, best first."""
    states, totals = _start(system, frames), np.zeros(len(frames))
    near = Neighbourhoods(system.precedents, system.codebook, frames) if system.consensus else None
    found: list[dict[tuple[str, ...], Candidate]] = [{} for _ in frames]
    counts = np.zeros(len(frames), int)
    while len(states):
        states, totals = _extended(system, policy, states, totals, width, checks)
        ended = system.finished(states)
        if len(done := states[ended].copy()):
            texts = system.tokens(done)
            means = totals[ended] / (texts.sizes + 1) ** LENGTH_POWER
            if near:
                means += system.consensus * near.agreement(done.instances, texts)
            lines = zip(done.instances.tolist(), system.outputs(done), means.tolist(), strict=True)
            for row, (frame, output, mean) in enumerate(lines):
                if output not in found[frame] or found[frame][output].score < mean:
                    found[frame][output] = Candidate(output, mean, done[row : row + 1])
                counts[frame] = len(found[frame])
        going = ~ended & (counts[states.instances] < width)
        states, totals = states[going], totals[going]
    return [sorted(listed.values(), key=lambda one: -one.score) for listed in found]
