"""CoNLL-U and CoNLL-U Plus, of Universal Dependencies, read so that they can be written back."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from il_nlg.core import InputError
from il_nlg.plugins.formats.text_files import MAX_ROW_LENGTH

SUFFIXES = (".conllu", ".conllup", ".cupt")
ID, FORM, UPOS, HEAD, DEPREL = "ID", "FORM", "UPOS", "HEAD", "DEPREL"
STANDARD_COLUMNS = (ID, FORM, "LEMMA", UPOS, "XPOS", "FEATS", HEAD, DEPREL, "DEPS", "MISC")
_COLUMNS_LINE = re.compile(r"^ *+# *+global\.columns *+=(.*)", re.MULTILINE)
_ID = re.compile(r"[0-9]+(?P<no_word>[-.][0-9]+)?")
_WORD_LINE = re.compile(r"^[0-9]++(?:\t[^\t\n]*+){9}", re.MULTILINE)


class Block(NamedTuple):
    """One sentence."""

    lines: Sequence[tuple[int, str]]
    """Each after its number."""
    columns: Sequence[str]


class WordLine(NamedTuple):
    number: int
    fields: dict[str, str]
    """By column, with all the standard ones; `_` where the line has nothing."""


class BadLineError(InputError):
    def __init__(self, number: int, fault: str) -> None:
        super().__init__(fault)
        self.number = number


def blocks(lines: Iterable[tuple[int, str]]) -> Iterator[Block]:
    """In CoNLL-U Plus, a comment names the columns of all that follows."""
    columns: Sequence[str] = STANDARD_COLUMNS
    for filled, group in itertools.groupby(lines, lambda line: bool(line[1].strip())):
        if filled:
            own = list(itertools.islice(group, MAX_ROW_LENGTH + 1))
            if named := _COLUMNS_LINE.search("\n".join(line for _, line in own)):
                columns = named[1].upper().split() or STANDARD_COLUMNS
            yield Block(own, columns)


def words_of(block: Block) -> list[WordLine]:
    """Without comments, ranges and empty nodes."""
    if len(block.lines) > MAX_ROW_LENGTH:
        raise BadLineError(block.lines[0][0], f"more than the limit of {MAX_ROW_LENGTH:,} lines")
    words: list[WordLine] = []
    for number, line in block.lines:
        if _is_comment(line, block.columns):
            continue
        given = dict(zip(block.columns, map(str.strip, line.split("\t")), strict=False))
        due = str(len(words) + 1)
        match = _ID.fullmatch(given.get(ID, "") if ID in block.columns else due)
        if not match or ("\t" not in line and len(block.columns) > 1):
            expected = ", ".join(block.columns[:4])
            raise BadLineError(number, f"expected {expected}... with tabs between them")
        if match["no_word"]:
            continue
        if match[0] != due:
            raise BadLineError(number, f"expected word {due}; is a line or a blank line missing?")
        if not given.get(FORM):
            raise BadLineError(number, "each word needs a FORM")
        words.append(WordLine(number, {name: given.get(name) or "_" for name in STANDARD_COLUMNS}))
    return words


def _is_comment(line: str, columns: Sequence[str]) -> bool:
    """Where the first column is not ID, it may hold the word `#`."""
    return line.lstrip().startswith("#") and (columns[0] == ID or "\t" not in line)


def column(words: Sequence[WordLine], name: str) -> tuple[str, ...]:
    return tuple(word.fields[name] for word in words)


def looks_like_conllu(text: str) -> bool:
    return bool(_WORD_LINE.search(text) or _COLUMNS_LINE.search(text))


def word_in_cycle(heads: Sequence[int]) -> int | None:
    """A word that is its own ancestor, if there is one. Words count from 1, and the root is 0."""
    rooted = {0}
    for word in range(1, len(heads) + 1):
        path = set()
        while word not in rooted:
            if word in path:
                return word
            path.add(word)
            word = heads[word - 1]
        rooted |= path
    return None


def predicted_columns(system: str) -> list[str]:
    return [UPOS] if system == "tagging" else [HEAD, DEPREL]


def as_output(words: Sequence[WordLine], system: str) -> str:
    """A tagger's output is a tag for each word, and a parser's is `HEAD:DEPREL` for each."""
    names = predicted_columns(system)
    return " ".join(":".join(word.fields[name] for name in names) for word in words)


def with_output(block: Block, output: str, system: str) -> Block:
    """The sentence with an output in its columns, which are added if the file lacks them."""
    names = predicted_columns(system)
    added = [name for name in names if name not in block.columns]
    columns = [*block.columns, *added]
    predicted = {
        word.number: token.split(":", len(names) - 1)
        for word, token in zip(words_of(block), output.split(), strict=True)
    }
    lines = []
    for number, line in block.lines:
        if _COLUMNS_LINE.match(line):
            line = " ".join([line, *added])
        elif not _is_comment(line, columns):
            cells = [cell.strip() or "_" for cell in line.split("\t")]
            cells += ["_"] * (len(columns) - len(cells))
            for name, value in zip(names, predicted.get(number, ()), strict=False):
                cells[columns.index(name)] = value
            line = "\t".join(cells)
        lines.append((number, line))
    return Block(lines, columns)
