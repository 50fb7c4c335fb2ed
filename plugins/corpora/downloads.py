"""Finds a published file on disk, or downloads it once, and checks it either way."""

import hashlib
import os
from pathlib import Path
from typing import NamedTuple

import platformdirs

from il_nlg.core import InputError, warn

HOST = "https://raw.githubusercontent.com"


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
        url = f"{(os.environ.get('IL_NLG_MIRROR') or HOST).rstrip('/')}/{self.source}"
        if not self.path.exists():
            self._download(url)
        # Not left to pooch, which would replace a file that the user has edited.
        with self.path.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != self.sha256:
                raise InputError(
                    f"{self.path}: its checksum is not that of {url}; delete it to download it "
                    "again, or give its folder as the data to use it as it is"
                )
        return self.path

    def _download(self, url: str) -> None:
        import pooch

        warn(f"downloading {url} to {self.path}")
        pooch.get_logger().setLevel("WARNING")
        try:
            pooch.retrieve(url, f"sha256:{self.sha256}", self.path.name, self.path.parent)
        except (OSError, ValueError) as error:
            cause = "wrong checksum" if self.sha256 in str(error) else type(error).__name__
            raise InputError(
                f"could not download {url} ({cause}); put that file at {self.path}, "
                f"or set IL_NLG_DATA to a folder that holds {self.name}"
            ) from None
