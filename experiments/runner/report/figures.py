"""The report's figures, as SVG. Each fits a phone's screen, and a column of a paper."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from il_nlg.experiments.runner.plan.arms import SIZE_KEY
from il_nlg.experiments.runner.report import drawing
from il_nlg.experiments.runner.report.drawing import COLOURS, LINE_HEIGHT, WIDTH, Style
from il_nlg.experiments.runner.report.ranking import Leaderboard, metric_name
from il_nlg.experiments.runner.report.statistics import interval
from il_nlg.experiments.runner.report.tabulate import time_column
from il_nlg.experiments.runner.store.summary import Entry

MAX_INTERVALS = 40
MAX_HEIGHT, SCORE_WIDTH = 5.5, 0.75
"""In inches: of one figure of intervals, and of the room for the scores beside its names."""


class Picture(NamedTuple):
    name: str
    title: str
    caption: str
    svg: str


Drawing = tuple[str, str, str, Figure]
"""A picture's name, title and caption, and the figure to save."""
Level = tuple[str, float, Style]
"""The name, score and style of an arm that is not trained."""


def board_pictures(board: Leaderboard) -> list[Picture]:
    return [] if board.by_size else _saved(board, _intervals, _curves, _costs)


def size_pictures(whole: Leaderboard) -> list[Picture]:
    return _saved(whole, _sizes) if whole.by_size else []


def _saved(
    board: Leaderboard, *drawers: Callable[[Leaderboard], Iterator[Drawing]]
) -> list[Picture]:
    with drawing.report_style():
        return [
            Picture(name, title, caption, drawing.as_svg(figure, f"{title}, {board.name}"))
            for draw in drawers
            for name, title, caption, figure in draw(board)
        ]


def _foremost(board: Leaderboard, count: int) -> set[str]:
    """The arms to draw if not all can be: the first, the rival, the expert, and then by rank."""
    experts = [entry.arm for entry in board.entries if entry.is_expert]
    wanted = [board.first.arm, board.rival, *experts, *(entry.arm for entry in board.entries)]
    return set(list(dict.fromkeys(filter(None, wanted)))[:count])


def _series(board: Leaderboard) -> list[tuple[Entry, Style]]:
    """As many arms as there are colours, each with its style."""
    drawn = _foremost(board, len(COLOURS))
    kept = [entry for entry in board.listed if entry.arm in drawn]
    return [(entry, drawing.series_style(number)) for number, entry in enumerate(kept)]


def _note(board: Leaderboard) -> str:
    series, note = _series(board), ""
    if not all(entry.trained for entry, _ in series):
        note += " A level line is an arm that is not trained."
    if len(series) < len(board.entries):
        note += f" Of {len(board.entries)} arms, the best are drawn, with any rival and expert."
    return note


def _add_levels(axes: Axes, levels: Sequence[Level], handles: dict[str, Any]) -> list[float]:
    """Draws the levels that would not squash all else, and returns their scores."""
    low, high = axes.get_ylim()
    reach = max(high - low, 0.05 * abs(high))
    drawn = []
    for name, score, style in levels:
        if low - reach <= score <= high + reach:
            dashed = {"color": style["color"], "linestyle": style["linestyle"], "linewidth": 1.3}
            handles[name] = axes.axhline(score, **dashed)
            drawn.append(score)
        else:
            handles[f"{name}: {score:.1f}, off the scale"] = axes.plot([], linestyle="")[0]
    return drawn


def _set_score_scale(axes: Axes, entry: Entry, metric: str, scores: Sequence[float]) -> None:
    """Scores run up. Where lower is better, the small ones matter, and may need a log scale."""
    if metric in entry.lower_is_better and drawing.needs_log_scale(scores):
        drawing.set_log_scale(axes, "y", scores)
    else:
        axes.set_ylim(drawing.within(axes.get_ylim(), entry.limits(metric)))


