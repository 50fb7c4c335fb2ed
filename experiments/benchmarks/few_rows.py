"""The default settings on a few random rows, against retrieval from the same rows.

The rows are split as one file of a user's would be, while retrieval keeps them all. Scores are
on the test rows whose act and attributes the model has seen; the mean of three draws.
"""

from collections.abc import Iterator

import attrs
import numpy as np

from il_nlg.core import (
    Corpus,
    InputError,
    Model,
    configure,
    get_registry,
    open_corpus,
    score,
    train,
)

CORPORA = ("sf-restaurant", "sf-hotel", "laptop", "tv")


def measure() -> Iterator[tuple[str, str]]:
    for data in CORPORA:
        corpus = open_corpus(data)
        for rows in (50, 300):
            ours, retrieval = np.mean([_scores(corpus, rows, seed) for seed in range(3)], axis=0)
            bleu, err = (f"{a:.2f} against {b:.2f}" for a, b in zip(ours, retrieval, strict=True))
            yield f"{data}, {rows} rows", f"BLEU {bleu}, ERR {err}"


def _scores(whole: Corpus, rows: int, seed: int) -> list[list[float]]:
    (corpus,), settings = configure(whole, {"split.train_rows": rows, "split.seed": seed})
    model = train(Corpus("few rows", "generation", {"train": corpus.splits["train"]}), seed=seed)
    inputs = [row.input for row in corpus.splits["test"]]
    seen = {"full": np.flatnonzero([_knows(model, mr) for mr in inputs])}
    retrieved = get_registry().find("baseline", "retrieval").load()().outputs(corpus, "test")
    settings = attrs.evolve(settings, metrics=("bleu", "err"))
    scores = (
        score(corpus, "test", outputs, settings) for outputs in (model.predict(inputs), retrieved)
    )
    return [list(attrs.evolve(one, subsets=seen).totals().values()) for one in scores]


def _knows(model: Model, mr: object) -> bool:
    try:
        model.read(mr)
    except InputError:
        return False
    return True
