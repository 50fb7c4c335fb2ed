"""What generation's losses hold against an output besides its n-grams (sections 3.2 and 4.2)."""

from il_nlg.core import Array, Ragged, kernel
from il_nlg.plugins.systems.generation import Tables, Targets, layout


@kernel
def _count(values: Array, value: int) -> int:
    count = 0
    for other in values:
        count += other == value
    return count


@kernel
def _row(ragged: Ragged, row: int) -> Array:
    return ragged.values[ragged.offsets[row] : ragged.offsets[row + 1]]


@kernel
def _mentions(words: Array, names: Array) -> int:
    count = 0
    for name in names:
        count += _count(words, name)
    return count


@kernel
def error_rates(
    data: Array,
    rows: Array,
    instances: Array,
    outputs: Ragged,
    targets: Targets,
    tables: Tables,
    rates: Array,
) -> None:
    """The share of slots left out or repeated. Doing as the reference does is never an error."""
    for index, row in enumerate(rows):
        slots = data[row, layout.SLOTS : layout.SLOTS + data[row, layout.SLOT_COUNT]]
        words, errors = _row(outputs, index), 0
        for slot in slots:
            names, verbatim = _row(tables.names, slot), tables.placeholder[slot] >= 0
            said, wanted = _mentions(words, names), _count(slots, slot)
            if said != wanted if verbatim else said == 0:
                errors += said != _mentions(_row(targets.words, instances[index]), names)
        rates[index] = errors / len(slots)


@kernel
def _first_word_due(plan: Array, instance: int, targets: Targets) -> int:
    """The first word of the first phrase of the reference that is not planned yet, or -1."""
    wanted, first = _row(targets.plans, instance), targets.plans.offsets[instance]
    for place, slot in enumerate(wanted):
        if _count(wanted[: place + 1], slot) > _count(plan, slot):
            start = targets.phrase_starts[first + place]
            return (
                targets.words.values[start]
                if start < targets.phrase_starts[first + place + 1]
                else -1
            )
    return -1


@kernel
def _doubles(words: Array, word: int) -> bool:
    found = False
    for position in range(1, len(words)):
        found |= words[position] == word and words[position - 1] == word
    return found


@kernel
def mark_penalised(
    data: Array,
    rows: Array,
    instances: Array,
    actions: Ragged,
    targets: Targets,
    tables: Tables,
    dictionaries: bool,
    marks: Array,
) -> None:
    """Mark the actions that are certain to go wrong."""
    for index, row in enumerate(rows):
        state, instance = data[row], instances[index]
        for position in range(actions.offsets[index], actions.offsets[index + 1]):
            action = actions.values[position]
            if action == layout.END_PHRASE:
                marks[position] = state[layout.PHRASE_LENGTH] == 0
            elif action == layout.END_PLAN:
                marks[position] = state[layout.PLANNED] == 0
            elif action >= layout.FIRST_SLOT + len(tables.attribute):
                repeats = action == state[layout.LAST_WORD]
                marks[position] = repeats and not _doubles(_row(targets.words, instance), action)
            elif dictionaries:
                due = _first_word_due(
                    state[layout.SLOTS : layout.SLOTS + state[layout.PLANNED]], instance, targets
                )
                dictionary = _row(tables.dictionary, tables.attribute[action - layout.FIRST_SLOT])
                marks[position] = due >= 0 and not _count(dictionary, due)
