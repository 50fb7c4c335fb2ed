"""`il-nlg teach`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from il_nlg.core import warn
from il_nlg.plugins.commands import train
from il_nlg.plugins.formats.console import PluginOption, SetOption, progress_bar

if TYPE_CHECKING:
    from il_nlg.plugins.teaching import Outcome

CHANGES_SHOWN, PLACES_SHOWN = 3, 5


def command(
    inputs: Annotated[
        Path, typer.Option(metavar="FILE", help="Real inputs without texts, as generate reads.")
    ],
    answers: Annotated[
        Path, typer.Option(metavar="TABLE", help="A table of mr and text, which grows by answers.")
    ],
    out: train.OutOption,
    data: Annotated[
        str | None, typer.Argument(help="Any rows that you have, as for train.")
    ] = None,
    teacher: Annotated[
        str,
        typer.Option(help="page, sheet, FILE.py:FUNCTION, a model file, or an endpoint's address."),
    ] = "page",
    budget: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="Ask at most this many questions.")
    ] = None,
    encoding: Annotated[str, typer.Option(help="The inputs' encoding.")] = "utf-8",
    sheet: Annotated[str, typer.Option(help="The inputs' sheet, in a workbook.")] = "",
    approved: train.ApprovedOption = None,
    preset: train.PresetOption = None,
    assignments: SetOption = None,
    seed: train.SeedOption = 0,
    jobs: train.JobsOption = None,
    pins: train.PinsOption = None,
    mrs: train.MrsOption = None,
    plugin: PluginOption = None,
) -> None:
    """Ask a teacher for the wording that matters most, and train."""
    from il_nlg.plugins.commands.pin import apply_pins, read_pins
    from il_nlg.plugins.teaching import teach

    layers = train.layers_of(preset, assignments, plugin, mrs)
    pinned = read_pins(pins) if pins else []
    outcome = teach(
        data,
        inputs=inputs,
        answers=answers,
        out=out,
        teacher=teacher,
        budget=budget,
        approved=approved or (),
        settings=layers,
        seed=seed,
        jobs=jobs,
        encoding=encoding,
        sheet=sheet,
        watch=progress_bar,
        finish=lambda model: apply_pins(model, pinned),
    )
    if rejected := outcome.rejected:
        places = ", ".join(row.origin for row in rejected[:PLACES_SHOWN])
        more = ", ..." if len(rejected) > PLACES_SHOWN else ""
        warn(
            f"answers that fail the checker are not trained on ({len(rejected):,}): {places}{more}"
        )
    print(f"Questions answered or passed in this run: {outcome.settled:,}.")
    if not outcome.model:
        print(f"There is no row to train on yet, so {out} was not written.")
        return
    train.announce(outcome.model, out)
    print(_share_approved(outcome))
    _print_changes(outcome, answers)


def _share_approved(outcome: "Outcome") -> str:
    if not outcome.held_out:
        return "The inputs are too few to set any aside, so the share approved is not measured."
    per_mille = 1000 * outcome.approved // outcome.held_out  # Never rounded up to 100%.
    return (
        f"Approved: {per_mille / 10:g}% of the inputs ({outcome.approved:,} of the "
        f"{outcome.held_out:,} that played no part in choosing)."
    )


def _print_changes(outcome: "Outcome", answers: Path) -> None:
    from il_nlg.plugins.teaching.outcome import changes_path

    if not outcome.compared:
        print("No output has changed, as there was no earlier model.")
        return
    listing = f"; {changes_path(answers)} lists them" if outcome.changes else ""
    print(f"Outputs changed: {len(outcome.changes):,} of {outcome.compared:,} compared{listing}.")
    for mr, before, after in outcome.changes[:CHANGES_SHOWN]:
        print(f"  {mr}\n    was: {before or '(refused)'}\n    now: {after or '(refused)'}")
