import pytest

from il_nlg.core import Corpus, Row, open_corpus
from il_nlg.plugins.nlg import Protocol, Template, mr_shapes, parse_mr
from il_nlg.plugins.nlg.protocol.subsets import clusters, subsets


def rows(*mrs):
    """Texts that copy the name, and paraphrase the price."""
    return [Row(mr, f"{mr.items[0].value} is fine") for mr in map(parse_mr, mrs)]


SPLITS = {
    "train": rows("name[Oak]"),
    "valid": rows("name[Elm]", "name[Elm], price[low]"),
    "test": rows(
        "name[Ash]",
        "name[Ash]",
        "name[Yew]",
        "name[Ash], price[low]",
        "name[Ash], price[high]",
        "name[Yew], price[high]",
    ),
}


def listed(corpus, split):
    return [list(found) for found in subsets(corpus, split).values()]


def test_subsets_of_a_corpus_that_declares_nothing():
    corpus = Corpus("tiny", "generation", SPLITS)
    assert listed(corpus, "test") == [[0, 2, 3, 4, 5], [0, 3, 4], [4]]
    assert listed(corpus, "valid") == [[0, 1], [0, 1], [1]]
    a, b, c, d, e, f = clusters(corpus, "test")
    assert a == b == c != d != e == f != a


def test_rnnlg_scores_every_row_and_delexicalises_every_value():
    corpus = Corpus("tiny", "generation", SPLITS, protocol=Protocol("rnnlg"))
    assert listed(corpus, "test") == [[0, 1, 2, 3, 4, 5], [0, 3], []]


def test_shapes_keep_yes_and_no_apart_but_not_their_spellings_or_order():
    corpus = Corpus("tiny", "generation", SPLITS, protocol=Protocol("rnnlg"))
    a, b, c = mr_shapes(corpus, rows("n[A], w[yes]", "w[TRUE], n[B]", "n[A], w[no]"))
    assert a == b != c


@pytest.mark.parametrize(
    ("text", "values", "refilled"),
    [
        (
            "Raja Thai Cuisine is Thai",
            {"food": "thai", "name": "Raja Thai Cuisine"},
            "<name> is <food>",
        ),
        (
            "a set with a good eco rating , a",
            {"ecorating": "a"},
            "a set with a good eco rating , <ecorating>",
        ),
        ("3.5 or 5, not 55", {"count": "5"}, "3.5 or <count>, not 55"),
        ("İzmir has a stand and remote", {"extras": "remote and stand"}, "İzmir has a <extras>"),
    ],
)
def test_a_template_has_slots_where_values_stand_as_themselves(text, values, refilled):
    template = Template.of(text, {(name, 0): value for name, value in values.items()})
    assert template.fill({(name, 0): f"<{name}>" for name in values}) == refilled


@pytest.mark.parametrize(("name", "sizes"), [("sf-restaurant", [158, 13]), ("sf-hotel", [96, 11])])
def test_subsets_have_the_sizes_in_the_papers_table_1(real_data, name, sizes):
    assert list(map(len, listed(open_corpus(name), "test")))[1:] == sizes
