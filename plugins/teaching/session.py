"""One run of teaching: what was answered, what to ask next, and what the student would say."""

import functools
import heapq
import itertools
import re
import unicodedata
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from il_nlg.core import InputError, PluginError, Question, Row, Teaching
from il_nlg.plugins.nlg import AnyMR, format_mr, parse_mr, parts_of
from il_nlg.plugins.nlg.approved import Review, Wording, review
from il_nlg.plugins.teaching.answers import Answer, AnswersTable, Status
from il_nlg.plugins.teaching.approved_rows import ApprovedRows, listed, overruled
from il_nlg.plugins.teaching.budget import start_budget
from il_nlg.plugins.teaching.facts import fact_lines, plain_name
from il_nlg.plugins.teaching.planning import Planned, Planner, Standing
from il_nlg.plugins.teaching.student import Answered, Recipe, Student, said_by
from il_nlg.plugins.teaching.traffic import Traffic

MAX_TEXT_LENGTH = 10_000
ROWS_PER_QUESTION_AHEAD, MAX_AHEAD = 8, 10
"""Choosing is slow, and the more rows there are, the less one answer changes the choice."""
DRAFTS_AHEAD = 500
"""Answers that are not approved change no choice, so their questions are chosen in bulk."""
_NO_TEXT = re.compile("[\0-\x08\x0b-\x1f\x7f\ud800-\udfff]")


class Vouched(NamedTuple):
    """What people have approved so far."""

    by_mr: ApprovedRows
    rows: list[Row]
    wording: Wording
    """It refers to `rows` by index."""


