"""The token-by-token system, and reranking by ERR. A linear learner drives both."""

from collections import Counter

import numpy as np
import pytest

from il_nlg.core import (
    Batch,
    InputError,
    Model,
    Scorer,
    Training,
    begin,
    configure,
    finish,
    load,
    train,
    walk,
)
from il_nlg.plugins.kit.trial import Chance
from il_nlg.plugins.nlg import is_placeholder

SETTINGS = {"preset": "paper", "system.name": "tokenwise", "split.train_rows": 150}
SETTINGS |= {"learner.name": "softmax", "strategy.name": "cloning"}


@pytest.fixture(scope="module")
def learned():
    (corpus, *_), settings = configure("demo", SETTINGS)
    system = settings.build("system")
    instances = system.learn(corpus.splits["train"], settings.build("aligner"), 0)
    return corpus, settings, system, instances


def test_the_expert_writes_each_reference_with_one_action_a_token(learned):
    _, settings, system, instances = learned
    assert "aligner" not in settings.choices
    states = begin(system, Batch(instances))
    finish(system, states, Training(system, instances, settings, 0).expert)
    references = [instance.reference.words for instance in instances]
    assert system.outputs(states) == references
    assert states.steps.tolist() == [len(words) + 1 for words in references]


def test_any_word_is_legal_but_only_the_mrs_placeholders_and_a_text_has_to_end(learned):
    _, _, system, instances = learned
    names, states = system.codebook.actions, begin(system, Batch(instances))
    words = {w for one in instances for w in one.reference.words if not is_placeholder(w)}
    for instance, legal in zip(instances, system.actions(states).lists(), strict=True):
        own = {slot.placeholder for slot in instance.input.slots if slot.verbatim}
        assert {names[action] for action in legal[1:]} == words | own
    finish(system, states, Chance())
    assert max(map(len, system.outputs(states))) == max(len(i.reference.words) for i in instances)


def test_it_observes_the_mr_and_each_value_once_it_is_said(learned):
    _, settings, system, instances = learned
    expert = Training(system, instances, settings, 0).expert
    for states, _ in walk(system, begin(system, Batch(instances)), expert):
        seen = zip(
            states.instances, system.outputs(states), system.observe(states).lists(), strict=True
        )
        for index, words, symbols in seen:
            slots = instances[index].input.slots
            said = Counter(words) & Counter(slot.placeholder for slot in slots if slot.verbatim)
            assert len(set(symbols)) == 1 + len(slots) + said.total()


class Terse(Scorer):
    """Would rather stop than say a value, and rather say a value than a word."""

    log_probabilities = True

    def scores(self, system, states, actions):
        values = actions.values >= system.codebook.tables.first_placeholder
        return np.where(actions.values == actions.values[0], 0, np.where(values, -3, -30))


@pytest.mark.parametrize(("weight", "complete"), [(100.0, True), (0.0, False)])
def test_reranking_prefers_a_complete_sentence_and_doubts_any_other(learned, weight, complete):
    corpus, _, system, _ = learned
    frames = ((row.input, system.instance_for(row.input).input) for row in corpus.splits["train"])
    mr, (slot,) = next((mr, f.slots) for mr, f in frames if [s.verbatim for s in f.slots] == [True])
    decoder = configure(corpus, {**SETTINGS, "decoder.err_weight": weight})[1].build("decoder")
    ((output,),) = Model(system, Terse(), {}, decoder=decoder).write([mr])
    assert (mr.items[0].value in output.text) == complete
    assert output.doubts == (() if complete else (f"{slot} is left out",))


def test_it_trains_by_imitation_and_survives_saving(learned, tmp_path):
    model = train("demo", {**SETTINGS, "strategy.name": "lols", "epochs": 1}, jobs=1)
    mrs = [row.input for row in learned[0].splits["train"][:30]]
    model.save(tmp_path / "model")
    outputs = load(tmp_path / "model").generate(mrs)
    assert outputs == model.generate(mrs)
    names = [
        (i.value, text)
        for mr, text in zip(mrs, outputs, strict=True)
        for i in mr.items
        if i.attribute == "name"
    ]
    assert sum(name in text for name, text in names) > 0.8 * len(names)


def test_the_decoder_that_checks_phrases_is_refused():
    with pytest.raises(InputError, match="checks phrases"):
        train("demo", {**SETTINGS, "decoder.name": "faithful"}, jobs=1)
