"""Writes a new plugin package from the templates."""

import importlib.metadata
import re
from pathlib import Path

import jinja2

from il_nlg.core import InputError, __version__, get_registry, unknown

# For each kind, what its package registers. A task needs all of these to be of use.
EXAMPLES = {
    "strategy": {"strategy": "Plugin"},
    "learner": {"learner": "Perceptron"},
    "decoder": {"decoder": "BestOfSamples"},
    "loss": {"loss": "token_f1"},
    "aligner": {"aligner": "Dice"},
    "checker": {"checker": "CopiedValues"},
    "teacher": {"teacher": "Listing"},
    "system": {
        "system": "Segmenting",
        "expert": "Boundaries",
        "loss": "wrong_words",
        "metric": "ExactMatch",
        "corpus": "RunTogether",
    },
}


def write_package(name: str, kind: str, torch: bool = False) -> None:
    """Write the folder `./name`, which must not exist."""
    if kind not in EXAMPLES:
        raise InputError(f"--kind: {unknown('kind', kind, EXAMPLES)}")
    if torch and kind != "learner":
        raise InputError("--torch goes with --kind learner")
    _check_name(name, kind)
    example, adds = ("torch_learner", {"learner": "Gru"}) if torch else (kind, EXAMPLES[kind])
    module = f"il_nlg_{name.replace('-', '_')}"
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
    )
    values = {"name": name, "kind": kind, "module": module, "version": __version__}
    for path, template in {
        "pyproject.toml": "pyproject.toml",
        "README.md": "README.md",
        f"src/{module}/__init__.py": "register.py",
        f"src/{module}/plugin.py": f"{example}.py",
        "tests/test_plugin.py": "test.py",
    }.items():
        text = templates.get_template(f"{template}.jinja").render(values, adds=adds, torch=torch)
        Path(name, path).parent.mkdir(parents=True, exist_ok=True)
        Path(name, path).write_text(text, encoding="utf-8")


def _check_name(name: str, kind: str) -> None:
    if len(name) > 50 or not re.fullmatch(r"[a-z][a-z0-9]*([-_][a-z0-9]+)*", name):
        raise InputError(
            f"{name!r} won't do as a name: use up to 50 lower-case letters and digits, "
            "starting with a letter, with single - or _ between words"
        )
    if name in ("true", "false", "nan", "inf"):
        raise InputError(f"{name!r} won't do as a name: --set would read it as a value")
    if Path(name).exists():
        raise InputError(f"./{name} already exists")
    registry = get_registry()
    for found in registry.components():
        gives_way = found.distribution == "il-nlg" and (found.kind, name) not in registry.reserved
        if found.name == name and found.kind in EXAMPLES[kind] and not gives_way:
            raise InputError(f"the {found.kind} {name!r} is already taken by {found.distribution}")
    if any(importlib.metadata.distributions(name=name)):
        raise InputError(f"a package called {name!r} is installed, and this one would replace it")
