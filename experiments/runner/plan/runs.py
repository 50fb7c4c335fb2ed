"""Turns an experiment into checked runs, so that every error shows before any training."""

import functools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs
import cloudpickle

from il_nlg.core import (
    Corpus,
    Groundwork,
    InputError,
    Layer,
    Reward,
    Settings,
    get_registry,
    open_corpus,
    resolve,
    unknown,
    warn,
)
from il_nlg.experiments.runner.plan.arms import Arm, Configuration, baseline_tables, canonical
from il_nlg.experiments.runner.plan.experiment import Experiment, name_of
from il_nlg.experiments.runner.plan.fingerprints import (
    code_digests,
    corpus_digest,
    digest,
    rewards_digest,
    rows_digest,
)
from il_nlg.experiments.runner.plan.user_code import UserCode

MAX_RUNS = 20_000
SCORED_SPLITS = ("valid", "test")


@attrs.frozen(eq=False, slots=False)
class Fold:
    """A corpus as one run sees it."""

    corpus: Corpus
    label: str
    checksum: str
    """Of the corpus before it was split."""
    number: int
    source: str | None
    """The corpus's name or path; None for one that was given in Python."""

    @functools.cached_property
    def packed(self) -> bytes:
        return cloudpickle.dumps(attrs.evolve(self.corpus))  # The copy has an empty cache.


@attrs.frozen(eq=False)
class Run:
    """One training, or one baseline's outputs. Arms with equal settings share their runs."""

    arm: str
    fold: Fold
    settings: Settings
    seed: int | None
    """None for a baseline, which is the same for every seed."""
    outputs: Mapping[str, Sequence[str]] | None
    """An outside system's outputs for each split."""
    code: Mapping[str, str]
    fingerprint: str
    groundwork: str
    """Equal for runs that start from the same initial policy."""
    training: str
    """Equal for runs that differ only in their decoder, and so may share their training."""

    def __str__(self) -> str:
        seed = "" if self.seed is None else f", seed {self.seed}"
        fold = f", fold {self.fold.number}" if self.fold.corpus.folds > 1 else ""
        return f"{self.arm} on {self.fold.label}{seed}{fold}"


RunsBySeed = Mapping[int, Sequence[Run]]
"""For each seed, a run on each fold."""


@attrs.frozen
class Plan:
    arms: Sequence[tuple[Arm, Mapping[str, RunsBySeed]]]
    """For each corpus and arm, the runs of each of the arm's candidates, by its label."""
    runs: Sequence[Run]
    user_code: UserCode


def plan(experiment: Experiment) -> Plan:
    planner = _Planner(experiment)
    arms = []
    for data, place in experiment.data:
        for arm in experiment.arms:
            its = {one.label: planner.runs_of(arm, one, data, place) for one in arm.candidates}
            _check_tuning(arm, [next(iter(by_seed.values())) for by_seed in its.values()])
            arms.append((arm, its))
    planner.shared_keys.warn_of_useless()
    planned = Plan(arms, list(planner.runs.values()), planner.user_code)
    _check_arms(experiment, planned)
    return planned


def settings_of(arm: Arm, run: Run) -> dict[str, Any]:
    """By dotted key, the settings that bear on one of an arm's runs."""
    given = (pair for layer in arm.candidates[0].layers for pair in layer.values.items())
    values = {key: value for key, value in given if key.startswith("corpus.")}
    values |= Layer(run.settings.as_dict()).values
    if run.seed is not None:
        return values
    tables = baseline_tables(values["baseline.name"])
    return {key: value for key, value in values.items() if key.split(".")[0] in tables}


def _check_tuning(arm: Arm, candidates: Sequence[Sequence[Run]]) -> None:
    """Each fold makes its own choice, so all candidates need the same folds."""
    distinct = {tuple(run.fold for run in runs) for runs in candidates}
    if len(distinct) > 1 and max(map(len, distinct)) > 1:
        tested = {tuple(rows_digest(f.corpus.splits["test"]) for f in one) for one in distinct}
        if len(tested) > 1:
            raise InputError(f"{arm.name}: tune changes the folds; put that key under grid")


