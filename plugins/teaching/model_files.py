"""Where `train` and `teach` write their model."""

import json
from pathlib import Path

from il_nlg.core import InputError, Model, check_writable
from il_nlg.plugins.formats.locks import locked

MAX_INDEX_BYTES = 1 << 24


def check_replaceable(out: Path) -> None:
    """Raises InputError unless the place is free, or has an empty file or a model."""
    if check_writable(out).exists() and not _is_empty_or_model(out):
        raise InputError(f"--out {out}: the file is no model; name another, or remove it first")


def _is_empty_or_model(path: Path) -> bool:
    """A model is a safetensors file whose index lists our two own arrays."""
    with path.open("rb") as file:
        size = int.from_bytes(start := file.read(8), "little")
        try:
            index = json.loads(file.read(min(size, MAX_INDEX_BYTES)))
        except (ValueError, RecursionError):
            return not start
    return isinstance(index, dict) and {"header", "sha256"} <= index.keys()


def has_model(out: Path) -> bool:
    return out.exists() and out.stat().st_size > 0


def save_in_turn(model: Model, out: Path) -> None:
    """Waits for any `pin` that has loaded the earlier model, and would put it back."""
    if not has_model(out):
        model.save(out)
        return
    with locked(out):
        model.save(out)
