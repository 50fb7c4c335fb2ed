"""Decoders turn a policy into outputs."""

from il_nlg.core import Registry, hookimpl


@hookimpl
def register_components(registry: Registry) -> None:
    registry.add("decoder", "greedy", f"{__name__}.greedy:Greedy")
    registry.add("decoder", "beam", "il_nlg.plugins.kit:Beam")
    registry.add("decoder", "best-first", f"{__name__}.best_first:BestFirst")
    registry.add("decoder", "faithful", f"{__name__}.faithful.decoder:Faithful")
    registry.add("decoder", "rerank", f"{__name__}.rerank:Rerank")
    registry.add("decoder", "checked", f"{__name__}.checked:Checked")
