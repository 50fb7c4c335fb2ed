"""Who acts, and what is learned from: each policy signs its steps with an action of its own.

The expert plays `e`, the initial policy `0`, and the classifier of epoch n the digit n.
"""

from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest

from il_nlg.core import Corpus, Learner, Loss, Mixture, Row, Scorer, configure
from il_nlg.plugins.kit import PlainMetric
from tests.toys import Sequence, checkpoints

ACTORS, STEPS = "e0123", 5


class Signed(Sequence):
    def all_actions(self, rows):
        return ACTORS


class Signer(Scorer):
    def __init__(self, sign):
        self.sign = sign

    def scores(self, system, states, actions):
        return actions.values == ACTORS.index(self.sign)


class LikesOnes(PlainMetric):
    def measure(self, output, row):
        return output.count("1")


@pytest.fixture
def record(plug):
    """Runs a strategy. Gives each fit's states, start and new roll-outs, and the final policy."""
    fits, outputs, rollouts = [], [], []

    class Recorder(Learner):
        def encode(self, system, examples):
            return system.outputs(examples.states)

        def fit(self, system, data, start, seed, jobs):
            states = [said for part in data for said in part]
            if not data:  # The untrained policy stands in the clone's place.
                fits.clear()
            fits.append(SimpleNamespace(states=states, start=start, rollouts=rollouts.copy()))
            rollouts.clear()
            return Signer(str(len(fits) - 1))

        save = load = None

    class Departures(Loss):
        def losses(self, system, states):
            outputs.extend(finished := system.outputs(states))
            return np.array([STEPS - output.count("e") for output in finished])

        def floors(self, system, states, actions):
            # For each state with a future, who finished after each of its actions.
            for said, start in zip(system.outputs(states), actions.offsets, strict=False):
                if len(said) < STEPS - 1:
                    rollouts.append([o[len(said) + 1 :] for o in outputs[start:][: len(ACTORS)]])
            outputs.clear()

    task = {"metrics": ("ones",), "parts": {"expert": "copy", "loss": "departures"}}
    plug("system", "signed", type("Signed", (Signed,), task))
    plug("learner", "recorder", Recorder)
    plug("loss", "departures", Departures)
    plug("metric", "ones", LikesOnes)

    def run(strategy, rows=150, epochs=3, can_continue=True, **options):
        fits.clear()
        Recorder.continues = can_continue
        train = [Row(f"{number:0{STEPS}}", "e" * STEPS) for number in range(rows)]
        settings = {"learner.name": "recorder", "epochs": epochs}
        settings |= {"strategy": {"name": strategy, **options}, "rollout.top_k": 0}
        corpus = Corpus("signed", "signed", {"train": train, "valid": train[:1]})
        final = checkpoints(corpus, settings)[-1].model.policy
        return fits.copy(), final

    return run


def shares(texts):
    counts = Counter("".join(texts))
    return {actor: count / counts.total() for actor, count in counts.items()}


def roughly(wanted):
    return pytest.approx(wanted, abs=0.06)


def roll_ins(fit, rows=150):
    """The paths of this epoch alone."""
    return [said for said in fit.states[-rows * STEPS :] if len(said) == STEPS - 1]


def roll_outs(fit):
    return [tail for tails in fit.rollouts for tail in tails]


def switches_midway(paths):
    return any(len(set(path)) > 1 for path in paths)


def test_cloning_learns_once_from_the_experts_paths(record):
    (fit,), final = record("cloning", rows=1)
    assert fit.states == ["", "e", "ee", "eee", "eeee"]
    assert (fit.rollouts, final.sign) == ([], "0")


def test_dagger_stores_exactly_the_visited_states(record):
    fits, _ = record("dagger", rows=2, epochs=2, decay=1)
    paths = [[actor * step for step in range(STEPS)] * 2 for actor in "e01"]
    assert [fit.states for fit in fits] == [paths[0], paths[0] + paths[1], sum(paths, [])]  # noqa: RUF017


