"""An experiment: its file, with what the command line overrides."""

import difflib
import importlib.util
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

from il_nlg.core import Corpus, InputError, Layer, Reward, get_registry, unknown, warn
from il_nlg.experiments.runner.plan.arms import (
    Arm,
    axes,
    canonical,
    expand,
    one_line,
    show,
    under,
    without,
)
from il_nlg.experiments.runner.plan.toml_file import TomlFile

SHIPPED = Path(__file__).parents[2]
OWN_KEYS = ("title", "data", "seeds", "grid", "tune", "report", "arm", "published")
"""The keys that describe an experiment rather than a run."""
DEFAULTS = Layer({"data": "demo", "seeds": [0]}, "the defaults")
MAX_PAIRED_ARMS = 100
OUTPUT_FILES = ("baseline.valid", "baseline.test")


@attrs.frozen
class Focus:
    """The `[report]` table: what the headline figures are. It changes no run."""

    metric: str = ""
    subset: str = "full"
    split: str = "test"
    epoch: str = "final"
    against: str = ""
    """The name of the arm that the others are tested against."""
    against_settings: tuple[tuple[str, str], ...] = ()
    """The keys and values of that arm, where `against` is given as a table."""
    within: tuple[str, ...] = ()
    """Arms are compared only where they agree on these keys."""
    pairs: str = "rival"


@attrs.frozen
class CitedScores:
    """Figures cited from elsewhere."""

    name: str
    source: str
    corpus: str
    subset: str
    scores: dict[str, float]


@attrs.frozen
class Experiment:
    name: str
    title: str
    data: Sequence[tuple[str | Corpus, str]]
    """Each corpus, or its name or path, and where it was named."""
    seeds: Sequence[int]
    arms: Sequence[Arm]
    varied: Sequence[str]
    plugins: Sequence[Path]
    focus: Focus
    published: Sequence[CitedScores]
    layers: Sequence[Layer]

    def place(self, key: str) -> str:
        return _setter(self.layers, key).place(key)


def read_experiment(
    source: str | Path | Mapping[str, Any],
    assigned: Layer,
    data: Sequence[str | Corpus] = (),
    plugins: Sequence[Path] = (),
    encoding: str = "utf-8",
) -> Experiment:
    """Check an experiment, given by path, name or content, and load its plugin files."""
    if isinstance(source, Mapping):
        file = TomlFile(Path("experiment"), plain_values(source), {})
    else:
        file = TomlFile.read(_find(str(source)), encoding)
    top, listed = file.layer(file.values), file.tables("arm")
    layers = [DEFAULTS, top, assigned]
    _check_keys(top, listed, assigned)
    if listed and not (listed := [without(arm, "needs") for arm in listed if _can_run(arm)]):
        raise InputError(f"{file.path}: every arm needs a module that is not installed")
    files = [path.resolve() for path in plugins]
    get_registry().load_files(files)
    for layer in [top, *listed, assigned]:
        base = Path() if layer is assigned else file.path.parent
        with layer.blame("plugins"):
            files += [(base / one).resolve() for one in _strings(layer, "plugins")]
            get_registry().load_files(files)
    shared, *listed = (_anchored(layer, file.path.parent) for layer in (top, *listed))
    assigned = _with_rewards(assigned, Path())
    last = without(assigned, *OWN_KEYS, "plugins")
    grid, tune = (axes([shared, assigned], table, last) for table in ("grid", "tune"))
    if both := grid.keys() & tune.keys():
        raise InputError(f"{file.path}: {min(both)} is under both grid and tune")
    arms, varied = expand(without(shared, *OWN_KEYS), listed, last, grid, tune)
    corpora = _corpora(data, _setter(layers, "data"), top)
    chosen = [Path(name_of(one)).stem for one, place in corpora if place.startswith("--")]
    return Experiment(
        name="-".join([file.path.stem, *chosen]),
        title=one_line(_setter(layers, "title"), "title") or file.path.stem,
        data=corpora,
        seeds=_seeds(_setter(layers, "seeds")),
        arms=arms,
        varied=varied,
        plugins=list(dict.fromkeys(files)),
        focus=_focus(layers, arms, varied),
        published=[_published(table) for table in file.tables("published")],
        layers=layers,
    )


