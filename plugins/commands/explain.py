"""`il-nlg explain`."""

import itertools
import sys
from pathlib import Path
from typing import Annotated

import typer

from il_nlg.core import InputError, warn
from il_nlg.plugins.formats.console import PluginOption, overrides, unescaped

RIVALS = 3


def command(
    model: Annotated[Path, typer.Argument(help="A model file.")],
    mr: Annotated[str, typer.Argument(help="An MR, in any supported syntax.")],
    reference: Annotated[
        str | None, typer.Option(help="A correct sentence: show its alignment, and the costs.")
    ] = None,
    plugin: PluginOption = None,
) -> None:
    """Show the plan, each attribute's words and the runners-up at each step."""
    from rich.console import Console
    from rich.table import Table

    from il_nlg.core import load
    from il_nlg.plugins.systems.generation import Generation, explain

    overrides(None, plugin)
    loaded = load(model)
    if not isinstance(loaded.system, Generation):
        raise InputError(f"{model}: only a model of the generation system can be explained")
    sentence, steps, alignment = explain(loaded, loaded.system, loaded.read(mr), reference)
    if loaded.notice:
        print(loaded.notice, file=sys.stderr)
    for doubt in sentence.doubts:
        warn(doubt)
    print(f"Sentence:  {sentence.text}")
    if not steps:
        print("This wording is pinned.")
        return
    print("Plan:     ", " > ".join(step.action for step in steps if not step.slot))
    words = (
        f"[{step.slot}: {step.action}" if not before.slot or before.action == "|" else step.action
        for before, step in itertools.pairwise(steps)
        if step.slot
    )
    print("Phrases:  ", " ".join(words).replace(" |", "]"))
    if alignment:
        print("Reference:", alignment)

    costed = bool(steps[0].costs)
    extra = ("Cost", "Cheapest others") if costed else ()
    table = Table("Step", "For", "Action", "Score", "Runners-up", *extra, box=None, pad_edge=False)
    for number, (slot, action, scores, costs) in enumerate(steps, 1):
        cells = [str(number), slot or "plan", action]
        for values in (scores, costs) if costed else (scores,):
            others = [f"{name} {value:.2f}" for name, value in values.items() if name != action]
            cells += [f"{values[action]:.2f}", "  ".join(others[:RIVALS])]
        table.add_row(*cells)
    print()
    width = None if unescaped(sys.stdout).isatty() else 200
    Console(markup=False, emoji=False, highlight=False, width=width).print(table)
    print(
        "\n| ends a phrase and END the plan. The beam may take an action that is not the top one."
    )
