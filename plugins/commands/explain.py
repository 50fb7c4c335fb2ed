"""`il-nlg explain`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from il_nlg.core import InputError, warn
from il_nlg.plugins.formats.console import PluginOption, overrides, printable, unescaped

RIVALS = 3
END_OF_PHRASE = "|"
WIDTH_IN_A_FILE = 200


def command(
    model: Annotated[Path, typer.Argument(help="A model file.")],
    mr: Annotated[str, typer.Argument(help="An MR, in any supported syntax.")],
    reference: Annotated[
        str | None, typer.Option(help="A correct sentence: show its alignment, and the costs.")
    ] = None,
    plugin: PluginOption = None,
) -> None:
    """Show the plan, each attribute's words and the runners-up at each step."""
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
        print("This wording is pinned or approved.")
        return
    if plan := [step.action for step in steps if not step.slot]:
        print("Plan:     ", " > ".join(plan))
    print("Phrases:  ", *_phrases(steps))
    if alignment:
        print("Reference:", alignment)
    print()
    _print_steps(steps)
    print(
        "\n| ends a phrase and END the plan. The beam may take an action that is not the top one."
    )


def _phrases(steps: Sequence[Any]) -> list[str]:
    phrases, words = list[str](), list[str]()
    for step in steps:
        if step.slot and step.action == END_OF_PHRASE:
            phrases.append(f"[{step.slot}: {' '.join(words)}]")
            words = []
        elif step.slot:
            words.append(step.action)
    return phrases


def _print_steps(steps: Sequence[Any]) -> None:
    from rich.console import Console
    from rich.table import Table

    costed = bool(steps[0].costs)
    extra = ("Cost", "Cheapest others") if costed else ()
    table = Table("Step", "For", "Action", "Score", "Runners-up", *extra, box=None, pad_edge=False)
    for number, (slot, action, scores, costs) in enumerate(steps, 1):
        cells = [str(number), slot or "plan", action]
        for values in (scores, costs) if costed else (scores,):
            others = [f"{name} {value:.2f}" for name, value in values.items() if name != action]
            cells += [f"{values[action]:.2f}", "  ".join(others[:RIVALS])]
        table.add_row(*map(printable, cells))
    width = None if unescaped(sys.stdout).isatty() else WIDTH_IN_A_FILE
    Console(markup=False, emoji=False, highlight=False, width=width, color_system=None).print(table)
