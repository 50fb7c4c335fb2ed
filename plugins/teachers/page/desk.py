"""What the page shows, and what its buttons do. Each public method gives the JSON of a reply."""

import threading
from collections.abc import Mapping
from typing import Any, NamedTuple

from il_nlg.core import InputError, Question
from il_nlg.plugins.nlg import AnyMR, format_mr, parse_mr
from il_nlg.plugins.nlg.approved import (
    ApprovedSentence,
    Review,
    Wording,
    rewritten,
    sentences_of,
)
from il_nlg.plugins.teaching.answers import Answer, Status
from il_nlg.plugins.teaching.facts import fact_groups, fact_lines
from il_nlg.plugins.teaching.session import Session, tidied

RECENT, MAX_LISTED, PLANNED_AHEAD = 10, 200, 10

Reply = dict[str, Any]


class Undo(NamedTuple):
    """How things stood before a change."""

    answers: Mapping[AnyMR, Answer | None]
    passes: Mapping[AnyMR, Answer | None]
    question: Question | None
    """The question that the change settled, if it was a new one."""


class Desk:
    def __init__(self, session: Session) -> None:
        self.name, self._session = session.answers_path.name, session
        self._question: Question | None = None
        self._undos: list[Undo] = []
        self._recent = [row.input for row in session.table.rows(Status.APPROVED)]
        self._shares = {0: session.planner.chooser.coverage(session.vouched().wording)}
        """The share approved, by the number of changes that could be undone at the time."""
        self.turn = threading.Lock()
        """Hold it to call any method but `progress` and `serves`."""
        self.state()

    def state(self) -> Reply:
        session = self._session
        session.vouched()  # So that no question is taken which the last answer has approved.
        self._question = self._question or next(iter(session.questions()), None)
        session.retrain()
        return {
            "question": self._question and self._shown(self._question),
            "recent": self._recent_answers(),
            "curve": sorted(self._shares.items()),
            "answers": len(session.table.rows(Status.APPROVED)),
            "left": None if session.left is None else session.left + bool(self._question),
            "learning": session.student.is_learning,
            "can_undo": bool(self._undos),
        }

    def progress(self) -> Reply:
        """Measures the share approved, and chooses the next questions while this one is read."""
        session = self._session
        with self.turn:
            standing, changes = session.standing(), list(self._undos)
        wording = Wording.of(standing.wording.rows)  # One of this thread's own.
        planned = session.planner.by_coverage(standing._replace(wording=wording), PLANNED_AHEAD)
        share = session.planner.chooser.coverage(wording)
        with self.turn:
            if changes == self._undos[: len(changes)]:
                session.planned, self._shares[len(changes)] = planned, share
            return {"curve": sorted(self._shares.items())}

    def serves(self, mr: str, text: str) -> Reply:
        """By template, about how many inputs would need each sentence, given this answer too."""
        with self.turn:
            rows = self._session.vouched().wording.rows
        return self._session.planner.chooser.serves(Wording.of([*rows, (parse_mr(mr), text)]))

    def _recent_answers(self) -> list[Reply]:
        answers, passes = self._session.table.answers(), self._session.passes.answers()
        recent: list[Reply] = []
        for mr in dict.fromkeys(reversed(self._recent)):
            if mr in answers and answers[mr].status is Status.APPROVED:
                recent.append({"mr": answers[mr].mr, "text": answers[mr].text})
            elif mr in passes:
                recent.append({"mr": passes[mr].mr, "text": None, "facts": fact_lines(mr)})
        return recent[:RECENT]

    def _shown(self, question: Question) -> Reply:
        mr = parse_mr(question.mr)
        (text,) = self._session.propose([question.mr], wait=False)
        earlier = self._session.table.answers().get(mr)
        return {
            "mr": question.mr,
            "facts": [group._asdict() for group in fact_groups(mr)],
            "text": text,
            "serves": question.serves,
            "drafted": bool(earlier and earlier.status is Status.DRAFT),
        }

    def check(self, mr: str, text: str) -> Reply:
        """A text's sentences and warnings, while it is being typed."""
        if not (text := tidied(text)):
            return {"sentences": [], "warnings": [], "note": ""}
        wording, parsed = self._session.vouched().wording, parse_mr(mr)
        found = self._session.review(mr, text)
        sentences = [
            {"text": one.text, "is_new": one.is_new, "template": one.template}
            for one in found.sentences
        ]
        warnings = self._session.warnings(mr, text)
        return {"sentences": sentences, "warnings": warnings, "note": _note(wording, parsed, found)}

    def answer(self, mr: str, text: str, anyway: bool = False) -> Reply:
        """Gives only the warnings, and saves nothing, if there are any and not `anyway`."""
        if not (text := tidied(text)):
            raise InputError("Write the text first, or skip this question.")
        self._asked(mr)
        if not anyway and (warnings := self._session.warnings(mr, text)):
            return {"warnings": warnings}
        return self._settle(mr, text)

    def skip(self, mr: str) -> Reply:
        if not (self._question and self._question.mr == mr):
            raise InputError("That question is no longer open. Reload the page.")
        return self._settle(mr, None)

    def reopen(self, mr: str) -> Reply:
        return self._shown(self._session.question(self._asked(mr)))

    def _asked(self, mr: str) -> AnyMR:
        parsed = parse_mr(mr)
        if parsed not in self._recent and not (self._question and self._question.mr == mr):
            raise InputError("That question is no longer open. Reload the page.")
        return parsed

    def _settle(self, mr: str, text: str | None) -> Reply:
        session, parsed = self._session, parse_mr(mr)
        question = self._question if self._question and self._question.mr == mr else None
        answer, passed = session.table.answers().get(parsed), session.passes.answers().get(parsed)
        session.record(mr, text)
        self._undos.append(Undo({parsed: answer}, {parsed: passed}, question))
        self._recent.append(parsed)
        if question:
            self._question = None
        return self.state()

    def undo(self) -> Reply:
        if not self._undos:
            raise InputError("There is nothing to undo.")
        answers, passes, question = self._undos[-1]
        self._session.table.put(answers)
        self._session.passes.put(passes)
        self._undos.pop()
        self._shares.pop(len(self._undos) + 1, None)
        if question:
            if self._question:
                self._session.take_back(self._question.mr)
            self._question = question
        return self.state()

    def wording(self, search: str = "") -> Reply:
        """The approved sentences that have all these words, the latest first."""
        words, found = search.casefold().split(), []
        for sentence in reversed(sentences_of(self._session.vouched().wording)):
            texts = " ".join([sentence.template, *(text for _, text in sentence.uses)]).casefold()
            if all(word in texts for word in words):
                found.append({"key": sentence.pieces, "example": sentence.uses[0][1]})
        return {"sentences": found[:MAX_LISTED], "count": len(found)}

    def edit(self, key: list[str], text: str, anyway: bool = False) -> Reply:
        """Rewords a sentence in every answer that has it. `text` has its example's values."""
        if not (text := tidied(text)):
            raise InputError("Write the sentence first, or withdraw it.")
        wording, sentence = self._session.vouched().wording, self._sentence(key)
        texts, first = rewritten(wording, sentence, text), sentence.uses[0][0]
        mr = format_mr(wording.rows[first][0])
        if not anyway and (warnings := self._session.warnings(mr, texts[first])):
            return {"warnings": warnings}
        return self._overrule(texts, Status.APPROVED)

    def withdraw(self, key: list[str], anyway: bool = False) -> Reply:
        """Withdraws the answers that have the sentence, as it was vouched for within them."""
        wording = self._session.vouched().wording
        rows = {row for row, _ in self._sentence(key).uses}
        lost = [one for one in sentences_of(wording) if all(row in rows for row, _ in one.uses)]
        if (len(rows) > 1 or len(lost) > 1) and not anyway:
            cost = f"This withdraws every answer that has the sentence ({len(rows):,})."
            if len(lost) > 1:
                cost += f" Other sentences that only they have go too ({len(lost) - 1:,})."
            return {"warnings": [f"{cost} To keep them, edit the sentence instead."]}
        return self._overrule({row: wording.rows[row][1] for row in rows}, Status.WITHDRAWN)

    def _sentence(self, key: list[str]) -> ApprovedSentence:
        for sentence in sentences_of(self._session.vouched().wording):
            if list(sentence.pieces) == key:
                return sentence
        raise InputError("That sentence has changed meanwhile. Search for it again.")

    def _overrule(self, texts: Mapping[int, str], status: Status) -> Reply:
        """A row of another table is overruled by an answer: that table is never written to."""
        session, rows = self._session, self._session.vouched().rows
        earlier = {rows[row].input: session.table.answers().get(rows[row].input) for row in texts}
        changed = {}
        for row, text in texts.items():
            answer = earlier[mr := rows[row].input]
            changed[mr] = Answer(answer.mr if answer else session.traffic.line(mr), text, status)
        session.table.put(changed)
        self._undos.append(Undo(earlier, {}, None))
        return self.state()


def _note(wording: Wording, mr: AnyMR, found: Review) -> str:
    if not found.sentences:
        return "It is unclear which value stands where, so this text will serve only this input."
    if not any(one.is_new for one in found.sentences) and wording.say(mr) is None:
        return "No sentence is new, but none was approved with just these facts."
    return ""
