"""`il-nlg run` and `il-nlg report`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from il_nlg.plugins.formats.console import PluginOption, SetOption, overrides


def run(
    experiment: Annotated[
        str, typer.Argument(help="A TOML file, or the name of a shipped one: ablation_decay, ...")
    ],
    data: Annotated[
        list[str] | None,
        typer.Option(help="Corpora in place of the file's: repeated, or with commas between."),
    ] = None,
    assignments: SetOption = None,
    out: Annotated[Path | None, typer.Option(help="The run folder; by default runs/NAME.")] = None,
    jobs: Annotated[int | None, typer.Option(min=1, help="Cores to use; by default all.")] = None,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list the runs.")] = False,
    plugin: PluginOption = None,
    encoding: Annotated[str, typer.Option(help="The experiment file's encoding.")] = "utf-8",
) -> None:
    """Train and compare the arms of an experiment. Running it again resumes."""
    from il_nlg.experiments.runner.plan.experiment import read_experiment

    read = read_experiment(experiment, overrides(assignments), data or (), plugin or (), encoding)

    from il_nlg.experiments.runner.running import list_runs, sweep

    folder = out or Path("runs", read.name)
    if dry_run:
        list_runs(read, folder)
        return
    result = sweep(read, folder, jobs, cluster)
    print(result)  # Last, so that a closed pipe can't cost the files.
    if result.failures:
        runs = "1 run" if len(result.failures) == 1 else f"{len(result.failures)} runs"
        print(f"error: {runs} failed; see failure.txt", file=sys.stderr)
        raise typer.Exit(result.status)


def report(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Run folders.")],
    out: Annotated[
        Path | None, typer.Option(help="Where to write; by default the first folder.")
    ] = None,
) -> None:
    """Rebuild the report, figures and tables from one or more run folders."""
    from il_nlg.experiments.runner.report.publish import compose
    from il_nlg.experiments.runner.store.folder import DAMAGE, Folder
    from il_nlg.experiments.runner.store.summary import merge

    path, summaries = out or folders[0], {one: Folder(one).read_summary() for one in folders}
    try:
        composed = compose(merge(summaries), path)
    except DAMAGE:
        # Without a checksum, an edit shows only when the summary's parts don't fit together.
        if old := [one for one in map(Folder, folders) if one.lacks_checksums()]:
            raise old[0].damaged() from None
        raise
    with Folder(path).locked() as folder:
        folder.replace_report(composed.files)
    print(f"{composed.text}\nReport: {path / 'report.html'}")
