"""What the report's tables hold, and what each column means."""

import math
import re
from collections.abc import Iterator, Sequence

from il_nlg.experiments.runner.plan.arms import SIZE_KEY
from il_nlg.experiments.runner.report.ranking import Comparison, Leaderboard, metric_name, show_p
from il_nlg.experiments.runner.report.statistics import Inference, difference, interval
from il_nlg.experiments.runner.report.typeset import (
    MINUS,
    Cell,
    Heading,
    ReportTable,
    code,
    from_backticks,
)
from il_nlg.experiments.runner.store.summary import Entry, Summary

ROUNDING = 0.005
ARM = Heading("Arm", side="l")
SUBSETS = {
    "unique": (
        "The subset has one row for each delexicalised input: inputs that differ only in copied "
        "values, such as names, count as one."
    ),
    "non-overlapping": (
        "The subset has one row for each delexicalised input that training never saw, whatever "
        "its copied values."
    ),
}


def leading_tables(board: Leaderboard, summary: Summary) -> Iterator[ReportTable]:
    """Which arm is best, and whether that is reliable."""
    yield _scores(board, board.first.focus.subset, summary)
    if board.comparisons:
        yield _comparisons(board)


def further_tables(board: Leaderboard, summary: Summary) -> Iterator[ReportTable]:
    others = (subset for subset in board.first.subsets if subset != board.first.focus.subset)
    yield from (_scores(board, subset, summary) for subset in others)
    if any(entry.trained for entry in board.entries):
        yield _training(board)
    if any(entry.tuning for entry in board.entries):
        yield _tuning(board)


def grid_tables(board: Leaderboard) -> Iterator[ReportTable]:
    """Rows by columns, for each set of arms that differ in two ways or more."""
    grids: dict[tuple[str, ...], list[Entry]] = {}
    for entry in board.listed:
        grids.setdefault(tuple(entry.point), []).append(entry)
    for keys, entries in grids.items():
        named = len({entry.family for entry in entries}) > 1
        if keys and len(keys) + named > 1:
            for metric in dict.fromkeys(
                [board.first.focus.metric, *board.first.lower_is_better[:1]]
            ):
                yield _grid(board, entries, keys, named, metric)


def time_column(entries: Sequence[Entry]) -> tuple[str, str]:
    """The column of training time, and its name. A summary may have only the clock's."""
    if all("cpu_seconds" in entry.work for entry in entries):
        return "cpu_seconds", "CPU seconds"
    return "seconds", "Clock seconds"


def metrics_of(entries: Sequence[Entry], subset: str) -> list[str]:
    """The metric that ranks the arms comes first."""
    scored = (metric for entry in entries for metric in entry.subsets[subset].estimates)
    return list(dict.fromkeys([entries[0].focus.metric, *scored]))


def _number(value: float | None, style: str = "z.2f") -> Cell:
    return Cell("–" if value is None else format(value, style).replace("-", MINUS))


def _inferred(found: Inference, low: float, high: float, style: str = "z.2f") -> Cell:
    """A value with its margin, or with its interval's ends if that margin passes the limits."""
    cell = _number(found.value, style)
    if math.isnan(found.margin):
        return cell
    if low - ROUNDING < found.value - found.margin and found.value + found.margin < high + ROUNDING:
        return cell._replace(interval=f"± {found.margin:.2f}")
    start, end = found.ends(low, high)
    return cell._replace(interval=f"[{_number(start).text}, {_number(end).text}]")


def _score(entry: Entry, subset: str, metric: str) -> Cell:
    if estimate := entry.subsets[subset].estimates.get(metric):
        return _inferred(interval(estimate), *entry.limits(metric))
    return _number(None)


def _gap(entry: Entry, found: Inference) -> Cell:
    low, high = entry.limits(entry.focus.metric)
    return _inferred(found, low - high, high - low, "+z.2f")


def _span(counts: Sequence[int]) -> str:
    return " to ".join(dict.fromkeys([f"{min(counts):,}", f"{max(counts):,}"]))


def _where(board: Leaderboard) -> str:
    return board.corpus + (board.condition and f" with {code(board.condition)}")


def _how_measured(entries: Sequence[Entry]) -> str:
    seeds = [len(entry.headline.by_seed) for entry in entries]
    one = max(seeds) == 1
    return (
        f"the mean of {_span(seeds)} seed{'' if one else 's'}, ± a 95% interval for "
        f"{'only' if one else 'the seeds and'} the sampling of inputs."
    )


