"""The command that remakes the page of results."""

from pathlib import Path

import pytest

from il_nlg.core import InputError
from il_nlg.experiments.benchmarks import commands, page
from il_nlg.experiments.benchmarks.__main__ import MODULES, main

PAGE = """# Results

<!-- benchmark: commands -->

| Old |
|---|
| 1 |

Between.

<!-- benchmark: rollouts -->

| Other |
|---|
"""


def test_only_the_named_table_is_replaced(tmp_path, monkeypatch):
    monkeypatch.setattr(commands, "measure", lambda: [("a", "b"), ("\\1", "2")])
    (path := tmp_path / "results.md").write_text(PAGE)
    main(["commands"], path)
    new = "| a | b |\n|---|---|\n| \\1 | 2 |\n"
    assert path.read_text() == PAGE.replace("| Old |\n|---|\n| 1 |\n", new)


def test_a_benchmark_that_the_page_lacks_is_refused(tmp_path):
    (path := tmp_path / "results.md").write_text(PAGE)
    with pytest.raises(InputError, match="table2"):
        main(["table2"], path)


def test_every_table_of_the_results_has_a_benchmark():
    text = (Path(__file__).parents[2] / "docs/results.md").read_text("utf-8")
    names = page.benchmarks(text)
    assert set(names) <= set(MODULES)
    assert len(names) == text.count("\n|---")
