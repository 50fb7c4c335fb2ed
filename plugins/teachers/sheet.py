"""Questions as a table, for a person to fill in between two runs."""

import itertools
import sys
import unicodedata
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

import attrs

from il_nlg.core import (
    InputError,
    Question,
    Teacher,
    Teaching,
    check_writable,
    option,
    warn,
    write_atomically,
)
from il_nlg.plugins.formats.malformed import Malformed
from il_nlg.plugins.formats.tables import Record, read_table, write_csv
from il_nlg.plugins.formats.workbooks import write_workbook
from il_nlg.plugins.mr_files.columns import checked_cell

SEPARATORS = {".csv": ",", ".tsv": "\t"}
SUFFIXES = (".xlsx", *SEPARATORS)
FACTS, SERVES, PROPOSED = "facts", "inputs served", "proposed"
MARK, TEXT, MR, CODE = "ok or skip", "text", "mr", "code"
COLUMN_WIDTHS = {FACTS: 45, SERVES: 8, PROPOSED: 55, MARK: 8, TEXT: 55, MR: 30, CODE: 17}
OK_MARKS, SKIP = ("ok", "x", "y", "yes", "true", "1", "✓"), "skip"


@attrs.frozen
class SheetTeacher(Teacher):
    """A table of questions to fill in. The next run reads it back, and writes a new one."""

    approves: ClassVar[bool] = True

    source: str = option("", "Its .xlsx, .csv or .tsv file; by default, beside the answers")
    rows: int = option(50, "How many questions a sheet has, if there is no --budget", minimum=1)
    encoding: str = option("utf-8", "The encoding that a CSV file was saved in, such as cp1252")
    sheet: str = option("", "The sheet to read, in a workbook that has gained others")

    @classmethod
    def accepts(cls, source: str) -> bool:
        return source.lower().endswith(SUFFIXES)

    def teach(self, teaching: Teaching) -> None:
        answers = teaching.answers_path
        path = Path(self.source or answers.with_name(f"{answers.stem}-questions.xlsx"))
        if not self.accepts(path.name):
            raise InputError(f"{path}: the name of a sheet ends in {' or '.join(SUFFIXES)}")
        if check_writable(path) == answers.resolve():
            raise InputError(f"{path}: the questions and the answers need a file each")
        if path.exists():
            if not (count := self._read_back(path, teaching)):
                _say(
                    f"{path} has no answers yet. Fill it in, or delete it for new questions. "
                    "If it was saved under another name, give that file as --teacher."
                )
                return
            _say(f"Read {count:,} answers from {path}, which is kept as {_set_aside(path)}.")
        if questions := teaching.questions(teaching.budget or self.rows):
            _write(path, questions, teaching.propose([question.mr for question in questions]))
            _say(
                f"Wrote {len(questions):,} questions to {path}. In each row, write the text or "
                "mark the proposal ok. Then run this command again."
            )

    def _read_back(self, path: Path, teaching: Teaching) -> int:
        """Records the sound answers, and then reports all the other rows together."""
        malformed = Malformed(advice="mend the sheet, and run this command again")
        records = read_table(
            path,
            lambda names: {MR, TEXT} <= set(names) and not {PROPOSED, FACTS}.isdisjoint(names),
            expected=f"the columns {MR}, {TEXT} and {PROPOSED}, so it is no sheet of questions",
            encoding=self.encoding,
            sheet=self.sheet,
            options="--set teacher.",
            malformed=malformed,
        )
        answers: dict[str, str | None] = {}
        for record in records:
            with malformed.row(record.place):
                if (answer := _answer_in(record)) == "":
                    continue
                if answers.setdefault(mr := record.text(MR), answer) != answer:
                    raise InputError("an earlier row has another answer for this MR")
                for warning in teaching.warnings(mr, answer) if answer else ():
                    warn(f"{record.place}: {warning}")
                teaching.record(mr, answer)
        malformed.report()
        return len(answers)


def _answer_in(record: Record) -> str | None:
    """The text; None for a row to skip; and nothing for a row that was left open."""
    text, mark = checked_cell(record.text(TEXT), TEXT), record.text(MARK).lower()
    if mark not in ("", SKIP, *OK_MARKS):
        raise InputError(f"{mark[:40]!r} is neither ok nor skip; a new text goes under {TEXT!r}")
    if text and mark == SKIP:
        raise InputError("the row has a text, but is marked skip; clear one of them")
    # A row that was added has no code, and nothing to compare with.
    mr_code, _, proposal_code = record.text(CODE).partition("-")
    if mr_code and (text or mark) and mr_code != _code(record.text(MR)):
        raise InputError(
            "the MR has changed, perhaps in saving; restore it, or clear the code if that is meant"
        )
    if text or mark == SKIP:
        return text or None
    proposed = record.text(PROPOSED)
    is_edited = PROPOSED in record.cells and proposal_code not in ("", _code(proposed))
    if is_edited and proposed and not mark:
        raise InputError(f"the proposal has changed; mark it ok, or move it under {TEXT!r}")
    if mark and not proposed:
        raise InputError(f"there is no proposal to mark ok; write a text under {TEXT!r}")
    return checked_cell(proposed, PROPOSED) if mark else ""


def _code(cell: str) -> str:
    """A checksum that ignores what saving changes. Its letter keeps it from being a number."""
    tidied = unicodedata.normalize("NFC", " ".join(cell.split()))
    return f"q{zlib.crc32(tidied.encode()) % 2**24:06x}"


def _write(path: Path, questions: Sequence[Question], proposals: Sequence[str]) -> None:
    rows = [list(COLUMN_WIDTHS)]
    for question, proposed in zip(questions, proposals, strict=True):
        code = f"{_code(question.mr)}-{_code(proposed)}"
        rows.append([question.facts, str(question.serves), proposed, "", "", question.mr, code])
    if (suffix := path.suffix.lower()) == ".xlsx":
        write_atomically(path, write_workbook(rows, list(COLUMN_WIDTHS.values())))
    else:
        write_atomically(path, write_csv(rows, bom=True, separator=SEPARATORS[suffix]))


def _set_aside(path: Path) -> Path:
    """A sheet that was read may hold a person's notes, so it is renamed and never replaced."""
    names = (path.with_stem(f"{path.stem}-read-{number}") for number in itertools.count(1))
    return path.rename(next(name for name in names if not name.exists()))


def _say(message: str) -> None:
    print(message, file=sys.stderr)
