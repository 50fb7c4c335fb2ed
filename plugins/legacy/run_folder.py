"""Brings the `summary.json` of an older run folder up to date, one format at a time."""

import json
import re
from typing import Any

from il_nlg.core import Layer

Stored = dict[str, Any]

FORMATS = (1, 2)
WITHOUT_CHECKSUMS = (1,)
"""These formats have no checksum in the summary, and no list of the files that il-nlg wrote."""

BASELINE_TABLES = ("baseline", "corpus", "split")
PERCENTAGES = ("bleu", "rouge", "unjudged", "dangling", "loops", "accuracy", "uas", "las")
BOUNDS = {**dict.fromkeys(PERCENTAGES, (0, 100)), "nist": (0, None), "err": (0, None)}
WORD_METRICS = {"accuracy", "uas", "las"}
WORD_FAULT = re.compile(r"\w+: word ([0-9]+) \(")


def upgrade(summary: Stored) -> Stored:
    if summary["format"] == 1:
        summary = _from_format_1(summary)
    return {**summary, "entries": list(map(_entry_from_format_2, summary["entries"]))}


def _from_format_1(summary: Stored) -> Stored:
    """Format 1 has no CPU times, doubts or costs of each epoch, and one reference an input."""
    examples = {
        key: [(text, [reference]) for text, reference in rows]
        for key, rows in summary["examples"].items()
    }
    entries = list(map(_entry_from_format_1, summary["entries"]))
    return {**summary, "entries": entries, "examples": examples, "metrics": {}}


def _entry_from_format_1(old: Stored) -> Stored:
    seeds = old["subsets"][old["focus"]["subset"]]["estimates"][old["focus"]["metric"]]["by_seed"]
    settings = Layer(old["settings"]).values
    if old["initial"] is None:
        settings = {key: one for key, one in settings.items() if key.startswith(BASELINE_TABLES)}
    return {
        **old,
        "varied": {key: _as_text(value) for key, value in settings.items()},
        "recipe": {"data": old["corpus"], "seeds": list(map(int, seeds)), **settings},
        "needs": [],
        "folds": max(len(old["runs"]) // (len(seeds) if old["initial"] else 1), 1),
        "chosen": list(old["tuning"])[:1],
        "work": {key: {old["focus"]["epoch"]: old[key]} for key in ("seconds", "expert_calls")},
        "inputs": None,
        "outputs": [(text, faults, []) for text, faults in old["outputs"]],
    }


def _as_text(value: Any) -> str:
    """A setting as format 2 has it under `varied`."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _entry_from_format_2(old: Stored) -> Stored:
    """Format 2 has no bounds of metrics, and names wrong words only in the text of its faults."""
    outputs = old["outputs"]
    if old["settings"]["system"].get("labels") == "none":
        # A parser that learned no labels was faulted for them all the same.
        outputs = [
            (text, [fault for fault in faults if not fault.startswith("las: ")], doubts)
            for text, faults, doubts in outputs
        ]
    wrong_words = None
    if WORD_METRICS.intersection(old["settings"]["metrics"]):
        wrong_words = [_places(faults) for _, faults, _ in outputs]
    return {**old, "bounds": BOUNDS, "outputs": outputs, "wrong_words": wrong_words}


def _places(faults: list[str]) -> list[int]:
    return sorted({int(found[1]) - 1 for found in map(WORD_FAULT.match, faults) if found})
