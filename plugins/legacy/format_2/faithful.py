"""The decoder `faithful` as earlier formats stored it."""

from il_nlg.core import StoredModel

FORMAT_1_TUNING = {
    "sharpens": False,
    "length_power": 0.8,
    "margin": 1.5,
    "margin_growth": 2.0,
    "widening": 8,
    "width_per_variant": 12,
    "variant_margin": 0.7,
    "most_alike": 0.8,
    "neighbours": 60,
    "other_act": 3,
    "fewest_references": 2.0,
    "references_per_row": 0.1,
    "smoothing": 0.2,
    "brevity": 0.8,
    "discount": 0.9,
    "usual_lift": 1.0,
}
"""The constants of the first release, whose files do not hold them."""
NOT_YET = {"precedent": 0.0, "waits_for_likelier": False}
"""What turns off the parts of the search that no earlier release had."""


def upgrade(stored: StoredModel) -> None:
    # A system that belonged to no model saved its decoder's values among its own.
    for kind, (values, _) in list(stored.parts.items()):
        if not {"evidence", "word_rules"} <= values.keys():
            continue
        tuning = {**values.get("tuning", FORMAT_1_TUNING), **NOT_YET}
        is_faithful = kind == "decoder" and stored.settings[kind]["name"].endswith("faithful")
        if is_faithful and not tuning["sharpens"]:
            # Format 1 read any learner's scores as logits.
            stored.settings["decoder"]["sharpness"] = 1.0
        word_rules = dict(values["word_rules"])
        if word_rules.get("loops_are_usual"):
            word_rules["looping_acts"] = stored.parts["system"].values["vocabulary"]["acts"]
        upgraded = {**values, "tuning": tuning, "word_rules": word_rules}
        stored.parts[kind] = stored.parts[kind]._replace(values=upgraded)
