import pytest

from il_nlg.core import InputError, train
from il_nlg.plugins.teachers.saved_model import ModelTeacher
from tests.ferries import WHOLE, corpus_of, ferry_pairs
from tests.plugins.teachers.scripted import Scripted


def test_a_model_answers_what_it_can_and_leaves_the_rest_open(tmp_path, caplog):
    settings = {**WHOLE, "epochs": 0, "checker.name": "none"}
    train(corpus_of(ferry_pairs()), settings, jobs=1).save(path := tmp_path / "teacher")
    assert ModelTeacher.accepts(str(path))
    teaching = Scripted(tmp_path, dict.fromkeys(["fly()", "offer(pier=Ely)", "ask(pier)"]))
    ModelTeacher(source=str(path)).teach(teaching)
    assert teaching.answers == {
        "offer(pier=Ely)": "A ferry leaves Ely.",
        "ask(pier)": "Which pier suits you?",
    }
    assert "can't say 1 of the inputs, such as fly(): unknown act" in caplog.text


def test_a_text_that_only_lists_an_item_is_no_answer(tmp_path, caplog):
    reasons = {"wx": "bad weather", "cs": "a customs check"}
    pairs = [
        (f"delay(order={order};reason={code})", f"Order {order} is delayed by {reason}.")
        for code, reason in reasons.items()
        for order in (11, 12)
    ]
    train(corpus_of(pairs), {**WHOLE, "epochs": 0}, jobs=1).save(tmp_path / "teacher")
    mrs = ["delay(order=7;reason=strike)", "delay(order=7;reason=wx)"]
    teaching = Scripted(tmp_path, dict.fromkeys(mrs))
    ModelTeacher(source=str(tmp_path / "teacher")).teach(teaching)
    assert teaching.answers == {mrs[1]: "Order 7 is delayed by bad weather."}
    assert "found no faithful wording for reason: strike" in caplog.text


def test_other_files_are_no_teachers(tmp_path):
    (table := tmp_path / "a.json").write_text('[{"mr": "bye()"}]')
    assert not any(ModelTeacher.accepts(str(one)) for one in (table, tmp_path, tmp_path / "b"))
    train("demo-tagging", {"epochs": 0, "split.train_rows": 9}, jobs=1).save(tmp_path / "tagger")
    with pytest.raises(InputError, match="does not put MRs into words"):
        ModelTeacher(source=str(tmp_path / "tagger")).teach(Scripted(tmp_path, {}))
