"""LOLS on ud-ewt against Vowpal Wabbit's search mode, with the same rows and features.

Both make three passes, roll in with the learned policy, mix their roll-outs and cost every action.
"""

import json
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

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

DATA, REPEATS, PASSES = "ud-ewt", 3, 3
# Both learners see each example once a pass. Our r and its 22 bits were chosen on validation.
OURS = {
    "preset": "paper",
    "epochs": PASSES,
    "rollout.top_k": 0,
    "strategy": {"schedule": "fixed", "expert_probability": 0.5, "correction": "off"},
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
        theirs = f"{THEIRS} --search {len(tags)} -d train"
        programs = {
            "ours": (OUR_PROGRAM, json.dumps([DATA, OURS, "ours", True])),
            "cold": (OUR_PROGRAM, json.dumps([DATA, OURS, "ours", False])),
            "even": (THEIR_PROGRAM, f"{theirs} --search_alpha {alpha} -f even"),
            "default": (THEIR_PROGRAM, f"{theirs} -f default"),
        }
        rounds = [{k: _run(folder, *v) for k, v in programs.items()} for _ in range(REPEATS)]
        training, whole = ({k: min(r[k][i] for r in rounds) for k in programs} for i in (0, 1))
        accuracy = evaluate(corpus, load(folder / "ours"), OURS)["accuracy"]
        yield "il-nlg: test accuracy", f"{accuracy:.2f}%"
        yield "il-nlg: CPU seconds", f"{training['ours']:.2f} ({whole['cold']:.2f} whole process)"
        for mix in ("even", "default"):
            _run(folder, THEIR_PROGRAM, f"--quiet -t -i {mix} -d test -p predictions")
            lines = filter(None, (folder / "predictions").read_text().splitlines())
            outputs = [" ".join(tags[int(n) - 1] for n in line.split()) for line in lines]
            peer = f"Vowpal Wabbit, {mix} mix"
            yield f"{peer}: test accuracy", f"{evaluate(corpus, outputs, OURS)['accuracy']:.2f}%"
            yield f"{peer}: CPU seconds", f"{training[mix]:.2f} ({whole[mix]:.2f} whole process)"
            ratios = training["ours"] / training[mix], whole["cold"] / whole[mix]
            yield f"{peer}: our time over its", "{:.2f} ({:.2f} whole process)".format(*ratios)


def _run(folder: Path, program: str, argument: str) -> tuple[float, float]:
    """The CPU seconds of training, and of the whole process."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    printed = subprocess.check_output([sys.executable, "-c", program, argument], cwd=folder)
    return float(printed), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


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
