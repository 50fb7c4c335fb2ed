"""The report's figures, as SVG. Each fits a phone's screen, and a column of a paper."""

import html
import io
import math
import textwrap
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from il_nlg.experiments.runner.plan.arms import SIZE_KEY
from il_nlg.experiments.runner.report.ranking import Leaderboard, metric_name
from il_nlg.experiments.runner.report.statistics import interval
from il_nlg.experiments.runner.report.tabulate import time_column
from il_nlg.experiments.runner.store.summary import Entry

INK = "#010203"
"""Becomes `currentColor` in the SVG, so that it follows a light or dark page."""
# Okabe and Ito's colours, those that colour-blind readers confuse least first. Each series also
# has a dash and a marker of its own, which serve in print.
COLOURS = ("#0072B2", "#E69F00", INK, "#56B4E9", "#D55E00", "#009E73", "#CC79A7", "#8C8C8C")
DASHES = ((), (4, 1.5), (1, 1.2), (5, 1.5, 1, 1.5), (9, 2), (2, 2), (4, 1, 1, 1, 1, 1), (1, 3))
MARKERS = "osD^vPX*"
MAX_INTERVALS = 40
WIDTH, HEIGHT, MAX_HEIGHT = 4.0, 2.7, 5.5
"""In inches."""
STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "il-nlg",
    "savefig.transparent": True,
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.axisbelow": True,
    "grid.alpha": 0.12,
    "legend.frameon": False,
    "legend.handlelength": 3.4,
    "legend.columnspacing": 1.0,
    "lines.markersize": 5,
    "figure.constrained_layout.use": True,
    **dict.fromkeys(["text.color", "axes.labelcolor", "axes.edgecolor", "grid.color"], INK),
    **dict.fromkeys(["xtick.color", "ytick.color"], INK),
}


class Picture(NamedTuple):
    name: str
    title: str
    caption: str
    svg: str


Drawing = tuple[str, str, str, Figure]
"""A picture's name, title and caption, and the figure to save."""


def board_pictures(board: Leaderboard) -> list[Picture]:
    return [] if board.by_size else _saved(board, _intervals, _curves, _costs)


def size_pictures(whole: Leaderboard) -> list[Picture]:
    return _saved(whole, _sizes) if whole.by_size else []


def _saved(
    board: Leaderboard, *drawers: Callable[[Leaderboard], Iterator[Drawing]]
) -> list[Picture]:
    found = []
    # From matplotlib's defaults, as a notebook's own style must not reach the report.
    with mpl.rc_context(), warnings.catch_warnings():
        mpl.rcdefaults()
        mpl.rcParams.update(STYLE)
        # Text stays text in the SVG, so the reader's fonts draw what ours lack.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        for name, title, caption, figure in (one for draw in drawers for one in draw(board)):
            file, blank = io.StringIO(), dict.fromkeys(["Date", "Creator", "Format", "Type"])
            figure.savefig(file, metadata=blank, format="svg")
            opening, rest = file.getvalue().partition("<svg")[2].split(">", 1)
            named = (
                f'<svg role="img"{opening}><title>{html.escape(f"{title}, {board.name}")}</title>'
            )
            found.append(Picture(name, title, caption, named + rest.replace(INK, "currentColor")))
    return found


def _label(board: Leaderboard, entry: Entry) -> str:
    """The arm's name, without the grid values that its whole board shares."""
    parts = entry.arm.split(", ")
    if board.condition:
        shared = set.intersection(*(set(e.arm.split(", ")) for e in board.entries if e.point))
        parts = [part for part in parts if part not in shared or part == entry.family] or parts
    return ", ".join(parts)


def _wrapped(name: str, width: int) -> str:
    lines = textwrap.wrap(name, width, break_on_hyphens=False)
    return "\n".join(lines if len(lines) <= 3 else [lines[0], f"{lines[1]}…", lines[-1]])


