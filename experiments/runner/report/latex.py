"""Sets a table in LaTeX so that it fits the line, with no package but booktabs.

A table that is too wide gets a smaller font and headings of two lines, and its long names wrap.
Columns that still don't fit go into a further tabular, under the same names.
"""

import itertools
import re
import unicodedata
from collections.abc import Sequence

from il_nlg.experiments.runner.report.typeset import CODE, MINUS, Cell, ReportTable, set_prose

# Widths are in ems of the table's font.
USUAL_LINE, TIGHT_LINE = 45.0, 49.0
"""16 cm in a document of 11 pt, where a tight table has a smaller font."""
USUAL_PADDING, TIGHT_PADDING = 1.35, 0.8
"""On both sides of a column together."""
LEAST_WRAPPED = 10.5
"""No column is made to wrap at less than this."""
INTERVAL_SCALE, BOLD_SCALE = 0.92, 1.15
NARROW, WIDE = set(" .,:;'()[]fijlt"), set(f"=+<>±%&@#mw{MINUS}")
UNBROKEN = 12
"""In a column that wraps, a longer run of letters may be broken."""

_GREEK = "αβγδεζηθικμνξπρστυφχψω"
"""Settings are often named so, and pdflatex has these letters only in formulas."""
_ESCAPES = str.maketrans(
    {
        **{one: f"$\\{unicodedata.name(one).split()[-1].lower()}$" for one in _GREEK},
        "λ": r"$\lambda$",  # Unicode spells it "lamda".
        **{character: f"\\{character}" for character in "&%$#_{}"},
        **{character: f"{{{character}}}" for character in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "†": r"\dag{}",
        "±": r"$\pm$",
        "–": "--",
        "“": "``",
        "”": "''",
        "`": r"\textasciigrave{}",
        "\N{ZERO WIDTH SPACE}": r"\penalty100{}",  # A break, where no space will do.
        MINUS: "$-$",
    }
)


def latex(table: ReportTable) -> str:
    columns = range(len(table.header))
    if sum(_column_width(table, n, stacked=False) + USUAL_PADDING for n in columns) <= USUAL_LINE:
        body = _tabular(table, columns, tight=False)
    else:
        tabulars = (_tabular(table, part, tight=True) for part in _parts(table))
        opening = f"\\footnotesize\\setlength{{\\tabcolsep}}{{{TIGHT_PADDING / 2}em}}\n"
        body = opening + "\\par\\medskip\n".join(tabulars)
    return (
        "% Needs \\usepackage{booktabs}\n\\begin{table*}\n\\centering\\small\n"
        f"{body}\\caption{{{_set(Cell(table.full_caption))}}}\n\\end{{table*}}\n"
    )


def _escaped(text: str) -> str:
    """Two hyphens in a row would be set as a dash."""
    return "-{}".join(part.translate(_ESCAPES) for part in re.split("-(?=-)", text))


def _set(cell: Cell) -> str:
    text = set_prose(cell.text, _escaped, lambda part: rf"\texttt{{{_escaped(part)}}}")
    if cell.strong:
        text = rf"\textbf{{{text}}}"
    return rf"{text} {{\scriptsize{_escaped(cell.interval)}}}" if cell.interval else text


def _set_wrapped(cell: Cell) -> str:
    """TeX would not break a long setting or path by itself."""

    def breakable(word: re.Match[str]) -> str:
        pieces = re.findall(rf"[^\W_]{{1,{UNBROKEN}}}[\W_]?|.", word[0])
        return "\N{ZERO WIDTH SPACE}".join(pieces)

    text = re.sub(rf"\S{{{UNBROKEN + 1},}}", breakable, cell.text)
    return rf"\raggedright\hangindent=1em {_set(cell._replace(text=text))}"


def _lines(heading: str) -> list[str]:
    """Its last word goes on a second line."""
    return [heading] if CODE in heading else heading.rsplit(" ", 1)


def _set_stacked(heading: str, side: str) -> str:
    lines = [_set(Cell(line)) for line in _lines(heading)]
    return rf"\shortstack[{side}]{{{lines[0]}\\{lines[1]}}}" if lines[1:] else lines[0]


def _width(text: str) -> float:
    """A little more than Computer Modern takes."""

    def of(character: str) -> float:
        if character.isupper() or character in WIDE:
            return 0.8
        return 0.33 if character in NARROW else 0.52

    return sum(map(of, text))


def _column_width(table: ReportTable, column: int, stacked: bool = True) -> float:
    heading = table.header[column].text
    widths = [_width(line) for line in (_lines(heading) if stacked else [heading])]
    for cell in (row[column] for row in (*table.rows, *table.apart)):
        width = _width(cell.text) * (BOLD_SCALE if cell.strong else 1)
        if cell.interval:
            width += _width(f" {cell.interval}") * INTERVAL_SCALE
        widths.append(width)
    return max(widths)


def _may_wrap(table: ReportTable, column: int) -> bool:
    return table.header[column].side == "l" and _column_width(table, column) > LEAST_WRAPPED


def _parts(table: ReportTable) -> list[list[int]]:
    """The columns of each tabular. All start with those that name the rows."""

    def least(column: int) -> float:
        width = LEAST_WRAPPED if _may_wrap(table, column) else _column_width(table, column)
        return width + TIGHT_PADDING

    columns = range(len(table.header))
    names = list(itertools.takewhile(lambda n: table.header[n].side == "l", columns))
    parts = [names]
    for column in columns[len(names) :]:
        if parts[-1] != names and sum(map(least, [*parts[-1], column])) > TIGHT_LINE:
            parts.append(names)
        parts[-1] = [*parts[-1], column]
    return parts


def _tabular(table: ReportTable, columns: Sequence[int], tight: bool) -> str:
    specifiers = {n: table.header[n].side for n in columns}
    widths = {n: _column_width(table, n) for n in columns}
    room = TIGHT_LINE - TIGHT_PADDING * len(columns)
    wrapped = []
    if tight and sum(widths.values()) > room:
        wrapped = [n for n in columns if _may_wrap(table, n)]
    for column in wrapped:
        # These share what the others leave of the line, however long the reader's line is.
        taken = TIGHT_LINE - room + sum(widths[n] for n in columns if n not in wrapped)
        specifiers[column] = rf"p{{\dimexpr(\linewidth-{taken:.1f}em)/{len(wrapped)}\relax}}"
    # In the last column, \raggedright would take \\ for a line break.
    end = r"\tabularnewline" if columns[-1] in wrapped else r"\\"

    def block(rows: Sequence[Sequence[Cell]]) -> list[list[str]]:
        return [[(_set_wrapped if n in wrapped else _set)(row[n]) for n in columns] for row in rows]

    headings = [table.header[n] for n in columns]
    names = [
        _set_stacked(one.text, one.side) if tight else _set(Cell(one.text)) for one in headings
    ]
    body = "\\midrule\n".join(
        "".join(f"{' & '.join(row)} {end}\n" for row in rows)
        for rows in ([names], block(table.rows), block(table.apart))
        if rows
    )
    if table.across:
        body = _spanning(table.across[0], sum(one.side == "r" for one in headings), columns) + body
    return (
        f"\\begin{{tabular}}{{{''.join(specifiers.values())}}}\n"
        f"\\toprule\n{body}\\bottomrule\n\\end{{tabular}}\n"
    )


def _spanning(heading: str, count: int, columns: Sequence[int]) -> str:
    """A row with one heading over the last `count` columns."""
    before = len(columns) - count
    cell = rf"\multicolumn{{{count}}}{{c}}{{{_set(Cell(heading))}}}"
    return f"{'& ' * before}{cell} \\\\\n\\cmidrule(l){{{before + 1}-{len(columns)}}}\n"
