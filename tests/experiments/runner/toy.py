"""A plugin file with a tiny task: shout some of the words. It logs its work to $TOY_LOG."""

import os
import random
import signal
import time
from collections import Counter
from pathlib import Path

import attrs
import numpy as np

from il_nlg.core import Corpus, Decoder, Row, Source, Strategy, advance, hookimpl, option
from il_nlg.plugins.kit import PlainExpert, PlainLearner, PlainMetric, PlainTask, plain_loss

WORDS = [f"w{number}" for number in range(40)]


def log(event):
    if "TOY_LOG" in os.environ:
        with open(os.environ["TOY_LOG"], "a") as file:
            print(os.getpid(), event, file=file)


@attrs.frozen
class Toy(Source):
    """Odd words are mostly shouted."""

    extra: str = option("", "One more word, which every test row starts with")

    def load(self):
        draw = random.Random(0)

        def row(first=()):
            words = (*first, *draw.sample(WORDS, 3))
            loud = [(word in WORDS[1::2]) != (draw.random() < 0.2) for word in words]
            return Row(words, tuple(w.upper() if up else w for w, up in zip(words, loud)))  # noqa: B905

        splits = {name: [row() for _ in range(40)] for name in ("train", "valid")}
        splits["test"] = [row([self.extra] if self.extra else []) for _ in range(30)]
        return Corpus("toy", "shouting", splits, notice="Made-up data, as `--data toy` is.")


class Shouting(PlainTask):
    parts = {"expert": "shouter", "loss": "misses"}
    metrics = ("hits",)

    def learn(self, rows, aligner, seed):
        log(f"prepare {seed}")
        return super().learn(rows, aligner, seed)

    def all_actions(self, rows):
        return ["keep", "shout"]

    def first_state(self, input):
        return input, ()

    def next_state(self, state, action):
        word = state[0][len(state[1])]
        return state[0], (*state[1], word.upper() if action == "shout" else word)

    def is_final(self, state):
        return len(state[0]) == len(state[1])

    def output(self, state):
        return state[1]

    def written(self, inputs, states):
        outputs = super().written(inputs, states)
        return [one._replace(doubts=("unlucky",) * ("w13" in one.text.lower())) for one in outputs]

    def state_features(self, state):
        return [state[0][len(state[1])], f"place {len(state[1])}"]


class Shouter(PlainExpert):
    def act(self, task, state, reference):
        return "shout" if reference[len(state[1])].isupper() else "keep"


@plain_loss
def misses(output, reference):
    if os.environ.get("TOY_LOSSES"):
        log("loss")
    return sum(map(str.__ne__, output, reference))


class Hits(PlainMetric):
    """Words of the right loudness, in percent."""

    def measure(self, output, row):
        return 100 * sum(map(str.__eq__, output.split(), row.reference)) / len(row.reference)

    def faults(self, corpus, split, outputs):
        return [["too quiet"] * output.split()[-1].islower() for output in outputs]

    def wrong_words(self, corpus, split, outputs):
        return [
            [place for place, word in enumerate(output.split()) if word != row.reference[place]]
            for row, output in zip(corpus.splits[split], outputs, strict=True)
        ]


class Perceptron(PlainLearner):
    def gpus(self):
        return int(os.environ.get("TOY_GPUS", 0))

    def train(self, examples, model):
        weights = Counter(model)
        for example in examples:
            scores = self.score(weights, example)
            chosen, right = scores.index(max(scores)), example.costs.index(0)
            for feature in example.features * (chosen != right):
                weights[f"{feature} {right}"] += 1
        return dict(weights)

    def score(self, model, example):
        return [sum(model.get(f"{f} {a}", 0) for f in example.features) for a in example.actions]


@attrs.frozen
class Scripted(Strategy):
    """Clones the expert again each epoch, unless it is told to misbehave."""

    act: str = option("train", "train, sleep, raise, crash, or wait while $TOY_GATE exists")
    tag: int = option(0, "Tells arms apart in the log")

    def train(self, training):
        log(f"train {self.tag} {training.seed}")
        limits = (os.environ.get(name) for name in ("OMP_NUM_THREADS", "CUDA_VISIBLE_DEVICES"))
        log("limits {} {}".format(*limits))
        time.sleep(self.act == "sleep")
        if self.act == "raise":
            raise ZeroDivisionError("planted")
        if self.act == "crash":
            os.kill(os.getpid(), signal.SIGKILL)
        while self.act == "wait" and Path(os.environ.get("TOY_GATE", "no gate")).exists():
            time.sleep(0.02)
        policy = training.initial
        for _ in training.epochs:
            policy = training.fit(training.demonstrations(), policy)
            yield policy
        return policy


@attrs.frozen
class Stubborn(Decoder):
    """Ignores the policy, and never shouts."""

    def search(self, system, policy, start, count):
        while len(going := start[np.flatnonzero(~system.finished(start))]):
            legal = system.actions(going)
            advance(system, going, legal.values[legal.offsets[:-1]])
        return start, np.zeros(len(start))


@hookimpl
def register_components(registry):
    registry.add("corpus", "toy", Toy)
    registry.add("system", "shouting", Shouting)
    registry.add("expert", "shouter", Shouter)
    registry.add("loss", "misses", misses)
    registry.add("metric", "hits", Hits)
    registry.add("learner", "toy-perceptron", Perceptron)
    registry.add("decoder", "stubborn", Stubborn)
    registry.add("strategy", "scripted", Scripted)
