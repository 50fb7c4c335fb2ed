"""`il-nlg generate`."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from il_nlg.core import InputError, warn
from il_nlg.plugins.formats.console import PluginOption, overrides


def command(
    model: Annotated[Path, typer.Argument(help="A model file.")],
    file: Annotated[
        Path | None,
        typer.Argument(help="One MR a line, a table, or CoNLL-U; standard input by default."),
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
    strict: Annotated[
        bool, typer.Option("--strict", help="Leave the line empty if there is a doubt, and exit 2.")
    ] = False,
    approved: Annotated[
        bool,
        typer.Option("--approved", help="Leave the line empty unless it is approved, and exit 2."),
    ] = False,
    conllu: Annotated[
        bool, typer.Option("--conllu", help="Read and print CoNLL-U, whatever the file's name.")
    ] = False,
    keep_going: Annotated[
        bool, typer.Option("--keep-going", help="Answer a bad or empty line with an empty one.")
    ] = False,
    encoding: Annotated[str, typer.Option(help="The input's encoding.")] = "utf-8",
    sheet: Annotated[str, typer.Option(help="The sheet of a workbook.")] = "",
    plugin: PluginOption = None,
) -> None:
    """Print a sentence for each MR, as the lines arrive."""
    from il_nlg.core import load
    from il_nlg.plugins.commands.annotating import annotate
    from il_nlg.plugins.commands.answers import Answer, Answerer
    from il_nlg.plugins.commands.inputs import read_inputs
    from il_nlg.plugins.formats.conllu import SUFFIXES

    overrides(None, plugin)
    loaded, failed = load(model), False
    path = None if file == Path("-") else file
    if conllu := conllu or bool(path and path.suffix.lower() in SUFFIXES):
        if as_json or n_best > 1 or sample is not None or approved:
            raise InputError("--json, --n-best, --sample and --approved don't go with CoNLL-U")
        groups: Iterable[Iterable[Answer]] = annotate(loaded, path, encoding)
    else:
        answerer = Answerer(loaded, n_best, raw, sample, strict, approved)
        groups = (
            answerer.answer([line for line in arrived if line[1] or keep_going])
            for arrived in read_inputs(path, loaded.system, encoding, sheet)
        )
    shown = str if conllu else on_one_line
    if loaded.notice:
        print(loaded.notice, file=sys.stderr)
    for answers in groups:
        for answer in answers:
            if answer.error and not keep_going:
                raise InputError(f"{answer.place}: {answer.error}")
            if answer.error:
                print(f"error: {answer.place}: {answer.error}", file=sys.stderr)
            for doubt in answer.doubts:
                warn(f"{answer.place}: {doubt}")
            failed |= bool(answer.error or (answer.doubts and not answer.variants))
            print(answer.as_json() if as_json else "\t".join(map(shown, answer.variants)))
        sys.stdout.flush()
    if failed:
        raise typer.Exit(2)


def on_one_line(text: str) -> str:
    """Outputs are told apart by line breaks and tabs, so only JSON can keep a text's own."""
    return " ".join(filter(None, text.replace("\t", " ").splitlines()))