def plain_values(value: Any) -> Any:
    """Python's values as a TOML file would give them: paths as strings, ranges as lists.

    A corpus stays as it is, and a function becomes a reward.
    """
    if hasattr(value, "tolist"):
        return plain_values(value.tolist())
    if value is None or isinstance(value, str | int | float | Corpus):
        return value
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return {str(key): plain_values(one) for key, one in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain_values(one) for one in value]
    if reward := Reward.named_by(value):
        return reward
    raise InputError(
        f"{value!r:.100} can't be a setting; register a component with "
        "get_registry().add(kind, name, component), and give its name"
    )


def name_of(corpus: str | Corpus) -> str:
    return corpus if isinstance(corpus, str) else corpus.name


def _find(name: str) -> Path:
    shipped = {path.stem: path for path in (*SHIPPED.glob("*.toml"), *SHIPPED.glob("paper/*.toml"))}
    if (path := Path(name)).exists() and not (path.is_dir() and name in shipped):
        return path
    if (short := name.removeprefix("paper/").removesuffix(".toml")) in shipped:
        return shipped[short]
    raise InputError(f"no such file, and {unknown('experiment', name, shipped)}")


def _setter(layers: Sequence[Layer], key: str) -> Layer:
    return next((layer for layer in reversed(layers) if key in layer.values), layers[1])


def _check_keys(top: Layer, listed: Sequence[Layer], assigned: Layer) -> None:
    """The core checks a run's keys, but can't suggest an experiment's."""
    allowed = [(top, OWN_KEYS), (assigned, OWN_KEYS[:-2])]
    for layer, own in [*allowed, *((arm, ("name", "needs", "grid", "tune")) for arm in listed)]:
        for key in layer.values:
            head, _, rest = key.partition(".")
            with layer.blame(key):
                if head in OWN_KEYS and head not in own:
                    raise InputError(f"{head} belongs at the top of the file, above any table")
                if rest and head in ("title", "data", "seeds", "name", "needs", "plugins"):
                    raise InputError(f"{head} is not a table")
                close = difflib.get_close_matches(head.lower()[:100], own, n=1, cutoff=0.75)
                if close and head not in own:
                    raise InputError(f"unknown key {head!r} (did you mean {close[0]!r}?)")


def _can_run(arm: Layer) -> bool:
    """Whether the modules under its `needs` are installed. None of them is imported."""
    with arm.blame("needs"):
        if not all(map(str.isidentifier, modules := _strings(arm, "needs"))):
            raise InputError("needs takes the names of top-level modules, such as torch")
    if missing := [name for name in modules if not importlib.util.find_spec(name)]:
        name = one_line(arm, "name")
        warn(f"{arm.place('needs')}: the arm {name!r} is left out, as it needs {missing[0]}")
    return not missing


def _strings(layer: Layer, key: str) -> list[str]:
    value = layer.values.get(key, [])
    values = value if isinstance(value, list) else [value]
    if not all(isinstance(one, str) and one and "\0" not in one for one in values):
        raise InputError(f"{key} must be a name or a list of names, not {show(value)}")
    return values


def _anchored(layer: Layer, base: Path) -> Layer:
    """Make the paths in a file's table relative to that file."""

    def anchor(value: Any) -> Any:
        if isinstance(value, list):
            return [anchor(one) for one in value]
        return os.path.join(base, value) if value and isinstance(value, str) else value

    paths = {key: anchor(one) for key, one in layer.values.items() if key.endswith(OUTPUT_FILES)}
    anchored = attrs.evolve(layer, values={**layer.values, **paths})
    return without(_with_rewards(anchored, base), "plugins")


def _with_rewards(layer: Layer, base: Path) -> Layer:
    """Read each reward's file once, so that all runs get the same version of it."""

    def read(value: Any) -> Any:
        if isinstance(value, list):
            return [read(one) for one in value]
        return Reward.named_by(value, base) or value

    values = dict(layer.values)
    for key in values.keys() & {"loss.name", "grid.loss.name", "tune.loss.name"}:
        with layer.blame(key):
            values[key] = read(values[key])
    return attrs.evolve(layer, values=values)


