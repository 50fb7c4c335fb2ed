from collections import Counter

import pytest

from il_nlg.core import Corpus, InputError, Row, open_corpus
from il_nlg.plugins.nlg import mr_shapes, parse_mr, parts_of
from il_nlg.plugins.splits.given import Given
from il_nlg.plugins.splits.unseen import Unseen


def rows(count, start=0):
    """Two rows for each MR, far apart."""
    numbers = range(start, start + count)
    return [
        Row(parse_mr(f"go(to=p{n})"), f"{word} p{n}") for word in ("to", "for") for n in numbers
    ]


def corpus(folds=1, **splits):
    return Corpus("boats", "generation", splits, folds)


def sizes(fold):
    return {name: len(split) for name, split in fold.splits.items()}


def assert_partition(fold, everything):
    assert Counter(row for split in fold.splits.values() for row in split) == Counter(everything)
    inputs = [{row.input for row in split} for split in fold.splits.values()]
    assert sum(map(len, inputs)) == len(set().union(*inputs))


def test_given_splits_are_kept():
    whole = corpus(train=rows(100), valid=rows(3, 100), test=rows(3, 200))
    assert [fold.splits for fold in Given().apply(whole)] == [whole.splits]


def test_one_file_is_split_by_mr_and_the_user_is_told(caplog):
    whole = corpus(train=rows(100))
    [fold] = Given().apply(whole)
    assert_partition(fold, rows(100))
    assert "160 train, 20 valid, 20 test" in caplog.text
    assert Given().apply(whole)[0].splits == fold.splits != Given(seed=1).apply(whole)[0].splits
    assert sizes(Given(test_share=0).apply(whole)[0]) == {"train": 180, "valid": 20}
    assert sizes(Given(test_share=0, valid_share=0).apply(whole)[0]) == {"train": 200}


def test_missing_validation_comes_out_of_train():
    [fold] = Given().apply(corpus(train=rows(100), test=rows(5, 100)))
    assert sizes(fold) == {"train": 180, "valid": 20, "test": 10}
    assert fold.splits["test"] == rows(5, 100)


def test_too_few_mrs_are_all_kept_for_training(caplog):
    assert sizes(Given().apply(corpus(train=rows(59)))[0]) == {"train": 118}
    assert "too little to validate on" in caplog.text


@pytest.mark.parametrize("seed", range(5))
def test_train_keeps_the_last_of_each_act_attribute_and_answer(seed):
    rare = [Row(parse_mr(mr), "t") for mr in ("bye()", "go(via=x)", "go(bar=yes)", "go(bar=no)")]
    pair = [Row(parse_mr(f"ask(to={place})"), "t") for place in "ab"]
    split = Given(seed=seed, valid_share=0.45, test_share=0.45)
    train = set(split.apply(corpus(train=rows(100) + rare + pair))[0].splits["train"])
    assert set(rare) <= train
    assert set(pair) & train


def test_folds_test_each_row_once():
    folds = Given().apply(corpus(folds=4, train=rows(100)))
    assert Counter(row for fold in folds for row in fold.splits["test"]) == Counter(rows(100))
    for fold in folds:
        assert_partition(fold, rows(100))
        assert sizes(fold) == {"train": 134, "valid": 16, "test": 50}
    first = Given(folds=4, first_folds=2).apply(corpus(train=rows(100)))
    assert [fold.splits for fold in first] == [fold.splits for fold in folds[:2]]
    with pytest.raises(InputError, match="3 MRs are too few for 4 folds"):
        Given(folds=4).apply(corpus(train=rows(3)))


@pytest.mark.parametrize("split", [Given, Unseen])
def test_training_subsets_are_nested_and_leave_the_test_rows_alone(split):
    demo = open_corpus("demo")
    small, large = (split(train_rows=count).apply(demo)[0].splits for count in (50, 300))
    assert (len(small["train"]), len(large["train"])) == (50, 300)
    assert {row.origin for row in small["train"]} < {row.origin for row in large["train"]}
    assert small["test"] == large["test"]


def test_a_sample_of_scored_inputs_keeps_all_their_rows_and_all_of_train():
    demo = corpus(**open_corpus("demo").splits)
    whole, sampled = (Given(scored_inputs=count).apply(demo)[0].splits for count in (0, 20))
    assert sampled["train"] == whole["train"]
    for name in ("valid", "test"):
        assert len(groups := {row.group for row in sampled[name]}) == 20
        assert sampled[name] == [row for row in whole[name] if row.group in groups]


def test_unseen_holds_out_whole_shapes_and_pools_their_texts():
    demo = corpus(**open_corpus("demo").splits)
    folds = Unseen().apply(demo)
    assert len(folds) == 5
    assert len({row.origin for fold in folds for row in fold.splits["test"]}) == 1500
    for fold in folds:
        train, valid, test = (set(mr_shapes(demo, split)) for split in fold.splits.values())
        assert len(train | valid | test) == len(train) + len(valid) + len(test)
        assert fold.protocol.name == "delexicalised"


@pytest.mark.usefixtures("real_data")
def test_unseen_keeps_reordered_mrs_together():
    def shapes(rows):
        return {tuple(sorted((a, v.rstrip("0123456789")) for a, v in r.input.items)) for r in rows}

    for fold in Unseen().apply(open_corpus("bagel")):
        assert shapes(fold.splits["test"]).isdisjoint(shapes(fold.splits["train"]))


def test_several_acts_are_split_whole_and_a_rare_act_stays_in_train():
    texts = [f"go(to=p{n}) ask(day)" for n in range(70)]
    texts += [f"go(to=p{n}) rare{n}()" for n in range(30)]
    whole = corpus(train=[Row(parse_mr(text), "t") for text in texts])
    [fold] = Given().apply(whole)
    held = [*fold.splits["valid"], *fold.splits["test"]]
    assert [row.input.acts[1].act for row in held] == ["ask"] * 20


@pytest.mark.parametrize("form", ["go(to={0}) ask(a{1})", '[["{0}", "a{1}", "x{0}"]]'])
def test_unseen_holds_out_whole_shapes_of_several_acts_or_triples(form):
    mrs = [(parse_mr(form.format(f"p{n}", n % 6)), f"to p{n} xp{n}") for n in range(60)]
    for fold in Unseen(folds=3).apply(corpus(train=[Row(*pair) for pair in mrs])):
        train, test = (
            {parts_of(row.input)[-1].items[-1].attribute for row in fold.splits[split]}
            for split in ("train", "test")
        )
        assert (len(train), len(test), train & test) == (4, 2, set())
