"""The format of RNNLG (Wen et al. 2015, 2016): JSON rows of MR, human text and handcrafted text."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import attrs

from il_nlg.core import Corpus, InputError, Row, warn
from il_nlg.plugins.formats.json_files import decode_json, json_records
from il_nlg.plugins.formats.text_files import numbered_lines, opening, read_text
from il_nlg.plugins.kit.file_reader import FileReader, RawPair, RowMaker
from il_nlg.plugins.nlg import Protocol

# Beside the data, above it, or where RNNLG's own repository has them.
_RESOURCE_FOLDERS = (".", "..", "../../../utils/nlp", "../../../resource")
_UNOPENED_QUOTE = re.compile(r"(=\w+)'(?=[;)])")


@attrs.frozen
class RnnlgReader(FileReader):
    """A JSON list of [MR, text] lists. With a third item, they are scored as RNNLG's corpora."""

    @classmethod
    def recognises(cls, file: Path) -> bool:
        start = r"(?:\s|#[^\n]*+)*+\[\s*\["
        return file.suffix.lower() == ".json" and bool(re.match(start, opening(file)))

    def rows(self, file: Path, maker: RowMaker) -> Iterator[tuple[str, Row]]:
        return maker.rows(self._pairs(file, maker))

    def _pairs(self, file: Path, maker: RowMaker) -> Iterator[RawPair]:
        for line, row in json_records(file, read_text(file, self.encoding)):
            texts = isinstance(row, list) and all(isinstance(cell, str) for cell in row)
            if texts and len(row) in (2, 3):
                mr = _UNOPENED_QUOTE.sub(r"\1", row[0]) if row[2:] else row[0]
                yield RawPair(f"{file}:{line}", mr, row[1:2])
            else:
                fault = "expected a list of an MR, its text and at most one more text"
                maker.malformed.add(f"{file}:{line}", fault)

    def read_files(self, name: str, files: Mapping[str, Sequence[Path]]) -> Corpus:
        corpus = super().read_files(name, files)
        [file] = next(iter(files.values()))
        _, first = next(json_records(file, read_text(file, self.encoding)))
        handcrafted = isinstance(first, list) and first[2:]
        return attrs.evolve(corpus, protocol=_protocol(file.parent)) if handcrafted else corpus


def _protocol(folder: Path) -> Protocol:
    protocol = Protocol("rnnlg")
    if mapping := _resource(folder, "mapping.pair"):
        protocol = attrs.evolve(protocol, spellings=tuple(_spellings(mapping)))
    if detect := _resource(folder, "detect.pair"):
        try:
            tables, _ = decode_json(read_text(detect).strip())
            signals = {attribute: tuple(words) for attribute, words in tables["binary"].items()}
            protocol = attrs.evolve(protocol, counted=frozenset(tables["general"]), signals=signals)
        except (json.JSONDecodeError, AttributeError, LookupError, TypeError):
            raise InputError(f"{detect}: expected JSON with general and binary tables") from None
    return protocol


def _resource(folder: Path, name: str) -> Path | None:
    places = (folder / nearby / name for nearby in _RESOURCE_FOLDERS)
    if not (found := next(filter(Path.is_file, places), None)):
        warn(f"no {name} in or above {folder}, so scores differ a little from RNNLG's")
    return found


def _spellings(file: Path) -> Iterator[tuple[str, str]]:
    for number, line in numbered_lines(file, read_text(file)):
        usual, tab, own = line.strip().partition("\t")
        if tab:
            yield usual, own
        elif usual:
            raise InputError(f"{file}:{number}: expected two spellings with a tab between them")
