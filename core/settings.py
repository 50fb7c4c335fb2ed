"""Resolves a preset and the user's layers into complete, checked settings."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

from il_nlg.core.blame import blaming_plugins
from il_nlg.core.data import Corpus
from il_nlg.core.errors import InputError, PluginError, unknown, warn
from il_nlg.core.layers import Layer
from il_nlg.core.options import check_option, check_options, option, options_of
from il_nlg.core.registry import get_registry

DEFAULT_PRESET = "best"
TABLES = ("strategy", "learner", "loss", "expert", "aligner", "system", "split", "baseline")
"""The tables that choose a component by `name`, and hold its options."""


@attrs.frozen
class Preset:
    """A recipe. Its `options` hold only for the component that they are filed under."""

    description: str
    values: Mapping[str, Any]
    options: Mapping[tuple[str, ...], Mapping[str, Any]] = attrs.field(factory=dict)
    """By kind and name. A third part names a system for which these replace the others."""
    parts: Mapping[str, Mapping[str, str]] = attrs.field(factory=dict)
    """By system: the loss, expert or aligner to use instead of its default."""


@attrs.frozen
class Rollout:
    top_k: int = option(
        0, "Roll out only the k best-scored actions and the expert's; 0 for all", minimum=0
    )
    remember: bool = option(True, "Remember the learned policy's completions; changes no result")
    batch_size: int = option(512, "Instances stepped together; changes no result", minimum=1)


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

    def build(self) -> Any:
        return get_registry().find(self.kind, self.name).load()(**self.options)


@attrs.frozen
class Settings:
    """Everything but the data and the seed that decides a run's result."""

    preset: str
    epochs: int
    metrics: tuple[str, ...]
    rollout: Rollout
    choices: Mapping[str, Choice]

    def build(self, kind: str) -> Any:
        """A new instance of the chosen component, or None if there is none of this kind."""
        return self.choices[kind].build() if kind in self.choices else None

    def label(self, kind: str) -> str:
        return f"{kind} {self.choices[kind].name!r}"

    def as_dict(self) -> dict[str, Any]:
        """Plain values, laid out as in an experiment file."""
        tables = {kind: {"name": one.name, **one.options} for kind, one in self.choices.items()}
        general = {"preset": self.preset, "epochs": self.epochs, "metrics": list(self.metrics)}
        return {**general, "rollout": attrs.asdict(self.rollout), **tables}


def load_plugins(layers: Sequence[Layer]) -> None:
    """Load the files that the layers name under `plugins`."""
    for layer in layers:
        files = layer.values.get("plugins", ())
        with layer.blame("plugins"):
            files = check_option(General, "plugins", [files] if isinstance(files, str) else files)
            get_registry().load_files(files)


@blaming_plugins()
def open_corpus(data: str | Path, layers: Sequence[Layer] = ()) -> Corpus:
    """Read a corpus by name or path, with the options under `corpus`. No split is applied."""
    load_plugins(layers)
    registry, path = get_registry(), Path(data)
    names = [found.name for found in registry.components("corpus")]
    if isinstance(data, str) and data in names:
        return _choose("corpus", "corpus", data, layers, None).build().load()
    if not path.exists():
        raise InputError(f"no such file or folder, and {unknown('corpus', str(data), names)}")
    # Later plugins come first, so that a special format wins over the built-in general ones.
    readers = reversed(registry.components("reader"))
    accepting = next((found.name for found in readers if found.load().accepts(path)), None)
    if not (accepting or any("corpus.name" in layer.values for layer in layers)):
        raise InputError(f"{path}: no reader knows this format; see `il-nlg plugins`")
    return _choose("reader", "corpus", accepting, layers, None).build().read(path)


