"""Reads a system's outputs: one a line, or a table of input and output."""

import csv
import functools
import itertools
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import attrs

from il_nlg.core import (
    Corpus,
    InputError,
    Layer,
    configure,
    get_registry,
    open_corpus,
    unknown,
    warn,
)
from il_nlg.plugins.formats import conllu
from il_nlg.plugins.formats.delimited import delimited
from il_nlg.plugins.formats.tables import NoHeaderError, column_names, holds_json, read_table
from il_nlg.plugins.formats.text_files import blaming, numbered_lines, read_text, unquoted
from il_nlg.plugins.mr_files.columns import OUTPUT_COLUMN, checked_cell, mr_text, only_column
from il_nlg.plugins.nlg import AnyMR, meaning_of

_INPUT_COLUMN = re.compile(r"mrs?|da|meaning.?representation|dialog(ue)?.?act|input|source|src")
_OUTPUT_COLUMNS = (
    OUTPUT_COLUMN,
    re.compile(r"(text|sentence|utterance|response|ref|reference)s?"),
)
"""By preference: beside an output, a `ref` is what it should have been."""


class _MisfitError(InputError):
    """The outputs were read, but are not those of this split."""


class _GivenOutput(NamedTuple):
    place: str
    input: str | None
    output: str


def match_outputs(
    data: str,
    layer: Layer,
    split: str | None,
    paths: Sequence[Path],
    encoding: str,
    sheet: str = "",
) -> tuple[Corpus, str, list[list[str]]]:
    """The corpus and split that these files hold outputs for, and each file's outputs."""
    misfits = []
    for corpus, name in _candidates(open_corpus(data, [layer]), layer, split):
        try:
            read = [
                read_outputs(one, corpus, name, encoding=encoding, sheet=sheet) for one in paths
            ]
        except _MisfitError as error:
            advice = "; for the rows that training holds out, add --split test"
            misfits.append(InputError(f"{error}{advice if name == 'all' else ''}"))
        else:
            return corpus, name, read
    raise misfits[0]


def _candidates(corpus: Corpus, layer: Layer, split: str | None) -> Iterator[tuple[Corpus, str]]:
    """A corpus without splits is taken whole, unless one that training holds out is named."""
    unsplit = len(corpus.splits) == 1
    whole = attrs.evolve(corpus, splits={"all": next(iter(corpus.splits.values()))}), "all"
    if unsplit and split in (None, "all"):
        yield whole
        return
    [first_fold, *_], _ = configure(corpus, layer)
    name = split or ("test" if "test" in first_fold.splits else "valid")
    if name in first_fold.splits:
        yield first_fold, name
    elif not (unsplit and name in ("valid", "test")):
        raise InputError(f"{corpus.name}: {unknown('split', name, first_fold.splits)}")
    if unsplit:
        yield whole


def read_outputs(
    path: Path,
    corpus: Corpus,
    split: str,
    *,
    encoding: str = "utf-8",
    sheet: str = "",
    options: str = "--",
) -> list[str]:
    """An output for each row of the split. `options` is what messages put before `encoding`."""
    system = get_registry().find("system", corpus.system).load()()
    parse = functools.cache(system.parse)
    inputs = [row.input for row in corpus.splits[split]]
    # Read once, as it may be a pipe.
    text = "" if path.suffix.lower() == ".xlsx" else read_text(path, encoding, options=options)
    label = corpus.name if len(corpus.splits) == 1 else f"the {split} split of {corpus.name}"
    if corpus.system in ("tagging", "parsing") and conllu.looks_like_conllu(text):
        return _from_conllu(path, text, corpus.system, inputs, label)
    entries = _table(path, text, sheet, options)
    if entries is None:
        lines = list(numbered_lines(path, text))
        entries = _bare_table(path, lines, parse, inputs) or _lines(path, lines)
    if entries and entries[0].input is not None:
        outputs = _by_input(path, entries, parse, inputs, label, system.show)
    else:
        outputs = _in_order(path, [entry.output for entry in entries], inputs, label)
        if _look_shuffled(outputs, [system.show(row.reference) for row in corpus.splits[split]]):
            warn(
                f"{path}: the lines don't seem to follow the rows of {label}; is it another split?"
            )
    if empty := outputs.count(""):
        warn(f"{path}: the output is empty for {empty} of {len(outputs)} rows")
    return [" ".join(output.split()) for output in outputs]