def _check_arms(experiment: Experiment, planned: Plan) -> None:
    rival = dict(experiment.focus.against_settings)
    found = not rival
    owners: dict[tuple[Run, ...], str] = {}
    for arm, candidates in planned.arms:
        firsts = tuple(next(iter(by_seed.values()))[0] for by_seed in candidates.values())
        if (other := owners.setdefault(firsts, arm.name)) != arm.name:
            warn(f"the arms {other!r} and {arm.name!r} come to the same settings")
        values = settings_of(arm, firsts[0])
        found |= all(key in values and canonical(values[key]) == rival[key] for key in rival)
    if not found:
        place = experiment.place(f"report.against.{next(iter(rival))}")
        raise InputError(f"{place}: no arm has the settings of report.against")


class _SharedKeys:
    """A key that all arms share is worth a warning only if it has no effect on any of them."""

    def __init__(self) -> None:
        self._warnings: dict[str, str] = {}
        self._useful: set[str] = set()

    def note(self, layers: Sequence[Layer], settings: Settings) -> None:
        """Warn of an arm's own idle keys. Those of its first and last layers are shared."""
        setters = {key: layer for layer in layers for key in layer.values}
        for key, layer in setters.items():
            warning = settings.idle_keys.get(key)
            if layer is not layers[0] and layer is not layers[-1]:
                if warning:
                    warn(warning)
            elif "baseline" in settings.choices:
                continue
            elif warning:
                self._warnings.setdefault(key, warning)
            else:
                self._useful.add(key)

    def warn_of_useless(self) -> None:
        for key, warning in self._warnings.items():
            if key not in self._useful:
                warn(warning)


def _rewards_of(experiment: Experiment) -> list[Reward]:
    """Every arm is scored by every arm's reward, or they could not be compared."""
    found: dict[Reward, None] = {}
    for candidate in (one for arm in experiment.arms for one in arm.candidates):
        names = [one.values["loss.name"] for one in candidate.layers if "loss.name" in one.values]
        if names and isinstance(names[-1], Reward):
            found[names[-1]] = None
    return list(found)


