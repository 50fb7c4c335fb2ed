"""Finds plugins through pluggy, and keeps their components by kind and name."""

import functools
import hashlib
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
    *("strategy", "learner", "loss", "expert", "aligner", "system", "decoder", "checker"),
    *("teacher", "corpus", "reader", "split", "metric", "baseline", "preset", "command"),
)
BUILT_IN = "il-nlg"
_PYTHON = ("python", "")
"""The origin of components that a running program adds. It may add them anew."""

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
        self._origin = _PYTHON
        self.reserved: set[tuple[str, str]] = set()
        """Built-in kinds and names that have been taken from the first release on."""
        self.upgrades: dict[int, Callable[[Any], None]] = {}
        """By model format, what turns a `StoredModel` of it into one of the next."""

    def add(self, kind: str, name: str, component: Any) -> None:
        distribution, module = self._origin
        taken = self._components.get((kind, name))
        # A third party may have had this name before a built-in did, and so keeps it.
        if taken and taken.distribution == BUILT_IN and (kind, name) not in self.reserved:
            alias = f"{BUILT_IN}:{name}"
            self._components[kind, alias], taken = taken._replace(name=alias), None
        if kind not in KINDS:
            self._report(distribution, unknown("kind", kind, KINDS))
        elif taken and not taken[3:] == self._origin == _PYTHON:
            self._report(distribution, f"{kind} {name!r} is already taken by {taken.distribution}")
        else:
            self._components[kind, name] = Component(kind, name, component, distribution, module)

    def components(self, kind: str | None = None) -> list[Component]:
        return [found for found in self._components.values() if kind in (None, found.kind)]

    def name_for(self, distribution: str, kind: str, name: str) -> str:
        """The name of what this distribution means by `name`: built-ins mean built-ins."""
        alias = f"{distribution}:{name}"
        return alias if (kind, alias) in self._components else name

    def find(self, kind: str, name: str) -> Component:
        name = name if (kind, name) in self._components else name.removeprefix(f"{BUILT_IN}:")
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
                self._load(str(path), functools.partial(_import_file, path))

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
        self._origin = _PYTHON

    def _report(self, distribution: str, problem: str) -> None:
        self.problems.append(f"plugin {distribution}: {problem}")
        warn(self.problems[-1])


def _import_file(path: Path) -> ModuleType:
    # Cached kernels and other processes refer to the module by name, so that follows the content.
    source = path.read_bytes()
    module = ModuleType(f"il_nlg_plugin_{hashlib.sha256(source).hexdigest()[:12]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    exec(compile(source, path, "exec"), module.__dict__)
    return module


@functools.cache
def get_registry() -> Registry:
    """The registry of this process, with all installed plugins."""
    registry = Registry()
    registry.load_installed()
    return registry
