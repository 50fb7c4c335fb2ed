"""What each rule, fallback and score term of the decoder `faithful` is worth.

Each is switched off alone, for a cloned policy on validation rows. A row gives the outputs that
then change, and the mean change in BLEU and in ERR over the settings. If IL_NLG_CHANGES names a
file, the changed outputs are written to it as JSON Lines, to be read.
"""

import json
import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import attrs

from il_nlg.core import Corpus, Model, Settings, configure, prepare, score
from il_nlg.plugins.nlg import format_mr

SETTINGS: dict[str, tuple[str, dict[str, Any]]] = {
    "sf-hotel": ("sf-hotel", {}),
    "sf-restaurant, unseen MRs": ("sf-restaurant", {"split.name": "unseen"}),
    "dstc8-restaurants": ("dstc8-restaurants", {}),
    "tv, 500 rows": ("tv", {"split.train_rows": 500}),
    "laptop, 100 rows": ("laptop", {"split.train_rows": 100}),
}
INPUTS = 200
"""Distinct validation MRs for each setting, evenly spread."""
SAFEGUARDS = ("order", "evidence", "continuations", "claims", "hedges", "endings", "loops")
FALLBACKS = ("wider-beam", "give-up-items")
ABLATIONS: dict[str, dict[str, Any]] = {
    "any rule": {"rules": False},
    **{name: {"without": (name,)} for name in (*SAFEGUARDS, *FALLBACKS)},
    "consensus": {"consensus": 0.0},
    "fluency": {"fluency": 0.0},
}


class Effect(NamedTuple):
    """Of one ablation in one setting."""

    changed: int
    bleu: float
    err: float


def measure() -> Iterator[tuple[str, ...]]:
    effects, changes, inputs = defaultdict(list), [], 0
    for setting, (data, options) in SETTINGS.items():
        (corpus, *_), settings = configure(data, {**options, "checker.name": "none"})
        corpus = _sampled(corpus)
        decoded = _decoded(corpus, settings)
        whole = decoded.pop("")
        bleu, err = _scores(corpus, settings, whole)
        inputs += len(whole)
        for name, texts in decoded.items():
            changed = [mr for mr in whole if texts[mr] != whole[mr]]
            own_bleu, own_err = _scores(corpus, settings, texts) if changed else (bleu, err)
            effects[name].append(Effect(len(changed), own_bleu - bleu, own_err - err))
            changes += [[name, setting, format_mr(mr), whole[mr], texts[mr]] for mr in changed]
    if path := os.environ.get("IL_NLG_CHANGES"):
        Path(path).write_text("".join(json.dumps(one) + "\n" for one in changes), "utf-8")
    yield "Without", f"Outputs changed, of {inputs}", "BLEU", "ERR"
    for name, own in effects.items():
        yield (
            name,
            str(sum(one.changed for one in own)),
            f"{fmean(one.bleu for one in own):+z.2f}",
            f"{fmean(one.err for one in own):+z.2f}",
        )


def _sampled(corpus: Corpus) -> Corpus:
    mrs = list(dict.fromkeys(row.input for row in corpus.splits["valid"]))
    kept = {mrs[n * len(mrs) // INPUTS] for n in range(INPUTS)}
    valid = [row for row in corpus.splits["valid"] if row.input in kept]
    return attrs.evolve(corpus, splits={**corpus.splits, "valid": valid})


def _decoded(corpus: Corpus, settings: Settings) -> dict[str, dict[Any, str]]:
    """The text for each validation MR, under each ablation and, with no name, under none."""
    groundwork, found = prepare(corpus, settings, 0), {}
    mrs = list(dict.fromkeys(row.input for row in corpus.splits["valid"]))
    for name, changes in {"": {}, **ABLATIONS}.items():
        decoder = attrs.evolve(settings.build("decoder"), **changes)
        decoder.learn(groundwork.system, groundwork.instances)
        model = Model(groundwork.system, groundwork.initial, {}, decoder=decoder)
        found[name] = dict(zip(mrs, model.predict(mrs), strict=True))
    return found


def _scores(corpus: Corpus, settings: Settings, texts: dict[Any, str]) -> tuple[float, float]:
    outputs = [texts[row.input] for row in corpus.splits["valid"]]
    wanted = attrs.evolve(settings, metrics=("bleu", "err"))
    totals = score(corpus, "valid", outputs, wanted).totals()
    return totals["bleu"], totals["err"]