class Session(Teaching):
    """The `Teaching` that `teach` gives its teacher. Use it from one thread at a time."""

    def __init__(
        self,
        recipe: Recipe,
        traffic: Traffic,
        approved: ApprovedRows,
        answers: Path,
        approves: bool,
    ) -> None:
        self.answers_path, self.traffic, self.student = answers, traffic, Student(recipe)
        self.table = AnswersTable(answers)
        self.passes = AnswersTable(answers.with_suffix(".passed.csv"))
        """Kept apart, so that the table of answers is a corpus as it stands."""
        self.left: int | None = None
        """How many more questions may be asked. None without a budget, or before the first."""
        self._recipe, self._given, self._approves = recipe, approved, approves
        self._open: dict[AnyMR, None] = {}
        self.planned: list[Planned] = []
        self._vouched: tuple[int, Vouched] | None = None
        self._last_review = functools.lru_cache(1)(review)
        self._taught_version = -1
        self.planner = Planner(traffic, {row.input for row in self.table.rows(Status.DRAFT)})

    def vouched(self) -> Vouched:
        version = self.table.version()
        if not self._vouched or self._vouched[0] != version:
            own: ApprovedRows = {row.input: [] for row in self.table.rows(Status.WITHDRAWN)}
            own |= {row.input: [row] for row in self.table.rows(Status.APPROVED)}
            rows = listed(by_mr := overruled(self._given, own))
            earlier = self._vouched[1] if self._vouched else None
            wording = earlier.wording if earlier and earlier.rows == rows else wording_of(rows)
            self._vouched = version, Vouched(by_mr, rows, wording)
        return self._vouched[1]

    def answered(self) -> Answered:
        approved = self.vouched().by_mr
        drafts = self.table.rows(Status.DRAFT)
        return Answered(approved, [row for row in drafts if row.input not in approved])

    def settled(self) -> int:
        """How many questions all runs have had answered by this kind of teacher, or passed."""
        status = Status.APPROVED if self._approves else Status.DRAFT
        return len(self.table.rows(status)) + len(self.passes.answers())

    def questions(self, count: int = 1) -> list[Question]:
        if self.budget is not None and self.left is None:
            # Not at the start: the answers that a sheet brings back were an earlier run's.
            self.left = start_budget(self.answers_path, self.budget, self.settled())
        count = count if self.left is None else min(count, self.left)
        if len(useful := self._still_useful(count)) < count:
            self.planned = self._plan(count)
            useful = self._still_useful(count)
        self._open |= dict.fromkeys(one.mr for one in useful)
        if self.left is not None:
            self.left -= len(useful)
        return [self.question(*one) for one in useful]

    def _still_useful(self, count: int) -> list[Planned]:
        """Since the plan was made, its inputs may have been asked, or approved by other answers."""
        # Wording that is a few answers old will do, and reading them all again takes time.
        wording = (self._vouched[1] if self._vouched else self.vouched()).wording
        answers = self.table.answers()

        def is_useful(planned: Planned) -> bool:
            mr, answer = planned.mr, answers.get(planned.mr)
            if mr in self._open or mr in self.passes.answers():
                return False
            if answer and answer.text and (answer.status is Status.APPROVED or not self._approves):
                return False
            return not planned.serves or wording.say(mr) is None

        return list(itertools.islice(filter(is_useful, self.planned), count))

    def standing(self) -> Standing:
        """A snapshot, which later answers leave as it is."""
        vouched = self.vouched()
        answered = {row.input for row in vouched.rows}
        return Standing(vouched.wording, answered, list(self._open), list(self.passes.answers()))

    def _plan(self, count: int) -> list[Planned]:
        standing = self.standing()
        if self._approves:
            ahead = min(len(standing.answered) // ROWS_PER_QUESTION_AHEAD, MAX_AHEAD)
            return self.planner.by_coverage(standing, max(count, ahead))
        people = (row.input for row in self._recipe.corpus.splits["train"])
        drafted = (row.input for row in self.table.rows(Status.DRAFT))
        standing = standing._replace(
            answered={*self.vouched().by_mr, *people}, pending=[*self._open, *drafted]
        )
        return self.planner.for_drafts(standing, max(count, DRAFTS_AHEAD))

    def question(self, mr: AnyMR, serves: int = 1) -> Question:
        line = self.traffic.line(mr)
        return Question(self.traffic.given.get(mr, line), line, fact_lines(mr), serves)

    def take_back(self, mr: str) -> None:
        """Treat a question as never asked, and give it back to the budget."""
        self._open.pop(parse_mr(mr), None)
        if self.left is not None:
            self.left += 1

    def review(self, mr: str, text: str) -> Review:
        """The page asks about one text several times, so the last review is kept."""
        return self._last_review(self.vouched().wording, parse_mr(mr), text)

    def warnings(self, mr: str, text: str) -> list[str]:
        parsed, rows, found = parse_mr(mr), self.vouched().rows, self.review(mr, text)
        lacking = [f"“{value}” ({plain_name(attribute)})" for attribute, value in found.missing]
        # An answer that is being changed on purpose is no clash.
        clashes = [one.message for one in found.clashes if rows[one.row].input != parsed]
        warnings = [f"The text lacks {', '.join(lacking)}."] if lacking else []
        return warnings + [f"This clashes: {message}" for message in clashes]

    def record(self, mr: str, text: str | None) -> None:
        parsed, text = parse_mr(mr), tidied(text)
        earlier = self.table.answers().get(parsed)
        if not text:
            self.passes.put({parsed: Answer(mr, "")})
        elif self._approves:
            self.table.put({parsed: Answer(earlier.mr if earlier else mr, text)})
        elif not (earlier and earlier.text and earlier.status is not Status.DRAFT):
            self.table.put({parsed: Answer(mr, text, Status.DRAFT)})
        if text:
            self.passes.put({parsed: None})
        self._open.pop(parsed, None)

    def retrain(self) -> None:
        """Let the student catch up with the answers. Returns at once."""
        if self._taught_version != self.table.version():
            self._taught_version = self.table.version()
            self.student.retrain(self.answered())

    def propose(self, mrs: list[str], *, wait: bool = True) -> list[str]:
        """A model's answer, else approved wording that nearly fits, else the student's text."""
        parsed = list(map(parse_mr, mrs))
        texts = [self._known_text(mr) for mr in parsed]
        unknown = [mr for mr, text in zip(parsed, texts, strict=True) if not text]
        if unknown and wait:
            self.retrain()
            self.student.wait()
        said = iter(said_by(self.student.model, unknown))
        return [text or next(said) for text in texts]

    def _known_text(self, mr: AnyMR) -> str:
        answer = self.table.answers().get(mr)
        if answer and answer.text and answer.status is not Status.WITHDRAWN:
            return answer.text
        draft = self.vouched().wording.draft(mr)
        return draft.text if draft else ""

    def examples(self, mr: str, count: int) -> list[tuple[str, str]]:
        wanted = _traits(parse_mr(mr))

        def likeness(row: Row) -> float:
            own = _traits(row.input)
            return len(own & wanted) / len(own | wanted)

        rows = {row.input: row for row in self._recipe.people_rows(self.vouched().by_mr)}
        nearest = heapq.nlargest(count, rows.values(), likeness)
        return [(format_mr(row.input), row.reference) for row in nearest]


def wording_of(rows: Sequence[Row]) -> Wording:
    return Wording.of([(row.input, row.reference) for row in rows])


def tidied(text: Any) -> str:
    """As the table will give it back; empty for a pass. Raises InputError if it can't be kept."""
    if not isinstance(text, str | None):
        raise PluginError(f"a teacher must answer with a text or None, not {type(text).__name__}")
    text = re.sub(r"\r\n?", "\n", text or "").replace("\ufeff", "").strip()
    if len(text) > MAX_TEXT_LENGTH:
        raise InputError(f"the answer is longer than the limit of {MAX_TEXT_LENGTH:,} characters")
    if odd := _NO_TEXT.search(text):
        raise InputError(f"the answer has {odd[0]!a}, which is not a character of text")
    return unicodedata.normalize("NFC", text)


@functools.lru_cache(2**16)
def _traits(mr: AnyMR) -> frozenset[Hashable]:
    """What makes two MRs alike: acts, attributes, and which of those are a yes or a no."""
    traits: set[Hashable] = set()
    for act, items in parts_of(mr):
        traits.add(act)
        for item in items:
            traits |= {("attribute", item.attribute), (act, item.attribute, item.special)}
    return frozenset(traits)
