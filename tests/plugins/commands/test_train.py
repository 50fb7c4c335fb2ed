"""`train` replaces only a model, and says what is wrong before it trains."""

import os
import stat
import subprocess
import sys

import pytest
import safetensors.numpy
import typer
from numpy import zeros
from typer.testing import CliRunner

from il_nlg.core import InputError, load
from il_nlg.plugins.commands.train import command

PAIRS = "mr,text\n" + "".join(f"go(to={to}),Go to {to}.\n" for to in "XYZ")
QUICKLY = ("--preset", "paper", "--set", "epochs=0", "--jobs", 1)


def train(*arguments):
    app = typer.Typer()
    app.command()(command)
    CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.mark.parametrize(
    "content", [PAIRS.encode(), b"x", bytes(99), safetensors.numpy.save({"weights": zeros(2)})]
)
def test_a_file_that_is_no_model_is_left_alone(tmp_path, content):
    (out := tmp_path / "train.csv").write_bytes(content)
    with pytest.raises(InputError, match=r"train\.csv: the file is no model"):
        train(tmp_path, "--out", out)
    assert out.read_bytes() == content


@pytest.mark.skipif(os.name != "posix", reason="needs FIFOs and modes")
def test_a_place_that_cannot_be_written_is_refused_before_the_data_is_read(tmp_path, monkeypatch):
    os.mkfifo(tmp_path / "fifo")
    with pytest.raises(InputError, match="special file"):
        train("no-such-data", "--out", tmp_path / "fifo")
    # No mode stops the superuser, whom tests may run as.
    monkeypatch.setattr(os, "access", lambda *_: False)
    with pytest.raises(InputError, match=r"model: .* read-only"):
        train("no-such-data", "--out", tmp_path / "model")


@pytest.mark.skipif(os.name != "posix", reason="needs links and modes")
def test_an_empty_file_and_a_model_are_replaced_through_a_link_in_their_mode(tmp_path):
    (data := tmp_path / "pairs.csv").write_text(PAIRS)
    (model := tmp_path / "model").touch(0o600)
    (link := tmp_path / "link").symlink_to(model)
    for epochs in (0, 1):
        train(data, "--out", link, "--set", f"epochs={epochs}", "--jobs", 1)
        assert load(model).settings["epochs"] == epochs
    assert (link.is_symlink(), stat.S_IMODE(model.stat().st_mode)) == (True, 0o600)


def test_a_table_of_pins_is_checked_first_and_applied_last(tmp_path):
    (data := tmp_path / "pairs.csv").write_text(PAIRS)
    (pins := tmp_path / "pins.csv").write_text("mr,text\ngo(to=Ayr,Off to Ayr!")
    with pytest.raises(InputError, match=r"pins\.csv:2: malformed MR"):
        train("no-such-data", "--out", tmp_path / "model", "--pins", pins)
    pins.write_text("mr,text\ngo(to=Ayr),Off to Ayr!")
    train(data, "--out", tmp_path / "model", "--pins", pins, "--jobs", 1)
    assert load(tmp_path / "model").generate(["go(to=Rye)"]) == ["Off to Rye!"]


def test_approved_rows_are_never_held_out(tmp_path):
    rows = [(f"say{n % 2}(code=c{n})", f"Word{n} it is.") for n in range(70)]
    (data := tmp_path / "pairs.csv").write_text("\n".join(map(",".join, [("mr", "text"), *rows])))
    train(data, "--approved", data, "--out", tmp_path / "model", *QUICKLY)
    assert load(tmp_path / "model").generate([mr for mr, _ in rows]) == [text for _, text in rows]


def test_a_later_table_overrules_and_its_marks_count(tmp_path):
    (data := tmp_path / "pairs.csv").write_text(f"{PAIRS}hi(),Hi.\nbye(),Bye.\n")
    (answers := tmp_path / "answers.csv").write_text(
        "mr,text,approved\nhi(),Hello.,yes\nbye(),Bye.,withdrawn\nyes(),Yes.,no\n"
    )
    train(data, "--approved", data, "--approved", answers, "--out", tmp_path / "model", *QUICKLY)
    model = load(tmp_path / "model")
    assert model.generate(["hi()", "go(to=X)"]) == ["Hello.", "Go to X."]
    for unused in ("bye()", "yes()"):
        with pytest.raises(InputError, match="unknown act"):
            model.generate([unused])


ON_ONE_CORE = """
import os, sys, threading
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
threading.Thread.start = lambda self: sys.exit(f"{self} was started")
from il_nlg.plugins.commands.main import main
main()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs CPU affinity")
def test_one_usable_core_means_one_thread(tmp_path):
    (data := tmp_path / "pairs.csv").write_text(PAIRS)
    arguments = ["train", data, "--out", tmp_path / "model"]
    subprocess.run([sys.executable, "-c", ON_ONE_CORE, *arguments], check=True)


def test_all_malformed_rows_are_listed_without_their_escapes(il_nlg, tmp_path):
    (data := tmp_path / "\x1b[2J.csv").write_text(f"{PAIRS}go(to,Go.\ngo(),\n")
    lines = il_nlg("train", data, "--out", tmp_path / "model", status=2).stderr.splitlines()
    assert [line.split(": ")[1] for line in lines] == [
        rf"{tmp_path}/\x1b[2J.csv:5",
        rf"{tmp_path}/\x1b[2J.csv:6",
        "2 rows are malformed; --set corpus.skip_malformed=true skips such rows",
    ]


def test_a_lack_of_memory_gets_one_line(il_nlg, tmp_path):
    (tmp_path / "greedy.py").write_text(
        "import numpy, il_nlg.core\n"
        "class Huge(il_nlg.core.Source):\n"
        "    load = staticmethod(lambda: numpy.ones(2**60, bool))\n"
        "@il_nlg.core.hookimpl\n"
        "def register_components(registry): registry.add('corpus', 'huge', Huge)\n"
    )
    done = il_nlg("train", "huge", "--out", "m", "--plugin", "greedy.py", status=1, cwd=tmp_path)
    assert done.stderr == "error: out of memory; try fewer --jobs, or less data at a time\n"
