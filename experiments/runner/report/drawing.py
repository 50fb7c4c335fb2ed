"""What the report's figures share: their style, scales, legends, and how they become SVG."""

import contextlib
import html
import io
import math
import textwrap
import unicodedata
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator

Style = dict[str, Any]

INK = "#010203"
"""Becomes `currentColor` in the SVG, so that it follows a light or dark page."""
# Okabe and Ito's colours, those that colour-blind readers confuse least first. Each series also
# has a dash and a marker of its own, which serve in print.
COLOURS = ("#0072B2", "#E69F00", INK, "#56B4E9", "#D55E00", "#009E73", "#CC79A7", "#8C8C8C")
DASHES = ((), (4, 1.5), (1, 1.2), (5, 1.5, 1, 1.5), (9, 2), (2, 2), (4, 1, 1, 1, 1, 1), (1, 3))
MARKERS = "osD^vPX*"
WIDTH, HEIGHT, LINE_HEIGHT = 4.0, 2.7, 0.16
LEGEND_KEY = 0.65
"""These are in inches. The last is the room for a legend's sample of a line, with its padding."""
FONT_SIZE = 9
MAX_LINEAR_RATIO = 10
"""An axis is logarithmic if its greatest value is more than so many times its least."""
STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "il-nlg",
    "savefig.transparent": True,
    "text.parse_math": False,
    "font.size": FONT_SIZE,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.axisbelow": True,
    "grid.alpha": 0.12,
    "legend.frameon": False,
    "legend.handlelength": 3.0,
    "legend.columnspacing": 1.0,
    "lines.markersize": 5.5,
    "lines.markerfacecolor": "none",  # Hollow, so that one mark does not hide another.
    "figure.constrained_layout.use": True,
    **dict.fromkeys(["text.color", "axes.labelcolor", "axes.edgecolor", "grid.color"], INK),
    **dict.fromkeys(["xtick.color", "ytick.color"], INK),
}


@contextlib.contextmanager
def report_style() -> Iterator[None]:
    """From matplotlib's defaults, as a notebook's own style must not reach the report."""
    with mpl.rc_context(), warnings.catch_warnings():
        mpl.rcdefaults()
        mpl.rcParams.update(STYLE)
        # Text stays text in the SVG, so the reader's fonts draw what ours lack.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def as_svg(figure: Figure, title: str) -> str:
    file, blank = io.StringIO(), dict.fromkeys(["Date", "Creator", "Format", "Type"])
    figure.savefig(file, metadata=blank, format="svg")
    opening, rest = file.getvalue().partition("<svg")[2].split(">", 1)
    named = f'<svg role="img"{opening}><title>{html.escape(title)}</title>'
    return named + rest.replace(INK, "currentColor")


def series_style(number: int) -> Style:
    """Beyond the last colour, colours come again with other dashes and markers."""
    other = (number + number // len(COLOURS)) % len(DASHES)
    dashes = (0, DASHES[other])
    return {"color": COLOURS[number % len(COLOURS)], "linestyle": dashes, "marker": MARKERS[other]}


def marks(style: Style) -> Style:
    """For points with error bars, and no line between them."""
    return {**style, "linestyle": "", "elinewidth": 0.8}


def panel(across: str, up: str) -> tuple[Figure, Axes]:
    figure = Figure((WIDTH, HEIGHT))
    axes = figure.subplots()
    axes.grid(axis="y")
    axes.set(xlabel=across, ylabel=up)
    return figure, axes


def wrapped(name: str, inches: float) -> str:
    """The whole name, in lines that are no wider than that."""
    for length in range(min(len(name), 80), 1, -1):
        lines = "\n".join(textwrap.wrap(name, length, break_on_hyphens=False))
        if _inches(lines) <= inches:
            return lines
    return name


def _inches(text: str) -> float:
    # Our font lacks the East Asian characters, which the reader's draws as wide as a W.
    stand_in = "".join("W" if unicodedata.east_asian_width(one) in "WF" else one for one in text)
    font, measure = FontProperties(size=FONT_SIZE), text_to_path.get_text_width_height_descent
    lines = {*text.split("\n"), *stand_in.split("\n")}
    return float(max(measure(line, font, False)[0] for line in lines)) / 72


def add_legend(figure: Figure, handles: Mapping[str, Any]) -> None:
    labels = [wrapped(name, WIDTH - LEGEND_KEY) for name in handles]
    fitting = int(WIDTH / (max(map(_inches, labels)) + LEGEND_KEY))
    columns = min(max(fitting, 1), len(labels))
    figure.legend(list(handles.values()), labels, loc="outside lower center", ncols=columns)
    rows, breaks = math.ceil(len(labels) / columns), sum(label.count("\n") for label in labels)
    figure.set_figheight(HEIGHT + 1.2 * LINE_HEIGHT * rows + LINE_HEIGHT * breaks)


def needs_log_scale(values: Sequence[float]) -> bool:
    positive = [value for value in values if value > 0]
    return bool(positive) and min(values) >= 0 and max(positive) > MAX_LINEAR_RATIO * min(positive)


def set_log_scale(axes: Axes, which: Literal["x", "y"], values: Sequence[float]) -> None:
    """A zero gets a place of its own, before the first power of ten."""
    least, greatest = min(value for value in values if value > 0), max(values)
    decades = math.log10(greatest / least)
    margin, steps = 10 ** (0.05 * decades), (1, 3) if decades < 3 else (1,)
    start, first_power = least / margin, 10.0 ** math.floor(math.log10(least))
    candidates = LogLocator(subs=steps, numticks=8).tick_values(first_power, greatest)
    ticks = [tick for tick in candidates if first_power <= tick <= greatest * margin]
    axis, set_scale = (
        (axes.xaxis, axes.set_xscale) if which == "x" else (axes.yaxis, axes.set_yscale)
    )
    if min(values) > 0:
        set_scale("log")
    else:
        set_scale("symlog", linthresh=first_power, linscale=0.15 * decades)
        start, ticks = -0.2 * first_power, [0, *ticks]
    axis.set_ticks(ticks)
    axis.set_ticks([], minor=True)
    axis.set_major_formatter(FuncFormatter(_short))
    axis.set_label_text(f"{axis.get_label_text()} (log scale)")
    axes.set(**{f"{which}lim": (start, greatest * margin)})


def set_cost_scale(axes: Axes, costs: Sequence[float]) -> None:
    """Costs run across: from zero, unless that would press some of them against the axis."""
    if needs_log_scale(costs):
        set_log_scale(axes, "x", costs)
    else:
        axes.set_xlim(0, 1.02 * axes.get_xlim()[1])
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        axes.xaxis.set_major_formatter(FuncFormatter(_short))


def within(view: tuple[float, float], limits: tuple[float, float]) -> tuple[float, float]:
    """An axis's range, cut back to the possible values and just room for a mark at their ends."""
    start, end = max(view[0], limits[0]), min(view[1], limits[1])
    if start >= end:
        return view
    room = 0.025 * (end - start)
    return max(view[0], start - room), min(view[1], end + room)


def _short(value: float, _: object = None) -> str:
    for unit, size in (("M", 1e6), ("k", 1e3)):
        if value >= size:
            return f"{value / size:g}{unit}"
    return f"{value:g}"
