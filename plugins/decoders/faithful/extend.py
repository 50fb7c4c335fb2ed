"""One step of the beam: ranks the extensions of hypotheses, and bars those that break a rule."""

from typing import NamedTuple

import numpy as np

from il_nlg.core import Array, Ragged, kernel
from il_nlg.plugins.decoders.faithful.evidence import LONGEST, NEEDS_EVIDENCE, NEEDS_NAME, OPTIONAL
from il_nlg.plugins.decoders.faithful.rule_tables import MULTIPLIER, Rules, SlotNgrams
from il_nlg.plugins.systems.generation import Tables, layout


class Hypotheses(NamedTuple):
    """The states `data[rows]`, each with its input and its log probability so far."""

    data: Array
    rows: Array
    inputs: Array
    totals: Array


class Extensions(NamedTuple):
    """For each input, the best extensions of its hypotheses, best first."""

    totals: Array
    parents: Array
    actions: Array
    margin: float
    """An extension that is this far below its input's best, in log probability, is dropped."""


@kernel
def _count(values: Array, value: int) -> int:
    count = 0
    for other in values:
        count += other == value
    return count


@kernel
def _slots(state: Array) -> Array:
    return state[layout.SLOTS : layout.SLOTS + state[layout.SLOT_COUNT]]


@kernel
def _ends_ngram(words: Array, ngrams: SlotNgrams, slots: Array, among: bool) -> bool:
    """Whether the words end on an n-gram of a slot that is, or is not, among `slots`."""
    if not ngrams.ends[words[-1]]:
        return False
    key = 0
    for back in range(min(LONGEST, len(words))):
        key = int(np.int64(np.uint64(key) * np.uint64(MULTIPLIER) + np.uint64(words[-1 - back])))
        low, high = 0, len(ngrams.keys)
        while low < high:
            middle = (low + high) >> 1
            low, high = (middle + 1, high) if ngrams.keys[middle] < key else (low, middle)
        while low < len(ngrams.keys) and ngrams.keys[low] == key:
            if (_count(slots, ngrams.slots[low]) > 0) == among:
                return True
            low += 1
    return False


@kernel
def _occurrences(slots: Array, slot: int, tables: Tables) -> int:
    """How often the slot's attribute occurs."""
    count = 0
    for other in slots:
        count += tables.attribute[other] == tables.attribute[slot]
    return count


@kernel
def _demand(slots: Array, slot: int, tables: Tables, rules: Rules) -> int:
    if _occurrences(slots, slot, tables) > 1:
        return rules.demand_repeated[slot]
    return rules.demand_alone[slot]


@kernel
def _is_due(slots: Array, planned: int, slot: int, tables: Tables) -> bool:
    """Whether the slot may be planned next, after the first `planned`.

    An attribute's values go in order. If all attributes repeat, the frame compares things, and
    all of one thing is said before the next.
    """
    for waiting in slots[planned:]:
        if tables.attribute[waiting] == tables.attribute[slot]:
            if waiting != slot:
                return False
            break
    for other in slots:
        if _occurrences(slots, other, tables) == 1:
            return True
    turn = _occurrences(slots[:planned], slot, tables)
    for waiting in slots[planned:]:
        if _occurrences(slots[:planned], waiting, tables) < turn:
            return False
    return True


@kernel
def _may_end_plan(slots: Array, planned: int, tables: Tables, rules: Rules) -> bool:
    """Whether the slots after the first `planned` can go unsaid."""
    for slot in slots[planned:]:
        demand = _demand(slots, slot, tables, rules)
        # Two values of an attribute may share its name: "with or without wifi".
        named = False
        for other in slots[:planned]:
            if tables.attribute[other] == tables.attribute[slot] and tables.placeholder[other] < 0:
                named = True
        if not (demand == OPTIONAL or (demand == NEEDS_NAME and named)):
            return False
    return planned > 0


@kernel
def _has_evidence(state: Array, words: Array, tables: Tables, rules: Rules) -> bool:
    """Whether the words hold an n-gram that says the current slot."""
    slots, current = _slots(state), state[layout.CURRENT]
    slot, own = slots[current], slots[current : current + 1]
    follows_its_like = current > 0 and tables.value[slots[current - 1]] == tables.value[slot]
    first = 0
    if _occurrences(slots, slot, tables) > 1:
        # Of two values of one attribute, each must be in its own phrase, or they could swap.
        first = len(words) - state[layout.PHRASE_LENGTH]
    for end in range(first, len(words)):
        if _ends_ngram(words[: end + 1], rules.says, own, True):
            return True
        if follows_its_like and _ends_ngram(words[: end + 1], rules.continues, own, True):
            return True
    return False


