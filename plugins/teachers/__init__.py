"""Teachers, which answer an input with a text. `il_nlg.plugins.teaching` is the loop that asks."""

from il_nlg.core import Registry, hookimpl


@hookimpl
def register_components(registry: Registry) -> None:
    registry.add("teacher", "page", f"{__name__}.page.server:PageTeacher")
    registry.add("teacher", "function", f"{__name__}.function:FunctionTeacher")
    registry.add("teacher", "sheet", f"{__name__}.sheet:SheetTeacher")
    registry.add("teacher", "saved-model", f"{__name__}.saved_model:ModelTeacher")
    registry.add("teacher", "endpoint", f"{__name__}.endpoint:EndpointTeacher")
