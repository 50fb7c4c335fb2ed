"""Checkers, which estimate the faults of a text. They know no system."""

from il_nlg.core import Registry, hookimpl


@hookimpl
def register_components(registry: Registry) -> None:
    registry.add("checker", "counts", f"{__name__}.counts.checker:Counts")
    registry.add("checker", "detector", f"{__name__}.detector.checker:Detector")
    registry.add("checker", "none", f"{__name__}.none:NoChecker")