def _intervals(board: Leaderboard) -> Iterator[Drawing]:
    """Many arms take several figures on one scale, so that each fits a page."""
    drawn, limits = _foremost(board, MAX_INTERVALS), board.first.limits(board.first.focus.metric)
    entries = [entry for entry in board.entries if entry.arm in drawn]
    styles = {entry.arm: style for entry, style in _series(board)}
    labels = {one.arm: drawing.wrapped(board.label(one), WIDTH - SCORE_WIDTH) for one in entries}
    ends = {entry.arm: interval(entry.headline).ends(*limits) for entry in entries}
    # In lines of text: an arm has its name, and under that its interval.
    heights = {arm: label.count("\n") + 2.4 for arm, label in labels.items()}
    figures = math.ceil(sum(heights.values()) * LINE_HEIGHT / MAX_HEIGHT)
    count = math.ceil(len(entries) / figures)
    score = f"{board.split.capitalize()} {board.metric}"
    caption = (
        "Means with 95% intervals, in the order of rank; ticks are single seeds. Arms whose "
        "intervals overlap may still differ reliably, as they are tested on the same inputs."
    )
    for first in range(0, len(entries), count):
        some = entries[first : first + count]
        bottoms = np.cumsum([heights[entry.arm] for entry in some])
        figure = Figure((WIDTH, 0.5 + LINE_HEIGHT * bottoms[-1]))
        axes = figure.subplots()
        axes.update_datalim([(end, 0) for pair in ends.values() for end in pair])
        for entry, bottom in zip(some, bottoms, strict=True):
            style = styles.get(entry.arm, {"color": COLOURS[-1], "marker": "."})
            _add_interval(axes, entry, labels[entry.arm], ends[entry.arm], bottom - 0.65, style)
            axes.axhline(bottom, color=drawing.INK, alpha=0.25, linewidth=0.5)
        view = drawing.within(axes.get_xlim(), limits)
        axes.set(xlim=view, ylim=(bottoms[-1], 0), yticks=[], xlabel=score)
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        axes.spines["left"].set_visible(False)
        axes.grid(axis="x")
        ranks = f"arms {first + 1} to {first + len(some)} of {len(board.entries)}"
        title = f"{score} of {'each arm' if len(some) == len(board.entries) else ranks}"
        yield "intervals", title, caption, figure


def _add_interval(
    axes: Axes, entry: Entry, label: str, ends: tuple[float, float], row: float, style: Style
) -> None:
    mean, seeds = entry.headline.mean, list(entry.headline.by_seed.values())
    reach = [[mean - ends[0]], [ends[1] - mean]]
    axes.errorbar(mean, row, xerr=reach, capsize=2, **{**style, "linestyle": ""})
    axes.plot(seeds, [row] * len(seeds), "|", color=style["color"], markersize=9, alpha=0.5)
    above: Style = {"transform": axes.get_yaxis_transform(), "va": "bottom"}
    axes.text(0, row - 0.5, label, **above)
    axes.text(1, row - 0.5, f"{mean:z.2f}", ha="right", **above)


def _curves(board: Leaderboard) -> Iterator[Drawing]:
    trained = [entry for entry, _ in _series(board) if entry.trained]
    if not any(len(entry.losses) > 2 for entry in trained):
        return
    valid, note = f"Validation {board.metric}", _note(board)
    bands = "Means, with bands of one standard deviation over seeds."
    epochs = (
        f"{bands} Epoch 0 is the initial policy, and final the one that the strategy returns. "
        "That may be the mean of the epochs' policies, which can score better than any of them."
    )
    work = f"{bands} Each mark is an epoch, from the initial policy on."
    if any(entry.curve for entry in trained):
        yield "curves", f"{valid} by epoch", epochs + note, _curve(board, valid, "curve")
        if all("0" in entry.work["seconds"] for entry in trained):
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
    (figure, axes), series = drawing.panel(unit, up), _series(board)
    handles: dict[str, Any] = {}
    levels: list[Level] = []
    names: dict[tuple[float, ...], str] = {}
    costs, heights = [], []
    last = max(len(entry.losses) for entry, _ in series) - 2
    step = max(last / 4, 1)
    for number, (entry, style) in enumerate(series):
        if not (by_epoch := getattr(entry, field)):
            continue
        scores, name = np.array(list(by_epoch.values())), board.label(entry)
        mean, spread = scores.mean(axis=1), scores.std(axis=1, ddof=min(scores.shape[1] - 1, 1))
        if not entry.trained:
            levels.append((name, mean[0], style))
            continue
        if (twin := names.setdefault(tuple(mean[:-1]), name)) != name and len(mean) > 2:
            name += f" (same as {twin})"
        across = [entry.work[column][e] if column else n for n, e in enumerate(by_epoch)][:-1]
        (handles[name],) = axes.plot(across, mean[:-1], **style)
        low, high = (mean - spread)[:-1], (mean + spread)[:-1]
        axes.fill_between(across, low, high, color=style["color"], alpha=0.12, linewidth=0)
        costs += across
        heights += list(mean)
        if not column:  # The final policies stand side by side, after the last epoch.
            place = last + step * (1 + 0.12 * (number - (len(series) - 1) / 2))
            axes.errorbar(place, mean[-1], spread[-1], **drawing.marks(style))
    heights += _add_levels(axes, levels, handles)
    if field == "curve":
        _set_score_scale(axes, board.first, board.first.focus.metric, heights)
    elif drawing.needs_log_scale(heights):
        drawing.set_log_scale(axes, "y", heights)
    if column:
        drawing.set_cost_scale(axes, costs)
    else:
        ticks = [t for t in MaxNLocator(6, integer=True).tick_values(0, last) if 0 <= t <= last]
        axes.set_xticks([*ticks, last + step], [*(f"{tick:.0f}" for tick in ticks), "final"])
    drawing.add_legend(figure, handles)
    return figure


