"""How one epoch of the paper preset grows with the corpus, on distinct synthetic rows."""

import random
import time
from collections.abc import Iterator

from il_nlg.core import Corpus, Row, train
from il_nlg.experiments.benchmarks.processes import call
from il_nlg.plugins.nlg import MR, Item

SETTINGS = {"preset": "paper", "epochs": 1, "split.valid_share": 0, "split.test_share": 0}
BASE = {"rows": 4000, "words": 20, "length": 2, "attributes": 3}
VARIED = (("rows", 40_000), ("rows", 400_000), ("words", 200), ("length", 8), ("attributes", 12))


def measure() -> Iterator[tuple[str, str]]:
    base = call(__name__, "training_seconds", *BASE.values())
    yield (
        ", ".join(f"{size} {name}" for name, size in BASE.items()),
        f"{float(base.printed):.1f} s, {base.gigabytes:.2f} GB",
    )
    for name, size in VARIED:
        usage = call(__name__, "training_seconds", *{**BASE, name: size}.values())
        seconds, memory = float(usage.printed), usage.gigabytes
        growth = f"{seconds / float(base.printed):.1f} and {memory / base.gigabytes:.1f} times"
        yield f"{size:,} {name}", f"{seconds:.1f} s, {memory:.2f} GB: {growth}"


def synthetic(rows: int, words: int, length: int, attributes: int) -> Corpus:
    """Each of 20 attributes has `words` words of its own; `length` of them lead up to a value."""
    draws, shapes = random.Random(0), dict[tuple[tuple[int, tuple[int, ...]], ...], None]()
    weights = [1 / rank for rank in range(1, words + 1)]
    while len(shapes) < rows:
        chosen = sorted(draws.sample(range(20), attributes))
        shapes[
            tuple((a, tuple(draws.choices(range(words), weights, k=length))) for a in chosen)
        ] = None
    made = []
    for shape in shapes:
        items = [Item(f"a{a}", f"v{a}x{draws.randrange(1000)}") for a, _ in shape]
        phrases = (
            [*(f"w{a}n{word}" for word in lead), item.value]
            for (a, lead), item in zip(shape, items, strict=True)
        )
        made.append(Row(MR("say", tuple(items)), " ".join(map(" ".join, phrases))))
    return Corpus("synthetic", "generation", {"train": made})


def training_seconds(rows: int, words: int, length: int, attributes: int) -> float:
    train(synthetic(50, words, length, attributes), SETTINGS, jobs=1)
    corpus, started = synthetic(rows, words, length, attributes), time.process_time()
    train(corpus, SETTINGS, jobs=1)
    return time.process_time() - started
