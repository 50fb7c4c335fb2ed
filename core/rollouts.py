"""The one engine: it steps all pending states of a batch together."""

from collections.abc import Iterator

import numpy as np

from il_nlg.core.arrays import Array, Ragged, combine
from il_nlg.core.blame import label
from il_nlg.core.completions import END, Completions
from il_nlg.core.errors import PluginError
from il_nlg.core.policies import Policy, checked_actions, choice_of, legal_actions
from il_nlg.core.states import HISTORY, Batch, Ledger, States
from il_nlg.core.stepping import STARTED_BY, Stepping, signature

MAX_STEPS = 10_000
"""A system that has not finished by then is taken to be looping."""
MAX_REMEMBERED = 1 << 20
"""States remembered for a batch and policy before the memory starts afresh."""


def begin(system: Stepping, batch: Batch, seed: int = 0) -> States:
    """The start state of each instance, with draws keyed by `seed` and the instance."""
    count = len(batch.instances)
    data = system.start(batch)
    batch.cached(STARTED_BY, lambda: signature(system))
    if len(data) != count:
        raise PluginError(f"{label(system)} started {len(data)} of {count} states")
    draws = combine(np.array([instance.key for instance in batch.instances], np.int64), seed)
    ledger = Ledger(np.arange(count), np.zeros(count, np.int64), draws, {})
    return States(batch, data, np.arange(count), ledger)


def advance(system: Stepping, states: States, actions: Array, *, known_legal: bool = False) -> None:
    """Take one action in each state, in place. Raises ValueError if one is illegal."""
    if not known_legal:
        actions = checked_actions(legal_actions(system, states), actions)
    system.advance(states, actions)
    _count_steps(states, Ragged(np.arange(len(states) + 1), actions))


def _count_steps(states: States, paths: Ragged) -> None:
    states.ledger.step[states.rows] += paths.sizes
    if HISTORY in states.ledger.carried:
        steps, owners = states.steps, paths.owners
        places = (steps - paths.offsets[1:])[owners] + np.arange(len(owners))
        states.carried(HISTORY, steps.max(initial=0))[states.rows[owners], places] = paths.values


def walk(system: Stepping, states: States, policy: Policy) -> Iterator[tuple[States, Array]]:
    """Finish the states in place. Yields the unfinished ones and their actions before each step."""
    for _ in range(MAX_STEPS):
        states = states[_unfinished(system, states)]
        if not len(states):
            return
        actions = choice_of(policy, system, states)
        yield states, actions
        advance(system, states, actions, known_legal=True)
    raise _looping(system)


def finish(
    system: Stepping,
    states: States,
    policy: Policy,
    memories: dict[Policy, Completions] | None = None,
) -> None:
    """Finish the states in place. With `memories`, no repeatable choice is made twice."""
    for member, share in policy.delegate(states):
        keyed = member.repeatable and member.completion_keys(system, share[:0]) is not None
        if memories is not None and keyed:
            if member not in memories or memories[member].size > MAX_REMEMBERED:
                memories[member] = Completions()
            _finish_from_memory(system, share, member, memories[member])
        else:
            for _ in walk(system, share, member):
                pass


def _finish_from_memory(
    system: Stepping, states: States, policy: Policy, memory: Completions
) -> None:
    """Follow each state only until it meets a known one; then replay the known actions."""

    def visit(visitors: States) -> tuple[Array, Array]:
        going = np.flatnonzero(_unfinished(system, visitors))
        nodes = np.full(len(visitors), END, np.int32)
        nodes[going], new = memory.visit(
            np.asarray(policy.completion_keys(system, visitors[going]))
        )
        return nodes, going[new]

    last_nodes, explorers = visit(states)
    nodes = last_nodes[explorers]
    for _ in range(MAX_STEPS):
        if not len(explorers):
            break
        exploring = states[explorers]
        actions = choice_of(policy, system, exploring)
        advance(system, exploring, actions, known_legal=True)
        successors, new = visit(exploring)
        memory.actions[nodes], memory.successors[nodes] = actions, successors
        last_nodes[explorers] = successors
        explorers, nodes = explorers[new], successors[new]
    paths = None if len(explorers) else memory.paths(last_nodes)
    if paths is None:
        raise _looping(system)
    system.replay(states, paths)
    _count_steps(states, paths)
    if _unfinished(system, states).any():
        raise PluginError(f"{label(system)} has randomness, or keys that hide a difference")


def _unfinished(system: Stepping, states: States) -> Array:
    finished = np.asarray(system.finished(states), np.bool_)
    if finished.shape != (len(states),):
        raise PluginError(f"{label(system)} must say of each state whether it is finished")
    return ~finished


def _looping(system: Stepping) -> PluginError:
    return PluginError(
        f"{label(system)} never finishes: its states repeat a key, or take over {MAX_STEPS:,} steps"
    )
