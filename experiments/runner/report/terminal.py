"""The short version of the report, as plain text."""

import io
from collections.abc import Iterator, Sequence

from rich import box
from rich.console import Console
from rich.table import Column, Table

from il_nlg.experiments.runner.report.findings import details, headlines
from il_nlg.experiments.runner.report.ranking import ComparisonGroup, Leaderboard, metric_name
from il_nlg.experiments.runner.report.tabulate import metrics_of, time_column
from il_nlg.plugins.formats.console import printable


def short_report(title: str, groups: Sequence[ComparisonGroup]) -> str:
    lines = [title]
    for group in groups:
        lines += [line for board in group.boards for line in _board(board)]
        lines.append(f"Signature: {group.whole.first.signature}")
    for notice in dict.fromkeys(group.whole.first.notice for group in groups):
        lines += ["", notice] if notice else []
    return "\n".join(map(printable, lines))


def _board(board: Leaderboard) -> Iterator[str]:
    focus, (column, unit) = board.first.focus, time_column(board.entries)
    found = [entry.subsets[focus.subset].estimates for entry in board.entries]
    metrics = metrics_of(board.entries, focus.subset)
    letters = board.letters if board.all_pairs else {}
    columns = (
        Column(name, justify="right") for name in ["valid", *map(metric_name, metrics), unit]
    )
    header = ["arm", *columns, *(["group"] if letters else [])]
    table = Table(*header, box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 0, 0, 1))  # type: ignore[arg-type]
    for entry, estimates in zip(board.entries, found, strict=True):
        varies = entry.trained and len(entry.headline.by_seed) > 1
        cells = {
            metric: f"{one.mean:.2f} ±{one.spread:.2f}" if varies else f"{one.mean:.2f}"
            for metric, one in estimates.items()
        }
        table.add_row(
            entry.arm,
            f"{entry.valid[focus.metric]:.2f}" if entry.valid else "",
            *(cells.get(name, "") for name in metrics),
            f"{entry.cost(column):.1f}" if entry.trained else "",
            *([letters[entry.arm]] if letters else []),
        )
    # As wide as it takes: a table squeezed to fit would cut names and figures short.
    text = io.StringIO()
    plain = {"markup": False, "emoji": False, "force_jupyter": False, "force_terminal": False}
    Console(file=text, width=10_000, **plain).print(table)  # type: ignore[arg-type]
    yield ""
    yield (
        f"{board.name}, {board.split} split, {focus.subset} subset: "
        "mean ± standard deviation over seeds"
    )
    yield from (f"Ranked by validation {board.metric}", "", *text.getvalue().splitlines(), "")
    if board.comparisons:
        yield from headlines(board)
        if letters:
            yield from (*details(board), board.letters_mean)
        else:
            yield from map(str, board.comparisons)
        yield f"p is corrected for {board.family}."
