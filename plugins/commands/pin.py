"""`il-nlg pin`."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from il_nlg.core import InputError, warn
from il_nlg.plugins.formats.console import PluginOption, overrides

FIXED_COLUMN = "for"


def command(
    model: Annotated[Path, typer.Argument(help="The model file to change.")],
    mr: Annotated[str, typer.Argument(help="An MR, in any supported syntax.")],
    sentence: Annotated[str | None, typer.Argument(help="The right sentence for it.")] = None,
    fixed: Annotated[
        list[str] | None,
        typer.Option(
            "--for", metavar="ATTRIBUTE", help="Only for the MR's value of this attribute."
        ),
    ] = None,
    remove: Annotated[
        bool, typer.Option("--remove", help="Go back to the learned wording.")
    ] = False,
    plugin: PluginOption = None,
) -> None:
    """Give your own wording to every MR of one shape that it suits."""
    from il_nlg.core import load
    from il_nlg.plugins.formats.locks import locked

    if remove != (sentence is None):
        raise InputError("give either a sentence or --remove")
    overrides(None, plugin)
    if not model.exists():
        raise InputError(f"{model}: no such model file")
    # Held from reading to writing, or one of two commands would save over the other's pin.
    with locked(model):
        loaded = load(model)
        _apply(loaded, PinRow(str(model), mr, sentence, fixed or ()))
        loaded.save(model)
    print(loaded.generate([mr])[0])


class PinRow(NamedTuple):
    place: str
    mr: str
    sentence: str | None
    """None removes the pin."""
    fixed: Sequence[str]


def read_pins(path: Path) -> list[PinRow]:
    """From a table with a column of MRs, one of texts and perhaps one of fixed attributes."""
    from il_nlg.plugins.formats.tables import column_names, read_table
    from il_nlg.plugins.mr_files.columns import MR_COLUMN, TEXT_COLUMN, mr_text
    from il_nlg.plugins.nlg import parse_mr

    def columns(names: Sequence[str]) -> list[str]:
        found = [[n for n in names if pattern.fullmatch(n)] for pattern in (MR_COLUMN, TEXT_COLUMN)]
        return [listed[0] for listed in found] if all(len(one) == 1 for one in found) else []

    expected, pins = "one column `mr` and one column `text`", []
    records = read_table(path, lambda names: bool(columns(names)), expected=expected)
    if not (chosen := columns(column_names(records))) and records:
        raise InputError(f"{path}: expected {expected}")
    for record in records:
        mr_column, text_column = chosen
        sentence, fixed = record.text(text_column), record.text(FIXED_COLUMN)
        try:
            parse_mr(mr := mr_text(record.cells.get(mr_column, ""), mr_column))
            if not sentence:
                raise InputError("the sentence is empty")
        except InputError as error:
            raise InputError(f"{record.place}: {error}") from None
        pins.append(PinRow(record.place, mr, sentence, re.findall(r"[^,;]*[^,;\s]", fixed)))
    return pins


def apply_pins(model: Any, pins: Sequence[PinRow]) -> None:
    """A pin that no longer fits the model is skipped with a warning: training is not lost."""
    for pin in pins:
        try:
            _apply(model, pin)
        except InputError as error:
            warn(f"{pin.place}: this pin is not used: {error}")


def _apply(model: Any, pin: PinRow) -> None:
    from il_nlg.plugins.nlg import MrSystem

    if not isinstance(model.system, MrSystem):
        raise InputError("only a model of the generation system has wording to pin")
    mr, fixed = model.read(pin.mr), [name.strip().lower() for name in pin.fixed]
    if pin.sentence is None:
        model.system.unpin(mr, fixed)
    else:
        model.system.pin(mr, unicodedata.normalize("NFC", pin.sentence), fixed)
