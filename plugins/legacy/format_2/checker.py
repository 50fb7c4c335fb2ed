"""In format 2 the check was a part of the system. It becomes the checker `counts`."""

import copy

from il_nlg.core import Saved, StoredModel

PREFIX = "check "
"""Of the names of the check's arrays, in the generation system."""


def upgrade(stored: StoredModel) -> None:
    values, arrays = map(dict, stored.parts["system"])
    if {"check", "kinds", "vocabulary"} <= values.keys():
        kinds, names = values["kinds"], [name for name in arrays if name.startswith(PREFIX)]
    elif {"check", "copying", "lexicon"} <= values.keys():
        kinds, names = values["copying"]["kinds"], [name for name in arrays if name != "tokenizer"]
    else:
        return
    stored.parts["checker"] = Saved(
        {**values.pop("check"), "kinds": copy.deepcopy(kinds)},
        {name.removeprefix(PREFIX): arrays.pop(name) for name in names},
    )
    stored.parts["system"] = Saved(values, arrays)
    stored.settings["checker"], stored.needs["checker"] = {"name": "counts"}, "il-nlg"
