"""The user's own components, in a form that travels to workers."""

import contextlib
import hashlib
import io
import pickle
import pkgutil
import types
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import attrs
import cloudpickle

from il_nlg.core import InputError, get_registry

IN_PYTHON = "python"
"""The `distribution` of a component that a notebook or script added to the registry."""


@attrs.frozen
class UserCode:
    files: Mapping[str, bytes]
    """The source of each plugin file, by its path."""
    definitions: bytes
    """The components that were defined in a notebook or script, pickled with their code."""
    checksum: str
    """Of those definitions."""

    @staticmethod
    def gather(paths: Iterable[Path]) -> "UserCode":
        found = [one for one in get_registry().components() if one.distribution == IN_PYTHON]
        defined = sorted((one.kind, one.name, one.target) for one in found)
        checksum = checksum_of({f"{kind} {name!r}": target for kind, name, target in defined})
        files = {str(path): path.read_bytes() for path in paths}
        return UserCode(files, cloudpickle.dumps(defined), checksum)

    def install(self) -> None:
        """Give this process's registry the components."""
        get_registry().load_files(self.files)
        for definition in pickle.loads(self.definitions):
            get_registry().add(*definition)


def checksum_of(definitions: Mapping[str, Any]) -> str:
    """Of classes or functions with their code, each under what messages should call it."""
    described = io.BytesIO()
    for name, definition in definitions.items():
        try:
            _Describer(described).dump((name, definition))
        except (pickle.PicklingError, TypeError) as error:
            raise InputError(f"{name} can't be sent to a worker: {error}") from None
    return hashlib.sha256(described.getvalue()).hexdigest()


class _Describer(cloudpickle.Pickler):  # type: ignore[misc]
    """Pickles without what changes when the same cell is run again, or in a new session."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self._classes: dict[type, int] = {}

    def persistent_id(self, value: Any) -> Any:
        if isinstance(value, str):
            return value.encode(errors="surrogatepass")  # Whether strings are shared is chance.
        if isinstance(value, set | frozenset):
            return sorted(value, key=repr)
        if isinstance(value, types.FunctionType) and "<attrs" in value.__code__.co_filename:
            return 0  # Made from the fields, which are described, and a hash that varies.
        if isinstance(value, types.CodeType):
            return value.co_code, value.co_consts, value.co_names
        if isinstance(value, type) and not _is_importable(value):
            if value in self._classes:
                return self._classes[value]
            self._classes[value] = len(self._classes)
            ignored = ("_abc_impl", "__dict__", "__weakref__", "__slotnames__", "__firstlineno__")
            if attrs.has(value):
                attrs.resolve_types(value)  # As checking its options will.
            members = [pair for pair in vars(value).items() if pair[0] not in ignored]
            return value.__bases__, members
        return None


def _is_importable(value: type) -> bool:
    """Other classes are pickled whole, under a random name."""
    with contextlib.suppress(ImportError, AttributeError, ValueError):
        found = pkgutil.resolve_name(f"{value.__module__}:{value.__qualname__}")
        return found is value and value.__module__ != "__main__"
    return value.__module__ == "builtins"
