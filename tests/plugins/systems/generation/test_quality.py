"""Floors on real validation data, for one seed. The figures themselves are in docs/results.md."""

import re

import pytest

from il_nlg.core import configure, evaluate, open_corpus, prepare, run_epochs, train
from tests.word_order import attested

pytestmark = pytest.mark.usefixtures("real_data")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("data", "preset", "bleu", "err"),
    [
        ("sf-hotel", "paper", 88, 1.5),
        ("sf-restaurant", "paper", 78, 1.5),
        ("sf-hotel", "best", 88, 0.8),
    ],
)
def test_presets_reach_their_floors(data, preset, bleu, err):
    model, rows = train(data, {"preset": preset}, jobs=1), open_corpus(data).splits["valid"]
    outputs = model.predict([row.input for row in rows])
    scores = evaluate(data, outputs, split="valid")
    assert scores["bleu"] >= bleu
    assert scores["err"] <= err
    assert attested(rows, outputs) > 85


@pytest.mark.slow
def test_lols_lowers_the_training_loss_of_the_initial_policy():
    (corpus,), settings = configure("sf-hotel", {"preset": "paper", "learner.average": False})
    initial, *_, final = run_epochs(prepare(corpus, settings, 0), corpus, settings, 0)
    assert final.training_loss() < initial.training_loss()


@pytest.mark.slow
def test_a_second_verb_gets_its_conjunction():
    mrs = [f"inform(name=x;area=y;{flag}=yes)" for flag in ("acceptscreditcards", "hasinternet")]
    for sentence in train("sf-hotel", {"epochs": 1}, jobs=1).generate(mrs):
        assert not re.search(r"is in the y area (accepts|has)", sentence)