def _scores(board: Leaderboard, subset: str, summary: Summary) -> ReportTable:
    first, focus, split = board.first, board.first.focus, board.split.capitalize()
    entries = [entry for entry in board.entries if subset in entry.subsets]
    metrics, winners = metrics_of(entries, subset), board.winners
    ranks = subset == focus.subset and focus.split == "test" and bool(first.valid)
    letters = board.letters if board.all_pairs and subset == focus.subset else {}

    def row(entry: Entry) -> list[Cell]:
        return [
            Cell(entry.arm, strong=entry.arm in winners),
            *([_number(entry.valid.get(focus.metric))] if ranks else []),
            *(_score(entry, subset, metric) for metric in metrics),
            *([Cell(letters[entry.arm])] if letters else []),
        ]

    header = [ARM]
    if ranks:
        meaning = "The score on the validation rows. It alone decides the order of the arms."
        header.append(Heading(f"Validation {board.metric}", meaning))
    for metric in metrics:
        better = "Lower" if any(metric in one.lower_is_better for one in entries) else "Higher"
        meaning = f"{from_backticks(summary.metrics.get(metric, ''))} {better} is better.".strip()
        name = f"{split} {metric_name(metric)}" if metric == metrics[0] else metric_name(metric)
        header.append(Heading(name, meaning))
    sizes = [entry.subsets[subset].rows for entry in entries]
    caption = (
        f"{split} scores on {_where(board)}, {subset} subset ({_span(sizes)} rows): "
        f"{_how_measured(entries)}"
    )
    if subset in SUBSETS:
        caption += f" {SUBSETS[subset]}"
    if any(entry.settings["split"].get("train_rows") for entry in entries):
        caption += f" Training had {_span([entry.train_rows for entry in entries])} rows."
    if first.valid:
        caption += f" Arms are ranked by validation {board.metric}."
    if winners:
        aside = ", the expert aside" if any(entry.is_expert for entry in entries) else ""
        caption += f" Bold is the first place{aside}."
    if focus.epoch == "best":
        caption += " Each run is taken at the epoch that validates best."
    if letters:
        header.append(
            Heading("Group", "A letter for each set of arms that are not told apart.", "l")
        )
        caption += f" {board.letters_mean}"
    wanted = (first.corpus, subset, "test")
    cited = [one for one in summary.published if (one.corpus, one.subset, focus.split) == wanted]
    if cited:
        sources = "; ".join(dict.fromkeys(one.source for one in cited))
        caption += (
            " † Published figures, not strictly comparable, as their splits and scorers differ: "
            f"{sources}."
        )
    quoted = [
        [
            Cell(f"{one.name} †"),
            *([Cell()] if ranks else []),
            *(_number(one.scores.get(metric)) for metric in metrics),
            *([Cell()] if letters else []),
        ]
        for one in cited
    ]
    # A notice's first sentence is the caveat; the rest is advice, which has no place in a paper.
    caption = f"{caption} {from_backticks(re.split(r'(?<=[.]) ', first.notice)[0])}".strip()
    title = "Scores" if subset == focus.subset else f"Scores on the {subset} subset"
    return ReportTable(f"scores-{subset}", title, caption, header, list(map(row, entries)), quoted)


def _comparisons(board: Leaderboard) -> ReportTable:
    several = not board.rival
    unsure = any(one.detectable or one.shortage for one in board.tests)

    def row(one: Comparison, name: str) -> list[Cell]:
        least = Cell(one.shortage) if one.shortage else _number(one.detectable)
        return [
            Cell(name),
            *([Cell(one.rival.arm)] if several else []),
            _gap(one.entry, one.gap),
            Cell(show_p(one.p)) if one.seeds > 1 else _number(None),
            *([least] if unsure else []),
            Cell(one.verdict, strong=one.reliable),
        ]

    rival = f"“{board.rival}”" if board.rival else "the rival"
    family = board.family.replace(board.name, _where(board))
    caption = (
        f"Paired differences from {rival} in {board.split} {board.metric}, "
        f"each ± its own 95% interval. p is corrected by Holm's method for {family}, and decides "
        "the verdict. No reliable difference does not mean equal."
    )
    if board.leader_comparisons:
        count = board.leader_comparisons[0].family
        caption += f" Under the rule are the leader's tests, corrected as among {count}."
    gap = (
        "The arm's score minus the rival's, on the same inputs and seeds. Its interval takes no "
        "account of the other tests, so it can leave out 0 where the verdict is still unsure."
    )
    p = (
        "How often equal arms would show a gap like this anywhere in the family of tests, by the "
        "luck of seeds and inputs. Below 0.05, the difference is called reliable."
    )
    detectable = (
        "The true gap that this many seeds and rows would have shown as reliable four times in "
        "five. A smaller one may well be there. More seeds bring it down."
    )
    header = [
        ARM,
        *([Heading("Rival", side="l")] if several else []),
        Heading("Difference", gap),
        Heading("p", p),
        *([Heading("Detectable", detectable)] if unsure else []),
        Heading("Verdict", side="l"),
    ]
    rows = [row(one, one.entry.arm) for one in board.comparisons]
    apart = [
        row(one, one.entry.arm if several else f"{one.entry.arm} against {one.rival.arm}")
        for one in board.leader_comparisons
    ]
    return ReportTable("comparisons", "Comparisons", caption, header, rows, apart)


