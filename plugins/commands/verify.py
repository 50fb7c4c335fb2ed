"""`il-nlg verify`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from il_nlg.core import InputError
from il_nlg.plugins.formats.console import PluginOption, overrides

ROWS_AT_ONCE = 256


def command(
    model: Annotated[Path, typer.Argument(help="A model file.")],
    pairs: Annotated[Path, typer.Argument(help="A table of MRs and texts, whoever wrote them.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON Lines.")] = False,
    strict: Annotated[
        bool, typer.Option("--strict", help="Exit with status 2 if any text has a doubt.")
    ] = False,
    encoding: Annotated[str, typer.Option(help="The table's encoding.")] = "utf-8",
    sheet: Annotated[str, typer.Option(help="The sheet of a workbook.")] = "",
    plugin: PluginOption = None,
) -> None:
    """Say what seems to be wrong with each text, given its MR."""
    from il_nlg.core import load
    from il_nlg.plugins.mr_files.pair_files import read_pairs
    from il_nlg.plugins.nlg import format_mr

    overrides(None, plugin)
    loaded = load(model)
    if (checker := loaded.system.checker) is None:
        raise InputError(
            f"{model}: this model has no checker; train one on MRs and texts with the default "
            "preset, or with --set checker.name=counts"
        )
    rows, doubted = read_pairs(pairs, loaded.system.parse, encoding, sheet), 0
    if loaded.notice:
        print(loaded.notice, file=sys.stderr)
    for number, row in enumerate(rows):
        if number % ROWS_AT_ONCE == 0:
            batch = rows[number : number + ROWS_AT_ONCE]
            checker.foresee([(one.input, one.reference) for one in batch])
        doubts = [fault.message for fault in checker.faults(row.input, row.reference)]
        doubted += bool(doubts)
        if as_json:
            record = {"mr": format_mr(row.input), "text": row.reference, "doubts": doubts}
            print(json.dumps(record | {"place": row.origin}, ensure_ascii=False))
        else:
            print(f"{row.origin}: {'; '.join(doubts) or 'no doubts'}")
    print(f"{doubted:,} of {len(rows):,} texts have a doubt", file=sys.stderr)
    if strict and doubted:
        raise typer.Exit(2)
