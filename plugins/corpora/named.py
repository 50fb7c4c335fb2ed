"""The published corpora, each pinned to a commit of its repository."""

import itertools
import tomllib
from collections.abc import Mapping
from importlib import resources
from pathlib import Path
from typing import ClassVar

import attrs

from il_nlg.core import Corpus, Row, Source
from il_nlg.plugins.corpora.bagel import BagelReader
from il_nlg.plugins.corpora.dialogues import SgdReader
from il_nlg.plugins.corpora.downloads import Published
from il_nlg.plugins.corpora.rnnlg import RnnlgReader
from il_nlg.plugins.corpora.table import TableReader
from il_nlg.plugins.corpora.treebanks import ConlluReader, rows_for_option
from il_nlg.plugins.kit.file_reader import FileReader

_CHECKSUMS = tomllib.loads(resources.files(__package__).joinpath("checksums.toml").read_text())
_RNNLG = "shawnwun/RNNLG/61ac6fd1304c9dcf29ea894452e685652718f6f8"
_TGEN = "UFAL-DSG/tgen/3c43c0e29faa7ea3857a6e490d9c28a8daafc7d0"
_E2E = "tuetschek/e2e-dataset/ab0d967dd5729ce455ef14ba9ffafc456a335264"
_EWT = "UniversalDependencies/UD_English-EWT/15d613d8447b3478787d4c278730a1e48a945efb"
_SGD = (
    "google-research-datasets/dstc8-schema-guided-dialogue/e852981ae34990f4358979625854259302feaa78"
)


def _files(folder: str, source: str, **names: str) -> dict[str, Published]:
    return {
        role: Published(f"{folder}/{name}", f"{source}/{name}", _CHECKSUMS[f"{folder}/{name}"])
        for role, name in names.items()
    }


def _rnnlg(domain: str) -> dict[str, Published]:
    splits = {split: f"{split}.json" for split in ("train", "valid", "test")}
    return {
        **_files(f"rnnlg/{domain}", f"{_RNNLG}/data/original/{domain}", **splits),
        **_files("rnnlg", f"{_RNNLG}/utils/nlp", spellings="mapping.pair"),
        **_files("rnnlg", f"{_RNNLG}/resource", signals="detect.pair"),
    }


def _sgd(split: str, folder: str, *numbers: int) -> dict[str, Published]:
    names = {f"{split} {number}": f"dialogues_{number:03}.json" for number in numbers}
    names[f"schema of {split}"] = "schema.json"
    return _files(f"dstc8/{folder}", f"{_SGD}/{folder}", **names)


class Named(Source):
    name: ClassVar[str]
    reader: ClassVar[FileReader] = RnnlgReader()
    published: ClassVar[Mapping[str, Published]]
    """The files of each split, under keys that start with its name, and others that are needed."""

    @classmethod
    def files(cls) -> list[Path]:
        return [file.path for file in cls.published.values()]

    def load(self) -> Corpus:
        return self.reader.read_files(self.name, self.fetch())

    def fetch(self) -> dict[str, list[Path]]:
        files: dict[str, list[Path]] = {}
        for role, file in self.published.items():
            files.setdefault(role.split()[0], []).append(file.fetch())
        return {split: files[split] for split in ("train", "valid", "test") if split in files}


class Hotel(Named):
    """Hotels in San Francisco (Wen et al. 2015; Apache-2.0)."""

    name, published = "sf-hotel", _rnnlg("hotel")


class Restaurant(Named):
    """Restaurants in San Francisco (Wen et al. 2015; Apache-2.0)."""

    name, published = "sf-restaurant", _rnnlg("restaurant")


class Laptop(Named):
    """Laptops for sale (Wen et al. 2016; Apache-2.0)."""

    name, published = "laptop", _rnnlg("laptop")


class Tv(Named):
    """Televisions for sale (Wen et al. 2016; Apache-2.0)."""

    name, published = "tv", _rnnlg("tv")


class E2e(Named):
    """The E2E challenge's restaurants (Novikova, Dušek and Rieser 2017; CC BY-SA 4.0)."""

    name, reader = "e2e", TableReader()
    published = _files(
        "e2e", _E2E, train="trainset.csv", valid="devset.csv", test="testset_w_refs.csv"
    )


class Bagel(Named):
    """Restaurants with gold alignments (Mairesse et al. 2010; no licence stated)."""

    name, reader = "bagel", BagelReader()
    published = _files("bagel", f"{_TGEN}/bagel-data/input", train="ACL10-inform-training.txt")


class Dstc8(Named):
    """Schema-Guided Dialogue; no test service is in train (Rastogi et al. 2020; CC BY-SA 4.0)."""

    name, reader = "dstc8", SgdReader()
    published = (
        _sgd("train", "train", 1, 2, 3, 4, 5, 8, 12, 16, 20, 22, 23, 26, 28, 30, 32, 41)
        | _sgd("valid", "dev", 1, 2)
        | _sgd("test", "test", 1, 2)
    )


class Dstc8Restaurants(Named):
    """Restaurant dialogues with several acts a turn (Rastogi et al. 2020; CC BY-SA 4.0)."""

    name, reader = "dstc8-restaurants", SgdReader(domains=("Restaurants_1",))
    published = _sgd("train", "train", 1, 2, 3)

    def load(self) -> Corpus:
        """Of every ten dialogues, the eighth validates and the last two test."""
        corpus = super().load()
        splits: dict[str, list[Row]] = {"train": [], "valid": [], "test": []}
        places = itertools.groupby(
            corpus.splits["train"], lambda row: row.origin.rpartition(",")[0]
        )
        for number, (_, turns) in enumerate(places):
            splits[{7: "valid", 8: "test", 9: "test"}.get(number % 10, "train")] += turns
        return attrs.evolve(corpus, splits=splits)


@attrs.frozen
class UdEwt(Named):
    """English web text, parsed (Silveira et al. 2014, UD contributors; CC BY-SA 4.0)."""

    name, system_option = "ud-ewt", "rows_for"
    published = _files("ud-ewt", _EWT, train="en_ewt-ud-dev.conllu", test="en_ewt-ud-test.conllu")

    rows_for: str = rows_for_option()

    def load(self) -> Corpus:
        return ConlluReader(rows_for=self.rows_for).read_files(self.name, self.fetch())
