"""Ctrl-C keeps the model so far."""

import signal

import pytest

from il_nlg.core import configure
from il_nlg.plugins.commands.stopping import train_until_stopped
from tests.ferries import corpus_of, ferry_pairs

PAIRS = list(ferry_pairs())[::6]
LSTM = {"preset": "neural", "learner": {"hidden": 8, "embedding": 8, "rounds": 1}}


def interrupted(settings, label, presses=1):
    """What training gives when Ctrl-C is pressed at the first report with this label."""
    reports = []

    def progress(now, done, total):
        for _ in range(presses if now == label and now not in reports else 0):
            signal.raise_signal(signal.SIGINT)
        reports.append(now)

    corpus = corpus_of(PAIRS, valid=PAIRS[:2], test=PAIRS[:2])
    (corpus,), resolved = configure(corpus, {**settings, "epochs": 9, "checker.name": "none"})
    try:
        return (*train_until_stopped(corpus, resolved, 0, 1, progress), reports)
    except KeyboardInterrupt:
        return None, True, reports
    finally:
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


@pytest.mark.parametrize(
    "settings",
    [{"preset": "best"}, {"preset": "paper"}, {"strategy.name": "min-risk"}, LSTM],
    ids=["best", "paper", "min-risk", "neural"],
)
def test_ctrl_c_in_an_epoch_keeps_a_model(settings):
    if settings is LSTM:
        pytest.importorskip("torch")
    model, unfinished, reports = interrupted(settings, "epoch 2")
    assert unfinished
    assert "epoch 3" not in reports
    assert model
    assert settings is LSTM or "Far Jetty" in model.generate(["offer(pier='Far Jetty')"])[0]


def test_a_linear_clone_is_finished_and_kept():
    model, unfinished, reports = interrupted({"rollout.batch_size": 4}, "epoch 0")
    assert unfinished
    assert {*reports} == {"epoch 0"}
    assert "Far Jetty" in model.generate(["offer(pier='Far Jetty')"])[0]


def test_a_second_ctrl_c_drops_it():
    assert interrupted({}, "epoch 2", presses=2)[0] is None
