"""Puts the report together: `report.html`, and its tables, figures and arms as files."""

import base64
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import attrs
import jinja2
from markupsafe import Markup, escape

from il_nlg.experiments.runner.report.arm_file import arm_file
from il_nlg.experiments.runner.report.findings import details, headlines
from il_nlg.experiments.runner.report.latex import latex
from il_nlg.experiments.runner.report.output_view import output_data
from il_nlg.experiments.runner.report.ranking import ComparisonGroup, comparison_groups
from il_nlg.experiments.runner.report.tabulate import further_tables, grid_tables, leading_tables
from il_nlg.experiments.runner.report.terminal import short_report
from il_nlg.experiments.runner.report.typeset import ReportTable, from_backticks, set_prose
from il_nlg.experiments.runner.store.folder import slug
from il_nlg.experiments.runner.store.summary import Summary

MAX_DRAWN_BOARDS = 12
"""For each corpus. Further values of `report.within` get tables alone."""


@attrs.frozen
class Report:
    files: dict[str, str]
    """By their paths in the run folder."""
    text: str
    """The short version, for a terminal."""
    brief: str
    """The scores and findings as HTML, for a notebook."""


def compose(summary: Summary, folder: Path) -> Report:
    """`folder` is where the files will be, for the notebook's pointer to them."""
    composer, ranked = _Composer(summary), comparison_groups(summary.entries)
    sections = [composer.section(group) for group in ranked]
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__ or "", "page"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    pages.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    pages.filters |= {"prose": _prose, "message": lambda text: _prose(from_backticks(text))}
    pages.filters["address"] = lambda name: _address(composer.files[name])
    page, brief = (
        pages.get_template(name).render(summary=summary, sections=sections, folder=folder)
        for name in ("report.jinja", "notebook.jinja")
    )
    return Report(
        {**composer.files, "report.html": page}, short_report(summary.title, ranked), brief
    )


class _Composer:
    """Gives each part of the page a name of its own, and gathers the files."""

    def __init__(self, summary: Summary) -> None:
        self._summary = summary
        self._names: set[str] = set()
        self.files: dict[str, str] = {}

    def section(self, group: ComparisonGroup) -> dict[str, Any]:
        # Imported late, as errors in an experiment should not wait for matplotlib.
        from il_nlg.experiments.runner.report.figures import board_pictures, size_pictures

        whole, summary = group.whole, self._summary
        stem, parts = self._name(whole.name), []
        for number, board in enumerate(group.boards):
            its = self._name(stem, board.condition) if board.condition else stem
            pictures = board_pictures(board) if number < MAX_DRAWN_BOARDS else []
            parts.append(
                {
                    "stem": its,
                    "board": board,
                    "headlines": headlines(board),
                    "details": details(board),
                    "leading": self._tables(its, leading_tables(board, summary)),
                    "pictures": self._pictures(its, pictures),
                    "further": self._tables(its, further_tables(board, summary)),
                }
            )
        arms = []
        for entry in whole.entries:
            file = f"arms/{self._name(stem, entry.arm)}.toml"
            self.files[file] = text = arm_file(entry)
            command = f"il-nlg run {Path(file).name}"
            arms.append({"entry": entry, "file": file, "text": text, "command": command})
        return {
            "stem": stem,
            "whole": whole,
            "parts": parts,
            "grids": self._tables(stem, grid_tables(whole)),
            "sizes": self._pictures(stem, size_pictures(whole)),
            "outputs": output_data(whole, summary),
            "outputs_name": self._name(stem, "outputs"),
            "arms": arms,
            "arms_name": self._name(stem, "arms"),
        }

    def _name(self, *parts: str) -> str:
        name = wanted = "-".join(map(slug, parts))
        for number in range(2, len(self._names) + 3):
            if name not in self._names:
                break
            name = f"{wanted}-{number}"
        self._names.add(name)
        return name

    def _tables(self, stem: str, tables: Iterable[ReportTable]) -> list[tuple[str, ReportTable]]:
        named = [(self._name(stem, table.name), table) for table in tables]
        for name, table in named:
            self.files[f"tables/{name}.md"] = table.markdown()
            self.files[f"tables/{name}.tex"] = latex(table)
        return named

    def _pictures(self, stem: str, pictures: Sequence[Any]) -> list[tuple[str, Any]]:
        named = [(self._name(stem, picture.name), picture) for picture in pictures]
        self.files |= {f"figures/{name}.svg": picture.svg for name, picture in named}
        return named


def _prose(text: str) -> Markup:
    return Markup(set_prose(text, escape, Markup("<code>{}</code>").format))


def _address(content: str) -> str:
    """The file itself as a link's address, so that the page needs nothing beside it."""
    encoded = base64.b64encode(content.encode(errors="backslashreplace")).decode()
    return f"data:application/octet-stream;base64,{encoded}"
