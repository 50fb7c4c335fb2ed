"""What all readers share: a corpus is one file, or a folder with files for each split."""

import contextlib
import functools
import json
from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import attrs

from il_nlg.core import Corpus, InputError, Reader, Row, option, warn
from il_nlg.plugins.formats import folders
from il_nlg.plugins.formats.malformed import Malformed
from il_nlg.plugins.formats.text_files import tidied
from il_nlg.plugins.nlg import AnyMR, meaning_of, parse_mr, parts_of

MAX_TEXT_LENGTH = 10_000


class RawPair(NamedTuple):
    """An MR that is yet to be parsed, as text or as a JSON value, with its texts."""

    place: str
    mr: Any
    texts: Sequence[str]
    split: str = ""


class RowMaker:
    """Makes the rows of one corpus, and notes what it learns and what it must leave out."""

    def __init__(self, skip_malformed: bool) -> None:
        advice = "--set corpus.skip_malformed=true skips such rows"
        self.malformed = Malformed(skip=skip_malformed, advice=advice)
        self.descriptions: dict[str, str] = {}
        self.left_out: Counter[str] = Counter()
        """Counts of what the format allows, but that makes no row."""
        self._attributes: set[str] = set()
        self._parse = functools.cache(parse_mr)

    def rows(self, pairs: Iterable[RawPair]) -> Iterator[tuple[str, Row]]:
        """In `a(b=x,c)`, `c` is an attribute if other rows have it, so all are looked at first."""
        written = []
        for one in pairs:
            text = one.mr if isinstance(one.mr, str) else json.dumps(one.mr, ensure_ascii=False)
            written.append((one, text))
            with contextlib.suppress(InputError):
                parts = parts_of(self._parse(text))
                self._attributes.update(item.attribute for part in parts for item in part.items)
        reparse = functools.cache(functools.partial(parse_mr, attributes=self._attributes))
        for one, text in written:
            with self.malformed.row(one.place):
                mr = reparse(text) if "," in text and "=" in text else self._parse(text)
                yield from [(one.split, pair(mr, said, one.place)) for said in one.texts or [""]]


@attrs.frozen
class FileReader(Reader):
    encoding: str = option("utf-8", "The encoding of the files, such as cp1252 or utf-16")
    skip_malformed: bool = option(False, "Leave malformed rows out, with a warning")

    @property
    def system(self) -> str:
        return "generation"

    @classmethod
    @abstractmethod
    def recognises(cls, file: Path) -> bool: ...

    @abstractmethod
    def rows(self, file: Path, maker: RowMaker) -> Iterator[tuple[str, Row]]:
        """Each row, after the split that the file itself gives it, if any."""

    @classmethod
    def accepts(cls, path: Path) -> bool:
        return any(map(cls.recognises, folders.named_files(path) if path.is_dir() else [path]))

    def files_in(self, folder: Path) -> folders.SplitFiles:
        return folders.one_file_a_split(folder)

    def read(self, path: Path) -> Corpus:
        if path.is_dir():
            return self.read_files(path.resolve().name, self.files_in(path))
        return self.read_files(path.stem, {"": [path]})

    def read_files(self, name: str, files: Mapping[str, Sequence[Path]]) -> Corpus:
        """The corpus in these files, by split. A file under no split may name its rows' own."""
        splits: dict[str, list[Row]] = {"train": [], "valid": [], "test": []}
        maker, empty = RowMaker(self.skip_malformed), []
        for split, some in files.items():
            rows = [row for file in some for row in self.rows(file, maker)]
            if not rows:
                empty.append(some[0])
            for own, row in rows:
                splits[split or own or "train"].append(row)
        maker.malformed.report()
        left_out = [f"{what} left out: {count:,}" for what, count in maker.left_out.items()]
        if empty:
            raise InputError("; ".join([f"{empty[0]}: the file has no rows", *left_out]))
        for note in left_out:
            warn(f"{name}: {note}")
        if not splits["train"]:
            raise InputError(f"{files.get('', [name])[0]}: no row is in the train split")
        filled = {split: rows for split, rows in splits.items() if rows}
        return Corpus(name, self.system, filled, descriptions=maker.descriptions)


@attrs.frozen
class ShardReader(FileReader):
    """For formats that spread a split over many files, perhaps in subfolders."""

    @classmethod
    def accepts(cls, path: Path) -> bool:
        if not path.is_dir():
            return cls.recognises(path)
        return any(map(cls.recognises, folders.named_files(path) or folders.nested_files(path)))

    def files_in(self, folder: Path) -> folders.SplitFiles:
        return folders.many_files_a_split(folder, self.recognises)


def pair(mr: AnyMR, text: str, place: str) -> Row:
    """A row of a generation corpus, grouped with those whose MR means the same."""
    if not (text := tidied(text)):
        raise InputError("the row has no text")
    if len(text) > MAX_TEXT_LENGTH:
        raise InputError(f"the text is longer than the limit of {MAX_TEXT_LENGTH:,} characters")
    return Row(mr, text, place, group=meaning_of(mr))
