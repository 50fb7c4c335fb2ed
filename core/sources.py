"""The instances that a loss without references is trained on, each with a real input."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import attrs

from il_nlg.core.arrays import stable_hash
from il_nlg.core.data import Row
from il_nlg.core.errors import InputError
from il_nlg.core.states import Instance
from il_nlg.core.system import System


def with_sources(
    system: System, instances: Sequence[Instance], rows: Sequence[Row]
) -> Sequence[Instance]:
    """The instances that some row's input would start in the same way, each with such an input.

    A system may take the values out of inputs and merge them, or make up instances of its own.
    Instances with one start share its inputs out in turn.
    """
    if all(instance.source is not None for instance in instances):
        return instances
    alike: dict[str, list[Any]] = defaultdict(list)
    for input in {repr(row.input): row.input for row in rows}.values():
        for part in system.divide(input):
            alike[repr(system.instance_for(part).input)].append(part)
    turns = {start: itertools.cycle(inputs) for start, inputs in alike.items()}
    return [
        attrs.evolve(instance, source=next(turns[start]))
        for instance in instances
        if (start := repr(instance.input)) in turns
    ]


def parsed_inputs(system: System, lines: Sequence[str]) -> list[Any]:
    """The user's inputs without texts. Raises InputError for one that the system can't say."""
    inputs = []
    for number, line in enumerate(lines, 1):
        try:
            system.check(input := system.parse(line))
        except InputError as error:
            raise InputError(f"input {number} of those without texts: {error}") from None
        inputs.append(input)
    return inputs


def with_textless(
    system: System, instances: Sequence[Instance], inputs: Sequence[Any]
) -> list[Instance]:
    """The instances that have a reference, and about as many for these inputs, which don't."""
    taught = [instance for instance in instances if not instance.textless]
    parts = [part for input in inputs for part in system.divide(input)]
    starts = [system.instance_for(part).input for part in parts]
    repeats = max(len(taught) // max(len(parts), 1), 1)
    # Experts and losses build tables for a whole batch, so every instance needs some reference.
    unused = taught[0].reference
    return taught + [
        Instance(start, unused, stable_hash((number, turn)), textless=True, source=source)
        for number, (start, source) in enumerate(zip(starts, parts, strict=True))
        for turn in range(repeats)
    ]
