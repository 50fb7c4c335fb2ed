"""Checksums of all that decides a result: settings, data and source code."""

import contextlib
import functools
import hashlib
import importlib.metadata
import json
import platform
import sys
from collections.abc import Iterable, Mapping, Set
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from il_nlg.core import Corpus, Row, Settings, get_registry
from il_nlg.experiments.runner.plan.user_code import IN_PYTHON, UserCode, checksum_of

LIBRARIES = ("il-nlg", "numpy", "numba", "scikit-learn", "sacrebleu", "rouge-score")
EXTRAS = ("torch", "transformers")
"""Recorded where they are installed."""
OWN_MODULES = ("il_nlg.core", "il_nlg.plugins")
OWN_SUFFIXES = (".py", ".toml", ".json", ".txt")
"""Built-in plugins keep some of their rules in data files."""
EXECUTE = Path(__file__).parents[1] / "execute"


def digest(value: Any) -> str:
    """The same for equal values in any process, whatever the order of their sets."""
    return hashlib.sha256(json.dumps(_plain(value)).encode()).hexdigest()


def rows_digest(rows: Iterable[Row]) -> str:
    return digest([(repr(row.input), row.reference, row.annotation, row.group) for row in rows])


def corpus_digest(corpus: Corpus) -> str:
    """Of all that was read for it, from whichever files: not only of its rows."""
    splits = {name: rows_digest(rows) for name, rows in corpus.splits.items()}
    return digest([splits, corpus.system, corpus.folds, corpus.protocol, corpus.descriptions])


def registered(settings: Settings) -> list[tuple[str, str]]:
    """The kind and name of each component that a run takes from the registry."""
    chosen = [(kind, one.name) for kind, one in settings.choices.items() if one.ready is None]
    return chosen + [("metric", name) for name in settings.metrics if name not in settings.rewards]


def rewards_digest(settings: Settings) -> str:
    """A function from a module counts with that module's source, as pickling only names it."""
    rewards = settings.rewards.values()
    modules = (sys.modules.get(getattr(one.code, "__module__", "")) for one in rewards)
    files = [
        getattr(one, "__file__", None) for one in modules if one is not sys.modules["__main__"]
    ]
    sources = _sources_digest(Path(file).read_bytes() for file in files if file)
    return digest([checksum_of({f"the reward {one}": one.code for one in rewards}), sources])


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list | tuple):
        return [_plain(one) for one in value]
    if isinstance(value, Mapping | Set):
        items = value.items() if isinstance(value, Mapping) else value
        return sorted(map(_plain, items), key=repr)
    if isinstance(value, np.ndarray):
        return _plain(value.tolist())
    return _plain(attrs.asdict(value, recurse=False)) if attrs.has(type(value)) else repr(value)


def code_digests(settings: Settings, user_code: UserCode) -> dict[str, str]:
    """A checksum for the core, the built-in plugins, and the source of each other part in use."""
    found = {name: _module_digest(name, OWN_SUFFIXES) for name in OWN_MODULES}
    found["runner"] = _runner_digest()
    # A user's component may call another through the registry, so all of its sort count.
    for component in (get_registry().find(*one) for one in registered(settings)):
        if component.distribution.endswith(".py") or component.distribution in user_code.files:
            found["plugin files"] = _sources_digest(user_code.files.values())
        elif not component.module.startswith("il_nlg."):
            if component.distribution == IN_PYTHON:
                found["definitions"] = user_code.checksum
            for module in (component.module, component.load().__module__):
                if (package := module.partition(".")[0]) not in ("il_nlg", "__main__", ""):
                    found[package] = _module_digest(package, (".py",))
    return found


@functools.cache
def _module_digest(name: str, suffixes: tuple[str, ...]) -> str:
    module = sys.modules[name]
    if not hasattr(module, "__path__"):
        return _sources_digest([Path(str(module.__file__)).read_bytes()])
    files = (file for root in module.__path__ for file in Path(root).rglob("*"))
    kept = sorted((file for file in files if file.suffix in suffixes), key=lambda file: file.parts)
    return _sources_digest(file.read_bytes() for file in kept)


@functools.cache
def _runner_digest() -> str:
    return _sources_digest((EXECUTE / name).read_bytes() for name in ("work.py", "assessment.py"))


def _sources_digest(sources: Iterable[bytes]) -> str:
    """The same for a checkout on Windows, which has other line ends."""
    return digest([hashlib.sha256(one.replace(b"\r\n", b"\n")).hexdigest() for one in sources])


@functools.cache
def versions() -> dict[str, str]:
    """Recorded with each run, for its reader."""
    libraries = {name: importlib.metadata.version(name) for name in LIBRARIES}
    for name in EXTRAS:
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):
            libraries[name] = importlib.metadata.version(name)
    system = f"{platform.system()} {platform.machine()}"
    return {**libraries, "python": platform.python_version(), "platform": system}
