"""Test UAS of each algorithm on ud-ewt, with an optimal, a suboptimal and a bad expert."""

from collections.abc import Iterator, Sequence

from il_nlg.experiments.benchmarks.findings.sweeps import summary_of
from il_nlg.experiments.runner.report.ranking import comparison_groups
from il_nlg.experiments.runner.store.summary import Entry

VARIED = "expert.quality"


def measure() -> Iterator[Sequence[str]]:
    (group,) = comparison_groups(summary_of("better_than_the_teacher", "ud-ewt").entries)
    qualities = [board.first.varied[VARIED].capitalize() for board in group.boards]
    yield "Algorithm", *qualities, f"Expert calls, {qualities[-1].lower()}"
    starred = {one.entry.arm for board in group.boards for one in board.comparisons if one.reliable}
    for row in zip(*(board.listed for board in group.boards), strict=True):
        cells = (f"{one.headline.mean:.1f}{'*' if one.arm in starred else ''}" for one in row)
        calls = f"{row[-1].cost('expert_calls'):,.0f}" if row[-1].trained else ""
        yield _name(row[0]), *cells, calls


def _name(entry: Entry) -> str:
    point = {key.partition(".")[2]: value for key, value in entry.point.items() if key != VARIED}
    return ", ".join([entry.family, *(f"{key} = {value}" for key, value in point.items())])
