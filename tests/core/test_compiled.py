import os
import subprocess
import sys

import pytest

PROGRAM = """
from il_nlg.core import kernel

@kernel
def double(number: int) -> int:
    return 2 * number

print(double(21))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the user's cache folder is set the Linux way")
@pytest.mark.parametrize("has_home", [True, False])
def test_kernels_run_from_a_read_only_install(tmp_path, has_home):
    (tmp_path / "program.py").write_text(PROGRAM)
    # A file in the way stops even the superuser from making a folder.
    (blocked := tmp_path / "__pycache__").touch()
    cache = tmp_path / "cache" if has_home else blocked / "cache"
    env = {**os.environ, "XDG_CACHE_HOME": str(cache), "NUMBA_CACHE_DIR": ""}
    assert subprocess.check_output([sys.executable, tmp_path / "program.py"], env=env) == b"42\n"
    assert bool(list(tmp_path.rglob("*.nbi"))) == has_home


USER = """
from il_nlg.core import kernel
import helpers
import layout
from layout import Kind, Pair, START

@kernel
def total(pair: Pair) -> int:
    return helpers.offset() + layout.SIZE + START + Kind.PLAIN + pair.first

print(total(Pair(1000, 2000)), sum(total.stats.cache_hits.values()))
"""
LAYOUT = """
import collections, enum
class Kind(enum.IntEnum):
    PLAIN = 0
SIZE = 1
START = 10
Pair = collections.namedtuple("Pair", "first second")
"""
HELPERS = "from il_nlg.core import kernel\n@kernel\ndef offset(by=100):\n    return by\n"


@pytest.mark.slow
def test_a_kernel_never_outlives_what_it_was_compiled_from(tmp_path):
    def run():
        return subprocess.check_output(
            [sys.executable, "-B", tmp_path / "user.py"], text=True
        ).split()

    for name, text in {"user": USER, "layout": LAYOUT, "helpers": HELPERS}.items():
        (tmp_path / f"{name}.py").write_text(text)
    assert [run(), run()] == [["1111", "0"], ["1111", "1"]]
    for name, old, new, wanted in [
        ("layout", "SIZE = 1", "SIZE = 2", "1112"),
        ("layout", "START = 10", "START = 20", "1122"),
        ("helpers", "100", "200", "1222"),
        ("layout", "first second", "second first", "2222"),
        ("layout", "PLAIN = 0", "PLAIN = 1", "2223"),
    ]:
        path = tmp_path / f"{name}.py"
        path.write_text(path.read_text().replace(old, new))
        assert run()[0] == wanted


PLUGIN = """
from __future__ import annotations
import numpy as np
from il_nlg.core import Array, hookimpl, kernel

@kernel
def tail(values: Array) -> Array:
    return values[1:]

@kernel
def second(values: Array) -> int:
    return tail(values)[0]

@hookimpl
def register_components(registry):
    compiled = hasattr(tail, "py_func")
    registry.add("command", "second", lambda: print(second(np.arange(5, 9)), compiled))
"""
CALL = """
import sys
from il_nlg.core import get_registry
get_registry().load_files(sys.argv[1:])
get_registry().find("command", "second").load()()
"""


def test_a_plugin_files_kernels_work_in_any_order_of_loading_and_without_compiling(tmp_path):
    (tmp_path / "k.py").write_text(PLUGIN)
    (tmp_path / "b.py").write_text(PLUGIN.replace('"second"', '"other"'))
    for files, disabled in [(["k.py"], "0"), (["b.py", "k.py"], "0"), (["k.py"], "1")]:
        env = {**os.environ, "NUMBA_DISABLE_JIT": disabled}
        command = [sys.executable, "-c", CALL, *files]
        printed = subprocess.check_output(command, cwd=tmp_path, env=env, text=True)
        assert printed == f"6 {disabled == '0'}\n"


@pytest.mark.slow
def test_training_is_the_same_with_numba_disabled(il_nlg, tmp_path):
    few = ["--set", "split.train_rows=6", "--set", "epochs=0", "--set", "learner.passes=1"]
    line = "they carry the kettle .\n"
    said = []
    for disabled in "01":
        env = {"NUMBA_DISABLE_JIT": disabled}
        il_nlg("train", "demo-tagging", "--out", tmp_path / "model", *few, env=env)
        said.append(
            il_nlg("generate", tmp_path / "model", "--keep-going", stdin=line, env=env).stdout
        )
    assert said[0] == said[1] != "\n"
