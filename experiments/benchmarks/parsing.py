"""The default parser on ud-ewt against Vowpal Wabbit's `dep_parser`, with the same rows and tags.

Theirs has features of its own, and makes five passes with a learned roll-in and no roll-outs.
"""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from il_nlg.core import Row, configure, evaluate, load
from il_nlg.experiments.benchmarks import rivals

DATA, OURS = "ud-ewt", {"system.name": "parsing"}
THEIRS = (
    "--passes 5 --holdout_off -k -c -b 24 --quiet --search_task dep_parser "
    "--search_rollin learn --search_rollout none"
)


def measure() -> Iterator[Sequence[str]]:
    yield "Parsing", "Ours", "Vowpal Wabbit"
    (corpus,), _ = configure(DATA, OURS)
    labels = sorted(
        {x.partition(":")[0] for row in corpus.splits["train"] for x in row.reference[1]}
    )
    sizes = f"--search {len(labels)} --num_label {len(labels)}"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for split in ("train", "test"):
            (folder / split).write_text(_exported(corpus.splits[split], labels), "utf-8")
        training = rivals.ours(folder, DATA, OURS, warm_up=True).training
        whole = rivals.ours(folder, DATA, OURS).whole_process
        root = f"--root_label {labels.index('root') + 1}"
        theirs = rivals.theirs(folder, f"{THEIRS} {sizes} {root} -d train -f theirs")
        rivals.theirs(folder, "--quiet -t -i theirs -d test -p predictions")
        blocks = (folder / "predictions").read_text().strip().split("\n\n")
        outputs = [_tree(block, labels) for block in blocks]
        scores = [evaluate(corpus, x, OURS) for x in (load(folder / "ours"), outputs)]
    for metric in ("uas", "las"):
        yield rivals.row(f"Test {metric.upper()}", *(one[metric] for one in scores))
    yield rivals.row("CPU seconds, training", training, theirs.training)
    yield rivals.row("CPU seconds, whole process", whole, theirs.whole_process)


def _exported(rows: Sequence[Row], labels: Sequence[str]) -> str:
    numbers = {label: number for number, label in enumerate(labels, 1)}
    safe = str.maketrans({":": "COLON", "|": "BAR", " ": "_"})
    lines = []
    for row in rows:
        for word, tag, head, label in zip(*row.input, *row.reference, strict=True):
            number = numbers.get(label.partition(":")[0], 1)
            lines.append(f"{head},{number} |w {word.lower().translate(safe)} |p {tag}")
        lines.append("")
    return "\n".join(lines) + "\n"


def _tree(block: str, labels: Sequence[str]) -> str:
    """It stops a step early, and leaves most last words with no head. They are scored kindly."""
    arcs = [[int(number) for number in line.split(":")] for line in block.split()]
    root = next((word for word, (head, _) in enumerate(arcs, 1) if head == 0), 0)
    stray = f"{root}:punct" if root else "0:root"
    return " ".join(f"{h}:{labels[n - 1]}" if h <= len(arcs) else stray for h, n in arcs)
