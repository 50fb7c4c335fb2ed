"""Reranking, by a checker that simply dislikes some words. It needs no torch."""

import json

import attrs
import pytest

from il_nlg.core import Checker, Fault, load, train
from il_nlg.plugins.checkers.detector.reranking import REWORDED, Reranker
from il_nlg.plugins.decoders.greedy import Greedy
from tests.ferries import PIERS, WHOLE, corpus_of

MRS = ["offer(pier='Old Quay')", "bye()"]
WORDINGS = [*3 * ["A ferry leaves {} every day."], *2 * ["You can sail from {} now."]]
USUAL, OTHER = (text.format("Old Quay") for text in (WORDINGS[0], WORDINGS[-1]))


class Picky(Checker):
    reranks = True

    def __init__(self, words, easily_pleased=True):
        self.words, self.easily_pleased, self.foreseen = words, easily_pleased, set()

    def foresee(self, pairs):
        self.foreseen.update(pairs)

    def faults(self, input, text):
        assert (input, text) in self.foreseen
        return [Fault("broken", f"says {self.words}")] if self.words in text else []

    def reranked(self, model, inputs, doubted):
        return Reranker(self, lambda *_: self.easily_pleased, model, 4).reranked(inputs, doubted)


@pytest.fixture(scope="module")
def model():
    pairs = [(f"offer(pier={pier!r})", text.format(pier)) for pier in PIERS for text in WORDINGS]
    return train(corpus_of([*pairs, *3 * [("bye()", "Bye now")]]), {**WHOLE, "epochs": 0})


def test_a_doubted_output_is_replaced_in_predict_too(model):
    picky = attrs.evolve(model, checker=Picky("ferry"))
    assert model.generate(MRS) == [USUAL, "Bye now"]
    assert picky.generate(MRS) == [OTHER, "Bye now"]
    assert [one.text for one in picky.say(MRS)] == [OTHER, "Bye now"]


def test_a_list_of_outputs_starts_with_the_replacement(model):
    [outputs] = attrs.evolve(model, checker=Picky("ferry")).write(MRS[:1], 2)
    assert [one.text for one in outputs] == [OTHER, USUAL]
    assert outputs[1].doubts == ("says ferry",)


def test_a_greedy_decoder_gets_its_variants_from_a_beam(model):
    greedy = attrs.evolve(model, decoder=Greedy())
    assert greedy.generate(MRS[:1]) == [USUAL]
    assert attrs.evolve(greedy, checker=Picky("ferry")).generate(MRS[:1]) == [OTHER]


def test_without_a_better_variant_the_text_stays_with_its_doubt(model):
    result, _ = attrs.evolve(model, checker=Picky("Quay")).say(MRS)
    assert (result.text, result.doubts) == (USUAL, ("says Quay",))


@pytest.mark.parametrize("easily_pleased", [True, False])
def test_a_replacement_keeps_a_doubt(model, easily_pleased):
    replaced, untouched = attrs.evolve(model, checker=Picky("ferry", easily_pleased)).say(MRS)
    assert (replaced.text, replaced.doubts) == (OTHER, (f'{REWORDED} (it was "{USUAL}")',))
    assert untouched.doubts == ()


def test_triples_are_said_in_halves_if_no_variant_of_the_whole_will_do():
    def mr(pier, *facts):
        return json.dumps({"triples": [[pier, *fact] for fact in facts]})

    pairs = []
    for number, pier in enumerate(PIERS * 2):
        town, berths = ("town", ("Ely", "Hull", "Deal")[number % 3]), ("berths", str(number + 2))
        pairs += [
            (mr(pier, town), f"{pier} is in {town[1]}."),
            (mr(pier, berths), f"{pier} has {berths[1]} berths."),
            (mr(pier, town, berths), f"{pier} is in {town[1]} and has {berths[1]} berths."),
        ]
    model = train(corpus_of(pairs), {**WHOLE, "epochs": 0})
    both = [mr("Old Quay", ("town", "Ely"), ("berths", "5"))]
    assert model.generate(both) == ["Old Quay is in Ely and has 5 berths."]
    picky = attrs.evolve(model, checker=Picky(" and "))
    assert picky.generate(both) == ["Old Quay is in Ely. Old Quay has 5 berths."]


def test_approved_wording_is_never_replaced(model, tmp_path):
    model.save(tmp_path / "model")
    pinned = load(tmp_path / "model")
    pinned.system.pin(pinned.read(MRS[0]), "Take the ferry at Old Quay.")
    [result] = attrs.evolve(pinned, checker=Picky("ferry")).say(MRS[:1])
    assert (result.text, result.doubts) == ("Take the ferry at Old Quay.", ())


def test_predict_asks_nothing_of_a_checker_that_changes_no_text(model):
    assert model.checker
    assert not model.reranks
    quiet = Picky("ferry")
    quiet.reranks = False
    assert attrs.evolve(model, checker=quiet).generate(MRS) == [USUAL, "Bye now"]
    assert not quiet.foreseen