def resolve(layers: Sequence[Layer], system: str) -> Settings:
    """Check the layers and complete them. `system` is the corpus's own."""
    load_plugins(layers)
    preset = get_registry().find("preset", DEFAULT_PRESET).load()
    for layer in layers:
        _check_tables(layer)
        if "preset" in layer.values:
            with layer.blame("preset"):
                preset = get_registry().find("preset", str(layer.values["preset"])).load()
    stack = [Layer(preset.values, "the preset"), *layers]
    general = General(**_plain_table(General, "", stack))
    choices = {"system": _choose("system", "system", system, stack, preset)}
    special = {k[:2]: v for k, v in preset.options.items() if k[2:] == (choices["system"].name,)}
    preset = attrs.evolve(preset, options={**preset.options, **special})
    task = get_registry().find("system", choices["system"].name).load()
    defaults = {"strategy": None, "learner": None, "split": None, **task.parts}
    defaults |= preset.parts.get(choices["system"].name, {})
    for kind in (kind for kind in TABLES if kind != "system"):
        setter = next((layer for layer in layers if _table(layer, kind)), None)
        if kind in defaults or (kind == "baseline" and setter):
            choices[kind] = _choose(kind, kind, defaults.get(kind), stack, preset)
            _check_fit(choices[kind], choices["system"].name, setter)
        elif setter:
            raise InputError(f"{setter.source}: system {choices['system'].name!r} has no {kind}")
    metrics = tuple(dict.fromkeys([*task.metrics, *general.metrics]))
    for metric in metrics:
        get_registry().find("metric", metric)
    rollout = Rollout(**_plain_table(Rollout, "rollout", stack))
    settings = Settings(general.preset, general.epochs, metrics, rollout, choices)
    if any(_table(layer, "loss") for layer in layers) and not settings.build("strategy").uses_loss:
        warn(f"{settings.label('strategy')} makes no roll-outs, so the loss has no effect on it")
    return settings


def _table(layer: Layer, table: str) -> dict[str, Any]:
    split = ((key.rpartition("."), value) for key, value in layer.values.items())
    return {name: value for (prefix, _, name), value in split if prefix == table}


def _check_tables(layer: Layer) -> None:
    tables = (*TABLES, "corpus", "rollout")
    for key, value in layer.values.items():
        head = key.rpartition(".")[0] or key
        with layer.blame(key):
            if key in tables:
                raise InputError(f"{key} is a table; did you mean {key}.name = {value!r}?")
            if head not in tables and key not in options_of(General):
                raise InputError(unknown("key", head, [*tables, *options_of(General)]))


def _plain_table(component: type, table: str, layers: Sequence[Layer]) -> dict[str, Any]:
    values = {}
    for layer in layers:
        for name, value in _table(layer, table).items():
            key = f"{table}.{name}".lstrip(".")
            with layer.blame(key):
                if key != "plugins":
                    values[name] = check_option(component, key, value)
    return values


def _choose(
    kind: str, table: str, name: str | None, layers: Sequence[Layer], preset: Preset | None
) -> Choice:
    """The component named last. Options meant for one that it replaced don't get in its way."""
    registry, meant_for = get_registry(), []
    for layer in layers:
        if "name" in (values := _table(layer, table)):
            with layer.blame(f"{table}.name"):
                name = registry.find(kind, str(values["name"])).name
        meant_for.append(name)
    if name is None:
        raise InputError(f"{table}.name is missing")
    component = registry.find(kind, name).load()
    if kind in TABLES and not isinstance(component, type):
        raise PluginError(f"{kind} {name!r} must be a class; il_nlg.plugins.kit has adaptors")
    if missing := sorted(getattr(component, "__abstractmethods__", ())):
        raise PluginError(f"{kind} {name!r} must define {', '.join(missing)}")
    options = dict(preset.options.get((kind, name), {})) if preset else {}
    for layer, meant in zip(layers, meant_for, strict=True):
        replaced = options_of(registry.find(kind, meant or name).load())
        for option_name, value in _table(layer, table).items():
            key = f"{table}.{option_name}"
            if option_name in replaced and option_name not in options_of(component):
                warn(f"{layer.place(key)}: {key} is an option of {meant!r}; {name!r} ignores it")
            elif option_name != "name":
                with layer.blame(key):
                    options[option_name] = check_option(component, key, value)
    return Choice(kind, name, check_options(component, table, options))


def _check_fit(choice: Choice, system: str, setter: Layer | None) -> None:
    systems = getattr(get_registry().find(choice.kind, choice.name).load(), "systems", ())
    if systems and system not in systems:
        place = setter.place(f"{choice.kind}.name") if setter else "settings"
        raise InputError(
            f"{place}: {choice.kind} {choice.name!r} is for the system {' or '.join(systems)}, "
            f"not {system}"
        )
