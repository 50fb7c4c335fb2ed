"""Turns a model of format 2 into one of format 3. Each file here undoes one difference."""

import importlib
import pkgutil

from il_nlg.core import StoredModel

LAST = ("checker", "counts")
"""The checker takes a copy of what the system knows of values, once that is up to date."""


def upgrade(stored: StoredModel) -> None:
    names = sorted(module.name for module in pkgutil.iter_modules(__path__))
    for name in sorted(names, key=LAST.__contains__):
        importlib.import_module(f"{__name__}.{name}").upgrade(stored)
