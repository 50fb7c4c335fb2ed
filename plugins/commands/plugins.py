"""`il-nlg plugins`: list the components, start a new one, or check one."""

import json
import sys
import typing
from collections import Counter
from collections.abc import Mapping
from typing import Annotated, Any

import typer

from il_nlg.core import Component, InputError, PluginError, get_registry, unknown, warn
from il_nlg.plugins.formats.console import PluginOption, SetOption, overrides, printable

command = typer.Typer(rich_markup_mode=None)

NameArgument = Annotated[str, typer.Argument(help="The plugin's name.")]
KindOption = Annotated[str | None, typer.Option(help="Only components of this kind.")]
PresetOptions = Mapping[tuple[str, ...], Mapping[str, Any]]
"""What the default preset sets, by kind, name and perhaps system."""


@command.callback(invoke_without_command=True)
def show(
    context: typer.Context,
    kind: KindOption = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON list.")] = False,
    plugin: PluginOption = None,
) -> None:
    """List the components with their options, values and origin; or make or check one."""
    registry = get_registry()
    registry.load_files(plugin or ())
    if context.invoked_subcommand:
        return
    kinds = {found.kind for found in registry.components()}
    if kind is not None and kind not in kinds:
        raise InputError(f"--kind: {unknown('kind', kind, kinds)}")
    components = sorted(registry.components(kind), key=lambda found: (found.kind, found.name))
    preset_options = _preset_options()
    entries = [_entry(component, preset_options) for component in components]
    if not as_json:
        print("The values are those in force under the default preset.\n")
    print(json.dumps(entries, indent=2, default=str) if as_json else "\n".join(map(_text, entries)))


@command.command()
def new(
    name: NameArgument,
    kind: Annotated[
        str,
        typer.Option(help="strategy, learner, decoder, loss, aligner, checker, teacher or system."),
    ],
    torch: Annotated[
        bool, typer.Option("--torch", help="With --kind learner: a recurrent learner on torch.")
    ] = False,
) -> None:
    """Write an installable package with a working plugin and its tests to ./NAME."""
    from il_nlg.plugins.kit.scaffold import write_package

    write_package(name, kind, torch)
    print(f"Wrote ./{name}. Next:\n  pip install -e ./{name}\n  il-nlg plugins check {name}")


@command.command()
def check(
    name: NameArgument,
    kind: KindOption = None,
    data: Annotated[str | None, typer.Option(help="Check on this corpus, not a demo.")] = None,
    assignments: SetOption = None,
    plugin: PluginOption = None,
) -> None:
    """Check that the components called NAME keep their contracts."""
    from il_nlg.plugins.kit import checks_for

    settings = overrides(assignments, plugin).values
    checks, failures = checks_for(name, kind, data, settings), Counter[tuple[str, str]]()
    for one in checks:
        try:
            one()
            print(f"ok      {one}", flush=True)
        except PluginError as error:
            # A component that can't be trained at all fails every check in the same words.
            cause = str(one).rpartition(": ")[0], str(error).removeprefix(str(one))
            if cause not in failures:
                print("FAILED ", *printable(str(error)).splitlines(), flush=True)
            failures[cause] += 1
    if failures:
        repeats = failures.total() - len(failures)
        unshown = f"; {repeats} for a cause already shown" if repeats else ""
        raise PluginError(f"{name} failed {failures.total()} of {len(checks)} checks{unshown}")
    print(f"{name} passed {len(checks)} of {len(checks)} checks", file=sys.stderr)


def _preset_options() -> PresetOptions:
    from il_nlg.core import resolve

    settings = resolve([], "generation")
    chosen = {(kind, choice.name): choice.options for kind, choice in settings.choices.items()}
    # The system's options decide some of its decoder's, which only resolving shows.
    return {**get_registry().find("preset", settings.preset).load().options, **chosen}


def _entry(component: Component, preset_options: PresetOptions) -> dict[str, Any]:
    from il_nlg.core import options_of

    entry = {key: getattr(component, key) for key in ("kind", "name", "distribution")}
    try:
        loaded = component.load()
        fields = options_of(loaded) if isinstance(loaded, type) else {}
    except Exception as error:  # One broken plugin must not hide the others.
        warn(f"plugin {component.distribution}: {error}")
        return {**entry, "description": "(failed to load)", "options": {}}
    options = {name: _option(field) for name, field in fields.items()}
    own = {
        key[2:]: values
        for key, values in preset_options.items()
        if key[:2] == (component.kind, component.name)
    }
    for name, option in options.items():
        option["value"] = own.get((), {}).get(name, option["default"])
        option["by_system"] = {key[0]: one[name] for key, one in own.items() if key and name in one}
    return {**entry, "description": _description(loaded), "options": options}


def _description(loaded: Any) -> str:
    if isinstance(loaded, typer.Typer):
        callback = loaded.registered_callback
        text = callback.callback.__doc__ if callback else loaded.info.help
    else:
        text = getattr(loaded, "description", loaded.__doc__)
    return text.strip().partition("\n")[0] if isinstance(text, str) else ""


def _option(field: Any) -> dict[str, Any]:
    import attrs

    literals = (field.type, *typing.get_args(field.type))
    default = field.default.factory() if hasattr(field.default, "factory") else field.default
    return {
        "default": None if default is attrs.NOTHING else default,
        "help": field.metadata.get("help", ""),
        "choices": [
            choice
            for one in literals
            if typing.get_origin(one) is typing.Literal
            for choice in typing.get_args(one)
        ],
        "minimum": field.metadata.get("min"),
        "maximum": field.metadata.get("max"),
    }


def _text(entry: dict[str, Any]) -> str:
    lines = ["{kind} {name}  ({distribution})\n    {description}".format(**entry).rstrip()]
    for name, option in entry["options"].items():
        allowed = [_shown(choice) for choice in option["choices"]]
        bounds = {"from": option["minimum"], "up to": option["maximum"]}
        if span := " ".join(f"{word} {end}" for word, end in bounds.items() if end is not None):
            allowed.append(span)
        setting = f"{name} = {_shown(option['value'])}"
        others = [f"{_shown(one)} for {system}" for system, one in option["by_system"].items()]
        if option["value"] != option["default"]:
            others.append(f"{_shown(option['default'])} without the preset")
        note = f" ({' or '.join(allowed)})" if allowed else ""
        note += f" [{'; '.join(others)}]" if others else ""
        lines.append(f"    {setting:<28}  {option['help']}{note}".rstrip())
    return "\n".join(lines) + "\n"


def _shown(value: Any) -> str:
    return json.dumps(value, default=str)
