"""Expands listed arms, the grid and the tuning lists into layers of settings."""

import itertools
import json
import math
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import attrs

from il_nlg.core import InputError, Layer, Reward, get_registry, warn
from il_nlg.plugins.formats.console import printable

MAX_CANDIDATES = 1_000
"""Arms, times the settings that each is tuned over."""
SIZE_KEY = "split.train_rows"
BASELINE_TABLES: tuple[str, ...] = ("baseline", "corpus", "split")
"""The tables that bear on every arm that is not trained."""

Axes = dict[str, list[Layer]]
"""For each varied key, a layer for each of its values."""


@attrs.frozen
class Configuration:
    """Settings that an arm may end up with. An arm that is not tuned has one."""

    label: str
    layers: Sequence[Layer]


@attrs.frozen
class Arm:
    name: str
    family: str
    """The name of the listed arm that the grid made this one from, if any."""
    point: Mapping[str, str]
    """Its value for each key of the grid."""
    tuned: Mapping[str, Sequence[Any]]
    """The values that it tries for each key under `tune`."""
    candidates: Sequence[Configuration]


@attrs.frozen
class _ArmTable:
    """An `[[arm]]` table, with the lists that apply to it."""

    table: Layer
    own: Layer
    grid: Axes
    tune: Axes
    own_grid: Axes
    own_tune: Axes
    trained: bool

    @property
    def lists(self) -> Axes:
        return self.grid | self.own_grid | self.tune | self.own_tune


def show(value: Any) -> str:
    """A setting as an experiment file has it, but for the quotes around a string."""
    if isinstance(value, str | Reward):
        return str(value)
    return json.dumps(value, ensure_ascii=False, default=str)


def canonical(value: Any) -> str:
    """Like `show`, but the same for 1 and 1.0, so that equal settings can be matched."""
    return show(int(value) if isinstance(value, float) and value.is_integer() else value)


def one_line(layer: Layer, key: str, default: str = "") -> str:
    """A title or name, without line breaks or control characters."""
    value = layer.values.get(key, default)
    if type(value) not in (str, int, float):
        raise InputError(f"{layer.place(key)}: {key} must be a string, not {show(value)}")
    return " ".join(
        "".join(" " if unicodedata.category(c) == "Cc" else c for c in str(value)).split()
    )


def under(layer: Layer, table: str) -> Layer:
    """The keys of one table, without its name."""
    if table in layer.values:
        raise InputError(f"{layer.place(table)}: {table} must be a table")

    def inside(keyed: Mapping[str, Any]) -> dict[str, Any]:
        prefix = f"{table}."
        return {key[len(prefix) :]: one for key, one in keyed.items() if key.startswith(prefix)}

    return Layer(inside(layer.values), layer.source, inside(layer.lines))


def without(layer: Layer, *heads: str) -> Layer:
    kept = {key: one for key, one in layer.values.items() if key.split(".")[0] not in heads}
    return attrs.evolve(layer, values=kept)


def baseline_tables(name: str) -> tuple[str, ...]:
    """The tables of settings that a baseline's outputs depend on."""
    return (*BASELINE_TABLES, *get_registry().find("baseline", name).load().tables)


def expand(
    shared: Layer, tables: Sequence[Layer], last: Layer, grid: Axes, tune: Axes
) -> tuple[list[Arm], list[str]]:
    """The arms, and the keys that they vary. `last` overrides everything."""
    listed = [_listed(shared, table, last, grid, tune) for table in tables or [Layer({})]]
    count = sum(math.prod(map(len, one.lists.values())) for one in listed)
    if count > MAX_CANDIDATES:
        raise InputError(
            f"{shared.source}: the arms, grid and tuning lists make {min(count, 10**18):,} "
            f"combinations, and the limit is {MAX_CANDIDATES:,}"
        )
    varied = dict.fromkeys([*grid, *tune])
    for one in listed:
        varied |= dict.fromkeys([*one.own.values, *one.own_grid, *one.own_tune])
    for key in varied.keys() & last.values.keys():
        warn(f"--set {key} gives every arm the same value, though the experiment varies it")
    for key, (first, *_) in (grid | tune).items():
        if not any(key in one.grid or key in one.tune for one in listed):
            warn(f"{first.place(key)}: {key} has no effect: each arm sets it, or is not trained")
    arms, budgets = dict[str, Arm](), set[int]()
    for one in listed:
        for arm in _arms(shared, one, last):
            if arms.setdefault(arm.name, arm) is not arm:
                raise InputError(f"{one.table.place('name')}: two arms are named {arm.name!r}")
            if one.trained:
                budgets.add(len(arm.candidates))
    if len(budgets) > 1:
        warn("the trained arms try different numbers of settings, which favours the larger budgets")
    return list(arms.values()), list(varied)


