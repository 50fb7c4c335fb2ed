"""How many faulty texts get a doubt from the checker `counts`, and how many right ones do.

Faults are planted in people's test texts that ERR passes. No policy is trained, and the checker
never sees a planted fault in training.

Real faults are read from `real-faults.jsonl` in IL_NLG_DATA, if that file is there. Each line has
a `corpus`, an `mr`, a `text`, and a `label` that is `ok` for a right text.
"""

import json
import os
import random
from collections.abc import Iterator, Sequence
from pathlib import Path

from il_nlg.core import Checker, Corpus, configure, get_registry
from il_nlg.experiments.benchmarks.quality.planted_faults import Case, Planter
from il_nlg.plugins.nlg import parse_mr

CORPORA = ("dstc8-restaurants", "sf-restaurant", "tv", "dstc8")
TEXTS = 300
RIGHT = "people's texts"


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


def _real_faults(checker: Checker, path: Path, name: str) -> Iterator[tuple[str, str]]:
    from sklearn.metrics import roc_auc_score

    records = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    labelled = [record for record in records if record["corpus"] == name]
    cases = [(parse_mr(record["mr"]), record["text"]) for record in labelled]
    is_faulty = [record["label"] != "ok" for record in labelled]
    if len(set(is_faulty)) == 2:
        for label, wanted in ("faulty outputs", True), ("right outputs", False):
            own = [case for case, faulty in zip(cases, is_faulty, strict=True) if faulty == wanted]
            yield f"{name}, {label}", f"{doubted(checker, own)} of {len(own)}"
        risks = [checker.risk(*case) for case in cases]
        yield f"{name}, AUC of the risk", f"{roc_auc_score(is_faulty, risks):.2f}"


def measure() -> Iterator[tuple[str, str]]:
    folder = Path(os.environ.get("IL_NLG_DATA", "."))
    # WebNLG is read by its path, and has no test texts.
    for data in (*CORPORA, *map(str, folder.glob("webnlg"))):
        name, corpus = Path(data).name, configure(data)[0][0]
        checker = checker_of(corpus)
        for kind, cases in planted(corpus, "test" if data in CORPORA else "valid").items():
            yield f"{name}, {kind}", f"{doubted(checker, cases) / len(cases):.1%} of {len(cases)}"
        for path in folder.glob("real-faults.jsonl"):
            yield from _real_faults(checker, path, name)
