import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright

BROWSER_FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A background job ignores Ctrl-C, and so would the programs that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

# No test may download a corpus from its real address.
os.environ["IL_NLG_MIRROR"] = "offline:"

if os.environ.get("IL_NLG_DATA"):
    # Tests change directory, so a relative path would go stale.
    os.environ["IL_NLG_DATA"] = str(Path(os.environ["IL_NLG_DATA"]).resolve())


@pytest.fixture(scope="session")
def real_data():
    """The folder of real corpora; a test that asks for it is skipped without one."""
    if not os.environ.get("IL_NLG_DATA"):
        pytest.skip("IL_NLG_DATA is not set")
    return Path(os.environ["IL_NLG_DATA"])


@pytest.fixture(scope="session")
def il_nlg():
    """Runs the real program, and checks its exit status and that it printed no traceback."""

    def run(*arguments, status=0, stdin=None, env=None, cwd=None):
        done = subprocess.run(
            [Path(sys.executable).with_name("il-nlg"), *map(str, arguments)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            env={**os.environ, **(env or {})},
            cwd=cwd,
            timeout=600,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")) and not os.environ.get("CI"):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=BROWSER_FLAGS)
