"""The checker `detector`, with an untrained encoder of a few thousand weights."""

import copy
import random
import shutil

import attrs
import numpy as np
import pytest

from il_nlg.core import InputError, Output, Saved, configure, load, prepare, run_epochs
from il_nlg.plugins.checkers.detector.checker import Detector
from il_nlg.plugins.checkers.detector.passages import Passage, Word
from il_nlg.plugins.checkers.detector.spoiling import Spoiler
from il_nlg.plugins.losses.check_loss import CheckLoss
from il_nlg.plugins.nlg import parse_mr
from tests.ferries import PIERS, WHOLE, corpus_of, ferry_pairs
from tests.tiny_models import save_tiny_encoder, save_tiny_model

MR = parse_mr("offer(pier='Old Quay';cafe=yes;time=9:15)")
RIGHT = "A ferry leaves Old Quay at 9:15. It has a cafe."
BROKEN = "A ferry Old Quay at 9:15. It has a cafe."
TEXTLESS = ["offer(pier='New Pier';cafe=yes;time=4:44)", "offer(pier='Far Dock';time=4:44)"]
PAIRS = [
    (
        f"offer(pier={pier!r};cafe=yes;time={time})",
        f"A ferry leaves {pier} at {time}. It has a cafe.",
    )
    for pier in PIERS
    for time in (f"{hour}:15" for hour in range(1, 10))
]
"""One wording, as so small a network can learn no more."""


def settings_for(folder, more=()):
    options = {"model": str(folder), "rate": 0.005, "pairs": 600, "precision": "float32"}
    settings = {**WHOLE, "epochs": 0, "checker": {"name": "detector", **options}, **dict(more)}
    (corpus,), resolved = configure(corpus_of(PAIRS), settings)
    return corpus, resolved


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return save_tiny_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="module")
def groundwork(encoder, tmp_path_factory):
    """Its encoder's folder is then deleted."""
    folder = shutil.copytree(encoder, tmp_path_factory.mktemp("gone") / "encoder")
    groundwork = prepare(*settings_for(folder), 0)
    shutil.rmtree(folder)
    return groundwork, folder


@pytest.fixture(scope="module")
def detector(groundwork):
    return groundwork[0].system.checker


def trained(groundwork, more=()):
    return [one.model for one in run_epochs(groundwork[0], *settings_for(groundwork[1], more), 0)]


def learned(folder, pairs, **options):
    detector = Detector(model=str(folder), pairs=6, **options)
    detector.learn(corpus_of(pairs).splits["train"], {}, 0)
    return detector


def test_it_quotes_a_bad_join_and_passes_the_right_text(detector):
    assert detector.faults(MR, RIGHT) == []
    quoted = detector.faults(MR, BROKEN)[-1]
    assert quoted.message.startswith("reads wrongly around")
    assert "ferry Old Quay" in quoted.message
    assert detector.risk(MR, RIGHT) < 0.5 < detector.risk(MR, BROKEN)


@pytest.mark.parametrize(
    ("text", "doubt"),
    [
        ("A ferry leaves Old Quay. It has a cafe.", "time=9:15 is missing"),
        ("", "the text is empty"),
        ("A ferry leaves Old Quay. " * 150, "time=9:15 is missing"),
    ],
    ids=["lost", "empty", "long"],
)
def test_it_doubts_what_counts_does(detector, text, doubt):
    assert doubt in [fault.message for fault in detector.faults(MR, text)]


def test_the_model_file_holds_it_whole_and_a_batch_changes_no_score(groundwork, tmp_path):
    model = trained(groundwork)[-1]
    model.save(tmp_path / "model")
    loaded, texts = load(tmp_path / "model"), [RIGHT, BROKEN, "Old Quay.", f"{RIGHT} {BROKEN}"]
    loaded.checker.foresee([(MR, text) for text in texts])
    for text in texts:
        assert loaded.checker.score(MR, text) == pytest.approx(
            model.checker.score(MR, text), abs=1e-4
        )
    assert loaded.reranks
    assert loaded.say([MR]) == model.say([MR])


def test_the_threshold_keeps_to_the_stated_false_alarms(detector, encoder):
    def threshold(scores, rate):
        values, arrays = detector.save()
        other = Detector(model=str(encoder), false_alarms=rate)
        other.load(Saved({**values, "right_scores": scores}, arrays))
        return other.threshold

    assert threshold(list(range(99, 0, -1)), 0.05) == 95
    assert threshold([-9, -8, -7], 0.3) == detector.floor


