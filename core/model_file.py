"""The model file: safetensors arrays with a JSON header and a checksum, and never any code."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs
import numpy as np
import safetensors.numpy

from il_nlg.core import __version__
from il_nlg.core.arrays import Array
from il_nlg.core.errors import InputError
from il_nlg.core.files import write_atomically
from il_nlg.core.options import check_options
from il_nlg.core.registry import BUILT_IN, get_registry
from il_nlg.core.rewards import disarm
from il_nlg.core.system import Saved

FORMAT = 3
MAX_BYTES = 4 << 30
PARTS = ("system", "decoder", "checker")


@attrs.define(eq=False)
class StoredModel:
    """What a model file holds. An upgrade edits it in place, before anything is built from it."""

    settings: dict[str, Any]
    needs: dict[str, str]
    """By kind, the package or plugin file that the component came from."""
    parts: dict[str, Saved]
    """By kind, what the system saved, and the decoder and the checker if there are any."""
    policy: Any
    """What the learner saved, or a dict with a list of policies under `average` or `mixture`."""
    notice: str = ""

    def build(self, kind: str) -> Any:
        """A new component of this kind, from the package that the model was trained with."""
        registry, table, provider = get_registry(), self.settings[kind], self.needs[kind]
        name = registry.name_for(provider, kind, table["name"].removeprefix(f"{BUILT_IN}:"))
        built_in = {one.name: one.distribution == BUILT_IN for one in registry.components(kind)}
        if built_in.get(name) != (provider == BUILT_IN):
            remedy = "pass --plugin with its file" if provider.endswith(".py") else "install"
            raise InputError(f"the model needs the {kind} {name!r}: {remedy} {provider!r}")
        table["name"] = name
        return build(kind, self.settings)


def build(kind: str, settings: Mapping[str, Any]) -> Any:
    options = dict(settings[kind])
    component = get_registry().find(kind, options.pop("name")).load()
    return component(**check_options(component, kind, options))


def write(stored: StoredModel, path: Path) -> None:
    arrays: dict[str, Array] = {}
    header = {
        "format": FORMAT,
        "written_by": __version__,
        "settings": stored.settings,
        "notice": stored.notice,
        "needs": stored.needs,
        **{kind: _packed(saved, arrays) for kind, saved in stored.parts.items()},
        "policy": _packed(stored.policy, arrays),
    }
    arrays["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    write_atomically(path, safetensors.numpy.save({**arrays, "sha256": _digest(arrays)}))


def read(path: Path) -> StoredModel:
    """The file's contents, brought up to today's format."""
    if not path.is_file():
        raise InputError("no such model file")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"a model file may have at most {MAX_BYTES >> 30} GiB")
    arrays = safetensors.numpy.load(path.read_bytes())
    header, upgrades = json.loads(arrays["header"].tobytes()), get_registry().upgrades
    if header["format"] not in (*upgrades, FORMAT):
        raise InputError(
            f"the file has model format {header['format']!r}, and this release reads up to "
            f"{FORMAT}: upgrade il-nlg"
        )
    if arrays.pop("sha256").tobytes() != _digest(arrays).tobytes():
        raise ValueError("the checksum does not match")
    stored = StoredModel(
        header["settings"],
        header["needs"],
        {kind: _unpacked(header[kind], arrays) for kind in PARTS if header.get(kind)},
        _unpacked(header["policy"], arrays),
        str(header["notice"]),
    )
    for format in range(header["format"], FORMAT):
        upgrades[format](stored)
    disarm(stored.settings)
    return stored


def _digest(arrays: Mapping[str, Array]) -> Array:
    digest = hashlib.sha256()
    for name, array in sorted(arrays.items()):
        digest.update(f"{name}{array.dtype}{array.shape}".encode() + array.tobytes())
    return np.frombuffer(digest.digest(), np.uint8)


def _packed(part: Any, arrays: dict[str, Array]) -> dict[str, Any]:
    """Plain values for the header. The part's arrays move to `arrays`, under unique names."""
    if isinstance(part, dict):
        key = "average" if "average" in part else "mixture"
        return {**part, key: [_packed(member, arrays) for member in part[key]]}
    names = {name: f"{len(arrays) + number}.{name}" for number, name in enumerate(part.arrays)}
    arrays |= {names[name]: np.ascontiguousarray(array) for name, array in part.arrays.items()}
    return {"values": part.values, "arrays": names}


def _unpacked(packed: Mapping[str, Any], arrays: dict[str, Array]) -> Any:
    if "values" not in packed:
        key = "average" if "average" in packed else "mixture"
        return {**packed, key: [_unpacked(member, arrays) for member in packed[key]]}
    # Each array is handed out once, so that a small file can't be made to unfold into a huge one.
    own = {name: arrays.pop(key) for name, key in packed["arrays"].items()}
    return Saved(packed["values"], own)
