"""The run folder. Every file is written whole, and no finished run is ever removed."""

import contextlib
import io
import json
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import cattrs
import numpy as np

from il_nlg.core import InputError, warn
from il_nlg.experiments.runner.plan.runs import Run
from il_nlg.experiments.runner.store.locks import locking
from il_nlg.experiments.runner.store.records import RunRecord, RunResult
from il_nlg.experiments.runner.store.summary import Summary
from il_nlg.experiments.runner.store.written import (
    LIST,
    RESULTS,
    SUBFOLDERS,
    WrittenFiles,
    checksum,
    write,
)
from il_nlg.plugins.legacy import run_folder as legacy

FORMAT = 3
DAMAGE = (
    *(ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError),
    cattrs.BaseValidationError,
)
"""What reading an edited or truncated file can raise."""


def slug(text: str) -> str:
    """A file name that any system takes."""
    return "-".join(re.findall(r"[a-z0-9]+", text.lower()))[:80] or "x"


class Folder:
    def __init__(self, path: Path, has_locks: bool = False) -> None:
        self.path, self.has_locks = path, has_locks
        places = path.glob(f"runs/*-{'[0-9a-f]' * 16}")
        self._runs = {one.name.rpartition("-")[2]: one for one in places}

    @contextlib.contextmanager
    def locked(self) -> Iterator["Folder"]:
        """The folder, for this process alone. Refuses at once what would fail after training."""
        for path in (self.path, *(self.path / name for name in ("runs", "earlier", *SUBFOLDERS))):
            if os.path.lexists(path) and not path.is_dir():
                raise InputError(f"{path}: a file is in the way of the run folder")
        if not (self.format() or self._runs or (self.path / LIST).exists()):
            for path in (self.path / name for name in (*RESULTS, "report.html")):
                if os.path.lexists(path):
                    raise InputError(f"{path} would be replaced; name a new folder with --out")
        try:
            self.path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{self.path}: {error.strerror}") from None
        if not os.access(self.path, os.W_OK):
            raise InputError(f"{self.path}: can't be written; name another folder with --out")
        with locking(self.path) as has_locks:
            yield Folder(self.path, has_locks)

    def format(self) -> int | None:
        """That of the summary, if there is one. Raises InputError for a later release's."""
        found = None
        if (path := self.path / "summary.json").is_file():
            with contextlib.suppress(*DAMAGE):
                found = json.loads(path.read_bytes())["format"]
        if type(found) is int and found > FORMAT:
            raise InputError(
                f"{self.path}: the folder has format {found}, and this release reads up to "
                f"{FORMAT}: upgrade il-nlg"
            )
        return found if found in (*legacy.FORMATS, FORMAT) and found is not True else None

    def lacks_checksums(self) -> bool:
        return self.format() in legacy.WITHOUT_CHECKSUMS

    def place(self, run: Run) -> Path:
        """Where a run is kept, within the folder. Only the fingerprint in the name matters."""
        known = self._runs.get(run.fingerprint)
        return Path("runs", known.name if known else f"{slug(str(run))}-{run.fingerprint}")

    def has(self, run: Run) -> bool:
        """Whether the run is finished, and its files are as they were written."""
        place = self.path / self.place(run)
        if not (place / "run.json").exists():
            return False
        with contextlib.suppress(FileNotFoundError, *DAMAGE):
            stored = _verified(json.loads((place / "run.json").read_bytes()))
            found = {name: checksum((place / name).read_bytes()) for name in stored["files"]}
            if found == stored["files"] and stored["fingerprint"] == run.fingerprint:
                return True
        warn(f"{place} is damaged, so its run is done again")
        return False

    def save(self, run: Run, result: RunResult) -> None:
        place, arrays = self.path / self.place(run), io.BytesIO()
        np.savez_compressed(arrays, **result.sums)  # type: ignore[arg-type]
        files = {"sums.npz": arrays.getvalue()}
        for name, texts in result.outputs.items():
            files[f"{name}.txt"] = "".join(f"{' '.join(t.splitlines())}\n" for t in texts).encode()
        for name, content in files.items():
            write(place / name, content)
        checksums = {name: checksum(content) for name, content in files.items()}
        # Last, as this file is what marks the run as finished.
        record = _sealed(result.record, 1, fingerprint=run.fingerprint, files=checksums)
        write(place / "run.json", record)
        for pattern in ("failure.txt", ".*.tmp"):  # Left by attempts that failed, or were killed.
            for leftover in place.glob(pattern):
                leftover.unlink()

    def save_failure(self, run: Run, text: str) -> None:
        write(self.path / self.place(run) / "failure.txt", text.encode(errors="backslashreplace"))

    def load(self, run: Run) -> RunResult:
        place = self.path / self.place(run)
        record = cattrs.structure(json.loads((place / "run.json").read_bytes()), RunRecord)
        with np.load(place / "sums.npz", allow_pickle=False) as arrays:
            sums = dict(arrays)
        texts = {name: (place / f"{name}.txt").read_text("utf-8") for name in record.faults}
        return RunResult(record, sums, {name: text.splitlines() for name, text in texts.items()})

    def replace_results(self, results: bytes, summary: Summary) -> None:
        files = {"results.csv": results, "summary.json": _sealed(summary, None)}
        self._written().replace_results(files)

    def replace_report(self, files: Mapping[str, str]) -> None:
        encoded = {name: text.encode(errors="backslashreplace") for name, text in files.items()}
        self._written().replace_report(encoded)

    def read_summary(self) -> Summary:
        path = self.path / "summary.json"
        if not path.is_file():
            cause = "its experiment has not finished" if self._runs else "not a run folder"
            raise InputError(f"{self.path}: {cause} (there is no summary.json)")
        version = self.format()
        try:
            stored = json.loads(path.read_bytes())
            if version not in legacy.WITHOUT_CHECKSUMS:
                stored = _verified(stored)
            if version in legacy.FORMATS:
                stored = legacy.upgrade(stored)
            return cattrs.structure(stored, Summary)
        except DAMAGE:
            raise self.damaged() from None

    def damaged(self) -> InputError:
        path = self.path / "summary.json"
        return InputError(f"{path}: damaged; run the experiment again to rebuild it")

    def _written(self) -> WrittenFiles:
        return WrittenFiles(self.path, unlisted=self.lacks_checksums())


def _sealed(value: Any, indent: int | None, **more: Any) -> bytes:
    """JSON with a checksum of its values, which an edit breaks and a change of layout does not."""
    stored = json.loads(
        json.dumps({"format": FORMAT, **cattrs.unstructure(value), **more}, default=str)
    )
    seal = checksum(json.dumps(stored).encode())
    return json.dumps({**stored, "checksum": seal}, indent=indent).encode()


def _verified(stored: dict[str, Any]) -> dict[str, Any]:
    if stored.pop("checksum") != checksum(json.dumps(stored).encode()):
        raise ValueError("the checksum does not match")
    return stored
