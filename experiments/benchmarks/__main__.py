"""`python -m il_nlg.experiments.benchmarks [NAME]...` runs benchmarks, and prints their tables.

A benchmark is a module here whose `measure()` yields a table's rows, the header first.
"""

import argparse
import importlib
import logging
import platform
import sys
from pathlib import Path

from il_nlg.core import InputError, __version__, unknown, usable_cores, write_atomically
from il_nlg.experiments.benchmarks import page

_HERE = Path(__file__).parent
MODULES = {
    path.stem: ".".join(path.relative_to(_HERE).with_suffix("").parts)
    for path in sorted(_HERE.rglob("*.py"))
    if b"\ndef measure(" in path.read_bytes()
}


def _processor() -> str:
    listing = Path("/proc/cpuinfo")
    lines = listing.read_text().splitlines() if listing.exists() else []
    models = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(models, platform.processor() or platform.machine())


def main(names: list[str], rewritten: Path | None) -> None:
    on_page = page.benchmarks(rewritten.read_text("utf-8")) if rewritten else list(MODULES)
    for name in names:
        if name not in on_page:
            raise InputError(unknown("benchmark", name, on_page))
    print(f"il-nlg {__version__}, Python {platform.python_version()}, {platform.system()}")
    print(f"{_processor()}, {usable_cores()} cores")
    for name in names or on_page:
        module = importlib.import_module(f"{__package__}.{MODULES[name]}")
        print(f"\n{name}: {str(module.__doc__).splitlines()[0]}\n", flush=True)
        table = page.table(list(module.measure()))
        print(table, end="", flush=True)
        if rewritten:
            text = page.replaced(rewritten.read_text("utf-8"), name, table)
            write_atomically(rewritten, text.encode())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog=f"python -m {__package__}")
    parser.add_argument("names", nargs="*", help=f"by default all: {', '.join(MODULES)}")
    parser.add_argument("--page", type=Path, help="a Markdown page whose tables are replaced")
    arguments = parser.parse_args()
    logging.getLogger("il_nlg").setLevel(logging.ERROR)
    try:
        main(arguments.names, arguments.page)
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