class _Planner:
    def __init__(self, experiment: Experiment) -> None:
        self.experiment = experiment
        self.user_code = UserCode.gather(experiment.plugins)
        self.shared_keys = _SharedKeys()
        self._rewards = _rewards_of(experiment)
        self.runs: dict[str, Run] = {}
        self._corpora: dict[str, tuple[Corpus, str]] = {}
        self._folds: dict[str, list[Fold]] = {}
        self._labels: dict[str, str | Corpus] = {}
        self._candidates = sum(len(arm.candidates) for arm in experiment.arms)
        self._check_size(1)

    def runs_of(
        self, arm: Arm, candidate: Configuration, data: str | Corpus, place: str
    ) -> RunsBySeed:
        corpus, checksum = self._open(candidate, data, place)
        settings = resolve(candidate.layers, corpus.system, warns=False)
        if self._rewards:
            settings = settings.with_rewards(self._rewards)
        self.shared_keys.note(candidate.layers, settings)
        # Two files of one name are told apart by their paths.
        first = self._labels.setdefault(corpus.name, data)
        label, source = corpus.name if first == data else name_of(data), _source(data)
        if (key := digest([label, checksum, settings.choices["split"]])) not in self._folds:
            parts = settings.build("split").apply(corpus)
            self._check_size(len(parts))
            self._folds[key] = [
                Fold(attrs.evolve(part, folds=len(parts)), label, checksum, number, source)
                for number, part in enumerate(parts)
            ]
        folds = self._folds[key]
        self._check_focus(arm, folds[0].corpus, settings)
        name = f"{arm.name} ({candidate.label})" if candidate.label else arm.name
        code = code_digests(settings, self.user_code)
        seeds = self.experiment.seeds
        if "baseline" in settings.choices:
            runs = [self._run(name, fold, settings, None, code) for fold in folds]
            return dict.fromkeys(seeds, runs)
        return {s: [self._run(name, fold, settings, s, code) for fold in folds] for s in seeds}

    def _open(self, candidate: Configuration, data: str | Corpus, place: str) -> tuple[Corpus, str]:
        pairs = (pair for layer in candidate.layers for pair in layer.values.items())
        # A treebank gives other rows to a parser than to a tagger.
        options = [pair for pair in pairs if pair[0].startswith(("corpus.", "system.name"))]
        if (key := digest([name_of(data), options])) not in self._corpora:
            corpus = _read(data, candidate.layers, place)
            self._corpora[key] = corpus, corpus_digest(corpus)
        return self._corpora[key]

    def _run(
        self, name: str, fold: Fold, settings: Settings, seed: int | None, code: Mapping[str, str]
    ) -> Run:
        values: dict[str, Any] = {**settings.as_dict(), "preset": None}
        if settings.rewards:
            values["rewards"] = rewards_digest(settings)
        outputs = None
        if seed is None:
            tables = (*baseline_tables(values["baseline"]["name"]), "system", "metrics", "rewards")
            values = {key: value for key, value in values.items() if key in tables}
            if values["baseline"]["name"] == "outputs":
                # Read here: the files are data, and a worker may not have them.
                outputs = values["baseline"] = baseline_outputs(fold.corpus, settings)
        start = [fold.label, fold.checksum, fold.number, seed]
        fingerprint = digest([start, values, code])[:16]
        groundwork = digest([start, Groundwork.depends_on(settings)])
        training = fingerprint
        # Another's strategy could use the decoder in ways that the runner does not see.
        strategy = get_registry().find("strategy", settings.choices["strategy"].name)
        built_in = strategy.module.startswith("il_nlg.")
        if seed is not None and built_in and not strategy.load().uses_decoder:
            training = digest([start, {**values, "decoder": None}])
        run = Run(name, fold, settings, seed, outputs, code, fingerprint, groundwork, training)
        return self.runs.setdefault(fingerprint, run)

    def _check_size(self, folds: int) -> None:
        count = self._candidates * len(self.experiment.seeds) * len(self.experiment.data) * folds
        if count > MAX_RUNS:
            place = self.experiment.place("seeds")
            raise InputError(f"{place}: that makes {count:,} runs, and the limit is {MAX_RUNS:,}")

    def _check_focus(self, arm: Arm, corpus: Corpus, settings: Settings) -> None:
        focus, place = self.experiment.focus, self.experiment.place
        splits = [split for split in SCORED_SPLITS if corpus.splits.get(split)]
        if not splits:
            raise InputError(f"{corpus.name}: there are no validation or test rows to score")
        if "valid" not in splits and (arm.candidates[1:] or focus.epoch == "best"):
            raise InputError(f"{corpus.name}: there are no validation rows to choose settings on")
        if focus.metric and focus.metric not in settings.metrics:
            problem = unknown("metric", focus.metric, settings.metrics)
            raise InputError(f"{place('report.metric')}: {problem}")
        if focus.subset != "full":
            system = get_registry().find("system", settings.choices["system"].name).load()
            subsets = system.subsets(corpus, focus.split if focus.split in splits else splits[-1])
            if focus.subset not in (filled := [name for name in subsets if len(subsets[name])]):
                problem = f"no rows in a subset {focus.subset!r}; try {' or '.join(filled)}"
                raise InputError(f"{place('report.subset')}: {corpus.name}: {problem}")


def _source(data: str | Corpus) -> str | None:
    return data if isinstance(data, str) else None


def _read(data: str | Corpus, layers: Sequence[Layer], place: str) -> Corpus:
    if isinstance(data, Corpus):
        return data
    names = [found.name for found in get_registry().components("corpus")]
    if data not in names and not Path(data).exists():
        problem = unknown("corpus", Path(data).name, names)
        raise InputError(f"{place}: no file or folder {data}, and {problem}")
    return open_corpus(data, layers)


def baseline_outputs(corpus: Corpus, settings: Settings) -> dict[str, Sequence[str]]:
    baseline = settings.build("baseline")
    outputs = functools.partial(baseline.outputs_with, settings=settings)
    found = {split: outputs(corpus, split) for split in SCORED_SPLITS if corpus.splits.get(split)}
    if not any(found.values()):
        raise InputError(f"{settings.label('baseline')} has no outputs for {corpus.name}")
    return {split: outputs for split, outputs in found.items() if outputs is not None}
