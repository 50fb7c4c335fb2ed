"""Losses of finished outputs."""

from il_nlg.core import Registry, hookimpl


@hookimpl
def register_components(registry: Registry) -> None:
    registry.add("loss", "bleu", f"{__name__}.overlap:Bleu")
    registry.add("loss", "rouge", f"{__name__}.overlap:Rouge")
    registry.add("loss", "harmonic", f"{__name__}.overlap:Harmonic")
    registry.add("loss", "check", f"{__name__}.check_loss:CheckLoss")
    registry.add("loss", "hamming", f"{__name__}.hamming:Hamming")
    registry.add("loss", "attachment", f"{__name__}.misattachment:Misattachment")
    registry.add("loss", "tree", f"{__name__}.tree:TreeLoss")
