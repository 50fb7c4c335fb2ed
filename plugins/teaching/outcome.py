"""What a run of teaching came to."""

from pathlib import Path
from typing import NamedTuple

from il_nlg.core import Model, Row, stable_hash, write_atomically
from il_nlg.plugins.formats.tables import write_csv
from il_nlg.plugins.teaching.answers import Status
from il_nlg.plugins.teaching.session import Session, wording_of
from il_nlg.plugins.teaching.student import said_by
from il_nlg.plugins.teaching.traffic import Traffic

MAX_COMPARED = 500


class Change(NamedTuple):
    mr: str
    before: str
    """Empty if the earlier model refused the MR."""
    after: str


class Outcome(NamedTuple):
    model: Model | None
    """None if there is no row to train on yet."""
    settled: int
    """How many questions this run had answered or passed."""
    rejected: list[Row]
    """A model's answers that the checker kept out of training."""
    held_out: int
    """How many inputs the share approved is measured on."""
    approved: int
    """How many of those are approved."""
    compared: int
    """How many distinct inputs were also given to the model that was replaced, if any was."""
    changes: list[Change]


def approved_held_out(session: Session) -> int:
    """Answers about the held-out inputs themselves are left out, or the count would flatter."""
    own = {row.input for row in session.table.rows(Status.APPROVED)}
    asked = own & session.traffic.only_held_out
    wording = wording_of([row for row in session.vouched().rows if row.input not in asked])
    return sum(wording.say(mr) is not None for mr in session.traffic.held_out)


def compare(traffic: Traffic, earlier: Model, model: Model) -> tuple[int, list[Change]]:
    """On a sample of the distinct inputs, which is the same from run to run."""
    mrs = sorted(traffic.given, key=stable_hash)[:MAX_COMPARED]
    texts = zip(mrs, said_by(earlier, mrs), said_by(model, mrs), strict=True)
    return len(mrs), [Change(traffic.line(mr), old, new) for mr, old, new in texts if old != new]


def changes_path(answers: Path) -> Path:
    return answers.with_suffix(".changes.csv")


def write_changes(answers: Path, changes: list[Change]) -> None:
    write_atomically(changes_path(answers), write_csv([Change._fields, *changes], bom=True))
