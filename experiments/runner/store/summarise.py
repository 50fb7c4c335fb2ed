"""From the finished runs of an experiment to its rows of results and its summary."""

import inspect
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

import attrs

from il_nlg.core import Corpus, Metric, Reward, get_registry
from il_nlg.experiments.runner.plan.arms import Arm, canonical, show
from il_nlg.experiments.runner.plan.experiment import OUTPUT_FILES, Experiment, Focus
from il_nlg.experiments.runner.plan.fingerprints import digest, registered, versions
from il_nlg.experiments.runner.plan.runs import Plan, Run, settings_of
from il_nlg.experiments.runner.plan.user_code import IN_PYTHON
from il_nlg.experiments.runner.store.candidates import Pooled, choose
from il_nlg.experiments.runner.store.folder import Folder
from il_nlg.experiments.runner.store.records import RunResult
from il_nlg.experiments.runner.store.summary import Entry, ShownInput, ShownOutput, Subset, Summary

MAX_SHOWN_OUTPUTS = 120_000
"""Of all arms together, in the report. The run folder has every output."""
COLUMNS = ("arm", "corpus", "seed", "fold", "epoch", "split", "subset")
WORK_COLUMNS = ("seconds", "rollouts", "expert_calls")
LAST_COLUMNS = ("train_loss", "cpu_seconds")
MODEL_KEY = "learner.model"
"""Either a folder, which is found from the working directory, or a name."""


class _Example(NamedTuple):
    input: ShownInput
    output: ShownOutput
    wrong_words: list[int] | None


