"""In format 2 the check asked fourteen questions, with weights that were fitted to its corpus.

Its tables serve today's detectors as they are. It gets today's weights, as the features differ.
"""

import attrs

from il_nlg.core import Saved, StoredModel
from il_nlg.plugins.checkers.counts.tuning import VERSION, Tuning

COUNTERS = {
    "in_values": "in_values",
    "in_wording": "outside",
    "repeated": "repeated",
    "given": "asked",
    "unsaid": "unfound",
}
"""Today's name for each that is still used, and the old one."""


def upgrade(stored: StoredModel) -> None:
    if "checker" in stored.parts:
        stored.parts["checker"] = upgraded(stored.parts["checker"])


def upgraded(saved: Saved) -> Saved:
    old, counts = saved.values, saved.values["word_counts"]
    reader = {
        "kinds": old["kinds"],
        "inflection": {"is_free": True},
        "common_words": [key for key in old["neighbours"] if "\t" not in key],
    }
    statistics = {
        "word_counts": {new: counts[name] for new, name in COUNTERS.items()}
        | {"negators": list(counts["negators"])},
        "word_rates": {"phrases": old["phrases"], "concepts": list(map(_concept, old["pieces"]))}
        | {name: name for name in ("cells", "rates", "chance", "rows")},
        "ngrams": {"keys": "runs", "counts": "run counts"},
        "ranker": {"cells": "used", "weights": "weights"},
    }
    values = {"reader": reader, "statistics": statistics, "tuning": attrs.asdict(Tuning())}
    return Saved({"version": VERSION, **values}, saved.arrays)


def _concept(key: str) -> list[str]:
    """A concept was a string: `name`, `name\\t=yes`, `name\\t~words`, `\\t(act` or `\\t(act)`."""
    name, _, rest = key.partition("\t")
    if rest.startswith("("):
        return ["bare act", rest[1:-1], ""] if rest.endswith(")") else ["act", rest[1:], ""]
    if rest:
        return ["special" if rest.startswith("=") else "reworded", name, rest[1:]]
    return ["attribute" if name else "any MR", name, ""]
