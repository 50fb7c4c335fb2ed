"""LOLS on ud-ewt against Vowpal Wabbit's search mode, with the same rows and features.

Both make three passes, roll in with the learned policy, mix their roll-outs and cost every action.
"""

import json
import sys
import tempfile
from collections.abc import Iterator, Sequence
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
from il_nlg.experiments.benchmarks.processes import run

DATA, REPEATS, PASSES = "ud-ewt", 3, 3
# Both learners see each example once a pass. Our r and its 22 bits were chosen on validation.
OURS = {
    "preset": "paper",
    "epochs": PASSES,
    "rollout.top_k": 0,
    "strategy": {"schedule": "fixed", "correction": "off"},
    "learner": {"passes": 1, "r": 1},
}
THEIRS = (
    f"--passes {PASSES} --holdout_off -k -c -b 22 --quiet --search_task sequence "
    "--search_history_length 1 --search_rollin learn --search_rollout mix_per_roll"
)
# Each program prints the CPU seconds of training alone. A warm-up loads our compiled kernels.
OUR_PROGRAM = """
import json, sys, time
from il_nlg.core import open_corpus, train
data, settings, out, warm_up = json.loads(sys.argv[1])
if warm_up:
    train("demo-tagging", {**settings, "split.train_rows": 20}, jobs=1)
corpus, started = open_corpus(data), time.process_time()
train(corpus, settings, jobs=1).save(out)
print(time.process_time() - started)
"""
THEIR_PROGRAM = """
import sys, time, vowpalwabbit
started = time.process_time()
vowpalwabbit.Workspace(sys.argv[1]).finish()
print(time.process_time() - started)
"""


def measure() -> Iterator[tuple[str, str]]:
    (corpus,), _ = configure(DATA, OURS)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        tags = _export(corpus, folder)
        # It rolls out with the learned policy with probability 1 - (1 - alpha) ** examples seen.
        # This alpha makes that a half on average; the default leaves nearly all to the expert.
        alpha = 1.594 / (PASSES * sum(len(row.input) for row in corpus.splits["train"]))
        mixes = {"even mix": (0.5, f"--search_alpha {alpha}"), "its default mix": (1.0, "")}
        for mix, (share, option) in mixes.items():
            ours = {**OURS, "strategy.expert_probability": share}
            programs = [
                (OUR_PROGRAM, json.dumps([DATA, ours, "ours", True])),
                (OUR_PROGRAM, json.dumps([DATA, ours, "ours", False])),
                (THEIR_PROGRAM, f"{THEIRS} {option} --search {len(tags)} -d train -f theirs"),
            ]
            rounds = [[_seconds(folder, *one) for one in programs] for _ in range(REPEATS)]
            (training, _), (_, whole), theirs = np.min(rounds, axis=0)
            _seconds(folder, THEIR_PROGRAM, "--quiet -t -i theirs -d test -p predictions")
            lines = filter(None, (folder / "predictions").read_text().splitlines())
            outputs = [" ".join(tags[int(n) - 1] for n in line.split()) for line in lines]
            scores = [
                evaluate(corpus, x, OURS)["accuracy"] for x in (load(folder / "ours"), outputs)
            ]
            yield f"{mix}: test accuracy, ours and its", "{:.2f}% and {:.2f}%".format(*scores)
            for part, mine, its in zip(
                ("training", "whole process"), (training, whole), theirs, strict=True
            ):
                yield (
                    f"{mix}: CPU seconds, {part}",
                    f"{mine:.2f} and {its:.2f}: {mine / its:.2f} of its time",
                )


def _seconds(folder: Path, program: str, argument: str) -> tuple[float, float]:
    """The CPU seconds of training, and of the whole process."""
    usage = run(sys.executable, "-c", program, argument, folder=folder)
    return float(usage.printed), usage.cpu_seconds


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
