"""Learners: they fit a policy to states with action costs."""

from il_nlg.core import Registry, hookimpl


@hookimpl
def register_components(registry: Registry) -> None:
    registry.add("learner", "arow", f"{__name__}.linear.arow:Arow")
    registry.add("learner", "sgd", f"{__name__}.linear.sgd:Sgd")
    registry.add("learner", "softmax", f"{__name__}.linear.softmax:Softmax")
    registry.add("learner", "ranker", f"{__name__}.ranker:Ranker")
    registry.add("learner", "lstm", f"{__name__}.neural.recurrent_learners:Lstm")
    registry.add("learner", "sc-lstm", f"{__name__}.neural.recurrent_learners:ScLstm")
    registry.add(
        "learner", "pretrained", f"{__name__}.neural.pretrained.pretrained_learner:Pretrained"
    )