def _corpora(
    given: Sequence[str | Corpus], layer: Layer, top: Layer
) -> list[tuple[str | Corpus, str]]:
    if given:
        layer = Layer({"data": [part for one in given for part in _between_commas(one)]}, "--data")
    listed = layer.values["data"]
    listed = listed if isinstance(listed, list) else [listed]
    objects = [one for one in listed if isinstance(one, Corpus)]
    with layer.blame("data"):
        names = _strings(Layer({"data": [one for one in listed if one not in objects]}), "data")
        if not listed:
            raise InputError("data must name a corpus")
        taken = [*names, *map(name_of, objects)]
        for name in (one.name for one in objects if taken.count(one.name) > 1):
            raise InputError(f"two corpora are named {name!r}")
    if layer is top:
        known, base = [one.name for one in get_registry().components("corpus")], Path(top.source)
        listed = [one if one in (*known, *objects) else str(base.parent / one) for one in listed]
    return [(one, layer.place("data")) for one in dict.fromkeys(listed)]


def _between_commas(data: str | Corpus) -> Sequence[str | Corpus]:
    if isinstance(data, Corpus):
        return [data]
    return [part.strip() for part in ([data] if os.path.exists(data) else data.split(","))]


def _seeds(layer: Layer) -> list[int]:
    seeds = layer.values["seeds"]
    whole = isinstance(seeds, list) and all(type(one) is int and 0 <= one < 2**32 for one in seeds)
    if not (whole and seeds and len(set(seeds)) == len(seeds)):
        raise InputError(
            f"{layer.place('seeds')}: seeds must be a list of different whole numbers "
            f"from 0 to 2^32 - 1, such as [0, 1, 2], not {show(seeds)[:100]}"
        )
    return seeds


def _focus(layers: Sequence[Layer], arms: Sequence[Arm], varied: Sequence[str]) -> Focus:
    names = [arm.family or arm.name for arm in arms] + [arm.name for arm in arms]
    allowed = {
        "split": ["test", "valid"],
        "epoch": ["final", "best"],
        "pairs": ["rival", "all"],
        "against": names,
    }
    keys = [key for key in attrs.fields_dict(Focus) if key != "against_settings"]
    fixed = [key for key in varied if not any(key in arm.tuned for arm in arms)]
    values: dict[str, Any] = {}
    for table in (under(layer, "report") for layer in layers):
        if any(key.partition(".")[0] == "against" for key in table.values):
            values |= {"against": "", "against_settings": ()}  # A later rival replaces an earlier.
        for key, given in table.values.items():
            head, _, setting = key.partition(".")
            if key in keys and key != "within":
                values[key] = one_line(table, key)
            with table.blame(key):
                named = []
                if key == "within":
                    named = _strings(table, key)
                    values[key] = tuple(named)
                elif head == "against" and setting:
                    named = [setting]
                    values["against_settings"] += ((setting, canonical(given)),)
                elif key not in keys:
                    raise InputError(unknown("report key", key, keys))
                elif key in allowed and values[key] not in allowed[key]:
                    raise InputError(unknown(f"report.{key}", values[key], set(allowed[key])))
                for one in (one for one in named if one not in fixed):
                    problem = unknown("key", one, fixed)
                    raise InputError(f"report.{head} takes keys that tell arms apart: {problem}")
    focus, place = Focus(**values), _setter(layers, "report.pairs").place("report.pairs")
    if focus.pairs == "all" and (focus.against or focus.against_settings):
        raise InputError(f'{place}: pairs = "all" leaves no use for report.against')
    if focus.pairs == "all" and len(arms) > MAX_PAIRED_ARMS:
        raise InputError(f'{place}: pairs = "all" takes at most {MAX_PAIRED_ARMS} arms')
    return focus


def _published(table: Layer) -> CitedScores:
    name, source, corpus = (one_line(table, key) for key in ("name", "source", "corpus"))
    scores = without(table, "name", "source", "corpus", "subset").values
    if not (name and source and corpus and scores):
        raise InputError(f"{table.place('')}: published needs a name, source, corpus and scores")
    for key, value in scores.items():
        with table.blame(key):
            get_registry().find("metric", key)
            if type(value) not in (int, float):
                raise InputError(f"{key} must be a number, not {show(value)}")
    return CitedScores(name, source, corpus, one_line(table, "subset", "full"), dict(scores))