def summarise(
    experiment: Experiment, plan: Plan, folder: Folder, failed: Mapping[Run, str]
) -> tuple[list[str], list[dict[str, Any]], Summary]:
    """The columns and rows of `results.csv`, and the summary, which omits arms that failed."""
    scored = {name: run.settings for run in plan.runs for name in run.settings.metrics}
    metrics = {name: _meaning(settings.metric(name)) for name, settings in scored.items()}
    problems = _problems(failed)
    summary = Summary(
        experiment.title, versions(), [], {}, metrics, [*experiment.published], problems
    )
    rows: list[dict[str, Any]] = []
    for arm, candidates in plan.arms:
        every = [run for one in candidates.values() for runs in one.values() for run in runs]
        if any(run in failed for run in every):
            # No settings were chosen for a tuned arm, so none of its scores may be seen.
            reported = next(iter(candidates.values())) if len(candidates) == 1 else {}
        else:
            limit = max(MAX_SHOWN_OUTPUTS // len(plan.arms), 20)
            pooled, chosen, tuning = choose(candidates, folder.load, experiment.focus)
            entry, examples = _entry(experiment, arm, pooled, chosen, tuning, folder, limit)
            summary.entries.append(entry)
            summary.examples[entry.examples] = examples
            reported = pooled.by_seed
        for seed, runs in reported.items():
            for run in (run for run in runs if run not in failed):
                rows += _rows(arm, seed, run, folder.load(run), experiment.varied)
    columns = [*COLUMNS, *WORK_COLUMNS, *experiment.varied, *metrics, *LAST_COLUMNS]
    columns = list(dict.fromkeys(columns))
    return columns, [{key: row.get(key) for key in columns} for row in rows], summary


def _problems(failed: Mapping[Run, str]) -> list[str]:
    """A line for each cause, with the arms that it struck."""
    struck: dict[tuple[str, str], dict[str, None]] = {}
    for run, message in failed.items():
        struck.setdefault((run.fold.label, message), {})[f"“{run.arm}”"] = None
    return [f"{', '.join(arms)} on {corpus}: {why}" for (corpus, why), arms in struck.items()]


def _meaning(metric: Metric) -> str:
    return " ".join(inspect.cleandoc(metric.__doc__ or "").partition("\n\n")[0].split())


def _entry(
    experiment: Experiment,
    arm: Arm,
    pooled: Pooled,
    chosen: list[str],
    tuning: dict[str, float],
    folder: Folder,
    limit: int,
) -> tuple[Entry, list[ShownInput]]:
    focus, run, record = pooled.focus, pooled.runs[0], pooled.folds[0].record
    trained, subsets = run.seed is not None, {}
    for sample in record.samples:
        split, _, name = sample.partition("/")
        if split == focus.split and (count := int(pooled.sizes(sample).sum())):
            checksum = digest([fold.record.samples[sample] for fold in pooled.folds])
            estimates = {m: pooled.estimate(name, m, focus.epoch) for m in pooled.metrics}
            subsets[name] = Subset(count, checksum, estimates)
    valid = {metric: pooled.validation(metric, focus.epoch) for metric in pooled.metrics}
    epochs, values, shown = pooled.epochs(), settings_of(arm, run), _shown(pooled)
    kept = shown[:: -(-len(shown) // limit)]
    examples = [one.input for one in kept]
    wrong_words = [one.wrong_words for one in kept if one.wrong_words is not None]
    entry = Entry(
        arm=arm.name,
        family=arm.family,
        point=dict(arm.point),
        varied={key: canonical(values[key]) for key in experiment.varied if key in values},
        corpus=run.fold.label,
        notice=run.fold.corpus.notice,
        settings=record.settings,
        recipe=_recipe(experiment, arm, run, chosen),
        needs=_defined_in_python(run),
        runs=sorted({folder.place(r).name for runs in pooled.by_seed.values() for r in runs}),
        folds=len(pooled.runs),
        focus=focus,
        lower_is_better=[name for name, one in pooled.metrics.items() if one.lower_is_better],
        bounds={name: one.bounds for name, one in pooled.metrics.items()},
        signature=record.signatures[focus.split],
        subsets=subsets,
        initial=pooled.estimate(focus.subset, focus.metric, "0") if trained else None,
        valid={metric: fmean(scores) for metric, scores in valid.items() if scores},
        tuning=tuning,
        chosen=chosen,
        curve={e: scores for e in epochs if (scores := pooled.validation(focus.metric, e))},
        losses={epoch: pooled.work("train_loss", epoch) for epoch in epochs if trained},
        work={
            column: {epoch: fmean(pooled.work(column, epoch)) for epoch in [*epochs, "best"]}
            for column in ("seconds", "cpu_seconds", "expert_calls")
        },
        train_rows=round(fmean(len(r.fold.corpus.splits.get("train", ())) for r in pooled.runs)),
        examples=digest(examples)[:16],
        inputs=len(shown),
        outputs=[one.output for one in kept],
        wrong_words=wrong_words or None,
    )
    return entry, examples


def _defined_in_python(run: Run) -> list[str]:
    """What the run uses that no experiment file can name."""
    used = [*registered(run.settings), ("corpus", run.fold.source)]
    added = (one for one in get_registry().components() if one.distribution == IN_PYTHON)
    found = [f"{one.kind} {one.name}" for one in added if (one.kind, one.name) in used]
    if (reward := run.settings.choices["loss"].ready) and not reward.place:
        found.append(f"loss {reward.name}")
    if run.fold.source is None:
        found.append(f"corpus {run.fold.label}")
    return found


def _as_written(value: Any) -> Any:
    """A reward as a file names it, from any folder."""
    if isinstance(value, list):
        return [_as_written(one) for one in value]
    return value.place or value.name if isinstance(value, Reward) else value


def _recipe(experiment: Experiment, arm: Arm, run: Run, chosen: Sequence[str]) -> dict[str, Any]:
    """The keys that the user set for the arm, with paths that hold from any folder."""
    candidate = next(one for one in arm.candidates if not chosen or one.label == chosen[0])
    given = {key: value for layer in candidate.layers for key, value in layer.values.items()}
    in_force = {*settings_of(arm, run), "system.name", "metrics"}
    values = {key: value for key, value in given.items() if key in in_force}
    values |= {key: os.path.abspath(values[key]) for key in OUTPUT_FILES if values.get(key)}
    if os.path.isdir(model := str(values.get(MODEL_KEY, ""))):
        values[MODEL_KEY] = os.path.abspath(model)
    if len(set(chosen)) > 1:  # The folds chose differently, so they must choose again.
        values = {key: value for key, value in values.items() if key not in arm.tuned}
        values |= {f"tune.{key}": list(tried) for key, tried in arm.tuned.items()}
    for key in ("metric", "subset", "split", "epoch"):
        if (value := getattr(experiment.focus, key)) != attrs.fields_dict(Focus)[key].default:
            values[f"report.{key}"] = value
    if values.get("report.metric") in run.settings.rewards:
        del values["report.metric"]  # Alone, the arm has only its own reward, as the headline.
    data = run.fold.source or run.fold.label
    if run.fold.source and data not in [one.name for one in get_registry().components("corpus")]:
        data = os.path.abspath(data)
    return {
        "data": data,
        "plugins": list(map(str, experiment.plugins)) or None,
        "seeds": list(experiment.seeds),
        "preset": run.settings.preset,
        **{key: _as_written(value) for key, value in values.items()},
    }


def _shown(pooled: Pooled) -> list[_Example]:
    """Each distinct input of the split with its references, and what the first seed made of it."""
    split, system = pooled.focus.split, pooled.runs[0].settings.choices["system"].name
    text = get_registry().find("system", system).load().show
    found: dict[str, _Example] = {}
    for run, result in zip(pooled.runs, pooled.folds, strict=True):
        file = f"{split}.{pooled.focus.epoch}"
        file = file if file in result.outputs else split
        faults, doubts = result.record.faults[file], result.record.doubts[file]
        texts = result.outputs[file]
        wrong = _wrong_words(pooled.metrics.values(), run.fold.corpus, split, texts)
        for n, row in enumerate(run.fold.corpus.splits[split]):
            if (key := repr(row.input)) not in found:
                output = ShownOutput(texts[n], faults.get(n, []), doubts.get(n, []))
                found[key] = _Example(ShownInput(text(_unbroken(row.input)), []), output, wrong[n])
            if (reference := text(row.reference)) not in (known := found[key].input.references):
                known.append(reference)
    return list(found.values())


def _wrong_words(
    metrics: Iterable[Metric], corpus: Corpus, split: str, outputs: Sequence[str]
) -> Sequence[list[int] | None]:
    """For each output, the places that any metric finds wrong; None if none judges by word."""
    answers = (metric.wrong_words(corpus, split, outputs) for metric in metrics)
    if not (given := [answer for answer in answers if answer is not None]):
        return [None] * len(outputs)
    return [sorted({int(n) for places in row for n in places}) for row in zip(*given, strict=True)]


def _unbroken(input: Any) -> Any:
    """A sentence with no-break spaces inside its words, so that each still has one tag."""
    if type(input) is not tuple:
        return input
    return tuple(
        one.replace(" ", "\N{NO-BREAK SPACE}") if type(one) is str else _unbroken(one)
        for one in input
    )


def _rows(
    arm: Arm, seed: int, run: Run, result: RunResult, varied: Sequence[str]
) -> Iterator[dict[str, Any]]:
    fixed = {"arm": arm.name, "corpus": run.fold.label, "seed": seed, "fold": run.fold.number}
    for key, value in settings_of(arm, run).items():
        if key in varied:
            fixed[key] = value if type(value) in (int, float) else show(value)
    for epoch in result.record.epochs:
        samples: dict[tuple[str, str], dict[str, float]] = {}
        for key, value in epoch.scores.items():
            split, subset, metric = key.split("/", 2)
            samples.setdefault((split, subset), {})[metric] = round(value, 6)
        work = {column: getattr(epoch, column) for column in (*WORK_COLUMNS, "cpu_seconds")}
        loss = None if epoch.train_loss is None else round(epoch.train_loss, 6)
        for (split, subset), scores in samples.items():
            place = {"epoch": epoch.name, "split": split, "subset": subset}
            yield {**fixed, **place, **work, **scores, "train_loss": loss}
