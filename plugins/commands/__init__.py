"""The commands. Their modules are imported for `--help`, so they import heavy things late."""

from il_nlg.core import Registry, hookimpl


@hookimpl
def register_components(registry: Registry) -> None:
    for name in ("train", "generate", "verify", "evaluate", "explain", "pin", "plugins", "teach"):
        registry.add("command", name, f"{__name__}.{name}:command")
    registry.add("command", "data", f"{__name__}.datasets:command")