@kernel
def _may_end_phrase(state: Array, words: Array, tables: Tables, rules: Rules) -> bool:
    """Whether the words so far have said the current slot."""
    slots, current = _slots(state), state[layout.CURRENT]
    slot = slots[current]
    if tables.placeholder[slot] >= 0:
        return _count(words, tables.placeholder[slot]) == _count(slots[: current + 1], slot)
    demand = _demand(slots, slot, tables, rules)
    if demand == NEEDS_EVIDENCE:
        return _has_evidence(state, words, tables, rules)
    if demand == NEEDS_NAME:
        for entry in range(tables.names.offsets[slot], tables.names.offsets[slot + 1]):
            if _count(words, tables.names.values[entry]):
                return True
        return False
    return state[layout.PHRASE_LENGTH] > 0 or demand == OPTIONAL


@kernel
def _invents(slots: Array, words: Array, tables: Tables, rules: Rules) -> bool:
    """Whether the last of the words says a value that none of the slots has."""
    if _ends_ngram(words, rules.claims, slots, False):
        return True
    hedged = rules.hedge[words[-1]]
    for slot in slots:
        if tables.value[slot] == hedged:
            return False
    return hedged >= 0


@kernel
def _loops(state: Array, words: Array, rules: Rules) -> bool:
    """Whether the words end on a trigram that they had before, and that holds no stop."""
    if rules.may_loop[state[layout.ACT]]:
        return False
    for word in words[-3:]:
        if rules.is_stop[word]:
            return False
    earlier = 0
    for end in range(2, len(words) - 1):
        if words[end] == words[-1] and words[end - 1] == words[-2] and words[end - 2] == words[-3]:
            earlier += 1
    # A slot that the frame repeats may be worded the same way again.
    slots = _slots(state)
    return earlier >= _count(slots, slots[state[layout.CURRENT]])


@kernel
def _is_allowed(state: Array, words: Array, tables: Tables, rules: Rules) -> bool:
    """`words` are those said so far, and then the action in question."""
    action, slots = words[-1], _slots(state)
    planned, current = state[layout.PLANNED], state[layout.CURRENT]
    ends_well = rules.may_end[state[layout.LAST_WORD]]
    if action == layout.END_PLAN:
        is_last = current == planned
        return (ends_well or not is_last) and _may_end_plan(slots, planned, tables, rules)
    if action == layout.END_PHRASE:
        is_last = state[layout.CLOSED] == 1 and current + 1 == planned
        return (ends_well or not is_last) and _may_end_phrase(state, words[:-1], tables, rules)
    if action < layout.FIRST_SLOT + len(tables.attribute):
        return not rules.in_order or _is_due(slots, planned, action - layout.FIRST_SLOT, tables)
    if (rules.is_stop[action] and not ends_well) or _loops(state, words, rules):
        return False
    if action >= tables.first_placeholder:
        slot = tables.placeholder_slot[action - tables.first_placeholder]
        return _count(words, action) <= _count(slots[: current + 1], slot)
    return not _invents(slots, words, tables, rules)


@kernel
def extend(
    hypotheses: Hypotheses,
    legal: Ragged,
    scores: Array,
    tables: Tables,
    rules: Rules,
    words: Array,
    extensions: Extensions,
) -> None:
    """Rank the extensions by log probability. Only those that would make the beam are checked.

    `words` is room for one hypothesis's words.
    """
    data, rows, inputs, totals = hypotheses
    for index, row in enumerate(rows):
        state, size = data[row], 0
        first = layout.SLOTS + state[layout.SLOT_COUNT]
        for action in state[first : first + state[layout.LENGTH]]:
            if action != layout.END_PHRASE:
                words[size] = action
                size += 1
        start, stop = legal.offsets[index], legal.offsets[index + 1]
        best, parents = extensions.totals[inputs[index]], extensions.parents[inputs[index]]
        actions = extensions.actions[inputs[index]]
        floor = max(best[-1], best[0] - extensions.margin)
        for position in range(np.uint64(start), np.uint64(stop)):
            total = totals[index] + scores[position]
            if not total > floor:
                continue
            action = legal.values[position]
            words[size] = action
            if rules.apply and not _is_allowed(state, words[: size + 1], tables, rules):
                continue
            place = len(best) - 1
            while place and total > best[place - 1]:
                best[place], parents[place] = best[place - 1], parents[place - 1]
                actions[place] = actions[place - 1]
                place -= 1
            best[place], parents[place], actions[place] = total, index, action
            floor = max(best[-1], best[0] - extensions.margin)
