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
