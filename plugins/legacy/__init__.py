"""What keeps earlier releases' files and programs working. Nothing else knows of old formats."""

import functools
import importlib
from typing import Any

from il_nlg.core import Registry, hookimpl
from il_nlg.plugins.legacy.reserved_names import FIRST_RELEASE

OLD_MODEL_FORMATS = (1, 2)


@hookimpl
def register_components(registry: Registry) -> None:
    for kind, names in FIRST_RELEASE.items():
        registry.reserved.update((kind, name) for name in names.split())
    for format in OLD_MODEL_FORMATS:
        registry.upgrades[format] = functools.partial(_upgrade, format)


def _upgrade(format: int, stored: Any) -> None:
    # Imported late, as most runs open no old model.
    importlib.import_module(f"{__name__}.format_{format}").upgrade(stored)
