"""From `--teacher` and the settings under `teacher` to a teacher."""

from collections.abc import Mapping, Sequence
from typing import Any

import attrs

from il_nlg.core import InputError, Layer, Teacher, check_options, get_registry, unknown

_PREFIX = "teacher."


def split_teacher_options(layers: Sequence[Layer]) -> tuple[dict[str, Any], list[Layer]]:
    """The teacher's options, and the layers without them: a model file has no teacher."""
    options, rest = dict[str, Any](), list[Layer]()
    for layer in layers:
        own = {key: value for key, value in layer.values.items() if key.startswith(_PREFIX)}
        options |= {key.removeprefix(_PREFIX): value for key, value in own.items()}
        others = {key: value for key, value in layer.values.items() if key not in own}
        rest.append(attrs.evolve(layer, values=others))
    return options, rest


def build_teacher(source: str, options: Mapping[str, Any]) -> Teacher:
    """The teacher of this name, or else the latest plugin's that accepts it as its source."""
    teachers = {found.name: found for found in get_registry().components("teacher")}
    if source in teachers:
        return _built(teachers[source].load(), options)
    for found in reversed(teachers.values()):
        if found.load().accepts(source):
            return _built(found.load(), {"source": source, **options})
    raise InputError(
        "--teacher takes FILE.py:FUNCTION, a model file, an endpoint's address or a name: "
        + unknown("teacher", source, teachers)
    )


def _built(teacher: type[Teacher], options: Mapping[str, Any]) -> Teacher:
    return teacher(**check_options(teacher, "teacher", options))
