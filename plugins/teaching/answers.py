"""The table of answers, which is what teaching remembers."""

import enum
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from il_nlg.core import InputError, Row
from il_nlg.plugins.formats.tables import Record
from il_nlg.plugins.formats.text_files import blaming
from il_nlg.plugins.mr_files.columns import mr_text
from il_nlg.plugins.nlg import AnyMR, meaning_of, parse_mr
from il_nlg.plugins.teaching.table_files import open_table, pair_columns

STATUS_COLUMN = "approved"


class Status(enum.StrEnum):
    """A row's cell under `approved`. In a table without that column, every row is approved."""

    APPROVED = "yes"
    DRAFT = "no"
    """Trained on if it passes the checker."""
    WITHDRAWN = "withdrawn"
    """Not used at all, and neither is an earlier table's row for the same MR."""


_STATUS_OF = {status.value: status for status in Status}
_STATUS_OF |= {"true": Status.APPROVED, "false": Status.DRAFT, "": Status.DRAFT}


def status_of(record: Record) -> Status:
    if STATUS_COLUMN not in record.cells:
        return Status.APPROVED
    if (cell := record.text(STATUS_COLUMN).lower()) not in _STATUS_OF:
        raise InputError(
            f"{record.place}: {STATUS_COLUMN} must be yes, no or withdrawn, not {cell[:40]!r}"
        )
    return _STATUS_OF[cell]


class Answer(NamedTuple):
    mr: str
    text: str
    status: Status = Status.APPROVED


class AnswersTable:
    """Follows the file: a row that a user saves into it meanwhile is neither missed nor lost."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._changes = 0
        self._stamp: tuple[int, ...] | None = None
        self._read()

    def answers(self) -> Mapping[AnyMR, Answer]:
        """The last row for each MR, oldest first."""
        if self._stamp != self._current_stamp():
            self._read()
        return self._answers

    def version(self) -> int:
        """Goes up with every change, whoever made it."""
        self.answers()
        return self._changes

    def rows(self, status: Status) -> list[Row]:
        """The answers that have a text and this status, as rows of a corpus."""
        return [
            Row(mr, answer.text, f"{self.path}:{self._lines[mr]}", group=meaning_of(mr))
            for mr, answer in self.answers().items()
            if answer.text and answer.status is status
        ]

    def put(self, answers: Mapping[AnyMR, Answer | None]) -> None:
        """Add or replace the rows for these MRs, or remove them. They are on disk on return."""
        wanted = {mr: one for mr, one in answers.items() if one != self.answers().get(mr)}
        if any(one and one.status is not Status.APPROVED for one in wanted.values()):
            self._add_status_column()
        changed = {
            self._lines[mr]: one and self._cells(one)
            for mr, one in wanted.items()
            if mr in self._lines
        }
        added = {mr: one for mr, one in wanted.items() if one and mr not in self._lines}
        if changed:
            self._stamp = None  # If writing fails, the file is read anew.
            self._file.change(changed)
            self._read()
        for mr, answer in added.items():
            self._stamp = None
            self._lines[mr], self._answers[mr] = self._file.append(self._cells(answer)), answer
            self._stamp = self._current_stamp()
            self._changes += 1

    def _add_status_column(self) -> None:
        if STATUS_COLUMN not in self._file.names:
            self._stamp = None
            self._file.add_column(STATUS_COLUMN, Status.APPROVED)
            self._read()

    def _read(self) -> None:
        stamp, file = self._current_stamp(), open_table(self.path)
        mr_column, text_column = pair_columns(file.names)
        answers, lines = dict[AnyMR, Answer](), dict[AnyMR, int]()
        for record in file.records():
            text, status = record.text(text_column), status_of(record)
            with blaming(record.place):
                mr = parse_mr(line := mr_text(record.cells[mr_column], mr_column))
            answers.pop(mr, None)
            answers[mr], lines[mr] = Answer(line, text, status), record.line
        self._file, self._answers, self._lines = file, answers, lines
        self._stamp = stamp
        self._changes += 1

    def _current_stamp(self) -> tuple[int, ...]:
        if not self.path.exists():
            return ()
        status = self.path.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns

    def _cells(self, answer: Answer) -> dict[str, str]:
        mr_column, text_column = pair_columns(self._file.names)
        return {mr_column: answer.mr, text_column: answer.text, STATUS_COLUMN: answer.status.value}
