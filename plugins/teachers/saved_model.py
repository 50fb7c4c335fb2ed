"""A saved model as the teacher, which distils it into a faster one."""

import os
from pathlib import Path

import attrs

from il_nlg.core import InputError, Teacher, Teaching, load, option, warn
from il_nlg.plugins.nlg import UNWORDED, MrSystem

QUESTIONS_AT_ONCE = 64


@attrs.frozen
class ModelTeacher(Teacher):
    """A model file, usually a slow and good one."""

    source: str = option("", "The model file")

    @classmethod
    def accepts(cls, source: str) -> bool:
        """A model file starts with eight bytes of length, and then JSON."""
        if not os.path.isfile(source):
            return False
        with Path(source).open("rb") as file:
            return file.read(10)[7:] == b'\0{"'

    def teach(self, teaching: Teaching) -> None:
        """An input that the model can't say stays open, so that a person can be asked."""
        if not self.source:
            raise InputError("give the model file itself, as in --teacher large.model")
        model = load(self.source)
        if not isinstance(model.system, MrSystem):
            raise InputError(f"{self.source}: this model does not put MRs into words")
        refusals = []
        while questions := teaching.questions(QUESTIONS_AT_ONCE):
            mrs = [question.mr for question in questions]
            for mr, said in zip(mrs, model.say(mrs), strict=True):
                # Items that are listed after a text would pass the checker, and be imitated.
                listings = (doubt for doubt in said.doubts if doubt.startswith(UNWORDED))
                if cause := said.error or next(listings, ""):
                    refusals.append(f"{mr}: {cause}")
                else:
                    teaching.record(mr, said.text)
        if refusals:
            warn(f"the teacher can't say {len(refusals):,} of the inputs, such as {refusals[0]}")