@pytest.mark.parametrize("strategy", ["dagger", "v-dagger", "aggrevate"])
def test_the_daggers_mix_each_step_and_refit_on_all_epochs(record, strategy):
    fits, _ = record(strategy)
    assert shares(roll_ins(fits[3])) == roughly({"e": 0.343, "2": 0.657})
    assert switches_midway(roll_ins(fits[3]))
    assert fits[3].states[: -150 * STEPS] == fits[2].states
    assert [fit.start for fit in fits] == [None] * 4


@pytest.mark.parametrize(
    ("strategy", "actors", "kept"),
    [
        ("dagger", {}, "1"),
        ("aggrevate", {"e": 1}, "1"),
        ("v-dagger", {"e": 0.343, "2": 0.657}, "3"),
    ],
)
def test_the_daggers_differ_in_roll_outs_and_in_what_they_keep(record, strategy, actors, kept):
    fits, final = record(strategy)
    assert shares(roll_outs(fits[3])) == roughly(actors)
    assert switches_midway(roll_outs(fits[3])) == (strategy == "v-dagger")
    assert final.sign == kept


def test_aggrevate_can_roll_in_with_the_learned_policy(record):
    fits, _ = record("aggrevate", rows=5, roll_in="learned")
    assert set(roll_ins(fits[2], 5)) == {"1111"}


def test_searn_mixes_all_classifiers_and_fits_a_new_one_on_one_epoch(record):
    fits, final = record("searn")
    by_age = {"e": 0.343, "0": 0.147, "1": 0.21, "2": 0.3}
    assert shares(roll_ins(fits[3])) == roughly(by_age)
    assert shares(roll_outs(fits[3])) == roughly(by_age)
    assert switches_midway(roll_outs(fits[3]))
    assert [(len(fit.states), fit.start) for fit in fits] == [(150 * STEPS, None)] * 4
    assert isinstance(final, Mixture)
    assert [member.sign for member in final.members] == list("0123")
    assert np.divide(final.weights[:-1], final.weights[1:]) == pytest.approx([0.7] * 3)


def test_lols_rolls_in_learned_and_continues_on_one_epoch(record):
    fits, final = record("lols", correction="off")
    assert set(roll_ins(fits[3])) == {"2222"}
    assert set(shares(roll_outs(fits[3]))) == {"e", "2"}
    assert not switches_midway(roll_outs(fits[3]))
    assert [(len(fit.states), fit.start.sign) for fit in fits[1:]] == [(750, n) for n in "012"]
    assert [member.sign for member in final.members] == list("0123")


def test_a_learner_that_cannot_continue_gets_the_earlier_data_again(record):
    fits, _ = record("lols", rows=2, can_continue=False)
    assert [(len(fit.states), fit.start) for fit in fits] == [(n, None) for n in (10, 20, 30, 40)]


@pytest.mark.parametrize(
    ("options", "wanted"),
    [
        ({"schedule": "exponential", "decay": 0.5}, [1, 0.5, 0.25]),
        ({"schedule": "fixed", "expert_probability": 0.7}, [0.7, 0.7, 0.7]),
    ],
)
def test_lols_modification_schedule(record, options, wanted):
    fits, _ = record("lols", **options)
    assert [shares(roll_outs(fit))["e"] for fit in fits[1:]] == roughly(wanted)


@pytest.mark.parametrize(("draw", "mixed"), [("per-step", 0), ("per-action", 1 - 2 / 2**5)])
def test_lols_modification_one_draw_for_all_actions_of_a_step(record, draw, mixed):
    (_, fit), _ = record("lols", epochs=1, schedule="fixed", draw=draw)
    assert np.mean([len(set(tails)) > 1 for tails in fit.rollouts]) == pytest.approx(
        mixed, rel=0.05
    )
    # Each step of an instance draws afresh: its first two agree only by chance.
    first, second = (fit.rollouts[150 * step :][:150] for step in (0, 1))
    agreeing = [one[0][0] == two[0][0] for one, two in zip(first, second, strict=True)]
    assert np.mean(agreeing) == pytest.approx(0.5, abs=0.15)


