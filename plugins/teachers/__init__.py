"""Teachers, which answer an input with a text. `il_nlg.plugins.teaching` is the loop that asks."""

from il_nlg.core import Registry, hookimpl


@hookimpl
def register_components(registry: Registry) -> None:
    registry.add("teacher", "function", f"{__name__}.function:FunctionTeacher")