def _costs(board: Leaderboard) -> Iterator[Drawing]:
    series, (column, unit) = _series(board), time_column(board.entries)
    if not (trained := [entry for entry, _ in series if entry.trained]):
        return
    up = f"{board.split.capitalize()} {board.metric}"
    figure, axes = drawing.panel(unit, up)
    handles: dict[str, Any] = {}
    levels: list[Level] = []
    for entry, style in series:
        mean, spread, name = entry.headline.mean, entry.headline.spread, board.label(entry)
        if entry.trained:
            bars = axes.errorbar(entry.cost(column), mean, spread, **drawing.marks(style))
            handles[name] = bars[0]
        else:
            levels.append((name, mean, style))
    scores = [entry.headline.mean for entry in trained] + _add_levels(axes, levels, handles)
    _set_score_scale(axes, board.first, board.first.focus.metric, scores)
    drawing.set_cost_scale(axes, [entry.cost(column) for entry in trained])
    drawing.add_legend(figure, handles)
    caption = "The reported score against the time of one run, ± one standard deviation over seeds."
    yield "costs", f"{up} and its cost", caption + _note(board), figure


def _sizes(board: Leaderboard) -> Iterator[Drawing]:
    lines: dict[str, list[Entry]] = {}
    for entry in board.listed:
        rest = [value for key, value in entry.point.items() if key != SIZE_KEY]
        name = ", ".join(filter(None, [entry.family, *rest])) or "default"
        lines.setdefault(name, []).append(entry)
    sizes = sorted({entry.train_rows for entry in board.entries})
    for metric in dict.fromkeys([board.first.focus.metric, *board.first.lower_is_better[:1]]):
        up = f"{board.split.capitalize()} {metric_name(metric)}"
        figure, axes = drawing.panel("Training rows", up)
        handles = {
            name: _size_line(axes, entries, metric, drawing.series_style(number))
            for number, (name, entries) in enumerate(lines.items())
        }
        scores = [score for line in handles.values() for score in line.get_ydata()]
        _set_score_scale(axes, board.first, metric, scores)
        axes.set_xscale("log")
        axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
        axes.minorticks_off()
        drawing.add_legend(figure, handles)
        name = "sizes" if metric == board.first.focus.metric else f"sizes-{metric}"
        yield name, f"{up} by training rows", "Means, with bands for their 95% intervals.", figure


def _size_line(axes: Axes, entries: Sequence[Entry], metric: str, style: Style) -> Any:
    estimates = {entry.train_rows: entry.subsets[entry.focus.subset].estimates for entry in entries}
    rows = sorted(size for size, found in estimates.items() if metric in found)
    found = [interval(estimates[size][metric]) for size in rows]
    low, high = np.reshape([one.ends(*entries[0].limits(metric)) for one in found], (-1, 2)).T
    axes.fill_between(rows, low, high, color=style["color"], alpha=0.12, linewidth=0)
    return axes.plot(rows, [one.value for one in found], **style)[0]
