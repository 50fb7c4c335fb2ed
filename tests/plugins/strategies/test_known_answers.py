"""Three problems, small enough to solve on paper, that tell the strategies apart."""

import pytest

from il_nlg.core import Corpus, Row
from il_nlg.plugins.kit import PlainExpert, PlainTask, plain_loss
from tests.toys import checkpoints


class Problem(PlainTask):
    """Actions are 0 and 1. A state is the input and the actions so far."""

    parts = {"expert": "teacher", "loss": "price"}
    metrics = ("exact",)

    def all_actions(self, rows):
        return 0, 1

    def first_state(self, input):
        return input, ()

    def next_state(self, state, action):
        return state[0], (*state[1], action)

    def is_final(self, state):
        return len(state[1]) == self.steps

    def output(self, state):
        return state[1]

    def state_features(self, state):
        return [f"step {len(state[1])}"]


def on_track(actions, right_start):
    """Whether each step ends on the track."""
    track = [actions[0] == right_start]
    for action in actions[1:]:
        track.append(track[-1] != (action == 1))
    return track


class Recover(Problem):
    steps = 10
    rows = [Row(0, 0)] * 9 + [Row(1, 1)]

    def state_features(self, state):
        right_start, actions = state
        return [f"on track: {on_track(actions, right_start)[-1]}" if actions else "start"]

    def teach(self, actions, right_start):
        return int(not on_track(actions, right_start)[-1]) if actions else right_start

    @staticmethod
    def price(actions, right_start):
        return on_track(actions, right_start).count(False)


class Cliff(Problem):
    steps = 1
    rows = [Row(0, (0, 1))] * 9 + [Row(0, (100, 0))]

    def teach(self, actions, costs):
        return costs.index(0)

    @staticmethod
    def price(actions, costs):
        return costs[actions[0]]


class WeakTeacher(Problem):
    steps = 2
    rows = [Row(0, None)] * 10

    def teach(self, actions, reference):
        return 0

    @staticmethod
    def price(actions, reference):
        return {(0, 0): 1, (0, 1): 0.9, (1, 0): 1.1, (1, 1): 0}[actions]


class Teacher(PlainExpert):
    def act(self, task, state, reference):
        return task.teach(state[1], reference)


@pytest.fixture
def last_loss(plug):
    """The loss of the last classifier."""

    def solve(problem, strategy, seeds):
        plug("system", "problem", problem)
        plug("expert", "teacher", Teacher)
        plug("loss", "price", plain_loss(problem.price))
        corpus = Corpus("problem", "problem", {"train": problem.rows, "valid": problem.rows})
        settings = {"strategy.name": strategy, "learner.name": "table", "epochs": 10}
        settings |= {"strategy.decay": 0.3} if strategy != "cloning" else {}
        settings |= {"strategy.correction": "off"} if strategy == "lols" else {}
        return [checkpoints(corpus, settings, seed)[-2].training_loss() for seed in seeds]

    return solve


ANSWERS = {
    "cloning": (1.0, 10, 1.0),
    "dagger": (0.1, 10, 1.0),
    "aggrevate": (0.1, 0.9, 0.9),
    "v-dagger": (0.1, 0.9, 0),
    "lols": (0.1, 0.9, 0),
    "searn": (None, 0.9, 0),
}


@pytest.mark.parametrize(
    ("strategy", "problem", "answer"),
    [
        (strategy, problem, answer)
        for strategy, answers in ANSWERS.items()
        for problem, answer in zip((Recover, Cliff, WeakTeacher), answers, strict=True)
        if answer is not None
    ],
)
def test_known_answer(last_loss, strategy, problem, answer):
    assert last_loss(problem, strategy, range(3)) == pytest.approx([answer] * 3)


@pytest.mark.slow
def test_searn_recovers_unless_its_last_epoch_never_left_the_track(last_loss):
    losses = [round(loss, 6) for loss in last_loss(Recover, "searn", range(12))]
    assert set(losses) <= {0.1, 1.0}
    assert losses.count(0.1) >= 9
