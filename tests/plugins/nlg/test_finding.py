"""Splitting a text, finding values in it, and the set cover."""

import pytest

from il_nlg.plugins.nlg.cover import greedy_cover
from il_nlg.plugins.nlg.finding import find_values
from il_nlg.plugins.nlg.mentions import find_mentions
from il_nlg.plugins.nlg.words import Stretch, fold, sentences


@pytest.mark.parametrize(
    "parts",
    [
        ["See www.a.example, e.g. Dr. Lee.", "It is **ready.**", '"Yes!" he said.'],
        ["it is 3.5 kg .", "is it ?"],
        ["Mail a@b.example!", "3 are left"],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(parts):
    for space in (" ", "\n"):
        text = space.join(parts)
        assert [text[start:stop] for start, stop in sentences(text)] == parts


def test_no_sentence_ends_inside_a_value():
    assert len(sentences("Ask T. S. Thakur. Go.")) == 4
    assert sentences("Ask T. S. Thakur. Go.", [Stretch(4, 16)]) == [(0, 17), (18, 21)]


@pytest.mark.parametrize(
    ("value", "text", "found", "how"),
    [
        ("5", "3.5 or 15 or 5,2 or 5th", None, None),
        ("5", "It weighs 5kg", "5", "exact"),
        ("Ely", "In _Ely_, not Elyria", "Ely", "exact"),
        ("서울", "서울에서", "서울", "exact"),
        ("wi fi", "It has WiFi", "WiFi", "respelt"),
        ("Orléans", "to Orleans", "Orleans", "respelt"),
        ("1200", "€1,200.00", "1,200.00", "respelt"),
        ("-5", "It is -$5", "-$5", "respelt"),
        ("-5", "It is $5", None, None),
        ("12", "Gates 1 2", None, None),
        ("0.004", "€0.00", None, None),
        ("Praha", "v Praze", "Praze", "inflected"),
    ],
)
def test_a_value_is_found_with_how_closely_it_is_said(value, text, found, how):
    (match,) = find_values([[fold(value)]], fold(text))
    if found is None:
        assert not match.places
    else:
        assert [text[start:stop] for start, stop in match.places] == [found]
        assert (match.exact, match.inflected) == (how == "exact", how == "inflected")


@pytest.mark.parametrize(
    ("value", "text", "new", "written"),
    [
        ("5", "It is 5.", "1200", "1200"),
        ("2027-04-03", "On April 3.", "2027-03-01", "March 1"),
        ("2027-03-01", "am Montag, den 1. März", "2027-05-04", "Dienstag, den 4. Mai"),
        ("1200.5", "1\u202f200,50 €", "3000", "3\u202f000,00"),
        ("2027-01-01", "Friday 1 January by 1 pm", "2027-03-02", "Tuesday 2 March"),
        ("1250", "It is $12.50", "99", "0.99"),
        ("3", "Three are left", "4", "four"),
        ("4155550132", "Call (415) 555-0132", "555", None),
    ],
)
def test_one_mention_gives_a_rendering_for_other_values(value, text, new, written):
    (mention,) = find_mentions(value, text)
    assert mention.renderings[0].of(new) == written


def test_the_cover_judges_each_candidate_on_the_rows_that_are_left():
    rows_of = {"a": {1, 2, 3, 4}, "b": {1, 2, 3}, "c": {4, 5, 6}, "d": {7}}
    cover = greedy_cover(rows_of, lambda _, count: count if count > 1 else None)
    assert list(cover) == [("a", {1, 2, 3, 4}), ("c", {5, 6})]
