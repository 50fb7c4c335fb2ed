"""`il-nlg plugins`, and plugins as their authors and users meet them, in real processes."""

import csv
import json
import os
import re
import subprocess
import sys

import pytest

KINDS = ["strategy", "learner", "decoder", "loss", "aligner", "checker", "teacher", "system"]
SMALL = ["--set", "split.train_rows=40", "--set", "epochs=1"]


def test_the_list_shows_options_defaults_and_origin(il_nlg):
    text = il_nlg("plugins", "--kind", "strategy").stdout
    assert "strategy searn  (il-nlg)" in text
    assert 'draw = "per-step"' in text
    assert '("off" or from 0)' in text
    assert re.search(r'schedule = "fixed" .*\["exponential" without the preset\]', text)
    assert "arow" not in text
    assert "did you mean 'loss'" in il_nlg("plugins", "--kind", "los", status=2).stderr


def test_the_json_list_describes_every_built_in(il_nlg):
    done = il_nlg("plugins", "--json")
    listed = [one for one in json.loads(done.stdout) if one["distribution"] == "il-nlg"]
    (tags,) = (one for one in listed if (one["kind"], one["name"]) == ("expert", "tags"))
    assert (tags["options"]["noise"]["default"], tags["options"]["noise"]["maximum"]) == (0, 1)
    assert all(one["description"] for one in listed)
    assert all(len(option["help"]) > 5 for one in listed for option in one["options"].values())
    assert not done.stderr


HOOK = "from il_nlg.core import hookimpl\n@hookimpl\ndef {}(registry):\n    registry.add({})\n"
BROKEN = {
    "crashes": ("import no_such_module", "No module named 'no_such_module'"),
    "exits": ("raise SystemExit(3)", "SystemExit"),
    "garbled": ("def (", "SyntaxError"),
    "misspelt": (HOOK.format("register_component", "'loss', 'a', int"), "register_component'"),
    "unmarked": ("def register_components(registry): pass", "@hookimpl"),
    "greedy": (HOOK.format("register_components", "'strategy', 'lols', int"), "already taken"),
    "miskind": (HOOK.format("register_components", "'los', 'b', int"), "did you mean 'loss'"),
    "late": (HOOK.format("register_components", "'loss', 'c', 'gone:Loss'"), "loss 'c'"),
}


def test_broken_plugins_are_reported_by_name_and_the_rest_works(il_nlg, tmp_path):
    for name, (source, _) in BROKEN.items():
        (tmp_path / f"{name}.py").write_text(source)
        (about := tmp_path / f"{name}-1.dist-info").mkdir()
        (about / "METADATA").write_text(f"Name: {name}\nVersion: 1\n")
        (about / "entry_points.txt").write_text(f"[il_nlg]\n{name} = {name}\n")
    env = {"PYTHONPATH": str(tmp_path)}
    done = il_nlg("plugins", "--json", env=env)
    warnings = dict(line.split(": ", 2)[1:] for line in done.stderr.splitlines())
    assert all(cause in warnings[f"plugin {name}"] for name, (_, cause) in BROKEN.items())
    origins = [one["distribution"] for one in json.loads(done.stdout) if one["name"] == "lols"]
    assert origins == ["il-nlg"]
    il_nlg("train", "demo-tagging", "--out", tmp_path / "model", *SMALL, env=env)


def test_a_faulty_plugin_file_fails_its_check_and_stops_training(il_nlg, tmp_path):
    loss = "'loss', 'nans', plain_loss(lambda *_: float('nan'))"
    source = "from il_nlg.plugins.kit import plain_loss\n" + HOOK.format(
        "register_components", loss
    )
    (tmp_path / "nans.py").write_text(source)
    plugin = ["--plugin", "nans.py"]
    done = il_nlg(
        "plugins", "check", "nans", *plugin, "--data", "demo-tagging", status=1, cwd=tmp_path
    )
    assert "ok      loss nans: has_its_interface" in done.stdout
    assert len(re.findall(r"FAILED  loss nans: \w+: loss 'nans' returned NaN", done.stdout)) == 1
    arguments = ["demo-tagging", "--out", "model", *plugin, "--set", "loss.name=nans"]
    done = il_nlg("train", *arguments, status=1, cwd=tmp_path)
    assert done.stderr.endswith("error: loss 'nans' returned NaN or infinity\n")
    assert not (tmp_path / "model").exists()


