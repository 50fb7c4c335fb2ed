"""`il-nlg evaluate`."""

import json
import math
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from il_nlg.plugins.formats.console import (
    DataArgument,
    PluginOption,
    SetOption,
    overrides,
    print_table,
)

if TYPE_CHECKING:
    from il_nlg.core import Corpus, Scores


def command(
    data: DataArgument,
    outputs: Annotated[
        Path,
        typer.Argument(help="One sentence a line, a table of mr and output, or CoNLL-U."),
    ],
    split: Annotated[
        str | None, typer.Option(metavar="NAME", help="test by default; all of an unsplit file.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    faults: Annotated[bool, typer.Option("--faults", help="List the faulty outputs too.")] = False,
    encoding: Annotated[str, typer.Option(help="The encoding of the outputs.")] = "utf-8",
    sheet: Annotated[str, typer.Option(help="The sheet of a workbook of outputs.")] = "",
    assignments: SetOption = None,
    plugin: PluginOption = None,
) -> None:
    """Score a system's outputs against a corpus."""
    from il_nlg.core import resolve, score
    from il_nlg.plugins.mr_files.output_files import match_outputs

    layer = overrides(assignments, plugin)
    corpus, split, [texts] = match_outputs(data, layer, split, [outputs], encoding, sheet)
    scores = score(corpus, split, texts, resolve([layer], corpus.system))
    table = {
        subset: {"rows": len(rows)}
        | {name: None if math.isnan(one) else one for name, one in scores.totals(subset).items()}
        for subset, rows in scores.subsets.items()
    }
    faulty = list(_faulty(corpus, split, texts, scores)) if faults else []
    if as_json:
        found = {**table["full"], "signature": scores.signature, "subsets": table}
        print(json.dumps(found | {"faults": faulty} if faults else found, ensure_ascii=False))
    else:
        for one in faulty:
            print(f"{one['row']}\n  {one['output']}\n  {'; '.join(one['faults'])}")
        _print_scores(table)
        print(scores.signature)
    if corpus.notice:
        print(corpus.notice, file=sys.stderr)


def _faulty(
    corpus: "Corpus", split: str, outputs: Sequence[str], scores: "Scores"
) -> Iterator[dict[str, Sequence[str]]]:
    """Each distinct pair of input and output that some metric finds fault with."""
    by_metric = [metric.faults(corpus, split, outputs) for metric in scores.metrics.values()]
    seen = set()
    for row, output, *found in zip(corpus.splits[split], outputs, *by_metric, strict=True):
        if any(found) and (pair := (repr(row.input), output)) not in seen:
            seen.add(pair)
            faults = [fault for some in found for fault in some]
            yield {"row": row.origin, "output": output, "faults": faults}


def _print_scores(table: dict[str, dict[str, float | None]]) -> None:
    names = list(table["full"])
    lines = []
    for subset, values in table.items():
        scores = ("-" if values[name] is None else f"{values[name]:.2f}" for name in names[1:])
        lines.append([subset, str(values["rows"]), *scores])
    print_table(["subset", "rows", *map(str.upper, names[1:])], lines, figures=True)
