"""A component's options are its attrs fields; validation and help come from them."""

import functools
import math
import typing
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import attrs
import cattrs
import cattrs.strategies

from il_nlg.core.errors import InputError, unknown


class Part:
    """What a component of any kind may say of itself."""

    systems: ClassVar[Sequence[str]] = ()
    """The systems that it works with; empty for any."""

    def idle_options(self) -> Mapping[str, str]:
        """A reason for each of its options, or each other key, that has no effect as things are."""
        return {}


def as_part(component: Any) -> Part:
    """A component that has its kind's methods, but not its base class, declares nothing."""
    return component if isinstance(component, Part) else Part()


def option(
    default: Any, help: str, *, minimum: float | None = None, maximum: float | None = None
) -> Any:
    """An attrs field with a line of help and, for a number, its range."""
    return attrs.field(default=default, metadata={"help": help, "min": minimum, "max": maximum})


def options_of(component: Any) -> dict[str, "attrs.Attribute[Any]"]:
    """The fields that a user may set."""
    if not attrs.has(component):
        return {}
    return {
        field.name: field for field in attrs.fields(attrs.resolve_types(component)) if field.init
    }


@functools.cache
def _strict_converter() -> cattrs.Converter:
    """cattrs alone would read "no" as true and 2.5 as 2."""

    def exactly(value: Any, wanted: type) -> Any:
        if type(value) is not wanted and (type(value), wanted) != (int, float):
            raise TypeError
        return wanted(value)

    converter = cattrs.Converter(detailed_validation=False)
    for primitive in (bool, int, float, str):
        converter.register_structure_hook(primitive, exactly)
    cattrs.strategies.configure_union_passthrough(bool | int | float | str | None, converter)
    return converter


def _describe(wanted: Any) -> str:
    origin, arguments = typing.get_origin(wanted), typing.get_args(wanted)
    if origin is typing.Literal:
        return " or ".join(map(repr, arguments))
    if origin in (tuple, list):
        return f"a list, each item {_describe(arguments[0])}"
    if arguments:
        return " or ".join(_describe(one) for one in arguments if one is not type(None))
    names = {bool: "true or false", int: "a whole number", float: "a number", str: "a string"}
    return names.get(wanted, str(wanted))


def check_option(component: Any, key: str, value: Any) -> Any:
    """The value for the option with this dotted key, in its declared type."""
    fields = options_of(component)
    table, _, name = key.rpartition(".")
    if name not in fields:
        raise InputError(unknown("key", key, (f"{table}.{known}".lstrip(".") for known in fields)))
    field = fields[name]
    try:
        if isinstance(value, str | Mapping) and typing.get_origin(field.type) in (tuple, list):
            raise TypeError
        # cattrs lets a bool pass for the int of a union.
        if (
            type(value) is bool
            and int in (kinds := typing.get_args(field.type))
            and bool not in kinds
        ):
            raise TypeError
        checked = _strict_converter().structure(value, field.type) if field.type else value
    except Exception:
        raise InputError(f"{key} must be {_describe(field.type)}, not {value!r}") from None
    low, high = field.metadata.get("min"), field.metadata.get("max")
    if isinstance(checked, float) and not math.isfinite(checked):
        raise InputError(f"{key} must be a finite number, not {value!r}")
    if isinstance(checked, int | float):
        if low is not None and checked < low:
            raise InputError(f"{key} must be at least {low}, not {value!r}")
        if high is not None and checked > high:
            raise InputError(f"{key} must be at most {high}, not {value!r}")
    return checked


def check_options(component: Any, table: str, values: Mapping[str, Any]) -> dict[str, Any]:
    """Every option of the component: the given values, checked, and the defaults."""
    given = {key: check_option(component, f"{table}.{key}", value) for key, value in values.items()}
    try:
        built = component(**given)
    except (TypeError, ValueError) as error:
        raise InputError(f"{table}: {error.args[0] if error.args else error}") from None
    return {name: getattr(built, name) for name in options_of(component)}
