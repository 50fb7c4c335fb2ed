"""A run of `teach` with fixed questions, for trying a teacher without training."""

from il_nlg.core import Question, Teaching
from il_nlg.plugins.nlg import parse_mr


class Scripted(Teaching):
    def __init__(self, folder, proposals, budget=None, examples=()):
        self.answers_path, self.budget = folder / "answers.csv", budget
        self.proposals, self.nearest = proposals, list(examples)
        self.open, self.answers = list(proposals), {}

    def questions(self, count=1):
        asked = [mr for mr in self.open if mr not in self.answers][:count]
        self.open = [mr for mr in self.open if mr not in asked]
        return [Question(mr, mr, facts=f"facts of {mr}") for mr in asked]

    def record(self, mr, text):
        parse_mr(mr)
        self.answers[mr] = text

    def propose(self, mrs):
        return [self.proposals[mr] for mr in mrs]

    def examples(self, mr, count):
        return self.nearest[:count]
