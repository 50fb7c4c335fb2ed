"""Treebanks in CoNLL-U, for tagging or parsing."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import attrs

from il_nlg.core import Row, option
from il_nlg.plugins.formats import conllu
from il_nlg.plugins.formats.conllu import BadLineError, WordLine, column
from il_nlg.plugins.formats.text_files import numbered_lines, read_text
from il_nlg.plugins.kit.file_reader import FileReader, RowMaker


def rows_for_option() -> Any:
    return option("tagging", "parsing for trees, or else tags; follows system.name")


@attrs.frozen
class ConlluReader(FileReader):
    """Sentences with their universal part-of-speech tags, or their dependency trees."""

    system_option = "rows_for"

    rows_for: str = rows_for_option()

    @property
    def system(self) -> str:
        return "parsing" if self.rows_for == "parsing" else "tagging"

    @classmethod
    def recognises(cls, file: Path) -> bool:
        return file.suffix.lower() in conllu.SUFFIXES

    def rows(self, file: Path, maker: RowMaker) -> Iterator[tuple[str, Row]]:
        annotated = _parsed if self.system == "parsing" else _tagged
        for block in conllu.blocks(numbered_lines(file, read_text(file, self.encoding))):
            try:
                if words := conllu.words_of(block):
                    yield "", Row(*annotated(words), origin=f"{file}:{words[0].number}")
            except BadLineError as error:
                maker.malformed.add(f"{file}:{error.number}", error)


def _tagged(words: Sequence[WordLine]) -> tuple[Any, Any]:
    for number, fields in words:
        if fields[conllu.UPOS] == "_" or len(fields[conllu.UPOS].split()) != 1:
            raise BadLineError(number, "each word needs one UPOS tag")
    return column(words, conllu.FORM), column(words, conllu.UPOS)


def _parsed(words: Sequence[WordLine]) -> tuple[Any, Any]:
    numbers = {str(number): number for number in range(len(words) + 1)}
    for number, fields in words:
        if fields[conllu.HEAD] not in numbers:
            raise BadLineError(number, f"each word needs a HEAD from 0 to {len(words)}")
        if len(fields[conllu.DEPREL].split()) != 1:
            raise BadLineError(number, "each word needs one DEPREL")
    heads = tuple(numbers[head] for head in column(words, conllu.HEAD))
    if word := conllu.word_in_cycle(heads):
        raise BadLineError(words[word - 1].number, "the heads form a cycle")
    tagged = column(words, conllu.FORM), column(words, conllu.UPOS)
    return tagged, (heads, column(words, conllu.DEPREL))
