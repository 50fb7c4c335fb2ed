import pytest

from il_nlg.core import Corpus, InputError, Row, configure, evaluate
from il_nlg.plugins.baselines.retrieval import Retrieval
from il_nlg.plugins.nlg import parse_mr

TRAIN = [
    ("inform(name=Oak;food=thai)", "If you like thai, go to Oak!"),
    ("inform(name=Elm;food=greek)", "Elm serves greek food."),
    ("inform(name=Ash;food=thai)", "Ash serves thai food daily."),
    ("inform(name=Yew;food=greek)", "Yew serves greek food."),
    ("inform(name=Oak;wifi=no)", "Oak has no wifi."),
    ("confirm(name=Oak;food=thai;area=north)", "So Oak, thai, in the north?"),
]


def corpus_for(*mrs):
    train = [Row(parse_mr(mr), text) for mr, text in TRAIN]
    test = [Row(parse_mr(mr), "never looked at") for mr in mrs]
    return Corpus("tiny", "generation", {"train": train, "valid": test, "test": test})


@pytest.mark.parametrize(
    ("mr", "text"),
    [
        ("inform(food=Polish;name=Fir)", "Fir serves Polish food."),
        ("inform(name=Fir;food=Polish;area=west)", "Fir serves Polish food."),
        ("inform(name=Fir;wifi=no;area=west)", "Fir has no wifi."),
        ("confirm(name=Fir;area=west)", "So Fir, , in the west?"),
        ("other(name=Fir;wifi=no)", "Fir has no wifi."),
    ],
)
def test_retrieval_refills_the_typical_text_of_the_nearest_mr(mr, text):
    assert Retrieval().outputs(corpus_for(mr), "test") == [text]


def test_retrieval_is_strong_where_mrs_recur(real_data):
    [corpus], _ = configure("sf-hotel")
    assert evaluate(corpus, Retrieval().outputs(corpus, "test"))["bleu"] > 89


def test_outputs_come_from_the_file_of_each_split(tmp_path):
    (tmp_path / "out.txt").write_text("one\ntwo\n")
    corpus = corpus_for("a[1]", "a[2]", "a[1]")
    settings = {"baseline.name": "outputs", "baseline.test": str(tmp_path / "out.txt")}
    baseline = configure(corpus, settings)[1].build("baseline")
    assert baseline.outputs(corpus, "test") == ["one", "two", "one"]
    assert baseline.outputs(corpus, "valid") is None
    with pytest.raises(InputError, match=r"baseline\.test"):
        configure(corpus, {"baseline.name": "outputs"})


def test_retrieval_refills_several_acts_and_triples():
    chain = '{"triples": [["%s", "city", "%s"], ["%s", "country", "%s"]]}'
    pairs = [
        ("offer(name=Oak) request(time)", "Oak is free. When?"),
        ("offer(name=Elm)", "Try Elm."),
        ("sorry() more()", "Sorry. Anything else?"),
        (chain % ("Oak_Inn", "Ely", "Ely", "Wales"), "Oak Inn is in Ely, Wales."),
    ]
    wanted = {
        "request(time) offer(name=Fir)": "Fir is free. When?",
        "thanks() more()": "Sorry. Anything else?",
        chain % ("Ash_Inn", "Pisa", "Pisa", "Italy"): "Ash Inn is in Pisa, Italy.",
    }
    train, test = ([Row(parse_mr(mr), x) for mr, x in some] for some in (pairs, wanted.items()))
    corpus = Corpus("tiny", "generation", {"train": train, "test": test})
    assert Retrieval().outputs(corpus, "test") == list(wanted.values())
