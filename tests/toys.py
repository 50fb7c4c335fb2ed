"""Small plugins written as a third party would, and a fixture that registers them for one test."""

from types import SimpleNamespace

import pytest

from il_nlg.core import (
    Corpus,
    Row,
    configure,
    get_registry,
    hookimpl,
    prepare,
    run_epochs,
)
from il_nlg.plugins.kit import PlainExpert, PlainLearner, PlainMetric, PlainTask, plain_loss


class Sequence(PlainTask):
    """Say one letter for each letter of the input. A state is the input and what was said."""

    parts = {"expert": "copy", "loss": "mistakes"}
    metrics = ("exact",)

    def all_actions(self, rows):
        return sorted({letter for row in rows for letter in row.reference})

    def first_state(self, input):
        return input, ""

    def next_state(self, state, action):
        return state[0], state[1] + action

    def is_final(self, state):
        return len(state[1]) == len(state[0])

    def output(self, state):
        return state[1]

    def state_features(self, state):
        input, said = state
        return [f"{input[len(said)]} after {said[-1:]}"]


class Copy(PlainExpert):
    """Says the reference's next letter."""

    def act(self, task, state, reference):
        return reference[len(state[1])]


@plain_loss
def mistakes(output, reference):
    """The number of wrong letters."""
    return sum(said != wanted for said, wanted in zip(output, reference, strict=True))


class Exact(PlainMetric):
    """The share of outputs that equal their reference."""

    def measure(self, output, row):
        return output == row.reference


class Table(PlainLearner):
    """Sums each feature's costs. Cloning's 0/1 costs are dropped once real ones arrive."""

    def train(self, examples, model):
        rolled_out = examples[0].rolled_out
        table = model["table"] if model and model["rolled_out"] == rolled_out else {}
        for example in examples:
            for feature in example.features:
                for action, cost in zip(example.actions, example.costs, strict=True):
                    table[feature, action] = table.get((feature, action), 0) + cost
        return {"table": table, "rolled_out": rolled_out}

    def score(self, model, example):
        return [
            -sum(model["table"].get((feature, action), 0) for feature in example.features)
            for action in example.actions
        ]


def parity(word):
    """Whether the letters so far hold an odd number of `b`: each answer needs the one before."""
    return "".join(str(word[: end + 1].count("b") % 2) for end in range(len(word)))


WORDS = [f"{number:b}".replace("0", "a").replace("1", "b")[1:] for number in range(2, 64)]
PARITY = Corpus(
    "parity",
    "sequence",
    {
        "train": [Row(word, parity(word)) for word in WORDS[:40]],
        "valid": [Row(word, parity(word)) for word in WORDS[40:50]],
        "test": [Row(word, parity(word)) for word in WORDS[50:]],
    },
)


@pytest.fixture
def plug():
    """`plug(kind, name, component)` registers it until the test ends. The toys are registered."""

    def add(kind, name, component):
        hook = hookimpl(lambda registry: registry.add(kind, name, component))
        get_registry()._load("toys", lambda: _Plugin(register_components=hook))

    get_registry.cache_clear()
    add("system", "sequence", Sequence)
    add("expert", "copy", Copy)
    add("loss", "mistakes", mistakes)
    add("metric", "exact", Exact)
    add("learner", "table", Table)
    yield add
    get_registry.cache_clear()


class _Plugin(SimpleNamespace):
    __hash__ = object.__hash__


def checkpoints(data, settings, seed=0, jobs=1):
    """Every checkpoint of a run with the `paper` preset."""
    (corpus, *_), resolved = configure(data, {"preset": "paper", **settings})
    return list(run_epochs(prepare(corpus, resolved, seed, jobs), corpus, resolved, seed, jobs))
