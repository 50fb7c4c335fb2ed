"""Format 2 knew a blended input by its outline alone, and gave no shape an act of its own."""

from il_nlg.core import StoredModel


def upgrade(stored: StoredModel) -> None:
    values = stored.parts["system"].values
    if {"composition", "vocabulary"} <= values.keys():
        composition = values["composition"]
        composition["blended"] = dict.fromkeys(composition["blended"], "")
        composition["numbered"] = False