def _from_conllu(
    path: Path, text: str, system: str, inputs: Sequence[Any], label: str
) -> list[str]:
    try:
        blocks = conllu.blocks(numbered_lines(path, text))
        sentences = list(filter(None, map(conllu.words_of, blocks)))
    except conllu.BadLineError as error:
        raise InputError(f"{path}:{error.number}: {error}") from None
    if len(sentences) != len(inputs):
        raise _MisfitError(f"{path}: {len(sentences)} sentences for the {len(inputs)} of {label}")
    for words, input in zip(sentences, inputs, strict=True):
        if conllu.column(words, conllu.FORM) != (input if system == "tagging" else input[0]):
            raise _MisfitError(f"{path}:{words[0].number}: the words are not those of {label}")
    return [conllu.as_output(words, system) for words in sentences]


def _look_shuffled(outputs: Sequence[str], references: Sequence[str]) -> bool:
    """Whether outputs are hardly more like their own references than like other rows'."""
    said, wanted = ([set(text.lower().split()) for text in one] for one in (outputs, references))
    half = len(said) // 2
    own, other = (
        sum(len(a & b) for a, b in zip(said, rows, strict=True))
        for rows in (wanted, wanted[half:] + wanted[:half])
    )
    return len(set(outputs)) >= 30 and own < 1.2 * other


def _output_columns(names: Sequence[str]) -> list[str]:
    found = (list(filter(pattern.fullmatch, names)) for pattern in _OUTPUT_COLUMNS)
    return next(filter(None, found), [])


def _table(path: Path, text: str, sheet: str, options: str) -> list[_GivenOutput] | None:
    """The rows under a header; None for a text file that has none."""
    structured = path.suffix.lower() == ".xlsx" or holds_json(path, text)

    def is_header(names: Sequence[str]) -> bool:
        has_input = any(map(_INPUT_COLUMN.fullmatch, names))
        return bool(_output_columns(names)) and (has_input or structured)

    try:
        expected = "the columns mr and output"
        records = read_table(
            path, is_header, expected=expected, text=text, sheet=sheet, options=options
        )
    except NoHeaderError:
        if structured:
            raise
        return None
    names = column_names(records)
    inputs = only_column(path, list(filter(_INPUT_COLUMN.fullmatch, names)))
    outputs = only_column(path, _output_columns(names)) or ""
    entries = []
    for one in records:
        output = one.text(outputs)
        with blaming(one.place):
            given = mr_text(one.cells.get(inputs, ""), inputs) if inputs else None
            entries.append(_GivenOutput(one.place, given, checked_cell(output, outputs)))
    # `generate --keep-going --json` answers an empty or unreadable line with neither.
    return [entry for entry in entries if entry.input != "" or entry.output]


def _bare_table(
    path: Path, lines: Sequence[tuple[int, str]], parse: Callable[[str], Any], inputs: Sequence[Any]
) -> list[_GivenOutput]:
    """A table without a header that we know, which shows by having an input near its top."""
    filled = [(f"{path}:{number}", line) for number, line in lines if line.strip()]
    known = set(map(_key, inputs))

    def is_input(cell: str) -> bool:
        try:
            return _key(parse(cell)) in known
        except InputError:
            return False

    for separator in "\t,;":
        rows = (_cells(path, line, separator) for _, line in filled)
        top = list(itertools.islice(rows, 2))
        if not any(len(cells) > 1 and any(map(is_input, cells)) for cells in top):
            continue
        entries: list[_GivenOutput] = []
        for (place, _), cells in zip(filled, [*top, *rows], strict=True):
            if len(cells) != 2 or not (entries or is_input(cells[0])):
                raise InputError(
                    f"{place}: this looks like a table; head its columns mr and output"
                )
            entries.append(_GivenOutput(place, cells[0], cells[1].strip()))
        return entries
    return []


