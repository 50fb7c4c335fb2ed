"""The one way in which kernels are compiled."""

import contextlib
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from il_nlg.core.arrays import Array

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile with numba: cached on disk, and free of the GIL so that batches run in threads.

    Reference counting is off, as it costs more than most kernels' own work. So a kernel can't
    allocate: its caller passes the arrays to fill. The cache misses edits to a kernel in another
    file, so kernels that call each other share a file. Hash in uint64: numba takes signed overflow
    to be impossible, and folds it away.
    """
    # Without reference counts numba returns no views, so a helper that returns one is inlined.
    inline = "always" if function.__annotations__.get("return") == Array else "never"
    options = {"nogil": True, "error_model": "numpy", "inline": inline, "_nrt": False}
    compiled = cast(Any, numba.njit)(**options)(function)
    # numba raises if it can write nowhere, as in a read-only container; it then compiles each time.
    with contextlib.suppress(RuntimeError):
        compiled.enable_caching()
    return cast(F, compiled)
