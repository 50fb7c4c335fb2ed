"""What a teacher is shown of approved wording: its sentences, and what an answer would change."""

from collections import defaultdict
from typing import NamedTuple

from il_nlg.core import InputError
from il_nlg.plugins.nlg.approved.facts import NAME, facts_of, kind_of, number_in
from il_nlg.plugins.nlg.approved.matches import MatchedRow
from il_nlg.plugins.nlg.approved.reading import template_of, unsaid_names
from il_nlg.plugins.nlg.approved.wording import SentenceUse, Wording, shown
from il_nlg.plugins.nlg.mr.types import AnyMR, Item


class ApprovedSentence(NamedTuple):
    pieces: tuple[str, ...]
    """Its wording and its attributes in turn."""
    uses: list[tuple[int, str]]
    """The number of each row that has it, and the sentence as that row has it."""

    @property
    def template(self) -> str:
        return shown(self.pieces)


class Clash(NamedTuple):
    row: int
    message: str


class Review(NamedTuple):
    sentences: list[SentenceUse]
    """There are none if it is unclear which value stands where. The row then serves only itself."""
    missing: list[Item]
    """The values that the text lacks, and that are not known to have wording of their own."""
    clashes: list[Clash]


def sentences_of(wording: Wording) -> list[ApprovedSentence]:
    """In order of first use. A row that is ambiguous is listed whole."""
    uses = defaultdict(list)
    for row, (mr, text) in enumerate(wording.rows):
        for sentence in wording.sentences_in(wording.readings.get(row)):
            uses[sentence.pieces].append((row, sentence.text))
        if row not in wording.readings and wording.row_for(facts_of(mr)) == row:
            uses[text,].append((row, text))
    return [ApprovedSentence(*one) for one in uses.items()]


def review(wording: Wording, mr: AnyMR, text: str) -> Review:
    """Look at an answer before it is added."""
    extended = Wording.of([*wording.rows, (mr, text)])
    reading = extended.readings.get(len(wording.rows))
    # With the answer among them, the earlier rows may be read otherwise.
    earlier = {
        template_of(sentence.pieces)
        for row, one in extended.readings.items()
        for sentence in one.sentences
        if row < len(wording.rows)
    }
    sentences = [
        one._replace(is_new=one.is_new and one.pieces not in earlier)
        for one in wording.sentences_in(reading)
    ]
    missing = _missing(wording, extended.matched[-1])
    return Review(sentences, missing, _clashes(wording, mr, extended.rows[-1][1]))


def _missing(wording: Wording, row: MatchedRow) -> list[Item]:
    facts = row.facts
    copied = {match.name for one in wording.matched for match in one.matches}
    missing = []
    for name in unsaid_names(row):
        if name in wording.codes.optional or wording.codes.is_worded(name, facts.values[name]):
            continue
        for element in facts.values[name]:
            is_word = element[0].isalpha() and (kind_of(element) != NAME or element.isupper())
            may_be_code = (is_word and name not in copied) or number_in(element) in (0, 1)
            if not may_be_code and not row.says(name, element):
                missing.append(Item(name.attribute, element))
    return missing


def _clashes(wording: Wording, mr: AnyMR, text: str) -> list[Clash]:
    """Where earlier answers already give this input other wording."""
    approved = wording.draft(mr)
    if not approved or not approved.approved or approved.text == text:
        return []
    if (row := wording.row_for(facts_of(mr))) is not None:
        return [Clash(row, f"this replaces the earlier answer for the same input: {approved.text}")]
    first_use = {one.pieces: one.uses[0][0] for one in sentences_of(wording)}
    differing = [one for one in approved.sentences if one.text not in text]
    return [
        Clash(first_use[one.pieces], f"an earlier answer for such inputs gives: {one.text}")
        for one in differing or approved.sentences[:1]
    ]


def rewritten(wording: Wording, sentence: ApprovedSentence, text: str) -> dict[int, str]:
    """The new text of each row that has the sentence, if its first use is changed to `text`.

    Raises InputError if the other rows' values can't be put into the new sentence.
    """
    first, old = sentence.uses[0]
    if len(sentence.uses) == 1:
        return {first: wording.rows[first][1].replace(old, text.strip())}
    values = _written_values(wording, first, sentence)
    for value in values:
        if text.count(value) != old.count(value) or values.count(value) != old.count(value):
            raise InputError(f"can't tell where {value!r} is: keep each value as it stands, once")
    stretches = sorted({(start, n) for n, v in enumerate(values) for start in _starts(text, v)})
    changed = {}
    for row, own in sentence.uses:
        theirs, new, end = _written_values(wording, row, sentence), "", 0
        for start, number in stretches:
            if start >= end:
                new += text[end:start] + theirs[number]
                end = start + len(values[number])
        changed[row] = wording.rows[row][1].replace(own, (new + text[end:]).strip())
    return changed


def _written_values(wording: Wording, row: int, sentence: ApprovedSentence) -> list[str]:
    reading = wording.readings[row]
    own = next(s for s in reading.sentences if template_of(s.pieces) == sentence.pieces)
    return [reading.row.text[slice(*filling.place)] for filling in own.fillings]


def _starts(text: str, value: str) -> list[int]:
    return [start for start in range(len(text)) if text.startswith(value, start)]
