"""Finds plugins through pluggy, and keeps their components by kind and name."""

import functools
import importlib.metadata
import pkgutil
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import pluggy

from il_nlg.core.errors import InputError, PluginError, unknown, warn

KINDS = (
    *("strategy", "learner", "loss", "expert", "aligner", "system"),
    *("corpus", "reader", "split", "metric", "baseline", "preset", "command"),
)
BUILT_IN = "il-nlg"

hookimpl = pluggy.HookimplMarker("il_nlg")
hookspec = pluggy.HookspecMarker("il_nlg")


class Hooks:
    @hookspec
    def register_components(self, registry: "Registry") -> None:
        """Call `registry.add(kind, name, component)` for each component of the plugin."""


class Component(NamedTuple):
    kind: str
    name: str
    target: Any
    """The component, or `module:attribute` to import when it is first used."""
    distribution: str
    """The package that it comes from, or the path of a plugin file."""
    module: str
    """The module that registered it."""

    def load(self) -> Any:
        loaded = self.target
        try:
            loaded = pkgutil.resolve_name(loaded) if isinstance(loaded, str) else loaded
        except (Exception, SystemExit) as error:
            raise PluginError(
                f"{self.kind} {self.name!r} from {self.distribution} failed to load: {error!r}"
            ) from error
        if isinstance(loaded, type):
            COMPONENT_OF[loaded] = self
        return loaded


COMPONENT_OF: dict[type, Component] = {}
"""Under which name each class was loaded, for messages."""


class Registry:
    """Every known component. A broken plugin is reported and left out; the rest still work."""

    def __init__(self) -> None:
        self.problems: list[str] = []
        self._components: dict[tuple[str, str], Component] = {}
        self._files: set[Path] = set()
        self._origin = ("", "")

    def add(self, kind: str, name: str, component: Any) -> None:
        distribution, module = self._origin
        if kind not in KINDS:
            self._report(distribution, unknown("kind", kind, KINDS))
        elif taken := self._components.get((kind, name)):
            self._report(distribution, f"{kind} {name!r} is already taken by {taken.distribution}")
        else:
            self._components[kind, name] = Component(kind, name, component, distribution, module)

    def components(self, kind: str | None = None) -> list[Component]:
        return [found for found in self._components.values() if kind in (None, found.kind)]

    def find(self, kind: str, name: str) -> Component:
        if (kind, name) not in self._components:
            raise InputError(unknown(kind, name, (found.name for found in self.components(kind))))
        return self._components[kind, name]

    def load_installed(self) -> None:
        entries = importlib.metadata.entry_points(group="il_nlg")
        names = {dist: dist.name for dist in {entry.dist for entry in entries} if dist}
        owned = [(names[entry.dist] if entry.dist else entry.name, entry) for entry in entries]
        # Built-ins go first, so that a stranger who takes their name is the one reported.
        for owner, entry in sorted(owned, key=lambda pair: (pair[0] != BUILT_IN, pair[0])):
            self._load(owner, entry.load)

    def load_files(self, paths: Iterable[str | Path]) -> None:
        """Run plugin files. Only the user may name one: never call this for a model file."""
        for path in (Path(path).resolve() for path in paths):
            if not path.is_file():
                raise InputError(f"{path}: no such plugin file")
            if path not in self._files:
                self._files.add(path)
                self._load(str(path), functools.partial(_import_file, path, len(self._files)))

    def _load(self, distribution: str, load: Callable[[], Any]) -> None:
        # A manager for each plugin, because pluggy stops at the first fault without naming it.
        manager = pluggy.PluginManager("il_nlg")
        manager.add_hookspecs(Hooks)
        try:
            module = load()
            self._origin = (distribution, getattr(module, "__name__", ""))
            manager.register(module)
            manager.check_pending()
            if not manager.hook.register_components.get_hookimpls():
                raise PluginError("it has no function register_components marked with @hookimpl")
            manager.hook.register_components(registry=self)
        except (Exception, SystemExit) as error:
            self._report(distribution, f"{type(error).__name__}: {' '.join(str(error).split())}")

    def _report(self, distribution: str, problem: str) -> None:
        self.problems.append(f"plugin {distribution}: {problem}")
        warn(self.problems[-1])


def _import_file(path: Path, number: int) -> ModuleType:
    module = ModuleType(f"il_nlg_plugin_{number}_{path.stem}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    exec(compile(path.read_bytes(), path, "exec"), module.__dict__)
    return module


@functools.cache
def get_registry() -> Registry:
    """The registry of this process, with all installed plugins."""
    registry = Registry()
    registry.load_installed()
    return registry
