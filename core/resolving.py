"""Resolves a preset and the user's layers into complete, checked settings."""

import functools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from il_nlg.core.blame import blaming_plugins
from il_nlg.core.data import Corpus
from il_nlg.core.errors import InputError, PluginError, unknown, warn
from il_nlg.core.layers import Layer
from il_nlg.core.options import Part, check_option, check_options, options_of
from il_nlg.core.registry import BUILT_IN, get_registry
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


def resolve(layers: Sequence[Layer], system: str) -> Settings:
    """Check the layers and complete them. `system` is the corpus's own."""
    load_plugins(layers)
    registry, preset = get_registry(), _preset(layers)
    stack, options = [Layer(preset.values, "the preset"), *layers], dict(preset.options)
    general = General(**_plain_table(General, "", stack))
    system = _system_for(system, stack)
    choices = {"system": _choose("system", "system", system, stack, options)}
    system, task = choices["system"].name, choices["system"].build()
    stack.insert(1, Layer(preset.parts.get(system, {}), "the preset"))
    options |= {key[:2]: value for key, value in options.items() if key[2:] == (system,)}
    own = functools.partial(registry.name_for, registry.find("system", system).distribution)
    defaults = dict.fromkeys(("strategy", "learner", "split"))
    defaults |= {kind: own(kind, name) for kind, name in task.parts.items()}
    if decoder := dict(task.default_decoder()):
        name = defaults["decoder"] = registry.name_for(BUILT_IN, "decoder", decoder.pop("name"))
        options["decoder", name] = {**options.get(("decoder", name), {}), **decoder}
    if checker := task.default_checker():
        defaults["checker"] = own("checker", checker)
    for kind in TABLES[1:]:
        setter = next((layer for layer in layers if _table(layer, kind)), None)
        if kind in defaults or (kind in ("baseline", "decoder", "checker") and setter):
            choices[kind] = _choose(kind, kind, defaults.get(kind), stack, options)
            _check_fit(choices[kind], choices["system"], setter)
        elif setter:
            raise InputError(f"{setter.source}: system {system!r} has no {kind}")
    names = (*(own("metric", name) for name in task.metrics), *general.metrics)
    metrics = tuple(dict.fromkeys(registry.find("metric", name).name for name in names))
    rollout = Rollout(**_plain_table(Rollout, "rollout", stack))
    settings = Settings(general.preset, general.epochs, metrics, rollout, choices)
    _warn_of_idle_keys(settings, layers, defaults.get("decoder"))
    return settings


def _system_for(own: str, layers: Sequence[Layer]) -> str:
    """The corpus's own system, unless the learner swaps it for another."""
    for layer in (layer for layer in reversed(layers) if "learner.name" in layer.values):
        with layer.blame("learner.name"):
            found = get_registry().find("learner", str(layer.values["learner.name"]))
        swapped = getattr(found.load(), "swaps_systems", {}).get(own)
        return get_registry().name_for(found.distribution, "system", swapped) if swapped else own
    return own


def _warn_of_idle_keys(settings: Settings, layers: Sequence[Layer], decoder: str | None) -> None:
    """A component's `idle_options` gives a reason for each option, key or table that it ignores."""
    idle: dict[str, str] = {}
    for kind, choice in settings.choices.items():
        for name, reason in _as_part(choice).idle_options().items():
            idle[f"{kind}.{name}" if name in choice.options else name] = reason
    if not (settings.rollout.top_k and settings.build("learner").log_probabilities):
        idle["rollout.min_probability"] = "it needs top_k, and a learner with log probabilities"
    if settings.build("loss").needs_reference:
        idle["rollout.textless"] = f"{settings.label('loss')} needs references"
    if not settings.build("strategy").uses_loss:
        unused = [f"rollout.{name}" for name in ("top_k", "min_probability", "depth", "sample")]
        unused += ["loss", "rollout.textless"]
        idle |= dict.fromkeys(unused, f"{settings.label('strategy')} makes no roll-outs")
    if decoder and settings.choices["decoder"].name != decoder:
        for name in settings.build("system").decoding_options:
            idle[f"system.{name}"] = f"{settings.label('decoder')} has options of its own"
    for key, layer in {key: one for one in layers for key in one.values}.items():
        if cause := idle.get(key) or idle.get(key.partition(".")[0]):
            warn(f"{layer.place(key)}: {key} has no effect: {cause}")


def _as_part(choice: Choice) -> Part:
    """A component that has its kind's methods, but not its base class, declares nothing."""
    return built if isinstance(built := choice.build(), Part) else Part()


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
    options = dict(recipe.get((kind, name), {}))
    for layer in layers if table == "corpus" and "rows_for" in options_of(component) else ():
        if "system.name" in layer.values:
            options["rows_for"] = layer.values["system.name"]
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
    systems, task = _as_part(choice).systems, system.build()
    named = [f for f in get_registry().components("system") if f.name.split(":")[-1] in systems]
    if systems and not any(isinstance(task, one.load()) for one in named):
        place = setter.place(f"{choice.kind}.name") if setter else "settings"
        raise InputError(
            f"{place}: {choice.kind} {choice.name!r} is for the system {' or '.join(systems)}, "
            f"not {system.name}"
        )