def _listed(shared: Layer, table: Layer, last: Layer, grid: Axes, tune: Axes) -> _ArmTable:
    own = without(table, "name", "grid", "tune")
    own_grid, own_tune = axes([table], "grid", last), axes([table], "tune", last)
    for key in own_grid.keys() & (own_tune.keys() | own.values.keys()):
        raise InputError(f"{table.place(f'grid.{key}')}: the arm gives {key} twice")
    layers, bearing = [shared, own, last], None
    if any(key.startswith("baseline.") for layer in layers for key in layer.values):
        bearing = BASELINE_TABLES
        for layer in (layer for layer in layers if "baseline.name" in layer.values):
            with layer.blame("baseline.name"):
                bearing = baseline_tables(str(layer.values["baseline.name"]))
        for key in [*own.values, *own_grid, *own_tune]:
            if key.split(".")[0] not in (*bearing, "system", "metrics", "preset"):
                warn(f"{table.place(key)}: {key} has no effect on an arm that is not trained")

    def applying(lists: Axes) -> Axes:
        taken = {*own.values, *own_grid, *own_tune}
        return {
            key: values
            for key, values in lists.items()
            if key not in taken and (bearing is None or key.split(".")[0] in bearing)
        }

    return _ArmTable(table, own, applying(grid), applying(tune), own_grid, own_tune, not bearing)


def _arms(shared: Layer, listed: _ArmTable, last: Layer) -> Iterator[Arm]:
    family = one_line(listed.table, "name") or _label(listed.own.values)
    tuned = {
        key: [layer.values[key] for layer in layers]
        for key, layers in (listed.tune | listed.own_tune).items()
    }
    for top, own in itertools.product(_points(listed.grid), _points(listed.own_grid)):
        candidates = [
            Configuration(
                _label(a | b), [shared, *top[1], *before, listed.own, *own[1], *after, last]
            )
            for a, before in _points(listed.tune)
            for b, after in _points(listed.own_tune)
        ]
        point = top[0] | own[0]
        name = ", ".join(filter(None, [family, _label(point)])) or "default"
        yield Arm(name, family, point, tuned, candidates)


def axes(layers: Sequence[Layer], table: str, last: Layer) -> Axes:
    """The lists under `grid` or `tune`. A key that `last` sets keeps that one value."""
    found: Axes = {}
    for lists in (under(layer, table) for layer in layers):
        for key, values in lists.values.items():
            with lists.blame(key):
                if key in ("data", "seeds", "plugins"):
                    raise InputError(f"{key} can't be under {table}: list them at the top level")
                if not (isinstance(values, list) and values):
                    raise InputError(f"{table}: {key} must be a list of one or more values")
                if len(values) > MAX_CANDIDATES:
                    raise InputError(f"{table}: {key} is past the limit of {MAX_CANDIDATES:,}")
                if len(set(map(show, values))) < len(values):
                    raise InputError(f"{table}: {key} lists a value twice")
                if any(isinstance(value, dict) for value in values):
                    raise InputError(f"{table}: {key} lists tables; write an [[arm]] for each")
            found[key] = [attrs.evolve(lists, values={key: value}) for value in values]
            if key in last.values:
                found[key] = [attrs.evolve(last, values={key: last.values[key]})]
    return found


def _points(varied: Axes) -> Iterator[tuple[dict[str, str], list[Layer]]]:
    for layers in itertools.product(*varied.values()):
        point = {key: show(layer.values[key]) for key, layer in zip(varied, layers, strict=True)}
        # Names go last, so that a component can ignore options that are meant for another.
        yield point, sorted(layers, key=lambda one: next(iter(one.values)).endswith(".name"))


def _label(values: Mapping[str, Any]) -> str:
    def part(key: str, text: str) -> str:
        if key == SIZE_KEY:
            return "all rows" if text == "0" else f"{text} rows"
        return text if key.endswith(".name") else f"{key.rpartition('.')[2]}={text}"

    return printable(", ".join(part(key, show(value)) for key, value in values.items()))
