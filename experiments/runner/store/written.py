"""Replaces the results and reports in a folder, but never a file that il-nlg did not write."""

import contextlib
import hashlib
import itertools
import json
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from il_nlg.core import InputError, warn, write_atomically

LIST = ".written.json"
RESULTS = ("results.csv", "summary.json")
SUBFOLDERS = ("figures", "tables", "arms")
_OUR_NAMES = re.compile(
    rf"results\.csv|summary\.json|report\.html|({'|'.join(SUBFOLDERS)})/[\w.-]+"
)


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, content)


class WrittenFiles:
    """Knows the files that il-nlg wrote by their checksums, so an edited one is the user's."""

    def __init__(self, folder: Path, unlisted: bool) -> None:
        """`unlisted` is for a folder that kept no list of its files."""
        self._folder, self._unlisted = folder, unlisted
        self._checksums: dict[str, str] = {}
        with contextlib.suppress(OSError, ValueError, AttributeError, RecursionError):
            listed = json.loads((folder / LIST).read_bytes()).items()
            self._checksums = {name: one for name, one in listed if _OUR_NAMES.fullmatch(name)}

    def replace_results(self, files: Mapping[str, bytes]) -> None:
        """Other results that were here move to `earlier/`, along with their report."""
        if self._content("results.csv") not in (None, files["results.csv"]):
            old = [*RESULTS, "report.html", *(SUBFOLDERS if self._unlisted else self._checksums)]
            self._set_aside(dict.fromkeys(old))
        self._replace(files)

    def replace_report(self, files: Mapping[str, bytes]) -> None:
        for name in self._checksums.keys() - {*files, *RESULTS}:
            if self._is_ours(name):
                (self._folder / name).unlink()
            del self._checksums[name]
        self._replace(files)

    def _replace(self, files: Mapping[str, bytes]) -> None:
        changed = [name for name, content in files.items() if self._content(name) != content]
        self._set_aside(name for name in changed if not self._is_ours(name))
        try:
            for name, content in files.items():
                if name in changed:
                    write(self._folder / name, content)
                self._checksums[name] = checksum(content)
        finally:
            write(self._folder / LIST, json.dumps(self._checksums, indent=1).encode())

    def _content(self, name: str) -> bytes | None:
        path = self._folder / name
        return path.read_bytes() if path.is_file() else None

    def _is_ours(self, name: str) -> bool:
        content = self._content(name)
        return content is not None and checksum(content) == self._checksums.get(name)

    def _set_aside(self, names: Iterable[str]) -> None:
        places = (self._folder / "earlier" / str(number) for number in itertools.count(1))
        place = next(one for one in places if not os.path.lexists(one))
        for name in [name for name in names if os.path.lexists(self._folder / name)]:
            path, known = self._folder / name, self._is_ours(name) or self._unlisted
            (place / name).parent.mkdir(parents=True, exist_ok=True)
            try:
                path.rename(place / name)
            except PermissionError:  # As on Windows, for a file that is open in Excel.
                raise InputError(
                    f"{path} can't be replaced; close the program that has it open, and run "
                    "this again. The finished runs are kept"
                ) from None
            if not known:
                warn(f"{path} is not as il-nlg wrote it, so it was moved to {place / name}")
