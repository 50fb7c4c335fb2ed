"""Corpora of triples: WebNLG's XML and DART's JSON."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import attrs

from il_nlg.core import InputError, Row, option, unknown
from il_nlg.plugins.formats.json_files import json_records, member
from il_nlg.plugins.formats.tables import JSON_SUFFIXES
from il_nlg.plugins.formats.text_files import opening, read_text
from il_nlg.plugins.formats.xml_files import read_xml, xml_records
from il_nlg.plugins.kit.file_reader import RawPair, RowMaker, ShardReader

_NO_TEXT = "entries without a text"
_NAMED_LANGUAGE = re.compile(r"""<lex\s(?:[^<>]*\s)?lang\s*=\s*["']\w""")


@attrs.frozen
class WebnlgReader(ShardReader):
    """WebNLG's XML (Gardent et al. 2017): each entry's modified triples, with each of its texts."""

    language: str = option("", "The language of the texts to read, in a corpus that has several")

    @classmethod
    def recognises(cls, file: Path) -> bool:
        return file.suffix.lower() == ".xml" and bool(
            re.search(r"<(!DOCTYPE|benchmark|entries|entry)\b", opening(file))
        )

    def rows(self, file: Path, maker: RowMaker) -> Iterator[tuple[str, Row]]:
        return maker.rows(self._pairs(file, maker))

    def _pairs(self, file: Path, maker: RowMaker) -> Iterator[RawPair]:
        languages: set[str] = set()
        text = read_xml(file, self.encoding)
        # The release of 2023 names the language of all texts but the English ones.
        unnamed = "en" if _NAMED_LANGUAGE.search(text) else self.language
        for line, entry in xml_records(file, text, "entry"):
            lexes = [(lex.get("lang") or unnamed, lex) for lex in entry.findall("lex")]
            languages.update(language for language, _ in lexes)
            if len(languages) > 1 and not self.language:
                raise InputError(
                    f"{file}:{line}: the texts are in {' and '.join(sorted(languages))}; "
                    "choose with --set corpus.language=..."
                )
            wanted = (lex for language, lex in lexes if self.language in ("", language))
            # The enriched release has the text one level down, beside its annotations.
            texts = [lex.findtext("text") or _content(lex) for lex in wanted]
            triples = map(_content, entry.iterfind("modifiedtripleset/mtriple"))
            if not (mr := [re.split(r"\s\|\s", triple, maxsplit=2) for triple in triples]):
                maker.malformed.add(f"{file}:{line}", "the entry has no modifiedtripleset")
            elif texts := list(filter(str.strip, texts)):
                yield RawPair(f"{file}:{line}", mr, texts)
            else:
                maker.left_out[_NO_TEXT] += 1
        if languages and self.language not in ("", *languages):
            raise InputError(f"{file}: {unknown('language', self.language, languages)}")


def _content(element: Element) -> str:
    return "" if element.find("text") is not None else "".join(element.itertext())


@attrs.frozen
class DartReader(ShardReader):
    """DART's JSON (Nan et al. 2021): each `tripleset`, with the text of each annotation."""

    @classmethod
    def recognises(cls, file: Path) -> bool:
        start = opening(file, 65_536) if file.suffix.lower() in JSON_SUFFIXES else ""
        return '"tripleset"' in start and '"annotations"' in start

    def rows(self, file: Path, maker: RowMaker) -> Iterator[tuple[str, Row]]:
        return maker.rows(self._pairs(file, maker))

    def _pairs(self, file: Path, maker: RowMaker) -> Iterator[RawPair]:
        for line, entry in json_records(file, read_text(file, self.encoding), maker.malformed):
            with maker.malformed.row(place := f"{file}:{line}"):
                triples = member(entry, "tripleset", list)
                if any(isinstance(triple, dict) for triple in triples):
                    raise InputError("expected lists of subject, predicate and object")
                if texts := list(filter(str.strip, _annotated(entry))):
                    yield RawPair(place, triples, texts)
                else:
                    maker.left_out[_NO_TEXT] += 1


def _annotated(entry: dict[str, Any]) -> list[str]:
    # Hugging Face turns the list of objects into an object of lists.
    if isinstance(columns := entry.get("annotations"), dict):
        annotations = [{"text": text} for text in member(columns, "text", list)]
    else:
        annotations = member(entry, "annotations", list)
    return [member(annotation, "text", str) for annotation in annotations]
