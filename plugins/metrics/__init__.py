"""The scores that are reported. The losses that training uses are elsewhere."""

from il_nlg.core import Registry, hookimpl


@hookimpl
def register_components(registry: Registry) -> None:
    registry.add("metric", "bleu", f"{__name__}.bleu:Bleu")
    registry.add("metric", "rouge", f"{__name__}.rouge:Rouge")
    registry.add("metric", "nist", f"{__name__}.nist:Nist")
    registry.add("metric", "err", f"{__name__}.err:Err")
    registry.add("metric", "dangling", f"{__name__}.fluency:Dangling")
    registry.add("metric", "loops", f"{__name__}.fluency:Loops")
    registry.add("metric", "accuracy", f"{__name__}.accuracy:Accuracy")
