"""`il-nlg generate` for CoNLL-U: a tagger or parser fills its columns in, and the rest is kept."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from il_nlg.core import InputError, Model
from il_nlg.plugins.commands.answers import LINES_AT_ONCE, Answer
from il_nlg.plugins.commands.lines import read_lines
from il_nlg.plugins.formats import conllu
from il_nlg.plugins.formats.conllu import BadLineError, Block


def annotate(model: Model, path: Path | None, encoding: str) -> Iterator[list[Answer]]:
    """Each sentence as CoNLL-U. One that can't be annotated comes back as it was, with an error."""
    system = model.settings["system"]["name"].rpartition(":")[2]
    if system not in ("tagging", "parsing"):
        raise InputError(f"CoNLL-U needs a tagger or a parser, and the model is for {system}")
    blocks = conllu.blocks(_numbered(path, encoding))
    while batch := list(itertools.islice(blocks, LINES_AT_ONCE)):
        answers, inputs = [], {}
        for index, block in enumerate(batch):
            line, fault = block.lines[0][0], ""
            try:
                if words := conllu.words_of(block):
                    inputs[index] = model.read(_input(words, system))
            except InputError as error:
                line, fault = error.number if isinstance(error, BadLineError) else line, str(error)
            answers.append(Answer(f"{path or 'stdin'}:{line}", None, [_text(block)], error=fault))
        for index, output in zip(inputs, model.predict(list(inputs.values())), strict=True):
            filled = conllu.with_output(batch[index], output, system)
            answers[index] = answers[index]._replace(variants=[_text(filled)])
        yield answers


def _numbered(path: Path | None, encoding: str) -> Iterator[tuple[int, str]]:
    lines = itertools.chain.from_iterable(read_lines(path, encoding))
    for number, (place, text) in enumerate(lines, 1):
        if isinstance(text, InputError):
            raise InputError(f"{place}: {text}")
        yield number, text


def _input(words: list[conllu.WordLine], system: str) -> Any:
    forms, tags = conllu.column(words, conllu.FORM), conllu.column(words, conllu.UPOS)
    return forms if system == "tagging" else (forms, tags)


def _text(block: Block) -> str:
    return "".join(f"{line}\n" for _, line in block.lines)
