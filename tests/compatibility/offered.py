"""Lists what the installed il-nlg offers to programs. Run it to record a release's list."""

import importlib
import inspect
import json

import attrs
import typer.main

from il_nlg.core import get_registry, options_of, resolve

SYSTEMS = ["generation", "tagging", "subword", "parsing", "planning"]
LIBRARIES = ["core", "experiments", "plugins.kit", "plugins.nlg", "plugins.teaching"]
PACKAGES = [*LIBRARIES, *(f"plugins.systems.{one}" for one in SYSTEMS)]


def parameters(function):
    """Each parameter as `name`, `name=` if it has a default, and with `*` if it is keyword-only."""
    marks = {"KEYWORD_ONLY": "*", "VAR_POSITIONAL": "...", "VAR_KEYWORD": "**"}
    return [
        marks.get(one.kind.name, "") + one.name + "=" * (one.default is not one.empty)
        for one in inspect.signature(function).parameters.values()
    ]


def members(owner):
    if inspect.ismodule(owner):
        return {name: value for name, value in vars(owner).items() if name.isupper()}
    own = [base for base in owner.__mro__ if base.__module__.startswith("il_nlg")]
    names = {name for base in own for name in vars(base) if not name.startswith("_")}
    if attrs.has(owner):
        # The rest of a system's fields are what it has learned, which is its own business.
        names |= {field.alias for field in attrs.fields(owner) if field.name[0] != "_"}
        names -= {field.name for field in attrs.fields(owner) if not field.init}
    found = {name: getattr(owner, name, None) for name in sorted(names)}
    return {
        name: parameters(one) if inspect.isroutine(one) else None for name, one in found.items()
    }


def python_names():
    found = {}
    for package in PACKAGES:
        module = importlib.import_module(f"il_nlg.{package}")
        for name in module.__all__:
            value, key = getattr(module, name), f"{package}.{name}"
            is_class = inspect.isclass(value)
            signed = inspect.isfunction(value) or (
                is_class and not issubclass(value, BaseException)
            )
            found[key] = parameters(value) if signed else value if isinstance(value, str) else None
            if is_class or inspect.ismodule(value):
                found |= {f"{key}.{member}": one for member, one in members(value).items()}
    return found


def abstract_methods():
    modules = {package: importlib.import_module(f"il_nlg.{package}") for package in PACKAGES}
    return {
        f"{package}.{name}": sorted(getattr(module, name).__abstractmethods__)
        for package, module in modules.items()
        for name in module.__all__
        if hasattr(getattr(module, name), "__abstractmethods__")
    }


def commands():
    def walk(name, command):
        arguments = [one for one in command.params if one.param_type_name == "argument"]
        flags = [flag for one in command.params if one not in arguments for flag in one.opts]
        yield name, [*(f"ARGUMENT{i}" for i in range(len(arguments))), *sorted(flags)]
        for inner, subcommand in getattr(command, "commands", {}).items():
            yield from walk(f"{name} {inner}", subcommand)

    found = {}
    for component in get_registry().components("command"):
        if not isinstance(app := component.load(), typer.Typer):
            app = typer.Typer(add_completion=False)
            app.command()(component.load())
        found |= walk(component.name, typer.main.get_command(app))
    return {name: [f for f in flags if "-completion" not in f] for name, flags in found.items()}


def setting_keys():
    found = {
        f"{one.kind} {one.name}": sorted(options_of(one.load()) if one.kind != "preset" else ())
        for one in get_registry().components()
        if one.distribution == "il-nlg"
    }
    settings = resolve([], "generation").as_dict()
    return found | {"top": sorted(settings), "rollout": sorted(settings["rollout"])}


if __name__ == "__main__":
    for kind in (python_names, abstract_methods, commands, setting_keys):
        for name, value in kind().items():
            print(json.dumps([kind.__name__, name, value]))
