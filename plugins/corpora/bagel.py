"""The format of BAGEL (Mairesse et al. 2010), whose texts carry their alignments in brackets."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import attrs

from il_nlg.core import Corpus, InputError, Row
from il_nlg.plugins.formats.text_files import numbered_lines, opening, read_text
from il_nlg.plugins.kit.file_reader import FileReader, RowMaker, pair
from il_nlg.plugins.nlg import MR, Protocol, Span, parse_mr

_LINE = re.compile(r'FULL_DA\b.*|ABSTRACT_DA\s*=(?P<mr>.*)|->\s*"(?P<text>.*)"\s*;?|')
_TAG = re.compile(r"\[([^\[\]+]*)\+?([^\[\]]*)\]")


@attrs.frozen
class BagelReader(FileReader):
    """Abstract MRs with aligned texts, scored over ten folds unless there is a test file."""

    @classmethod
    def recognises(cls, file: Path) -> bool:
        return opening(file).lstrip().startswith(("FULL_DA", "ABSTRACT_DA"))

    def rows(self, file: Path, maker: RowMaker) -> Iterator[tuple[str, Row]]:
        mr, waiting = None, ""
        for number, line in numbered_lines(file, read_text(file, self.encoding)):
            match, place = _LINE.fullmatch(line.strip()), f"{file}:{number}"
            if line.lstrip().startswith(("FULL_DA", "ABSTRACT_DA")):
                if waiting:
                    maker.malformed.add(waiting, "the MR has no text")
                mr, waiting = None, ""  # The next text must not fall to the previous MR.
            with maker.malformed.row(place):
                if match and match["mr"] is not None:
                    mr, waiting = _one_act(match["mr"]), place
                elif not match or (match["text"] and not mr):
                    waiting = ""
                    raise InputError('expected ABSTRACT_DA = MR, and then -> "text";')
                elif mr and match["text"] is not None:
                    text, spans, waiting = *_aligned(mr, match["text"]), ""
                    # As is usual for BAGEL, MRs that differ in their order alone are different.
                    yield "", attrs.evolve(pair(mr, text, place), annotation=spans, group=repr(mr))
        if waiting:
            maker.malformed.add(waiting, "the MR has no text")

    def read_files(self, name: str, files: Mapping[str, Sequence[Path]]) -> Corpus:
        corpus = super().read_files(name, files)
        return attrs.evolve(corpus, folds=1 if "test" in files else 10, protocol=Protocol("bagel"))


def _one_act(text: str) -> MR:
    if not isinstance(mr := parse_mr(text), MR):
        raise InputError("in BAGEL's format an MR is one act")
    return mr


def _aligned(mr: MR, tagged: str) -> tuple[str, tuple[Span, ...]]:
    """The text without tags and with each X numbered, and what each stretch of it says."""
    parts = ["", "", *_TAG.split(tagged)]
    stretches = list(zip(parts[::3], parts[1::3], parts[2::3], strict=True))
    used: Counter[str] = Counter()
    owners: dict[int, int] = {}
    for index, (attribute, value, _) in enumerate(stretches):
        pattern = r"x\d+" if value == "X" else re.escape(value.lower()).replace("_", "[ _]")
        if value and (items := _items(mr, attribute, pattern)):
            # The k-th X of an attribute is its k-th placeholder; one too many repeats the last.
            owners[index] = items[min(used[attribute + value], len(items) - 1)]
            used[attribute + value] += 1

    text, spans = "", []
    for index, (attribute, value, words) in enumerate(stretches):
        items = _items(mr, attribute, ".*")
        # Words tagged with an attribute alone go to its nearest value; on a tie, the next one.
        near = sorted((abs(at - index), -at, item) for at, item in owners.items() if item in items)
        owner = near[0][2] if near else items[0] if items else None
        if value == "X" and owner is not None:
            words = re.sub(r"\bX\b", mr.items[owner].value.replace("\\", r"\\"), words, count=1)
        start = len(text)
        text += re.sub(r"\s+", " ", words if text[-1:].strip() else words.lstrip())
        if owner is not None and words.strip():
            spans.append(Span(owner, start + (text[start] == " "), len(text.rstrip())))
    return text, tuple(spans)


def _items(mr: MR, attribute: str, value_pattern: str) -> list[int]:
    return [
        index
        for index, item in enumerate(mr.items)
        if item.attribute == attribute.lower() and re.fullmatch(value_pattern, item.value.lower())
    ]
