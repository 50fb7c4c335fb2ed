"""Ways to decide which rows train, validate and test."""

from il_nlg.core import Registry, hookimpl


@hookimpl
def register_components(registry: Registry) -> None:
    registry.add("split", "given", f"{__name__}.given:Given")
    registry.add("split", "unseen", f"{__name__}.unseen:Unseen")
