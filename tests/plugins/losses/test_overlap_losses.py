"""The compiled losses against sacrebleu, rouge-score and known answers."""

from types import SimpleNamespace

import numpy as np
import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer

from il_nlg.core import Batch, Ragged, Training, advance, begin, get_registry
from il_nlg.plugins.losses.ngrams import Pools, count_overlaps
from tests.ferries import ferry_pairs, groundwork_for

SENTENCES = st.lists(st.lists(st.integers(2, 4), max_size=12), min_size=1, max_size=3)
ROUGE = RougeScorer(["rouge4"], tokenizer=SimpleNamespace(tokenize=str.split))


def text(words):
    return " ".join([*map(str, words), "end"])


@given(st.lists(st.tuples(SENTENCES, SENTENCES), min_size=1, max_size=3))
def test_ngram_counts_agree_with_sacrebleu_and_rouge_score(groups):
    bounds = np.cumsum([0, *(len(references) for _, references in groups)])
    pools = Pools(Ragged.of([one for _, references in groups for one in references]), bounds)
    cases = [(output, pool) for pool, (outputs, _) in enumerate(groups) for output in outputs]
    found = count_overlaps(
        Ragged.of([case[0] for case in cases]), np.array([case[1] for case in cases]), pools
    )
    for (output, pool), overlap in zip(cases, found, strict=True):
        references = [text(one) for one in groups[pool][1]]
        bleu = sacrebleu.sentence_bleu(text(output), references, tokenize="none")
        assert list(overlap["matches"]) == bleu.counts
        assert (overlap["length"], overlap["closest_length"]) == (bleu.sys_len, bleu.ref_len)
        totals = [max(len(one.split()) - 3, 0) for one in references]
        recalls = [ROUGE.score(one, text(output))["rouge4"].recall for one in references]
        best = max(
            (recall * total + 1) / (total + 1)
            for recall, total in zip(recalls, totals, strict=True)
        )
        assert (overlap["recalled"] + 1) / (overlap["to_recall"] + 1) == pytest.approx(best)


@pytest.mark.parametrize("name", ["bleu", "rouge", "harmonic"])
@pytest.mark.parametrize("references", ["own", "all"])
def test_an_exact_match_costs_nothing_at_any_length(name, references):
    loss = {"loss": {"name": name, "references": references}}
    groundwork, settings = groundwork_for(
        [*ferry_pairs(), ("bye()", "bye now"), ("hi()", "hi")], loss
    )
    training = Training(groundwork.system, groundwork.instances, settings, 0)
    assert training.mean_loss(training.expert) == pytest.approx(0, abs=1e-12)


def state_after(groundwork, names, instance=0):
    system = groundwork.system
    state = begin(system, Batch(groundwork.instances))[instance : instance + 1]
    for name in names:
        legal = system.actions(state).values
        advance(system, state, np.array([a for a in legal if system.codebook.actions[a] == name]))
    return state


def loss_of(groundwork, names, name, instance=0, **options):
    loss = get_registry().find("loss", name).load()(**options)
    return loss.losses(groundwork.system, state_after(groundwork, names, instance))[0]


def test_the_harmonic_mean_of_a_sentence_that_drops_a_value():
    groundwork, _ = groundwork_for([("go(a=X;b=Y)", "we go X to Y")])
    said = ["a", "END", "we", "go", "<a>", "|"]
    bleu = ((4.01 / 4.01) * (3 / 4) * (2 / 3) * (1 / 2)) ** 0.25 * np.exp(1 - 6 / 4)
    rouge, right = 1 / 4, 1 - 0.5 / 1.01
    assert loss_of(groundwork, said, "bleu") == pytest.approx(1 - bleu)
    assert loss_of(groundwork, said, "rouge") == pytest.approx(1 - rouge)
    assert loss_of(groundwork, said, "harmonic") == pytest.approx(
        1 - 3 / (1 / bleu + 1 / rouge + 1 / right)
    )


def test_another_reference_of_the_mr_counts_only_when_asked():
    groundwork, _ = groundwork_for([("bye()", "bye now"), ("bye()", "see you")])
    said = ["the act bye", "END", "see", "you", "|"]
    assert loss_of(groundwork, said, "bleu", references="own") > 0.4
    assert loss_of(groundwork, said, "bleu", references="all") == pytest.approx(0)


@pytest.mark.parametrize(
    ("taken", "penalised"),
    [([], {"END", "b"}), (["a", "b", "END"], {"|"}), (["a", "b", "END", "we"], {"we"})],
)
def test_the_penalties_of_section_3_2(taken, penalised):
    groundwork, settings = groundwork_for([("go(a=X;b=Y)", "we go X to Y")])
    system, state = groundwork.system, state_after(groundwork, taken)
    legal = system.actions(state)
    floors = settings.build("loss").floors(system, state, legal)
    assert {system.codebook.actions[action] for action in legal.values[floors > 0]} == penalised
