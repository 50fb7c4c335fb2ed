"""Training names the rows whose wording does not come back."""

from il_nlg.core import open_corpus, train
from il_nlg.plugins.nlg.misses import warn_of_misses
from tests.ferries import PIERS, WHOLE, corpus_of

SETTINGS = {**WHOLE, "checker.name": "none", "epochs": 0}


def test_the_one_row_that_is_worded_otherwise_is_named(caplog):
    pairs = [(f"go(to={p} {n})", f"Go to {p} {n} .") for p in PIERS for n in range(10, 15)]
    corpus = corpus_of([*pairs, ("go(to=Old Quay 9)", "Now go to Old Quay 9.")])
    model = train(corpus, SETTINGS, jobs=1)
    warn_of_misses(model, corpus.splits["train"])
    assert caplog.messages == [
        "pairs:81: the model does not give this row's text, but: Go to Old Quay 9."
    ]


def test_many_rows_take_four_lines(caplog):
    model = train(corpus_of([(f"go(to={p})", f"Go to {p}.") for p in PIERS]), SETTINGS, jobs=1)
    others = corpus_of([(f"go(to=Pier {n})", f"Sail to Pier {n}.") for n in range(30)])
    caplog.clear()
    warn_of_misses(model, others.splits["train"][:6])
    assert caplog.messages[3:] == ["nor does it give the texts of 3 more: pairs:4; 5; 6"]
    warn_of_misses(model, others.splits["train"])
    assert len(caplog.messages) == 8
    assert caplog.messages[-1].endswith("; 22; 23; ...")


def test_free_writing_is_not_expected_back(caplog):
    model = train("demo", {"split.train_rows": 100, "checker.name": "none", "epochs": 0}, jobs=1)
    caplog.clear()
    warn_of_misses(model, open_corpus("demo").splits["train"][:300])
    assert not caplog.messages
