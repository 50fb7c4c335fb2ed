"""The aligners, and the expert that follows them."""

import numpy as np
import pytest

from il_nlg.core import Batch, InputError, Training, advance, begin, configure, finish, prepare
from tests.ferries import ferry_pairs, groundwork_for


@pytest.mark.parametrize(
    ("mr", "text", "expected"),
    [
        (
            "say(name=Oak;dogs_allowed=yes)",
            "Oak is a place that allows dogs",
            "[name: <name> is] [dogs_allowed=yes: a place that allows dogs]",
        ),
        ("say(a=X;b=Y)", "X is fine, and so is Y", "[a: <a> is fine ,] [b: and so is <b>]"),
        ("say(a=X;zzz=no)", "here is X", "[a: here is <a>]"),
        ("ask(dogs=yes;dogs=no)", "do you have dogs", "[dogs=yes: do you have dogs]"),
        ("bye()", "see you", "[the act bye: see you]"),
    ],
)
def test_naive_alignment(mr, text, expected):
    groundwork, _ = groundwork_for([(mr, text)])
    assert groundwork.system.show_alignment(groundwork.instances[0]) == expected


def test_correlated_words_anchor_a_code_that_no_word_is_like():
    def sized(correlated):
        groundwork, _ = groundwork_for(ferry_pairs(), {"aligner.correlated": correlated})
        phrases = [phrase for one in groundwork.instances for phrase in one.reference.phrases]
        return ["roomy" in phrase.words for phrase in phrases if phrase.slot == ("size", "xl")]

    assert sized(True)
    assert all(sized(True))
    assert not any(sized(False))


def test_gold_needs_a_corpus_that_has_it():
    with pytest.raises(InputError, match="needs a corpus with alignments"):
        groundwork_for(ferry_pairs(), {"aligner.name": "gold"})


@pytest.mark.parametrize("aligner", ["naive", "random", "gold"])
@pytest.mark.parametrize("order", ["plan-first", "alternate"])
def test_the_expert_says_the_reference_whatever_the_alignment(aligner, order):
    options = {
        "preset": "paper",
        "aligner.name": aligner,
        "system.order": order,
        "split.train_rows": 200,
    }
    (corpus,), settings = configure("demo", options)
    groundwork = prepare(corpus, settings, 0)
    system, states = groundwork.system, begin(groundwork.system, Batch(groundwork.instances))
    finish(system, states, Training(system, [], settings, 0).expert)
    assert system.outputs(states) == [one.reference.words for one in groundwork.instances]


@pytest.mark.parametrize(
    ("taken", "expected"),
    [
        ("b", "so <b> too , it is very very near <a>"),
        ("a b END is", "is very very near <a> so <b> too ,"),
        ("a b END it near", "it near <a> so <b> too ,"),
        ("a b END <a>", "<a> so <b> too ,"),
        ("a b END it is |", "it is so <b> too ,"),
    ],
)
def test_the_expert_resumes_where_the_reference_matches(taken, expected):
    groundwork, settings = groundwork_for([("say(a=X;b=Y)", "it is very very near X so Y too, ok")])
    system, state = groundwork.system, begin(groundwork.system, Batch(groundwork.instances))
    for name in taken.split():
        advance(system, state, np.array([system.codebook.actions.index(name)]))
    finish(system, state, Training(system, [], settings, 0).expert)
    assert " ".join(system.outputs(state)[0]) == expected.replace("too ,", "too , ok")
