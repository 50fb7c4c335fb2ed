"""The published corpora, each pinned to a commit of its repository."""

import tomllib
from collections.abc import Mapping
from importlib import resources
from typing import ClassVar

from il_nlg.core import Corpus, Source
from il_nlg.plugins.corpora.bagel import BagelReader
from il_nlg.plugins.corpora.conllu import ConlluReader
from il_nlg.plugins.corpora.downloads import Published
from il_nlg.plugins.corpora.files import FileReader
from il_nlg.plugins.corpora.rnnlg import RnnlgReader
from il_nlg.plugins.corpora.table import TableReader

_CHECKSUMS = tomllib.loads(resources.files(__package__).joinpath("checksums.toml").read_text())
_RNNLG = "shawnwun/RNNLG/61ac6fd1304c9dcf29ea894452e685652718f6f8"
_TGEN = "UFAL-DSG/tgen/3c43c0e29faa7ea3857a6e490d9c28a8daafc7d0"
_E2E = "tuetschek/e2e-dataset/ab0d967dd5729ce455ef14ba9ffafc456a335264"
_EWT = "UniversalDependencies/UD_English-EWT/15d613d8447b3478787d4c278730a1e48a945efb"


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


class Named(Source):
    name: ClassVar[str]
    reader: ClassVar[FileReader] = RnnlgReader()
    published: ClassVar[Mapping[str, Published]]
    """The file of each split, and any others that the reader looks for."""

    def load(self) -> Corpus:
        paths = {role: file.fetch() for role, file in self.published.items()}
        splits = {role: path for role, path in paths.items() if role in ("train", "valid", "test")}
        return self.reader.read_files(self.name, splits)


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


class UdEwt(Named):
    """Tagged English web text (Silveira et al. 2014 and the UD contributors; CC BY-SA 4.0)."""

    name, reader = "ud-ewt", ConlluReader()
    published = _files("ud-ewt", _EWT, train="en_ewt-ud-dev.conllu", test="en_ewt-ud-test.conllu")
