"""Resolves a preset and the user's layers into complete, checked settings."""

import functools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

from il_nlg.core.blame import blaming_plugins
from il_nlg.core.data import Corpus, Reader, Source
from il_nlg.core.errors import InputError, PluginError, unknown, warn
from il_nlg.core.idle import idle_keys
from il_nlg.core.layers import Layer
from il_nlg.core.options import as_part, check_option, check_options, options_of
from il_nlg.core.registry import BUILT_IN, get_registry
from il_nlg.core.rewards import Reward, is_reward
from il_nlg.core.settings import DEFAULT_PRESET, TABLES, Choice, General, Preset, Rollout, Settings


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
        return _choose("corpus", "corpus", data, layers, {}).build().load()
    if not path.exists():
        raise InputError(f"no such file or folder, and {unknown('corpus', str(data), names)}")
    # Later plugins come first, so that a special format wins over the built-in general ones.
    readers = reversed(registry.components("reader"))
    accepting = next((found.name for found in readers if found.load().accepts(path)), None)
    if not (accepting or any("corpus.name" in layer.values for layer in layers)):
        raise InputError(f"{path}: no reader knows this format; see `il-nlg plugins`")
    return _choose("reader", "corpus", accepting, layers, {}).build().read(path)


def _preset(layers: Sequence[Layer]) -> Preset:
    """The preset named last, with its components under the names that reach them."""
    found = get_registry().find("preset", DEFAULT_PRESET)
    for layer in layers:
        _check_tables(layer)
        if "preset" in layer.values:
            with layer.blame("preset"):
                found = get_registry().find("preset", str(layer.values["preset"]))
    preset, meant = found.load(), functools.partial(get_registry().name_for, found.distribution)
    return Preset(
        preset.description,
        {k: meant(k[:-5], v) if k.endswith(".name") else v for k, v in preset.values.items()},
        {(k[0], meant(*k[:2]), *k[2:]): v for k, v in preset.options.items()},
        {s: {f"{k}.name": meant(k, v) for k, v in own.items()} for s, own in preset.parts.items()},
    )


def resolve(layers: Sequence[Layer], system: str, *, warns: bool = True) -> Settings:
    """Check the layers and complete them. `system` is the corpus's own.

    Keys that have no effect are in the result's `idle_keys`, and with `warns` the user is told.
    """
    load_plugins(layers)
    registry, preset = get_registry(), _preset(layers)
    stack = [Layer(preset.values, "the preset"), *layers]
    general = General(**_plain_table(General, "", stack))
    chosen = _choose("system", "system", _system_for(system, stack), stack, preset.options)
    stack.insert(1, Layer(preset.parts.get(chosen.name, {}), "the preset"))
    defaults, options = _defaults(chosen, preset)
    choices = {"system": chosen}
    for kind in TABLES[1:]:
        setter = next((layer for layer in layers if _table(layer, kind)), None)
        if kind == "loss" and (reward := _reward(stack)):
            choices[kind] = Choice(kind, reward.name, {}, reward)
        elif kind in defaults or (kind in ("baseline", "decoder", "checker") and setter):
            choices[kind] = _choose(kind, kind, defaults.get(kind), stack, options)
            _check_fit(choices[kind], chosen, setter)
        elif setter:
            raise InputError(f"{setter.source}: system {chosen.name!r} has no {kind}")
    names = (*(_own(chosen, "metric", name) for name in chosen.build().metrics), *general.metrics)
    metrics = tuple(dict.fromkeys(registry.find("metric", name).name for name in names))
    rollout = Rollout(**_plain_table(Rollout, "rollout", stack))
    settings = Settings(general.preset, general.epochs, metrics, rollout, choices)
    if reward := choices["loss"].ready:
        settings = settings.with_rewards([reward])
    idle = idle_keys(settings, layers, defaults.get("decoder"))
    for message in idle.values() if warns else ():
        warn(message)
    return attrs.evolve(settings, idle_keys=idle)


def _own(system: Choice, kind: str, name: str) -> str:
    """The name of the component that the system's own package means."""
    registry = get_registry()
    return registry.name_for(registry.find("system", system.name).distribution, kind, name)


def _defaults(system: Choice, preset: Preset) -> tuple[dict[str, str | None], dict[Any, Any]]:
    """For this system: the default component of each kind that it has, and their options."""
    task, options = system.build(), dict(preset.options)
    options |= {key[:2]: value for key, value in options.items() if key[2:] == (system.name,)}
    names: dict[str, str | None] = dict.fromkeys(("strategy", "learner", "split"))
    names |= {kind: _own(system, kind, name) for kind, name in task.parts.items()}
    if decoder := dict(task.default_decoder()):
        name = names["decoder"] = get_registry().name_for(BUILT_IN, "decoder", decoder.pop("name"))
        options["decoder", name] = {**options.get(("decoder", name), {}), **decoder}
    if checker := task.default_checker():
        names["checker"] = _own(system, "checker", checker)
    return names, options


def _reward(layers: Sequence[Layer]) -> Reward | None:
    """The loss that is named last, if it is a reward. No option may be set for it."""
    setters = [number for number, layer in enumerate(layers) if "loss.name" in layer.values]
    if not setters:
        return None
    with (setter := layers[setters[-1]]).blame("loss.name"):
        reward = Reward.named_by(setter.values["loss.name"])
    for layer in layers[setters[-1] :] if reward else ():
        for name in _table(layer, "loss").keys() - {"name"}:
            raise InputError(f"{layer.place(f'loss.{name}')}: a reward has no option {name!r}")
    return reward


def _system_for(own: str, layers: Sequence[Layer]) -> str:
    """The corpus's own system, unless the learner swaps it for another."""
    for layer in (layer for layer in reversed(layers) if "learner.name" in layer.values):
        with layer.blame("learner.name"):
            found = get_registry().find("learner", str(layer.values["learner.name"]))
        swapped = getattr(found.load(), "swaps_systems", {}).get(own)
        return get_registry().name_for(found.distribution, "system", swapped) if swapped else own
    return own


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
    kind: str, table: str, name: str | None, layers: Sequence[Layer], recipe: Mapping[Any, Any]
) -> Choice:
    """The component named last. Options meant for one that it replaced don't get in its way."""
    registry, meant_for = get_registry(), []
    for layer in layers:
        if "name" in (values := _table(layer, table)) and not (
            kind == "loss" and is_reward(values["name"])
        ):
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
    options = dict(recipe.get((kind, name), {}))
    if isinstance(component, type) and issubclass(component, Source | Reader):
        for layer in layers:
            if component.system_option and "system.name" in layer.values:
                options[component.system_option] = layer.values["system.name"]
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


def _check_fit(choice: Choice, system: Choice, setter: Layer | None) -> None:
    systems, task = as_part(choice.build()).systems, system.build()
    named = [f for f in get_registry().components("system") if f.name.split(":")[-1] in systems]
    if systems and not any(isinstance(task, one.load()) for one in named):
        place = setter.place(f"{choice.kind}.name") if setter else "settings"
        raise InputError(
            f"{place}: {choice.kind} {choice.name!r} is for the system {' or '.join(systems)}, "
            f"not {system.name}"
        )
