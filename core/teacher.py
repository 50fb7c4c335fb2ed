"""A teacher answers whole inputs with texts. It may be slow, and is asked once about each."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from il_nlg.core.errors import PluginError


class Question(NamedTuple):
    input: Any
    """As the user's file has it: a string, or a dict for a JSON line or a row of attributes."""
    mr: str
    """The input as one line, which is how the answers table has it."""
    facts: str = ""
    """The input in plain form, with a line for each act."""
    serves: int = 1
    """How many of the user's inputs the answer should help."""


class Teaching(ABC):
    """One run of `il-nlg teach`, as its teacher sees it."""

    answers_path: Path
    """The answers table. A teacher keeps any file of its own beside it."""
    budget: int | None = None
    """How many questions the user allows this run, if there is a limit."""

    @abstractmethod
    def questions(self, count: int = 1) -> list[Question]:
        """Up to `count` questions that were never asked; none once the budget is spent."""

    @abstractmethod
    def record(self, mr: str, text: str | None) -> None:
        """Put an answer on disk; None passes. The question may be from an earlier run.

        A new text for an MR replaces the earlier one. Raises InputError for a malformed MR.
        """

    def warnings(self, mr: str, text: str) -> list[str]:
        """What to tell a person before recording this answer: a missing value, or a clash."""
        return []

    @abstractmethod
    def propose(self, mrs: list[str]) -> list[str]:
        """What the student says for each MR; empty where it can say nothing yet."""

    @abstractmethod
    def examples(self, mr: str, count: int) -> list[tuple[str, str]]:
        """The MRs and texts of the people's rows that are most like this MR, nearest first."""


class Teacher:
    """Define `answer`. A teacher that answers in batches, or later, overrides `teach` instead."""

    approves: ClassVar[bool] = False
    """Whether its answers are approved wording. If not, they must pass the checker."""

    @classmethod
    def accepts(cls, source: str) -> bool:
        """Whether `--teacher SOURCE` means this teacher, which then gets the option `source`."""
        return False

    def answer(self, question: Question) -> str | None:
        """The text for the input, or None to pass."""
        raise PluginError(f"the teacher {type(self).__name__} must define answer or teach")

    def teach(self, teaching: Teaching) -> None:
        """Answer until done. The model is trained and written afterwards."""
        while questions := teaching.questions():
            teaching.record(questions[0].mr, self.answer(questions[0]))