@pytest.mark.parametrize(
    ("correction", "visited"),
    [
        ("off", ["", "0", "00", "000", "0000"]),
        (0, ["", "e", "ee", "eee", "eeee"]),
        (1, ["", "0", "ee", "ee0", "eeee"]),
        (2, ["", "0", "00", "eee", "eee0"]),
    ],
)
def test_lols_modification_sequence_correction(record, correction, visited):
    (_, fit), _ = record("lols", rows=1, epochs=1, correction=correction)
    assert fit.states == visited


def test_sequence_correction_leaves_free_actions_alone(record, monkeypatch):
    monkeypatch.setattr(Signed, "output", lambda task, state: state[1].replace("0", "e"))
    monkeypatch.setattr(Signed, "next_state", lambda task, s, a: seen.add(s[1]) or (s[0], s[1] + a))
    seen = set()
    record("lols", rows=1, epochs=1, correction=0)
    assert "0000" in seen


ITERATING = ["lols", "searn", "dagger", "v-dagger", "aggrevate"]


def test_lols_can_roll_in_with_the_expert(record):
    fits, _ = record("lols", rows=5, roll_in="expert")
    assert set(roll_ins(fits[3], 5)) == {"eeee"}


def test_lols_can_update_after_each_instance(record):
    options = {"correction": "off", "schedule": "fixed", "expert_probability": 0}
    fits, final = record("lols", rows=3, epochs=1, update_every=1, keep="last", **options)
    assert [(fit.states[-1], fit.start.sign) for fit in fits[1:]] == [(n * 4, n) for n in "012"]
    assert [set("".join(roll_outs(fit))) for fit in fits[1:]] == [{"0"}, {"1"}, {"2"}]
    assert final.sign == "3"


@pytest.mark.parametrize("strategy", ITERATING)
@pytest.mark.parametrize("continues", [False, True])
def test_any_strategy_can_continue_or_start_afresh(record, strategy, continues):
    fits, _ = record(strategy, rows=2, continues=continues)
    starts = [fit.start and fit.start.sign for fit in fits[1:]]
    assert starts == (list("012") if continues else [None] * 3)


@pytest.mark.parametrize("strategy", ITERATING)
def test_any_strategy_can_keep_the_last_policy_the_best_or_the_mean(record, strategy):
    def kept(keep, **options):
        _, final = record(strategy, rows=2, keep=keep, **options)
        return "".join(member.sign for member in getattr(final, "members", [final]))

    assert (kept("last"), kept("mean")) == ("3", "0123")
    # Without a clone, the mean of 1 and 2 plays 1, as ties go to the first action.
    assert kept("best", clone=False) == ("123" if strategy == "lols" else "1")
    assert kept("best-mean", clone=False) == kept("mean", clone=False) == "123"


@pytest.mark.parametrize("strategy", ITERATING)
def test_without_a_clone_nothing_is_learned_from_the_experts_paths(record, strategy):
    fits, _ = record(strategy, rows=2, epochs=1, clone=False)
    assert [len(fit.states) for fit in fits] == [0, 2 * STEPS]


def test_searn_without_a_clone_starts_with_the_expert_alone(record):
    fits, final = record("searn", rows=5, epochs=2, clone=False)
    assert set("".join(roll_ins(fits[1], 5) + roll_outs(fits[1]))) == {"e"}
    assert final.weights == pytest.approx((0.21 / 0.51, 0.3 / 0.51))


@pytest.mark.parametrize(
    ("key", "settings"),
    [
        ("strategy.decay", {}),
        ("strategy.expert_probability", {"preset": "paper"}),
        ("strategy.decay", {"strategy": {"name": "aggrevate", "roll_in": "learned"}}),
        ("strategy.correction", {"strategy.roll_in": "expert"}),
        ("epochs", {"strategy.name": "cloning"}),
        ("learner.cost_step", {"strategy.name": "dagger", "learner.name": "softmax"}),
    ],
)
def test_an_option_that_has_no_effect_gets_a_warning(caplog, key, settings):
    configure("demo", {**settings, key: 1})
    assert f"{key} has no effect" in caplog.text


def test_options_in_force_get_no_warning(caplog):
    configure("demo", {"preset": "paper", "strategy": {"decay": 0.5, "draw": "per-action"}})
    assert "no effect" not in caplog.text
