"""Makes commands take turns at a file. A lock goes with its process, however that ends."""

import contextlib
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import filelock

from il_nlg.core import InputError, check_writable, warn


@contextlib.contextmanager
def locked(path: Path, *, wait: bool = True) -> Iterator[None]:
    """Waits for another command to be done with the file, or else raises InputError."""
    target = check_writable(path)
    if not has_locks(target.parent):
        warn(f"{path}: this file system has no locks, so let no other command change the file")
        yield
        return
    lock = filelock.FileLock(target.with_name(f".{target.name}.lock"))
    try:
        lock.acquire(blocking=wait)
    except filelock.Timeout:
        raise InputError(f"{path}: another il-nlg command is using this file") from None
    try:
        yield
    finally:
        lock.release()


def has_locks(folder: Path) -> bool:
    """Without them filelock fails, or takes a lock file that was left behind for a held lock."""
    if sys.platform == "win32":
        return True
    import fcntl

    with tempfile.TemporaryFile(dir=folder) as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            return False
    return True
