"""The imitation learning algorithms."""

from il_nlg.core import Registry, hookimpl


@hookimpl
def register_components(registry: Registry) -> None:
    registry.add("strategy", "lols", f"{__name__}.lols:Lols")
    registry.add("strategy", "searn", f"{__name__}.searn:Searn")
    registry.add("strategy", "dagger", f"{__name__}.dagger:Dagger")
    registry.add("strategy", "v-dagger", f"{__name__}.dagger:VDagger")
    registry.add("strategy", "aggrevate", f"{__name__}.aggrevate:Aggrevate")
    registry.add("strategy", "cloning", f"{__name__}.cloning:Cloning")
    registry.add("strategy", "min-risk", f"{__name__}.min_risk:MinRisk")
    registry.add("strategy", "perceptron", f"{__name__}.perceptron:Perceptron")
