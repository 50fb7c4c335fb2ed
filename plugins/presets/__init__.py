"""Recipes: a choice of components, with options for them."""

from il_nlg.core import Registry, hookimpl


@hookimpl
def register_components(registry: Registry) -> None:
    registry.add("preset", "paper", f"{__name__}.recipes:PAPER")
    registry.add("preset", "best", f"{__name__}.recipes:BEST")
    registry.add("preset", "planner", f"{__name__}.recipes:PLANNER")
    registry.add("preset", "neural", f"{__name__}.neural:NEURAL")
    registry.add("preset", "sc-lstm", f"{__name__}.neural:SC_LSTM")
    registry.add("preset", "pretrained", f"{__name__}.neural:PRETRAINED")
