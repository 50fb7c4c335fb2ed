"""Turns a model of format 1 into one of format 2, which holds its decoder as a part of its own."""

from il_nlg.core import Saved, StoredModel, get_registry

BUILT_IN = "il-nlg"
RENAMED = {"grammar": "vocabulary", "surface": "orthography"}
"""Among what the generation system saved."""


def upgrade(stored: StoredModel) -> None:
    _mend_providers(stored)
    values, arrays = stored.parts["system"]
    if RENAMED.keys() <= values.keys():
        values = {RENAMED.get(name, name): value for name, value in values.items()}
        stored.parts["system"] = Saved(values, arrays)
    if implied := stored.build("system").default_decoder():
        stored.settings["decoder"], stored.needs["decoder"] = dict(implied), BUILT_IN
        # The system did its own decoding, so what the decoder needs is among what the system saved.
        stored.parts["decoder"] = Saved(dict(values), dict(arrays))


def _mend_providers(stored: StoredModel) -> None:
    """Format 1 took a component that a program had registered for a built-in."""
    for kind, provider in stored.needs.items():
        name = stored.settings[kind]["name"]
        if provider == BUILT_IN and (kind, name) not in get_registry().reserved:
            stored.needs[kind] = "its plugin"