def _cells(path: Path, line: str, separator: str) -> list[str]:
    if separator == "\t":
        return next(delimited(path, line, separator))[1]
    return next(csv.reader([line], delimiter=separator))


def _lines(path: Path, lines: Sequence[tuple[int, str]]) -> list[_GivenOutput]:
    entries = []
    for number, line in lines:
        if "\t" in (text := line.strip()):
            raise InputError(
                f"{path}:{number}: the line has a tab; give one output a line, "
                "or a table under the header mr, output"
            )
        if path.suffix.lower() in (".csv", ".tsv"):
            text = unquoted(text)
        entries.append(_GivenOutput(f"{path}:{number}", None, text))
    if entries and _output_columns([entries[0].output.lower()]):
        return entries[1:]
    return entries


def _in_order(path: Path, lines: list[str], inputs: Sequence[Any], label: str) -> list[str]:
    """One line for each row or each distinct input. Empty lines count only where they must."""
    distinct = list(dict.fromkeys(map(repr, inputs)))
    filled = list(filter(None, lines))
    last = max((number for number, line in enumerate(lines, 1) if line), default=0)
    padded = (lines[:count] for count in (len(inputs), len(distinct)) if count >= last)
    for outputs in (lines[:last], filled, *padded):
        if len(outputs) == len(inputs):
            return outputs
        if len(outputs) == len(distinct):
            output_of = dict(zip(distinct, outputs, strict=True))
            return [output_of[repr(one)] for one in inputs]
    also = f" ({len(distinct)} distinct MRs)" if len(distinct) < len(inputs) else ""
    raise _MisfitError(f"{path}: {len(filled)} outputs for the {len(inputs)} rows{also} of {label}")


def _key(input: Any) -> str:
    return meaning_of(input) if isinstance(input, AnyMR) else repr(input)


def _by_input(
    path: Path,
    entries: Sequence[_GivenOutput],
    parse: Callable[[str], Any],
    inputs: Sequence[Any],
    label: str,
    show: Callable[[Any], str],
) -> list[str]:
    given: dict[str, list[_GivenOutput]] = defaultdict(list)
    for entry in entries:
        with blaming(entry.place):
            parsed = parse(entry.input or "")
        for key in {repr(parsed), _key(parsed)}:
            given[key].append(entry)
    # An MR as the corpus spells it comes before one that only means the same.
    rows_of = defaultdict(list)
    for row, one in enumerate(inputs):
        rows_of[repr(one) if repr(one) in given else _key(one)].append(row)
    if lacking := [rows[0] for key, rows in rows_of.items() if key not in given]:
        raise _MisfitError(
            f"{path}: outputs for {len(rows_of) - len(lacking)} of the {len(rows_of)} MRs of "
            f"{label}; the first without one is {show(inputs[lacking[0]])}"
        )
    outputs = [""] * len(inputs)
    for key, rows in rows_of.items():
        first, *others = found = given[key]
        rival = next((entry for entry in others if entry.output != first.output), None)
        if rival and len(found) != len(rows):
            raise InputError(
                f"{rival.place}: another output for the MR of {first.place}; "
                f"give it one, or one for each of its {len(rows)} rows"
            )
        for number, row in enumerate(rows):
            outputs[row] = found[number if rival else 0].output
    used = {entry for key in rows_of for entry in given[key]}
    if unused := [entry for entry in entries if entry not in used]:
        warn(f"{path}: {len(unused)} outputs are for MRs outside {label}, and are not scored")
    return outputs
