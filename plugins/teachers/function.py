"""A Python function as the teacher."""

import copy
import re
import runpy
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

import attrs

from il_nlg.core import InputError, PluginError, Question, Teacher, option, unknown

_SOURCE = re.compile(r"(.+\.py):(\w+)")


@attrs.define
class FunctionTeacher(Teacher):
    """A function from an input to its text, or to None to pass."""

    approves: ClassVar[bool] = True

    source: str = option("", "FILE.py:FUNCTION")
    function: Callable[[Any], str | None] | None = attrs.field(default=None, init=False)

    @classmethod
    def accepts(cls, source: str) -> bool:
        return bool(_SOURCE.fullmatch(source)) or source.endswith(".py")

    def answer(self, question: Question) -> str | None:
        self.function = self.function or _load(self.source)
        try:
            return self.function(copy.deepcopy(question.input))
        except Exception as error:
            raise PluginError(f"the teacher failed on {question.mr}: {_cause(error)}") from error


def _load(source: str) -> Callable[[Any], str | None]:
    if not (found := _SOURCE.fullmatch(source)):
        raise InputError(f"--teacher {source}: name the function too, as in FILE.py:FUNCTION")
    path, name = Path(found[1]), found[2]
    if not path.is_file():
        raise InputError(f"--teacher {source}: there is no file {path}")
    sys.path.append(str(path.resolve().parent))  # The file may import its neighbours.
    try:
        defined = runpy.run_path(str(path))
    except Exception as error:
        raise InputError(f"--teacher {source}: {_cause(error)}") from error
    functions = [one for one in defined if callable(defined[one]) and not one.startswith("__")]
    if name not in functions:
        raise InputError(f"--teacher {source}: {unknown('function', name, functions)}")
    return defined[name]


def _cause(error: Exception) -> str:
    """The error, and where it was raised. A syntax error names its own place."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = "" if isinstance(error, SyntaxError) else f" ({frame.filename}:{frame.lineno})"
    return f"{type(error).__name__}: {error}{place}"
