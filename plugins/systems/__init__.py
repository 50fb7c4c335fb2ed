"""The tasks."""

from il_nlg.core import Registry, hookimpl


@hookimpl
def register_components(registry: Registry) -> None:
    registry.add("system", "generation", f"{__name__}.generation.system:Generation")
    registry.add("system", "tagging", f"{__name__}.tagging.system:Tagging")