def test_a_system_without_a_corpus_is_told_so_once(il_nlg, tmp_path):
    source = HOOK.format(
        "register_components", "'system', 'mine', 'il_nlg.plugins.systems.tagging:Tagging'"
    )
    (tmp_path / "mine.py").write_text(source)
    done = il_nlg("plugins", "check", "mine", "--plugin", "mine.py", status=1, cwd=tmp_path)
    assert (done.stdout + done.stderr).count("--data") == 1


@pytest.mark.parametrize(
    ("name", "kind", "cause"),
    [
        ("../up", "loss", "won't do as a name"),
        ('a"b', "loss", "won't do as a name"),
        ("true", "loss", "won't do as a name"),
        ("bleu", "loss", "already taken by il-nlg"),
        ("demo", "system", "the corpus 'demo' is already taken"),
        ("numpy", "loss", "is installed"),
        ("mine", "loss", "./mine already exists"),
        ("fine", "lose", "did you mean 'loss'"),
    ],
)
def test_new_refuses_and_writes_nothing(il_nlg, tmp_path, name, kind, cause):
    (tmp_path / "mine").mkdir()
    assert cause in il_nlg("plugins", "new", name, "--kind", kind, status=2, cwd=tmp_path).stderr
    assert [path.name for path in tmp_path.rglob("*")] == ["mine"]


EXPERIMENT = """
data = "demo"
preset = "paper"
seeds = [0]
epochs = 1
split.train_rows = 40
strategy.name = "my-strategy"
learner.name = "my-learner"
aligner.name = "my-aligner"

[[arm]]
name = "smile"

[[arm]]
name = "lols with f1"
strategy.name = "lols"
loss.name = "my-loss"
decoder.name = "my-decoder"
"""


@pytest.mark.slow
def test_each_scaffold_installs_passes_its_tests_and_runs(il_nlg, tmp_path):
    for kind in KINDS:
        il_nlg("plugins", "new", f"my-{kind}", "--kind", kind, cwd=tmp_path)
    folders, env = [f"./my-{kind}" for kind in KINDS], {"PYTHONPATH": str(tmp_path / "site")}

    def python(*arguments):
        subprocess.run([sys.executable, *arguments], cwd=tmp_path, env=os.environ | env, check=True)

    python("-m", "pip", "install", "-q", "--no-deps", "--target", "site", *folders)
    python("-m", "pytest", "-q", "--import-mode=importlib", *(f"{one}/tests" for one in folders))
    checked = il_nlg("plugins", "check", "my-system", env=env).stdout
    assert "ok      system my-system: learns" in checked

    (tmp_path / "mine.toml").write_text(EXPERIMENT)
    il_nlg("run", "mine.toml", "--out", "run", "--jobs", "1", env=env, cwd=tmp_path)
    with (tmp_path / "run/results.csv").open(encoding="utf-8-sig") as file:
        finals = [r for r in csv.DictReader(file) if (r["epoch"], r["subset"]) == ("final", "full")]
    assert {row["arm"] for row in finals} == {"smile", "lols with f1"}
    assert all(float(row["bleu"]) > 10 for row in finals)

    il_nlg("train", "my-system", "--out", "model", env=env, cwd=tmp_path)
    generated = il_nlg("generate", "model", stdin="thegoatcarriesalamp\n", env=env, cwd=tmp_path)
    assert generated.stdout == "the goat carries a lamp\n"
    missing = il_nlg("generate", "model", stdin="", status=2, cwd=tmp_path)
    assert "install 'my-system'" in missing.stderr
