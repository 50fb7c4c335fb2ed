"""`il-nlg train`."""

import itertools
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from il_nlg.core import InputError
from il_nlg.plugins.formats.console import (
    DataArgument,
    PluginOption,
    SetOption,
    overrides,
    progress_bar,
)

if TYPE_CHECKING:
    from il_nlg.core import Layer, Model

OutOption = Annotated[Path, typer.Option(help="The model file to write.", metavar="MODEL")]
PresetOption = Annotated[
    str | None, typer.Option(help="A recipe: best (the default), neural, pretrained or paper.")
]
SeedOption = Annotated[int, typer.Option(min=0, max=2**32 - 1)]
JobsOption = Annotated[int | None, typer.Option(min=1, help="Threads; all cores by default.")]
ApprovedOption = Annotated[
    list[str] | None,
    typer.Option(metavar="TABLE", help="Pairs that a person vouches for. May be DATA; may repeat."),
]
PinsOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A table of mr and text, to pin afterwards.")
]
MrsOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="MRs without texts, for a loss that needs no reference."),
]


def command(
    data: DataArgument,
    out: OutOption,
    preset: PresetOption = None,
    assignments: SetOption = None,
    seed: SeedOption = 0,
    jobs: JobsOption = None,
    pins: PinsOption = None,
    mrs: MrsOption = None,
    plugin: PluginOption = None,
    approved: ApprovedOption = None,
) -> None:
    """Train a model."""
    from il_nlg.core import open_corpus, usable_cores
    from il_nlg.plugins.commands.pin import apply_pins, read_pins
    from il_nlg.plugins.commands.stopping import train_until_stopped
    from il_nlg.plugins.nlg import MrSystem
    from il_nlg.plugins.nlg.misses import warn_of_misses
    from il_nlg.plugins.teaching.approved_rows import approve, configure_with, read_approved
    from il_nlg.plugins.teaching.model_files import check_replaceable, has_model, save_in_turn

    check_replaceable(out)
    jobs = jobs or usable_cores()
    layers = layers_of(preset, assignments, plugin, mrs)
    pinned = read_pins(pins) if pins else []
    with progress_bar() as progress:
        vouched = read_approved(approved or (), data, layers)
        corpus, settings = configure_with(open_corpus(data, layers), vouched, layers)
        model, unfinished = train_until_stopped(corpus, settings, seed, jobs, progress)
    approve(model, vouched)
    apply_pins(model, pinned)
    if unfinished and has_model(out):  # It may well be the better one.
        names = (out.with_name(f"{out.name}.unfinished-{n}") for n in itertools.count(1))
        out = next(name for name in names if not name.exists())
    save_in_turn(model, out)
    if isinstance(model.system, MrSystem) and not unfinished:
        warn_of_misses(model, corpus.splits["train"], jobs)
    announce(model, out)
    if unfinished:
        raise typer.Exit(130)


def layers_of(
    preset: str | None, assignments: list[str] | None, plugins: list[Path] | None, mrs: Path | None
) -> list["Layer"]:
    """The settings that the options give. Loads the plugins."""
    from il_nlg.core import Layer

    layers = [Layer({"preset": preset} if preset else {}, "--preset")]
    layers.append(overrides(assignments, plugins))
    if mrs:
        layers.append(Layer({"rollout.inputs": _read_mrs(mrs)}, "--mrs"))
    return layers


def _read_mrs(path: Path) -> list[str]:
    from il_nlg.plugins.mr_files.input_files import read_given
    from il_nlg.plugins.nlg import format_mr

    if not (found := read_given(path)):
        raise InputError(f"{path}: there are no MRs")
    return [format_mr(one.mr) for one in found]


def announce(model: "Model", out: Path) -> None:
    print(f"Wrote {out} ({out.stat().st_size / 1e3:,.0f} kB). Try: il-nlg generate {out}")
    if model.notice:
        print(model.notice, file=sys.stderr)
