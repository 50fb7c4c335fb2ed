import csv
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import attrs
import pytest

from il_nlg.experiments.runner.store.estimates import Estimate
from il_nlg.experiments.runner.store.folder import Folder
from il_nlg.experiments.runner.store.summary import Subset

TOY = """\
data = "toy"
plugins = ["toy.py"]
preset = "paper"
epochs = 1
learner.name = "toy-perceptron"
"""


class Lab:
    """A folder with the toy plugin, in which experiments are written and run."""

    def __init__(self, path, il_nlg):
        self.path, self.il_nlg, self.out = path, il_nlg, path / "out"
        self.file, self.gate = path / "experiment.toml", path / "gate"
        self.env = {"TOY_LOG": str(path / "log"), "TOY_GATE": str(self.gate)}
        self.started = []
        shutil.copy(Path(__file__).with_name("toy.py"), path)
        (path / "log").touch()

    def write(self, text):
        self.file.write_text(TOY + text, "utf-8")

    def run(self, *arguments, status=0, jobs=1):
        common = ("--out", self.out, "--jobs", jobs)
        return self.il_nlg("run", self.file, *common, *arguments, status=status, env=self.env)

    def start(self, program, *arguments, **options):
        """A process in a group of its own, as a terminal would start it."""
        process = subprocess.Popen(
            [Path(sys.executable).with_name(program), *map(str, arguments)],
            env={**os.environ, **self.env},
            start_new_session=True,
            encoding="utf-8",
            **{"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, **options},
        )
        self.started.append(process)
        return process

    def start_run(self, *arguments, **options):
        return self.start("il-nlg", "run", self.file, "--out", self.out, *arguments, **options)

    def events(self, prefix=""):
        """What the toy has logged, as pairs of process and event."""
        lines = (line.split(" ", 1) for line in (self.path / "log").read_text().splitlines())
        return [(int(pid), event) for pid, event in lines if event.startswith(prefix)]

    def rows(self):
        with (self.out / "results.csv").open(newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    def scores(self):
        return [{**row, "seconds": None, "cpu_seconds": None} for row in self.rows()]

    def finished(self):
        return {path: path.stat().st_mtime_ns for path in self.out.glob("runs/*/run.json")}

    def wait_until(self, condition):
        deadline = time.monotonic() + 300
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.05)


@pytest.fixture(scope="session")
def new_lab(tmp_path_factory, il_nlg):
    return lambda: Lab(tmp_path_factory.mktemp("lab"), il_nlg)


@pytest.fixture(scope="session")
def arm():
    """Makes an entry of a summary, whose seeds and inputs move its score by very little."""
    base = Folder(Path(__file__).with_name("folder_format_1")).read_summary().entries[0]

    def make(name, valid, test, seeds=3, estimate=None, focus=None, **changes):
        by_seed = {seed: test + 0.01 * seed * len(name) for seed in range(seeds)}
        subsets = {"full": Subset(30, "", {"hits": estimate or Estimate(by_seed, [test, test], 2)})}
        changes["focus"] = attrs.evolve(base.focus, **(focus or {}))
        return attrs.evolve(base, arm=name, valid={"hits": valid}, subsets=subsets, **changes)

    return make


@pytest.fixture
def lab(new_lab):
    lab = new_lab()
    yield lab
    for process in lab.started:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.communicate()


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page()


@pytest.fixture
def visit(tab):
    """Opens a report, and checks afterwards that it fetched nothing and ran no user's text."""
    fetched, errors = set(), []
    listeners = {
        "request": lambda one: fetched.add(one.url),
        "pageerror": lambda e: errors.append(e),
    }

    def visit(path, width=1000, **media):
        tab.goto("about:blank")
        tab.set_viewport_size({"width": width, "height": 800})
        tab.emulate_media(**{"media": "screen", "color_scheme": "light", **media})
        tab.goto(path if isinstance(path, str) else path.as_uri())
        return tab

    for event, listener in listeners.items():
        tab.on(event, listener)
    yield visit
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert tab.evaluate("window.hacked") is None
    assert ([url for url in fetched if "/report.html" not in url], errors) == ([], [])
