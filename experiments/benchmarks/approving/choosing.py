"""Ways to choose what to ask: at random, by coverage and by doubt. It writes to runs/choosing."""

import csv
import itertools
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from il_nlg.core import Model, train
from il_nlg.experiments.benchmarks.approving import jobs
from il_nlg.experiments.benchmarks.approving.jobs import Example, Tally, examples
from il_nlg.plugins.nlg import MrSystem
from il_nlg.plugins.nlg.approved import Chooser, Wording

JOBS, OUT = ("shop", "gite"), Path("runs", "choosing")
SHOWN = (50, 100, 250)
"""The numbers of answers that the table has. The curves have every round."""
ROUND = 25
"""The answers between two trainings."""
CANDIDATES, NEW_INPUTS = 200, 500
"""The inputs whose outputs are checked for doubts in a round, and those that are scored."""
CLONE = {"epochs": 0, "split.valid_share": 0.0, "split.test_share": 0.0}
STYLES = {"coverage": ("#0072B2", "o"), "doubt": ("#E69F00", "s"), "random": ("#000000", "^")}


class Situation(NamedTuple):
    model: Model
    wording: Wording
    traffic: Sequence[Example]
    chooser: Chooser
    asked: set[int]

    def unapproved(self, count: int) -> list[int]:
        """The first so many. The traffic is in random order."""
        left = (n for n, one in enumerate(self.traffic) if not self.wording.say(one.mr))
        return [n for n, _ in zip(left, range(count), strict=False)]


def at_random(situation: Situation) -> list[int]:
    """Among the inputs that are not yet approved."""
    return situation.unapproved(ROUND)


def by_coverage(situation: Situation) -> list[int]:
    choices = situation.chooser.choose(situation.wording, ROUND, skip=situation.asked)
    return [choice.position for choice in choices]


def by_doubt(situation: Situation) -> list[int]:
    """The inputs that the model refuses, and then those whose outputs have the highest risk."""
    candidates, model = situation.unapproved(CANDIDATES), situation.model
    mrs = [situation.traffic[number].mr for number in candidates]
    risks = [
        model.checker.risk(mr, result.text) if model.checker and result.text else float("inf")
        for mr, result in zip(mrs, model.say(mrs), strict=True)
    ]
    return [number for _, number in sorted(zip(risks, candidates, strict=True))[-ROUND:]]


WAYS = {"coverage": by_coverage, "doubt": by_doubt, "random": at_random}


class Point(NamedTuple):
    job: str
    way: str
    answers: int
    tally: Tally


def curve(job: str, way: str) -> Iterator[Point]:
    """Every way gets the same first rows, traffic and new inputs."""
    random, choose = Random(0), WAYS[way]
    sizes = jobs.FIRST_ROWS, jobs.TRAFFIC, NEW_INPUTS
    first, traffic, new = (examples(jobs.JOBS[job], size, random) for size in sizes)
    chooser, asked = Chooser([one.mr for one in traffic]), set[int]()
    for _ in range(jobs.ANSWERS // ROUND + 1):
        rows = [*first, *(traffic[number] for number in sorted(asked))]
        model = train(jobs.corpus_of(rows), CLONE, jobs=1)
        assert isinstance(model.system, MrSystem)
        model.system.approve((one.mr, one.text) for one in rows)
        assert model.system.wording
        yield Point(job, way, len(asked), jobs.tally(model, new))
        asked.update(choose(Situation(model, model.system.wording, traffic, chooser, asked)))


def measure() -> Iterator[Sequence[str]]:
    yield "Job", "Chosen by", *(f"{answers} answers" for answers in SHOWN)
    points: list[Point] = []
    for job, way in itertools.product(JOBS, WAYS):
        points += (own := list(curve(job, way)))
        shown = (own[answers // ROUND] for answers in SHOWN)
        yield job, way, *(_cell(point.tally) for point in shown)
    write(points, OUT)


def _cell(tally: Tally) -> str:
    approved, faulty = tally.approved / tally.inputs, tally.faulty / tally.inputs
    return f"{approved:.0%} ({tally.approved_faulty}) / {faulty:.1%}"


PANELS: dict[str, Callable[[Tally], int]] = {
    "Approved (%)": lambda tally: tally.approved,
    "Faulty, of all (%)": lambda tally: tally.faulty,
    "Approved but faulty (%)": lambda tally: tally.approved_faulty,
}


def write(points: Sequence[Point], out: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    out.mkdir(parents=True, exist_ok=True)
    with (out / "results.csv").open("w", newline="") as file:
        header = (*Point._fields[:-1], *Tally._fields)
        csv.writer(file).writerows([header, *((*one[:-1], *one.tally) for one in points)])
    names = list(dict.fromkeys(point.job for point in points))
    figure = Figure((9, 0.5 + 2.4 * len(names)), layout="constrained")
    grid = figure.subplots(len(names), len(PANELS), sharex=True, sharey="col", squeeze=False)
    for job, row in zip(names, grid, strict=True):
        for (label, count), axes in zip(PANELS.items(), row, strict=True):
            for way, (colour, marker) in STYLES.items():
                own = [one for one in points if (one.job, one.way) == (job, way)]
                shares = [100 * count(one.tally) / one.tally.inputs for one in own]
                answers = [one.answers for one in own]
                axes.plot(answers, shares, color=colour, marker=marker, markersize=4, label=way)
            axes.set_title(f"{job}: {label}", fontsize=10, loc="left")
            axes.spines[["top", "right"]].set_visible(False)
            axes.grid(axis="y", alpha=0.2)
    for axes in grid[-1]:
        axes.set_xlabel("Answers")
    grid[0][0].legend(frameon=False)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "il-nlg"}):
        figure.savefig(out / "curves.svg", metadata={"Date": None})
