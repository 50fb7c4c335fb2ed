"""Runs what an experiment's folder lacks, and reports on all of it."""

import contextlib
import importlib
import logging
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

from il_nlg.core import Corpus, InputError, Layer, PluginError, usable_cores, warn
from il_nlg.experiments.runner.execute.cluster import ClusterWorkers
from il_nlg.experiments.runner.execute.schedule import Schedule
from il_nlg.experiments.runner.execute.workers import Failure, LocalWorkers, Workers
from il_nlg.experiments.runner.plan.experiment import Experiment, plain_values, read_experiment
from il_nlg.experiments.runner.plan.runs import Plan, Run, plan
from il_nlg.experiments.runner.report.publish import Report, compose
from il_nlg.experiments.runner.store.folder import Folder, slug
from il_nlg.experiments.runner.store.records import Epoch
from il_nlg.experiments.runner.store.summarise import summarise
from il_nlg.plugins.formats.console import printable, progress_bar
from il_nlg.plugins.formats.tables import write_csv

FEW_WORKERS = 3
"""One scorer keeps up with so many, and spares each of them the metrics' start-up and caches."""


@attrs.frozen(repr=False)
class ExperimentResult:
    """A finished experiment. A notebook shows it as a table."""

    rows: list[dict[str, Any]]
    """Those of `results.csv`, with numbers as numbers, and None for an empty cell."""
    folder: Path
    failures: dict[str, str]
    """Why each run that failed did so."""
    _report: Report
    status: int
    """The command's exit status: 0, or 1 after a failure, or 2 if bad input was its only cause."""

    def __repr__(self) -> str:
        return f"{self._report.text}\nReport: {self.folder / 'report.html'}"

    def _repr_html_(self) -> str:
        return self._report.brief


def run(
    experiment: str | Path | Mapping[str, Any],
    out: str | Path | None = None,
    *,
    data: str | Path | Corpus | Sequence[str | Path | Corpus] = (),
    settings: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
) -> ExperimentResult:
    """Do what `il-nlg run` does, for a path, the name of a shipped experiment, or a dict.

    `settings` overrides the experiment's, as `--set` does. Components that were added to
    `get_registry()` can be named. Raises InputError, or PluginError if every run fails.
    """
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs must be at least 1, not {jobs}")
    corpora = plain_values([data] if isinstance(data, str | Path | Corpus) else list(data))
    with _each_warning_once():
        read = read_experiment(experiment, Layer(plain_values(settings or {})), corpora)
        name = slug(read.title) if isinstance(experiment, Mapping) else read.name
        result = sweep(read, Path(out or Path("runs", name)), jobs, cluster)
    if result.failures:
        failed, why = next(iter(result.failures.items()))
        if not result.rows:
            raise (InputError if result.status == 2 else PluginError)(f"{failed} failed: {why}")
        warn(f"{len(result.failures)} runs failed, so their arms are left out; see `failures`")
    return result


@contextlib.contextmanager
def _each_warning_once() -> Iterator[None]:
    """As on the command line: every arm and seed would otherwise repeat a warning."""
    said = Counter[str]()

    def is_new(record: logging.LogRecord) -> bool:
        said[record.getMessage()] += 1
        return said[record.getMessage()] == 1

    logging.getLogger("il_nlg").addFilter(is_new)
    try:
        yield
    finally:
        logging.getLogger("il_nlg").removeFilter(is_new)


def list_runs(experiment: Experiment, path: Path) -> None:
    runs, folder = plan(experiment).runs, Folder(path)
    for one in runs:
        print(f"{one}{' (finished)' if folder.has(one) else ''}")
    _say(f"{len(runs)} runs in {path}")


def sweep(
    experiment: Experiment, path: Path, jobs: int | None, cluster: str | None
) -> ExperimentResult:
    planned = plan(experiment)
    with Folder(path).locked() as folder:
        runs = [one for one in planned.runs if not folder.has(one)]
        _say(f"{len(runs)} of {len(planned.runs)} runs to do in {path}")
        failures = _execute(planned, runs, folder, jobs, cluster) if runs else {}
        messages = {one: failures[one].message for one in runs if one in failures}
        columns, rows, summary = summarise(experiment, planned, folder, messages)
        folder.replace_results(write_csv([columns, *([*row.values()] for row in rows)]), summary)
        report = compose(summary, path)
        folder.replace_report(report.files)
    status = min((2 if failure.bad_input else 1 for failure in failures.values()), default=0)
    return ExperimentResult(rows, path, {str(k): v for k, v in messages.items()}, report, status)


def _execute(
    planned: Plan, runs: Sequence[Run], folder: Folder, jobs: int | None, cluster: str | None
) -> dict[Run, Failure]:
    lock = folder.path / ".compiling" if folder.has_locks else None
    workers: Workers = (
        ClusterWorkers(cluster) if cluster else LocalWorkers(jobs or usable_cores(), runs, lock)
    )
    failures = {}
    with contextlib.closing(workers), progress_bar() as progress:
        scoring = not cluster and workers.capacity()[0] <= FEW_WORKERS
        progress("runs", 0, len(runs))
        finished = Schedule(runs, planned.user_code, scoring).execute(workers)
        for done, (one, result) in enumerate(finished, 1):
            if isinstance(result, Failure):
                failures[one], news = result, f"failed: {result.message}"
                folder.save_failure(one, result.trace or result.message)
            else:
                folder.save(one, result)
                news = "scored" if one.seed is None else _news(result.record.epochs[-1])
            _say(f"[{done}/{len(runs)}] {one}: {news}")
            progress("runs", done, len(runs))
            # Now, while other runs go on, rather than at the end with every other core idle.
            importlib.import_module("il_nlg.experiments.runner.report.figures")
    return failures


def _news(final: Epoch) -> str:
    trained = f"trained in {final.cpu_seconds:.1f} CPU seconds"
    return f"{trained}, and {final.note}" if final.note else trained


def _say(line: str) -> None:
    print(printable(line), file=sys.stderr, flush=True)
