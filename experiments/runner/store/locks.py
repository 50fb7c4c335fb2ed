"""Keeps two commands from using one folder."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import filelock

from il_nlg.core import InputError, warn
from il_nlg.plugins.formats.locks import has_locks


@contextlib.contextmanager
def locking(folder: Path) -> Iterator[bool]:
    """Yields whether the file system has locks. A lock goes with its process, however that ends."""
    if not has_locks(folder):
        warn(f"{folder}: this file system has no locks, so start no other command on the folder")
        yield False
        return
    lock = filelock.FileLock(folder / ".lock")
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise InputError(f"{folder}: another il-nlg command is using this folder") from None
    try:
        yield True
    finally:
        lock.release()
