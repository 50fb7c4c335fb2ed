"""Finds a published file on disk, or downloads it once, and checks it either way."""

import functools
import hashlib
import os
from pathlib import Path
from typing import NamedTuple

import platformdirs

from il_nlg.core import InputError, warn, write_atomically
from il_nlg.plugins.formats.console import progress_bar
from il_nlg.plugins.formats.text_files import MAX_FILE_BYTES
from il_nlg.plugins.formats.web import RequestError, request, with_retries

HOST = "https://raw.githubusercontent.com"
PAUSES = (1, 3, 9)
"""Seconds before each further try."""
TIMEOUT = 30


class Published(NamedTuple):
    name: str
    """Its path in the data folder."""
    source: str
    """`OWNER/REPOSITORY/COMMIT/PATH`."""
    sha256: str

    @property
    def path(self) -> Path:
        folder = os.environ.get("IL_NLG_DATA") or platformdirs.user_cache_dir("il-nlg")
        return Path(folder).expanduser() / self.name

    def fetch(self) -> Path:
        address = f"{HOST}/{self.source}"
        if not self.path.exists():
            try:
                self._download((os.environ.get("IL_NLG_MIRROR") or HOST).rstrip("/"))
            except RequestError as error:
                raise InputError(
                    f"could not download {address} ({error}); put that file at {self.path}, "
                    f"or set IL_NLG_DATA to a folder that holds {self.name}"
                ) from None
        with self.path.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != self.sha256:
                raise InputError(
                    f"{self.path}: its checksum is not that of {address}; delete it to download it "
                    "again, or give its folder as the data to use it as it is"
                )
        return self.path

    def _download(self, host: str) -> None:
        if host.startswith("offline:"):
            raise RequestError("IL_NLG_MIRROR forbids downloads")
        self.path.parent.mkdir(parents=True, exist_ok=True)
        warn(f"downloading {host}/{self.source} to {self.path}")
        try:
            content = with_retries(lambda: self._content(host), PAUSES, self.name)
        except RequestError as error:
            raise RequestError(str(error) if host == HOST else f"{error}, from {host}") from None
        write_atomically(self.path, content)

    def _content(self, host: str) -> bytes:
        with progress_bar() as report:
            reply = request(
                "GET",
                f"{host}/{self.source}",
                max_bytes=MAX_FILE_BYTES,
                timeout=TIMEOUT,
                progress=functools.partial(report, self.name),
            )
        if hashlib.sha256(reply.body).hexdigest() != self.sha256:
            raise RequestError("wrong checksum", None if reply.has_length else 0)
        return reply.body
