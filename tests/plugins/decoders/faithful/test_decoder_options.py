"""The decoder's options, and what a model file holds of it."""

import pytest

from il_nlg.core import Layer, Model, load, resolve, train
from il_nlg.plugins.decoders.faithful import decoder
from il_nlg.plugins.decoders.faithful.tuning import Tuning
from tests.ferries import WHOLE, corpus_of, ferry_pairs, groundwork_for

MR = "offer(pier=X;cafe=no;wifi=yes)"


@pytest.fixture(scope="module")
def model():
    return train(corpus_of(list(ferry_pairs())), {**WHOLE, "epochs": 0}, jobs=1)


def scores(model):
    return [one.score for one in model.write([model.read(MR)], 3)[0]]


def test_a_stored_model_keeps_the_constants_that_it_was_trained_with(model, tmp_path, monkeypatch):
    monkeypatch.setattr(decoder, "Tuning", lambda: Tuning(smoothing=5.0))
    other = train(corpus_of(list(ferry_pairs())), {**WHOLE, "epochs": 0}, jobs=1)
    other.save(tmp_path / "model")
    monkeypatch.undo()
    assert scores(load(tmp_path / "model")) == scores(other) != scores(model)


def test_a_constant_out_of_range_is_refused(model):
    saved = model.decoder.save()
    saved.values["tuning"]["widening"] = 1e9
    with pytest.raises(ExceptionGroup):
        decoder.Faithful().load(model.system, saved)


def test_the_released_options_choose_the_decoder_and_its_own_override_them():
    def chosen(**values):
        return resolve([Layer(values)], "generation").as_dict()["decoder"]

    assert chosen(preset="paper") == {"name": "greedy"}
    found = chosen(system={"beam": 7, "consensus": 1.0}, decoder={"fluency": 0.1})
    assert found.items() >= {"width": 7, "rules": True, "consensus": 1.0, "fluency": 0.1}.items()


def test_a_retired_rule_may_still_be_switched_off(model):
    retired = ["owners", "repeated-values", "punctuation", "unknown-values", "suffixes"]
    settings = resolve([Layer({"decoder.without": retired})], "generation")
    other = settings.build("decoder")
    other.load(model.system, model.decoder.save())
    assert scores(Model(model.system, model.policy, {}, decoder=other)) == scores(model)


def test_a_weight_that_a_greedy_search_ignores_gets_a_warning(caplog):
    resolve([Layer({"preset": "paper", "system.consensus": 1.0})], "generation")
    assert "system.consensus" in caplog.text


def test_a_system_outside_a_model_decodes_by_its_own_options_and_saves_that(model):
    groundwork, settings = groundwork_for(ferry_pairs(), {"preset": "best"})
    mrs = [model.read(MR)]
    assert groundwork.system.write(groundwork.initial, mrs)[0][0][:4] == model.write(mrs)[0][0][:4]
    restored = settings.build("system")
    restored.load(groundwork.system.save())
    assert Model(restored, groundwork.initial, {}).predict(mrs) == model.predict(mrs)


def test_a_greedy_model_still_gives_variants():
    pairs = 3 * [("hi()", "Hello there.")] + 3 * [("hi()", "Good morning.")]
    model = train(corpus_of(pairs), {"preset": "paper", "learner.name": "softmax", "epochs": 0})
    (variants,) = model.system.write(model.policy, [model.read("hi()")], 2)
    assert {one.text for one in variants} == {"Hello there.", "Good morning."}


def test_a_style_that_repeats_itself_is_no_loop():
    text = "Up with the {} and then up with the flag!"
    model = train(corpus_of([(f"cheer(team=T{n})", text.format(f"T{n}")) for n in range(4)]))
    assert model.generate(["cheer(team=X)"]) == [text.format("X")]


def test_a_rare_yes_is_not_barred_by_the_words_of_a_common_no():
    noes = ["They do not have", "There is no", "They never offer", "Sorry, no"]
    pairs = [("say(music=no)", f"{start} live music.") for start in 10 * noes]
    pairs += 3 * [("say(music=yes)", "They do have live music.")]
    model = train(corpus_of(pairs), {**WHOLE, "epochs": 0})
    assert model.generate(["say(music=yes)"]) == ["They do have live music."]
