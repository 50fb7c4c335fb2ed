"""LOLS on ud-ewt against Vowpal Wabbit's search mode, with the same rows and features.

Ours is the first arm of `tagging.toml`. Theirs makes three passes, and costs every action too.
"""

import tempfile
import tomllib
from collections.abc import Iterator, Sequence
from importlib import resources
from pathlib import Path

import numpy as np

from il_nlg.core import (
    Batch,
    Corpus,
    Instance,
    Row,
    Training,
    begin,
    configure,
    evaluate,
    load,
    walk,
)
from il_nlg.experiments.benchmarks import rivals

DATA, REPEATS, PASSES = "ud-ewt", 5, 3
_SHIPPED = tomllib.loads((resources.files("il_nlg.experiments") / "tagging.toml").read_text())
OURS = {key: _SHIPPED[key] for key in ("preset", "epochs", "learner", "rollout")}
OURS["strategy"] = _SHIPPED["arm"][0]["strategy"]
# Its 22 bits were chosen on validation. Its default mix leaves nearly all roll-outs to the expert.
THEIRS = (
    f"--passes {PASSES} --holdout_off -k -c -b 22 --quiet --search_task sequence "
    "--search_history_length 1 --search_rollin learn --search_rollout mix_per_roll"
)


def measure() -> Iterator[Sequence[str]]:
    yield "Tagging", "Ours", "Vowpal Wabbit"
    (corpus,), _ = configure(DATA, OURS)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        tags = _export(corpus, folder)
        rounds = [
            (
                rivals.ours(folder, DATA, OURS, warm_up=True),
                rivals.ours(folder, DATA, OURS),
                rivals.theirs(folder, f"{THEIRS} --search {len(tags)} -d train -f theirs"),
            )
            for _ in range(REPEATS)
        ]
        rivals.theirs(folder, "--quiet -t -i theirs -d test -p predictions")
        lines = filter(None, (folder / "predictions").read_text().splitlines())
        outputs = [" ".join(tags[int(n) - 1] for n in line.split()) for line in lines]
        scores = [evaluate(corpus, x, OURS)["accuracy"] for x in (load(folder / "ours"), outputs)]
    (training, _), (_, whole), theirs = np.min(rounds, axis=0)
    yield rivals.row("Test accuracy", *scores)
    yield rivals.row("CPU seconds, training", training, theirs[0])
    yield rivals.row("CPU seconds, whole process", whole, theirs[1])


def _export(corpus: Corpus, folder: Path) -> Sequence[str]:
    """Write our features for Vowpal Wabbit, which adds the tag before. Returns the tags."""
    _, settings = configure(corpus, {**OURS, "system.history": 0})
    system = settings.build("system")
    system.learn(corpus.splits["train"], None, 0)
    expert = Training(system, [], settings, 0).expert

    def text(rows: Sequence[Row]) -> str:
        states = begin(system, Batch([Instance(row.input, row.reference) for row in rows]))
        sentences = [""] * len(rows)
        for live, actions in walk(system, states, expert):
            features = system.features(live).state.lists()
            for index, action, keys in zip(live.instances, actions, features, strict=True):
                sentences[index] += f"{action + 1} | {' '.join(str(k % 2**24) for k in keys)}\n"
        return "\n".join(sentences) + "\n"

    for split in ("train", "test"):
        (folder / split).write_text(text(corpus.splits[split]))
    return system.tags
