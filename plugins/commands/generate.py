"""`il-nlg generate`."""

import json
import math
import random
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from il_nlg.core import InputError, warn
from il_nlg.plugins.kit.console import PluginOption, overrides

if TYPE_CHECKING:
    from il_nlg.core import Model

SAMPLED_FROM = 8
SAMPLING_TEMPERATURE = 0.25
LINES_AT_ONCE = 256


def command(
    model: Annotated[Path, typer.Argument(help="A model file.")],
    file: Annotated[
        Path | None, typer.Argument(help="One MR a line; standard input by default.")
    ] = None,
    n_best: Annotated[
        int,
        typer.Option(
            min=1, max=50, metavar="K", help="Up to K different sentences, separated by tabs."
        ),
    ] = 1,
    raw: Annotated[
        bool, typer.Option("--raw", help="Print tokens, with no casing or joining.")
    ] = False,
    sample: Annotated[
        int | None, typer.Option(metavar="SEED", help="Vary the wording from line to line.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON Lines.")] = False,
    keep_going: Annotated[
        bool, typer.Option("--keep-going", help="Answer a bad or empty line with an empty one.")
    ] = False,
    encoding: Annotated[str, typer.Option(help="The input's encoding.")] = "utf-8",
    plugin: PluginOption = None,
) -> None:
    """Print a sentence for each MR, as the lines arrive."""
    from il_nlg.core import load
    from il_nlg.plugins.commands.lines import read_lines

    overrides(None, plugin)
    loaded, failures, number = load(model), 0, 0
    if not hasattr(loaded.system, "write") and (n_best > 1 or sample is not None):
        raise InputError("--n-best and --sample need a model of the generation system")
    if loaded.notice:
        print(loaded.notice, file=sys.stderr)
    for arrived in read_lines(None if file == Path("-") else file, encoding):
        lines = [(place, text) for place, text in arrived if text or keep_going]
        for first in range(0, len(lines), LINES_AT_ONCE):
            group = lines[first : first + LINES_AT_ONCE]
            inputs = [_read(loaded, text) for _, text in group]
            good = [one for one in inputs if one is not None and not isinstance(one, InputError)]
            answers = iter(
                _answers(loaded, good, n_best if sample is None else max(n_best, SAMPLED_FROM), raw)
            )
            for (place, text), parsed in zip(group, inputs, strict=True):
                number += 1
                record: dict[str, Any] = {
                    "mr": text if isinstance(text, str) else None,
                    "text": None,
                }
                variants: list[_Variant] = []
                if isinstance(parsed, InputError):
                    if not keep_going:
                        raise InputError(f"{place}: {parsed}")
                    print(f"error: {place}: {parsed}", file=sys.stderr)
                    record["error"], failures = str(parsed), failures + 1
                elif parsed is not None:
                    variants = _drawn(next(answers), sample, number)[:n_best]
                    doubts = list(dict.fromkeys(doubt for _, _, some in variants for doubt in some))
                    for doubt in doubts:
                        warn(f"{place}: {doubt}")
                    record |= {
                        "text": variants[0][0],
                        "variants": [v[0] for v in variants],
                        "doubts": doubts,
                    }
                print(
                    json.dumps(record, ensure_ascii=False)
                    if as_json
                    else "\t".join(v[0] for v in variants)
                )
            sys.stdout.flush()
    if failures:
        raise typer.Exit(2)


_Variant = tuple[str, float, tuple[str, ...]]
"""A text, its score and the doubts about it."""


def _read(model: "Model", text: str | InputError) -> Any:
    try:
        return model.read(text) if text and isinstance(text, str) else text or None
    except InputError as error:
        return error


def _answers(model: "Model", inputs: list[Any], count: int, raw: bool) -> list[list[_Variant]]:
    if not hasattr(model.system, "write"):
        return [[(text, 0.0, ())] for text in model.predict(inputs)]
    written = model.system.write(model.policy, inputs, count)
    return [
        [(one.raw if raw else one.text, one.score, one.doubts) for one in some] for some in written
    ]


def _drawn(variants: list[_Variant], seed: int | None, line: int) -> list[_Variant]:
    """In a random order that favours high scores (the Gumbel trick), keyed by seed and line."""
    if seed is None:
        return variants
    draws = random.Random(f"{seed} {line}")
    return sorted(
        variants,
        key=lambda one: math.log(draws.expovariate(1) + 1e-300) - one[1] / SAMPLING_TEMPERATURE,
    )