@pytest.mark.parametrize(
    "damage",
    [
        lambda values, _: values.update(right_scores=[]),
        lambda values, _: values["network"].update(right_label=7),
        lambda values, _: values["network"]["config"].update(num_hidden_layers=10**9),
        lambda values, _: values["network"]["config"].update(num_labels=10**9),
        lambda _, arrays: arrays.update({"network/blame.weight": np.ones((1, 5), np.float16)}),
    ],
)
def test_a_damaged_file_is_refused(detector, damage):
    values, arrays = copy.deepcopy(detector.save())
    damage(values, arrays)
    with pytest.raises(ValueError, match=r"detector|don't fit"):
        Detector().load(Saved(values, arrays))


def test_a_decoder_and_an_impartial_loss_know_only_what_counts_finds(groundwork, detector):
    def loss(impartial):
        return CheckLoss(impartial=impartial).loss(groundwork[0].system, MR, BROKEN)

    assert loss(impartial=True) == detector.guide.risk(MR, BROKEN) < loss(impartial=False) - 0.5
    assert not any("reads wrongly" in one.message for one in detector.guide.faults(MR, BROKEN))


def test_it_replaces_a_broken_text_and_keeps_the_doubt(groundwork, detector):
    plain = attrs.evolve(trained(groundwork)[-1], checker=None)
    [chosen] = detector.reranked(plain, [MR], [Output(BROKEN, "", 0, ("wrong",))])
    [doubt] = chosen.doubts
    assert chosen.text == RIGHT
    assert BROKEN in doubt


def test_a_policy_trains_against_it_on_mrs_without_texts(groundwork, monkeypatch):
    batches, foresee = [], Detector.foresee
    monkeypatch.setattr(
        Detector, "foresee", lambda self, pairs: (batches.append(pairs), foresee(self, pairs))
    )
    settings = {"epochs": 1, "strategy.name": "min-risk", "loss.name": "check"}
    first, epoch, _ = trained(groundwork, settings | {"rollout.inputs": TEXTLESS})
    assert epoch.policy is not first.policy
    assert {input for batch in batches for input, _ in batch} >= set(map(parse_mr, TEXTLESS))
    assert max(map(len, batches)) > 1


def test_a_policy_that_was_trained_on_bleu_can_go_on_against_it(groundwork):
    first = trained(groundwork, {"epochs": 1, "strategy.keep": "last"})[-1].policy
    further = attrs.evolve(groundwork[0], initial=first), groundwork[1]
    start, *_, final = trained(further, {"epochs": 1, "loss.name": "check"})
    assert start.policy is first
    assert final.generate([MR]) == [RIGHT]


def test_it_says_when_the_language_is_not_its_models(encoder, caplog):
    def pairs(text):
        return [(f"go(pier={p!r};n={n})", text.format(p, n)) for p in PIERS for n in (2, 3)]

    learned(encoder, pairs("The ferry leaves {} with {} cars."), false_alarms=0.1)
    assert "made for English" not in caplog.text
    assert "could hold out only 6 texts" in caplog.text
    learned(encoder, pairs("Die Fähre verlässt {} mit {} Autos."))
    assert "made for English" in caplog.text


def test_an_encoder_without_a_head_serves_and_the_seed_decides(tmp_path):
    folder, pairs = save_tiny_encoder(tmp_path, "bert", head=False), list(ferry_pairs())[:20]
    assert learned(folder, pairs).score(MR, RIGHT) == learned(folder, pairs).score(MR, RIGHT)


def test_what_it_cannot_use_gets_one_line(encoder, tmp_path):
    pairs = list(ferry_pairs())[:20]
    with pytest.raises(InputError, match="needs 10 different training texts"):
        learned(encoder, pairs[:5])
    with pytest.raises(InputError, match=r"checker\.model 'no-one/nothing'.*forbids downloads"):
        learned("no-one/nothing", pairs)
    with pytest.raises(InputError, match="no encoder, as BERT is"):
        learned(save_tiny_model(tmp_path), pairs)


def test_spoiling_keeps_the_values_and_marks_where_it_edits():
    def passage(text):
        return Passage("", tuple(Word(word, word.isupper()) for word in text.split()))

    own = passage("the X is in Y , and has a Z .")
    spoiler = Spoiler([own, passage("try P if you like Q food .")], random.Random(0))
    for spoiled in (spoiler.spoiled(own) for _ in range(200)):
        words, edited = spoiled.words, spoiled.edited
        assert {word.text for word in words if word.is_value} == {"X", "Y", "Z"}
        assert words != own.words
        assert words[: edited.start] == own.words[: edited.start]
        assert words[edited.stop :] == own.words[len(own.words) - len(words[edited.stop :]) :]