def _training(board: Leaderboard) -> ReportTable:
    column, unit = time_column(board.entries)
    rows = [
        [
            Cell(entry.arm),
            _number(entry.initial.mean),
            _gap(entry, difference(entry.headline, entry.initial)),
            _number(entry.cost(column), ",.1f"),
            _number(entry.cost("expert_calls"), ",.0f"),
        ]
        for entry in board.entries
        if entry.initial
    ]
    caption = (
        f"What imitation adds to the initial policy's {board.split} {board.metric} on "
        f"{_where(board)}, ± an uncorrected 95% interval, and the mean cost of one run."
    )
    header = [
        ARM,
        Heading(
            f"Initial {board.metric}", "The score of the policy that the first epoch starts from."
        ),
        Heading("Gain", "The arm's score minus that initial score."),
        Heading(unit, "Training time, the initial policy included, without start-up or scoring."),
        Heading("Expert calls", "The states in which the expert was asked what to do."),
    ]
    return ReportTable("training", "Gain and cost", caption, header, rows)


def _tuning(board: Leaderboard) -> ReportTable:
    folded = any(entry.folds > 1 for entry in board.entries)
    rows = [
        [
            Cell("" if rank else entry.arm),
            Cell(label, strong=label in entry.chosen),
            _number(score),
            *([Cell(f"{entry.chosen.count(label)} of {len(entry.chosen)}")] if folded else []),
        ]
        for entry in board.entries
        for rank, (label, score) in enumerate(entry.tuning.items())
    ]
    equal = len({len(entry.tuning) for entry in board.entries if entry.trained}) == 1
    caption = (
        f"The settings tried on {_where(board)}; only the chosen ones, in bold, are reported. "
        f"The trained arms had {'equal' if equal else 'unequal'} budgets."
    )
    header = [
        ARM,
        Heading("Settings", side="l"),
        Heading(f"Validation {board.metric}", "The mean over seeds, on all validation rows."),
        *([Heading("Choices", "Each fold chooses by its own validation rows.")] if folded else []),
    ]
    return ReportTable("tuning", "Tuning", caption, header, rows)


def _grid(
    board: Leaderboard, entries: Sequence[Entry], keys: Sequence[str], named: bool, metric: str
) -> ReportTable:
    """The last key runs across. With `named`, the arms' own names are one more key."""
    *down, across = keys
    lines: dict[tuple[str, ...], dict[str, Inference]] = {}
    for entry in entries:
        line = lines.setdefault(
            (*([entry.family] if named else []), *(entry.point[key] for key in down)), {}
        )
        if found := entry.subsets[entry.focus.subset].estimates.get(metric):
            line[entry.point[across]] = interval(found)
    sign = -1 if metric in board.first.lower_is_better else 1
    merits = [sign * one.value for line in lines.values() for one in line.values()] or [0.0]
    # Gaps that are small beside the intervals get faint shades.
    margins = [one.margin for line in lines.values() for one in line.values() if one.margin > 0]
    low, width = min(merits), max(max(merits) - min(merits), min(margins, default=0), 1e-9)

    def cell(found: Inference | None) -> Cell:
        if found is None:
            return _number(None)
        shade = round((sign * found.value - low) / width, 2)
        return _inferred(found, *board.first.limits(metric))._replace(shade=shade)

    columns = list(dict.fromkeys(entry.point[across] for entry in entries))
    rows = [
        [*map(Cell, labels), *(cell(line.get(column)) for column in columns)]
        for labels, line in lines.items()
    ]
    header = [
        *([ARM] if named else []),
        *(Heading(code(key), side="l") for key in down),
        *(Heading("all" if (across, one) == (SIZE_KEY, "0") else one) for one in columns),
    ]
    title = f"{board.split.capitalize()} {metric_name(metric)}"
    family = "" if named or not entries[0].family else f" of {entries[0].family}"
    caption = (
        f"{title}{family} on {board.corpus}, with a column for each {code(across)}: "
        f"{_how_measured(entries)}"
    )
    name, spanning = f"grid-{metric}{family}", (code(across), len(columns))
    return ReportTable(name, f"{title}{family}, by grid", caption, header, rows, (), spanning)
