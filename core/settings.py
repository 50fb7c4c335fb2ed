"""The settings of a run, and the presets that they start from."""

from collections.abc import Mapping, Sequence
from typing import Any

import attrs

from il_nlg.core.options import option
from il_nlg.core.registry import BUILT_IN, get_registry

DEFAULT_PRESET = "best"
TABLES = (
    *("system", "strategy", "learner", "loss", "expert", "aligner", "decoder"),
    *("checker", "split", "baseline"),
)
"""The tables that choose a component by `name`, and hold its options."""


@attrs.frozen
class Preset:
    """A recipe. Its `options` hold only for the component that they are filed under."""

    description: str
    values: Mapping[str, Any]
    options: Mapping[tuple[str, ...], Mapping[str, Any]] = attrs.field(factory=dict)
    """By kind and name. A third part names a system for which these replace the others."""
    parts: Mapping[str, Mapping[str, str]] = attrs.field(factory=dict)
    """By system: the components to use instead of the defaults, or of those in `values`."""


@attrs.frozen
class Rollout:
    top_k: int = option(
        0, "Roll out only the k best-scored actions and the expert's; 0 for all", minimum=0
    )
    min_probability: float = option(0.0, "Of those k, skip less likely ones", minimum=0, maximum=1)
    remember: bool = option(True, "Remember the learned policy's completions; changes no result")
    batch_size: int = option(512, "Instances stepped together; changes no result", minimum=1)
    depth: int = option(0, "Truncate roll-outs after this many steps; 0 for never", minimum=0)
    sample: float = option(1.0, "The share of steps that get costs", minimum=0.001, maximum=1)
    expert_budget: int = option(0, "Stop after this many expert calls; 0 for no limit", minimum=0)
    instances: int = option(0, "An epoch visits this many, drawn anew; 0 for all", minimum=0)
    textless: bool = option(True, "Visit inputs without a reference too, if the loss needs none")
    inputs: tuple[str, ...] = option((), "Such inputs, each as a line; `train --mrs` sets them")


@attrs.frozen
class General:
    preset: str = option(DEFAULT_PRESET, "The recipe that other settings start from")
    epochs: int = option(3, "Epochs after the initial policy", minimum=0, maximum=10_000)
    metrics: tuple[str, ...] = option((), "Metrics to report besides the task's own")
    plugins: tuple[str, ...] = option((), "Python files to load as plugins")


@attrs.frozen
class Choice:
    """A component, with a value for every option."""

    kind: str
    name: str
    options: Mapping[str, Any]
    ready: Any = None
    """The component itself, if the user gave it rather than a registered name."""

    def build(self) -> Any:
        if self.ready is not None:
            return self.ready
        return get_registry().find(self.kind, self.name).load()(**self.options)


@attrs.frozen
class Settings:
    """Everything but the data and the seed that decides a run's result."""

    preset: str
    epochs: int
    metrics: tuple[str, ...]
    rollout: Rollout
    choices: Mapping[str, Choice]
    rewards: Mapping[str, Any] = attrs.field(factory=dict)
    """The `Reward` behind each of the metrics that is the mean of one."""
    idle_keys: Mapping[str, str] = attrs.field(factory=dict, eq=False)
    """The warning for each key that the user set, and that has no effect."""

    @property
    def task_metric(self) -> str:
        return next(name for name in self.metrics if name not in self.rewards)

    def metric(self, name: str) -> Any:
        if name in self.rewards:
            return self.rewards[name].as_metric()
        return get_registry().find("metric", name).load()()

    def with_rewards(self, rewards: Sequence[Any]) -> "Settings":
        """These rewards as metrics. A single one comes first, and so is the headline."""
        own = [name for name in self.metrics if name not in self.rewards]
        if len(rewards) == 1 and "reward" not in own:
            return attrs.evolve(self, metrics=("reward", *own), rewards={"reward": rewards[0]})
        named = {f"reward_{number}": one for number, one in enumerate(rewards, 1)}
        return attrs.evolve(self, metrics=(*own, *named), rewards=named)

    def has_default_loss(self, system: Any) -> bool:
        default = get_registry().name_for(BUILT_IN, "loss", system.parts["loss"])
        return self.choices["loss"].name == default

    def build(self, kind: str) -> Any:
        """A new instance of the chosen component, or None if there is none of this kind."""
        return self.choices[kind].build() if kind in self.choices else None

    def label(self, kind: str) -> str:
        return f"{kind} {self.choices[kind].name!r}"

    def as_dict(self) -> dict[str, Any]:
        """Plain values, laid out as in an experiment file."""
        tables = {kind: {"name": one.name, **one.options} for kind, one in self.choices.items()}
        metrics = [name for name in self.metrics if name not in self.rewards]
        general = {"preset": self.preset, "epochs": self.epochs, "metrics": metrics}
        return {**general, "rollout": attrs.asdict(self.rollout), **tables}
