"""Counts faulty outputs from `labels.toml`, which names each by its row and a hash of its text.

Outputs without a label are listed in `unlabelled.tsv`, beside the models, in an order that does
not show who wrote them.
"""

import functools
import hashlib
import random
import tomllib
from collections.abc import Iterable, Sequence
from pathlib import Path

from il_nlg.experiments.benchmarks.quality.generators import FOLDER, inputs_of
from il_nlg.plugins.nlg import format_mr

READ = 100


@functools.cache
def sample(corpus: str) -> list[int]:
    """The first rows of some distinct inputs."""
    inputs = inputs_of(corpus)
    firsts = sorted({input: row for row, input in reversed([*enumerate(inputs)])}.values())
    return random.Random(0).sample(firsts, READ)


def verdicts(corpus: str, texts: Sequence[str]) -> dict[int, bool]:
    """Given a text for each row, whether it is faulty, for the sampled rows that have a label."""
    keys = {row: f"{row}:{_hash(texts[row])}" for row in sample(corpus)}
    labels, inputs = _labels(corpus), inputs_of(corpus)
    _list_for_reading(
        f"{corpus}\t{key}\t{format_mr(inputs[row])}\t{' '.join(texts[row].split())}"
        for row, key in keys.items()
        if key not in labels
    )
    return {row: labels[key] for row, key in keys.items() if key in labels}


def faulty(corpus: str, texts: Sequence[str]) -> str:
    """A table's cell."""
    found = verdicts(corpus, texts)
    return f"{sum(found.values())}{unlabelled(READ - len(found))}"


def unlabelled(count: int) -> str:
    return f" ({count} unlabelled)" if count else ""


@functools.cache
def _labels(corpus: str) -> dict[str, bool]:
    own = tomllib.loads(Path(__file__).with_name("labels.toml").read_text("utf-8")).get(corpus, {})
    return {key: label == "faulty" for label, keys in own.items() for key in keys.split()}


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:6]


def _list_for_reading(lines: Iterable[str]) -> None:
    path = FOLDER / "unlabelled.tsv"
    if new := set(lines):
        earlier = path.read_text("utf-8").splitlines() if path.exists() else []
        path.write_text("".join(f"{line}\n" for line in sorted(new.union(earlier))), "utf-8")
