"""Plain values in a model file. JSON alone would turn tuples into lists and keys into strings."""

from typing import Any

import numpy as np

from il_nlg.core import Array, Saved


def pack(value: Any) -> Saved:
    """Any nesting of dicts, lists, tuples, strings, numbers, None and numeric arrays."""
    arrays: dict[str, Array] = {}

    def packed(part: Any) -> Any:
        if isinstance(part, np.generic):
            return packed(part.item())
        if part is None or type(part) in (str, int, float, bool):
            return part
        if isinstance(part, list):
            return [packed(item) for item in part]
        if isinstance(part, tuple):
            return {"tuple": [packed(item) for item in part]}
        if isinstance(part, dict):
            return {"keys": packed(list(part)), "values": packed(list(part.values()))}
        if isinstance(part, np.ndarray) and part.ndim and part.dtype.kind in "biuf":
            arrays[name := str(len(arrays))] = part.copy()
            return {"array": name}
        raise TypeError(f"a model file holds plain values and arrays, not {type(part).__name__}")

    return Saved({"packed": packed(value)}, arrays)


def unpack(saved: Saved) -> Any:
    def unpacked(part: Any) -> Any:
        match part:
            case list():
                return [unpacked(item) for item in part]
            case {"tuple": items}:
                return tuple(unpacked(items))
            case {"keys": keys, "values": values}:
                return dict(zip(unpacked(keys), unpacked(values), strict=True))
            case {"array": name}:
                return saved.arrays[name]
        return part

    return unpacked(saved.values["packed"])