def _style(number: int) -> dict[str, Any]:
    """Beyond the last colour, colours come again with other dashes and markers."""
    other = (number + number // len(COLOURS)) % len(DASHES)
    dashes = (0, DASHES[other])
    return {"color": COLOURS[number % len(COLOURS)], "linestyle": dashes, "marker": MARKERS[other]}


def _marks(style: Mapping[str, Any]) -> dict[str, Any]:
    return {**style, "linestyle": "", "elinewidth": 0.8}


def _leaders(board: Leaderboard) -> tuple[list[tuple[Entry, dict[str, Any]]], str]:
    """As many arms as there are colours, each with its style, and a note if that is not all."""
    top = {entry.arm for entry in board.entries[: len(COLOURS)]}
    kept = [entry for entry in board.listed if entry.arm in top]
    note = ""
    if len(kept) < len(board.listed):
        note = f" Only the first {len(kept)} arms in rank are drawn."
    if not all(entry.trained for entry in kept):
        note = f" A level line is an arm that is not trained.{note}"
    return [(entry, _style(number)) for number, entry in enumerate(kept)], note


def _panel(across: str, up: str) -> tuple[Figure, Axes]:
    figure = Figure((WIDTH, HEIGHT))
    axes = figure.subplots()
    axes.grid(axis="y")
    axes.set(xlabel=across, ylabel=up)
    return figure, axes


def _levels(
    axes: Axes, levels: Sequence[tuple[str, float, Mapping[str, Any]]], handles: dict[str, Any]
) -> None:
    """Lines for the arms that are not trained, but for those that would squash all the others."""
    low, high = axes.get_ylim()
    reach = max(high - low, 0.05 * abs(high))
    for name, score, style in levels:
        if low - reach <= score <= high + reach:
            dashed = {"color": style["color"], "linestyle": style["linestyle"], "linewidth": 1}
            handles[name] = axes.axhline(score, **dashed)
        else:
            handles[f"{name}: {score:.1f}, off the scale"] = axes.plot([], linestyle="")[0]


def _legend(figure: Figure, handles: Mapping[str, Any]) -> None:
    labels = [_wrapped(name, 44) for name in handles]
    columns = min(max(56 // (max(map(len, labels)) + 9), 1), len(labels))
    figure.legend(list(handles.values()), labels, loc="outside lower center", ncols=columns)
    lines = math.ceil(len(labels) / columns) + sum(label.count("\n") for label in labels)
    figure.set_figheight(HEIGHT + 0.19 * lines)


def _intervals(board: Leaderboard) -> Iterator[Drawing]:
    """Many arms take several figures on one scale, so that each fits a page."""
    entries, styles = board.entries[:MAX_INTERVALS], {e.arm: one for e, one in _leaders(board)[0]}
    labels = {entry.arm: _wrapped(_label(board, entry), 26) for entry in entries}
    row_height = 0.1 + 0.14 * max(label.count("\n") + 1 for label in labels.values())
    count = math.ceil(len(entries) / math.ceil(len(entries) * row_height / MAX_HEIGHT))
    found = {entry.arm: interval(entry.headline) for entry in entries}
    ends = [
        one.value + side * np.nan_to_num(one.margin) for one in found.values() for side in (-1, 1)
    ]
    score = f"{board.split.capitalize()} {board.metric}"
    for first in range(0, len(entries), count):
        some = entries[first : first + count]
        figure = Figure((WIDTH, 0.7 + row_height * len(some)))
        axes = figure.subplots()
        axes.update_datalim([(end, 0) for end in ends])
        for row, entry in enumerate(some):
            (mean, margin, _), seeds = found[entry.arm], list(entry.headline.by_seed.values())
            style = {
                **styles.get(entry.arm, {"color": COLOURS[-1], "marker": "."}),
                "linestyle": "",
            }
            axes.errorbar(mean, row, xerr=np.nan_to_num(margin), capsize=2, **style)
            axes.plot(
                seeds, [row] * len(seeds), "|", color=style["color"], markersize=11, alpha=0.5
            )
        axes.set_yticks(range(len(some)), [labels[entry.arm] for entry in some])
        axes.set(ylim=(len(some) - 0.5, -0.5), xlabel=score)
        axes.grid(axis="x")
        caption = (
            "Means with 95% intervals, in the order of rank; ticks are single seeds. Arms whose "
            "intervals overlap may still differ reliably, as they are tested on the same inputs."
        )
        ranks = f"arms {first + 1} to {first + len(some)} of {len(board.entries)}"
        yield (
            "intervals",
            f"{score} of {'each arm' if some == board.entries else ranks}",
            caption,
            figure,
        )


def _curves(board: Leaderboard) -> Iterator[Drawing]:
    leaders, note = _leaders(board)
    if not any(len(entry.losses) > 2 for entry, _ in leaders):
        return
    valid, bands = (
        f"Validation {board.metric}",
        "Means, with bands of one standard deviation over seeds.",
    )
    epochs = f"{bands} Epoch 0 is the initial policy, and final the one that the strategy returns."
    work = f"{bands} Each mark is an epoch, from the initial policy on."
    if any(entry.curve and entry.trained for entry, _ in leaders):
        yield "curves", f"{valid} by epoch", epochs + note, _curve(board, valid, "curve")
        if all("0" in entry.work["seconds"] for entry, _ in leaders if entry.trained):
            for column, unit in (("cpu_seconds", "CPU seconds"), ("expert_calls", "Expert calls")):
                figure = _curve(board, valid, "curve", column, unit)
                title = f"{valid} by {unit.replace('Expert', 'expert')}"
                yield f"curves-{column}", title, work + note, figure
    caption = "The loss of each policy's own outputs on the training rows; lower is better."
    yield "losses", "Training loss by epoch", caption, _curve(board, "Training loss", "losses")


def _curve(
    board: Leaderboard, up: str, field: str, column: str = "", unit: str = "Epoch"
) -> Figure:
    """An entry's `curve` or `losses`, against epochs or against a column of its work."""
    (figure, axes), leaders, handles = _panel(unit, up), _leaders(board)[0], {}
    levels = []
    last = max(len(entry.losses) for entry, _ in leaders) - 2
    step = max(last / 4, 1)
    for number, (entry, style) in enumerate(leaders):
        if not (by_epoch := getattr(entry, field)):
            continue
        scores = np.array(list(by_epoch.values()))
        mean, spread = scores.mean(axis=1), scores.std(axis=1, ddof=min(scores.shape[1] - 1, 1))
        if not entry.trained:
            levels.append((_label(board, entry), mean[0], style))
            continue
        across = [entry.work[column][e] if column else n for n, e in enumerate(by_epoch)][:-1]
        (handles[_label(board, entry)],) = axes.plot(across, mean[:-1], **style)
        low, high = (mean - spread)[:-1], (mean + spread)[:-1]
        axes.fill_between(across, low, high, color=style["color"], alpha=0.12, linewidth=0)
        if not column:  # The final policies stand side by side, after the last epoch.
            place = last + step * (1 + 0.12 * (number - (len(leaders) - 1) / 2))
            axes.errorbar(place, mean[-1], spread[-1], **_marks(style))
    _levels(axes, levels, handles)
    if column:
        _from_zero(axes, column)
    else:
        ticks = [t for t in MaxNLocator(6, integer=True).tick_values(0, last) if 0 <= t <= last]
        axes.set_xticks([*ticks, last + step], [*(f"{tick:.0f}" for tick in ticks), "final"])
    _legend(figure, handles)
    return figure


def _from_zero(axes: Axes, column: str) -> None:
    axes.set_xlim(0, 1.02 * axes.get_xlim()[1])
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    if column == "expert_calls":
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))


def _costs(board: Leaderboard) -> Iterator[Drawing]:
    (leaders, note), (column, unit) = _leaders(board), time_column(board.entries)
    if not any(entry.trained for entry, _ in leaders):
        return
    up = f"{board.split.capitalize()} {board.metric}"
    (figure, axes), handles, levels = _panel(unit, up), dict[str, Any](), []
    for entry, style in leaders:
        mean, spread, name = entry.headline.mean, entry.headline.spread, _label(board, entry)
        if entry.trained:
            handles[name] = axes.errorbar(entry.cost(column), mean, spread, **_marks(style))[0]
        else:
            levels.append((name, mean, style))
    _levels(axes, levels, handles)
    _from_zero(axes, column)
    _legend(figure, handles)
    caption = "The reported score against the time of one run, ± one standard deviation over seeds."
    yield "costs", f"{up} and its cost", caption + note, figure


def _sizes(board: Leaderboard) -> Iterator[Drawing]:
    lines: dict[str, list[Entry]] = {}
    for entry in board.listed:
        rest = [value for key, value in entry.point.items() if key != SIZE_KEY]
        name = ", ".join(filter(None, [entry.family, *rest])) or "default"
        lines.setdefault(name, []).append(entry)
    sizes = sorted({entry.train_rows for entry in board.entries})
    for metric in dict.fromkeys([board.first.focus.metric, *board.first.lower_is_better[:1]]):
        up = f"{board.split.capitalize()} {metric_name(metric)}"
        figure, axes = _panel("Training rows", up)
        handles = {
            name: _size_line(axes, entries, metric, _style(number))
            for number, (name, entries) in enumerate(lines.items())
        }
        axes.set_xscale("log")
        axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
        axes.minorticks_off()
        _legend(figure, handles)
        name = "sizes" if metric == board.first.focus.metric else f"sizes-{metric}"
        yield name, f"{up} by training rows", "Means, with bands for their 95% intervals.", figure


def _size_line(axes: Axes, entries: Sequence[Entry], metric: str, style: Mapping[str, Any]) -> Any:
    estimates = {entry.train_rows: entry.subsets[entry.focus.subset].estimates for entry in entries}
    rows = sorted(size for size, found in estimates.items() if metric in found)
    mean, margin, _ = np.reshape([interval(estimates[n][metric]) for n in rows], (-1, 3)).T
    axes.fill_between(rows, mean - margin, mean + margin, color=style["color"], alpha=0.12, lw=0)
    return axes.plot(rows, mean, **style)[0]
