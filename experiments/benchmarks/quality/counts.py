"""What each detector of the checker `counts` is worth: the doubts that only it gives.

Faults are planted in people's validation texts that ERR passes. The checker never sees one in
training. Real faults are read from `real-faults.jsonl` in IL_NLG_DATA, if that file is there. Each
line has a `corpus`, an `mr`, a `text`, and a `label` that is `ok` for a right text.
"""

import json
import os
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from il_nlg.core import Checker, Corpus, get_registry
from il_nlg.experiments.benchmarks.quality.generators import opened
from il_nlg.experiments.benchmarks.quality.planted_faults import Case, Planter
from il_nlg.plugins.nlg import parse_mr

CORPORA = ("dstc8-restaurants", "sf-restaurant", "tv", "webnlg")
TEXTS = 100
RIGHT = "people's texts"
COLUMNS = ("planted faults", RIGHT, "faulty outputs", "right outputs")


def planted(corpus: Corpus, split: str, texts: int = TEXTS) -> dict[str, list[Case]]:
    """People's texts that ERR passes, and then one fault of each kind in each."""
    rows, draw = corpus.splits[split], random.Random(0)
    err = get_registry().find("metric", "err").load()()
    found = zip(rows, err.faults(corpus, split, [row.reference for row in rows]), strict=True)
    passed = {row.reference: row.input for row, faults in found if not faults}
    right = [(passed[text], text) for text in draw.sample(list(passed), min(len(passed), texts))]
    planter, cases = Planter(corpus, rows, 0), {RIGHT: right}
    for kind, plant in (planter.wrong_facts() | planter.other_faults()).items():
        if own := [draw.choice(ways) for case in right if (ways := list(plant(*case)))]:
            cases[kind] = own
    return cases


def checker_of(corpus: Corpus) -> Checker:
    checker = get_registry().find("checker", "counts").load()()
    checker.learn(corpus.splits["train"], corpus.descriptions, 0)
    return checker


def doubted(checker: Checker, cases: Sequence[Case]) -> int:
    return sum(bool(checker.faults(*case)) for case in cases)


def _cases(name: str) -> Iterator[tuple[str, Case]]:
    """Each with its column."""
    for kind, cases in planted(opened(name)[0], "valid").items():
        yield from ((RIGHT if kind == RIGHT else "planted faults", case) for case in cases)
    for path in Path(os.environ.get("IL_NLG_DATA", ".")).glob("real-faults.jsonl"):
        for record in map(json.loads, path.read_text("utf-8").splitlines()):
            if record["corpus"] == name:
                column = "right outputs" if record["label"] == "ok" else "faulty outputs"
                yield column, (parse_mr(record["mr"]), record["text"])


def measure() -> Iterator[Sequence[str]]:
    rows = defaultdict[str, Counter[str]](Counter)
    for name in CORPORA:
        checker: Any = checker_of(opened(name)[0])
        for column, case in _cases(name):
            finders = [finder for finder, faults in checker.findings(*case).items() if faults]
            rows["All texts"][column] += 1
            rows["With a doubt"][column] += bool(finders)
            if len(finders) == 1:
                rows[f"... only from `{finders[0]}`"][column] += 1
    yield "", *map(str.capitalize, COLUMNS)
    for label, counts in rows.items():
        yield label, *(str(counts[column]) for column in COLUMNS)
