"""Experts, and the aligners that generation's expert depends on."""

from il_nlg.core import Registry, hookimpl


@hookimpl
def register_components(registry: Registry) -> None:
    registry.add("expert", "reference", f"{__name__}.by_system:ReferenceExpert")
    registry.add("expert", "pieces", f"{__name__}.next_piece:NextPiece")
    registry.add("expert", "tags", f"{__name__}.tags:Tags")
    registry.add("expert", "missing-node", f"{__name__}.missing_node:MissingNode")
    registry.add("aligner", "naive", f"{__name__}.naive:Naive")
    registry.add("aligner", "random", f"{__name__}.random:Random")
    registry.add("aligner", "gold", f"{__name__}.gold:Gold")
