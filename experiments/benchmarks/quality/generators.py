"""The generators that are compared, and what they say.

Models and outputs are kept in `runs/results/quality`. Delete that folder to measure afresh.
"""

import functools
import json
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import attrs

from il_nlg.core import Checker, Corpus, Model, configure, evaluate, load
from il_nlg.experiments.benchmarks import processes

FOLDER = Path("runs/results/quality")


class Generator(NamedTuple):
    corpus: str
    preset: str
    seed: int = 0
    checker: str = "counts"

    @property
    def name(self) -> str:
        return "-".join(map(str, self))

    @property
    def seconds(self) -> int:
        """The CPU time of the whole command that trains it."""

        def train() -> int:
            options = ["--preset", self.preset, "--seed", self.seed, "--jobs", 1]
            options += ["--set", f"checker.name={self.checker}", "--out", self._path]
            usage = processes.run(processes.PROGRAM, "train", data_of(self.corpus), *options)
            return round(usage.cpu_seconds)

        return int(kept(f"{self.name}-seconds", train))

    @property
    def _path(self) -> Path:
        return FOLDER / f"{self.name}.model"

    def model(self) -> Model:
        _ = self.seconds
        return load(self._path)

    def texts(self) -> list[str]:
        """For each scored row."""
        return kept(self.name, lambda: texts_of(self.model(), self.corpus))

    def reranked_texts(self) -> list[str]:
        def reranked() -> list[str]:
            return texts_of(attrs.evolve(self.model(), checker=detector(self.corpus)), self.corpus)

        return kept(f"{self.name}-reranked", reranked)


GENERATORS = (
    Generator("sf-hotel", "best"),
    *(Generator("dstc8-restaurants", preset) for preset in ("best", "neural", "pretrained")),
    Generator("tv", "best"),
    *(Generator("tv", "neural", seed) for seed in range(3)),
    *(Generator("webnlg", preset) for preset in ("best", "pretrained")),
)
WITH_DETECTOR = ("dstc8-restaurants", "tv", "webnlg")


@functools.lru_cache(1)
def detector(corpus: str) -> Checker:
    """It learns from the rows alone, so one serves all the generators of a corpus."""
    checker = Generator(corpus, "best", checker="detector").model().checker
    assert checker
    return checker


def data_of(corpus: str) -> str:
    """WebNLG is read by its path."""
    return f"{os.environ.get('IL_NLG_DATA', '.')}/webnlg" if corpus == "webnlg" else corpus


@functools.cache
def opened(corpus: str) -> tuple[Corpus, str]:
    """With the split to score: WebNLG has no test rows."""
    folds, _ = configure(data_of(corpus))
    return folds[0], "test" if folds[0].splits.get("test") else "valid"


def inputs_of(corpus: str) -> list[Any]:
    data, split = opened(corpus)
    return [row.input for row in data.splits[split]]


def scores_of(corpus: str, texts: Sequence[str]) -> dict[str, float]:
    data, split = opened(corpus)
    return evaluate(data, texts, {"metrics": ["bleu", "err"]}, split=split)


def kept(name: str, work: Callable[[], Any]) -> Any:
    if not (path := FOLDER / f"{name}.json").exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(work()), "utf-8")
    return json.loads(path.read_text("utf-8"))


def texts_of(model: Model, corpus: str) -> list[str]:
    distinct = list(dict.fromkeys(inputs := inputs_of(corpus)))
    said = dict(zip(distinct, model.predict(distinct), strict=True))
    return [said[input] for input in inputs]
