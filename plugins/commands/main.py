"""The `il-nlg` program: gathers the registered commands, and turns errors into one line."""

import gc
import io
import logging
import os
import re
import sys
from typing import Annotated, NoReturn

import typer

from il_nlg.core import InputError, PluginError, __version__, get_registry, warn
from il_nlg.plugins.formats.console import PrintableStream
from il_nlg.plugins.formats.malformed import MalformedRowsError

# How the loader of libraries, the starter of threads and torch say that memory has run out.
_NO_MEMORY = re.compile(
    "failed to map segment|can(no|')t allocate|start new thread|out of memory", re.I
)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"il-nlg {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Interchangeable imitation learners that generate text from meaning representations."""


def _application(wanted: str) -> typer.Typer:
    app = typer.Typer(
        callback=_options,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    commands = get_registry().components("command")
    for component in [found for found in commands if found.name == wanted] or commands:
        try:
            command = component.load()
        except PluginError as error:
            if component.name == wanted:
                raise
            warn(str(error))
            continue
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=component.name)
        else:
            app.command(component.name)(command)
    return app


class _Warnings(logging.Handler):
    """Prints each warning once, to whatever standard error is by then: progress bars swap it."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) not in self._said:
            self._said.add(message)
            print(f"warning: {message}", file=sys.stderr)


def _fail(message: object, status: int) -> NoReturn:
    lines = str(message).splitlines()
    for line in lines if isinstance(message, MalformedRowsError) else [" ".join(lines)]:
        print("error:", line, file=sys.stderr)
    sys.exit(status)


def _guard_streams() -> None:
    """Make all that any command prints UTF-8, with no character that steers a terminal."""
    for name in ("stdout", "stderr"):
        # In place of a stream that was closed, `print` would use the other one.
        stream = getattr(sys, name) or open(os.devnull, "w")  # noqa: SIM115
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        setattr(sys, name, PrintableStream(stream))


def main() -> None:
    _guard_streams()
    logger = logging.getLogger("il_nlg")
    logger.addHandler(_Warnings())
    logger.propagate = False
    # Our own threads and processes use the cores; BLAS pools would only compete with them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        _application(sys.argv[1] if len(sys.argv) > 1 else "")(prog_name="il-nlg")
    except InputError as error:
        _fail(error, 2)
    except PluginError as error:
        _fail(error, 1)
    except OSError as error:
        misnamed = isinstance(error, FileNotFoundError | IsADirectoryError | NotADirectoryError)
        _fail(
            f"{error.filename}: {error.strerror}" if error.filename else error, 2 if misnamed else 1
        )
    except (MemoryError, ImportError, RuntimeError) as error:
        if not isinstance(error, MemoryError) and not _NO_MEMORY.search(str(error)):
            raise
        _fail("out of memory; try fewer --jobs, or less data at a time", 1)
    finally:
        gc.freeze()  # Python's last collection would take up to a second, for nothing.
