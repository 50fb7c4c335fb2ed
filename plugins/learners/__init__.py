"""Linear learners over a system's sparse features."""

from il_nlg.core import Registry, hookimpl


@hookimpl
def register_components(registry: Registry) -> None:
    registry.add("learner", "arow", f"{__name__}.arow:Arow")
    registry.add("learner", "sgd", f"{__name__}.sgd:Sgd")
    registry.add("learner", "softmax", f"{__name__}.softmax:Softmax")
