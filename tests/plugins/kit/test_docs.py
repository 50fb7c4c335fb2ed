"""The tutorial and the reference are run as they are written."""

import csv
import importlib
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from il_nlg.core import Training, get_registry
from il_nlg.plugins import nlg
from il_nlg.plugins.kit import checks_for

DOCS = Path(__file__).parents[3] / "docs"
REFERENCE = (DOCS / "reference/api.md").read_text(encoding="utf-8")
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.DOTALL | re.MULTILINE)


@pytest.mark.slow
def test_the_tutorial(il_nlg, tmp_path):
    env, printed = {"PYTHONPATH": str(tmp_path / "site")}, ""
    smaller = [
        "--set",
        "seeds=[0]",
        "--set",
        "epochs=1",
        "--set",
        "split.train_rows=40",
        "--jobs=1",
    ]
    for _, title, code in BLOCK.findall((DOCS / "writing-plugins.md").read_text(encoding="utf-8")):
        if title:
            (tmp_path / title).write_text(code)
            continue
        for program, *arguments in map(shlex.split, code.splitlines()):
            if program == "pip":
                pip = [sys.executable, "-m", "pip", *arguments, "-q", "--no-deps", "--target=site"]
                subprocess.run(pip, cwd=tmp_path, check=True)
            else:
                assert program == "il-nlg"
                arguments += smaller[: 4 if "pole.toml" in arguments else None] * (
                    arguments[0] == "run"
                )
                printed += il_nlg(*arguments, env=env, cwd=tmp_path).stdout
    assert "strategy self-play  (self-play)" in printed
    assert "texts.csv:2: no doubts\ntexts.csv:3: Clay Club is not said\n" in printed
    short, long = "goodbye()", "inform(name='Clay Club';subject=pottery;day=Monday;parking=no)"
    long = long.replace("Clay Club", "The Very Old and Very Long Clay Club of the Town by the Sea")
    strict = ["generate", "housed", "--strict", "--plugin", "house.py"]
    held = il_nlg(*strict, stdin=f"{short}\n{long}\n", status=2, cwd=tmp_path)
    assert [bool(line) for line in held.stdout.splitlines()] == [True, False]
    assert "over twelve words" in held.stderr
    with (tmp_path / "balancing/results.csv").open(encoding="utf-8-sig") as results:
        assert min(float(row["upright"]) for row in csv.DictReader(results)) > 70
    assert "self-play on bigrams" in (tmp_path / "comparison/report.html").read_text("utf-8")


def test_the_references_example(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    ((_, _, code),) = BLOCK.findall(REFERENCE)
    exec(code, {})
    assert float(capsys.readouterr().out.split()[-1]) > 20


def first_cells(text):
    return " ".join(re.findall(r"^\| (?!Member)(.*?) \|", text, re.MULTILINE))


SYSTEMS = ("generation", "subword", "tagging", "parsing", "planning")
SECTIONS = dict(re.findall(r"^## `(.+?)`(.*?)(?=^## |\Z)", REFERENCE, re.DOTALL | re.MULTILINE))


@pytest.mark.parametrize(
    "package",
    [
        "core",
        "experiments",
        "plugins.kit",
        "plugins.nlg",
        "plugins.teaching",
        *(f"plugins.systems.{s}" for s in SYSTEMS),
    ],
)
def test_the_reference_lists_exactly_the_public_names(package):
    module = importlib.import_module(f"il_nlg.{package}")
    listed = re.findall(r"`(\w+)`", first_cells(SECTIONS[module.__name__]))
    if package == "plugins.systems.generation":
        listed += nlg.__all__
    assert sorted(listed) == sorted(module.__all__)
    assert all(hasattr(module, name) for name in listed)


def test_the_reference_lists_every_primitive_and_check():
    primitives = {name for name in vars(Training) if not name.startswith("_")}
    assert primitives <= set(re.findall(r"`\.(\w+)", first_cells(REFERENCE)))
    for found in get_registry().components():
        assert all(str(check).split()[-1] in REFERENCE for check in checks_for(found.name))


@pytest.mark.parametrize(
    "page", [DOCS.parent / "README.md", *sorted(DOCS.rglob("*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^#)]*)#?(.*?)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
        anchors = [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings]
        assert not anchor or anchor in anchors
