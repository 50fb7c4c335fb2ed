"""What the best preset promises of its sentences."""

import itertools
import random
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from il_nlg.core import InputError, evaluate, load, open_corpus, train
from il_nlg.plugins.nlg import MR, Item, parse_mr
from tests.ferries import PIERS, WHOLE, corpus_of, ferry_pairs
from tests.word_order import attested

FIXTURE = Path(__file__).with_name("demo-format-1.model")


@pytest.fixture(scope="module")
def ferries():
    return train(corpus_of(list(ferry_pairs())), WHOLE)


@pytest.fixture(scope="module")
def demo():
    return train("demo", {"split.train_rows": 400, "epochs": 1})


def written(model, mr, count=1):
    return model.system.write(model.policy, [parse_mr(mr)], count)[0]


def test_known_sentences(ferries):
    mrs = ["offer(pier='iPort 9';size=xl;time=7:05;cafe=no;wifi=yes)", "ask(pier)", "bye()"]
    assert ferries.generate(mrs) == [
        "A roomy ferry leaves iPort 9 at 7:05. It has wifi. There is no cafe.",
        "Which pier suits you?",
        "Bye now",
    ]


@pytest.mark.parametrize(("cafe", "wifi"), list(itertools.product(("yes", "no", None), repeat=2)))
def test_a_no_stays_a_no_in_every_variant(ferries, cafe, wifi):
    values = {"cafe": cafe, "wifi": wifi}
    mr = f"offer(pier=X{''.join(f';{name}={value}' for name, value in values.items() if value)})"
    for sentence in written(ferries, mr, 4):
        for name, value in values.items():
            clauses = [clause for clause in sentence.text.split(".") if name in clause]
            said = ["no" if re.search(r"\bno\b", clause) else "yes" for clause in clauses]
            assert said == ([value] if value else []), sentence.text


VALUE = st.sampled_from(["<pier>", "<time>", "X-pier-1", "{0}", "%s", "\\1", "a.", "Ünï", "-s"])


@given(
    st.sampled_from(["offer", "ask", "bye"]),
    st.lists(
        st.tuples(st.sampled_from(["pier", "time", "size", "cafe"]), VALUE),
        min_size=1,
        max_size=5,
        unique_by=lambda item: item[1],
    ),
)
def test_any_mr_gets_its_values_once_and_no_placeholder(ferries, act, items):
    (text,) = ferries.generate([MR(act, tuple(Item(*item) for item in items))])
    for _, value in items:
        assert value in text
        text = text.replace(value, "", 1)
    assert "<" not in text


def test_what_cannot_be_worded_is_listed_and_owned_up_to(ferries):
    (sentence,) = written(ferries, "offer(pier=X;cafe=dont_care)")
    assert sentence.text == "A ferry leaves X. (cafe: dont_care)"
    assert sentence.doubts == ("found no faithful wording for cafe: dont_care",)


def test_an_unseen_value_of_an_attribute_of_constants_is_said():
    wordings = [("low", "low"), ("low", "poor"), ("high", "high"), ("high", "fine")]
    pairs = [
        (f"rate(inn=Inn{n};score={v})", f"Inn{n} has a {w} score.")
        for n in range(9)
        for v, w in wordings
    ]
    model = train(corpus_of(pairs))
    assert model.system.describe()["score"]["low"] == "constant"
    assert model.generate(["rate(inn=Oak;score=odd)"]) == ["Oak has an odd score."]


@pytest.mark.parametrize("wording", ["is a hotel near", "is a hotel located near"])
def test_an_attribute_that_every_row_has_can_be_left_out(wording):
    pairs = [
        (f"inform(name='{name} inn';near='{place}')", f"{name} inn {wording} {place}")
        for name in ("elm", "ash", "fir", "yew")
        for place in ("the park", "the zoo", "soho")
    ]
    assert train(corpus_of(pairs)).generate(["inform(name='oak inn')"]) == ["oak inn is a hotel"]


def test_compared_things_keep_their_own_values():
    pairs = [
        (
            f"compare(name=A{n};wifi={a};name=B{n};wifi={b})",
            f"A{n} has {x} wifi, and B{n} has {y} wifi.",
        )
        for n in range(4)
        for (a, x), (b, y) in itertools.product([("yes", "free"), ("no", "no")], repeat=2)
    ]
    pairs += [
        (f"say(name=C{n};wifi={v})", f"C{n} has {w} wifi.")
        for n in range(4)
        for v, w in [("yes", "free"), ("no", "no")]
    ]
    mrs = ["compare(name=P;wifi=no;name=Q;wifi=yes)", "compare(name=P;wifi=yes;name=Q;wifi=no)"]
    assert train(corpus_of(pairs)).generate(mrs) == [
        "P has no wifi, and Q has free wifi.",
        "P has free wifi, and Q has no wifi.",
    ]


@pytest.mark.parametrize(
    ("mr", "message"),
    [
        ("ofer(pier=X)", "unknown act 'ofer' .*'offer'"),
        ("offer(peer=X)", "unknown attribute 'peer' .*'pier'"),
    ],
)
def test_an_unknown_act_or_attribute_is_named(ferries, mr, message):
    with pytest.raises(InputError, match=message):
        ferries.generate([mr])


@pytest.mark.slow
def test_demo_outputs_are_faithful_and_whole(demo):
    scores = evaluate("demo", demo, {"metrics": ["loops"]}, split="valid")
    assert scores["err"] < 2
    assert scores["loops"] < 1
    rows = open_corpus("demo").splits["valid"]
    outputs = demo.predict([row.input for row in rows])
    salad = [
        " ".join(random.Random(0).sample(words, len(words))) for words in map(str.split, outputs)
    ]
    assert attested(rows, outputs) > 80 > 50 > attested(rows, salad)


def test_generating_repeats_whatever_the_batch_the_thread_or_a_save(demo, tmp_path):
    mrs = [row.input for row in open_corpus("demo").splits["valid"][:60]]
    first = demo.predict(mrs)
    demo.save(tmp_path / "model")
    assert first == demo.predict(mrs) == load(tmp_path / "model").predict(mrs)
    with ThreadPoolExecutor(4) as pool:
        assert first == [text for (text,) in pool.map(demo.predict, [[mr] for mr in mrs])]


@pytest.mark.parametrize("options", [{"order": "alternate"}, {"dictionaries": "co-occurring"}])
@pytest.mark.parametrize("preset", ["paper", "best"])
def test_the_other_transition_options_learn(preset, options):
    model = train(
        corpus_of(list(ferry_pairs())), {"preset": preset, "system": options, "epochs": 1, **WHOLE}
    )
    assert model.generate(["offer(pier=X;time=1:10)"]) == ["A ferry leaves X at 1:10."]


def test_a_model_of_format_1_still_says_the_same():
    """Never retrain this fixture: it stands for the models that users have stored."""
    lines = FIXTURE.with_suffix(".tsv").read_text("utf-8").splitlines()
    del lines[5]  # It was faulty when recorded, and depends on a decoder rule that is gone.
    mrs, sentences = zip(*(line.split("\t") for line in lines), strict=True)
    assert load(FIXTURE).generate(mrs) == list(sentences)


def test_a_no_in_other_words_than_the_yes_when_every_row_has_both_attributes():
    hardy = {"yes": "hardy", "no": "not hardy"}
    toxic = {"yes": "toxic to pets", "no": "safe for pets"}

    def pair(name, h, t):
        return f"plant[{name}], hardy[{h}], toxic[{t}]", f"{name} is {hardy[h]} and is {toxic[t]}."

    model = train(corpus_of([pair(f"P{n}", h, t) for n in range(12) for h in hardy for t in toxic]))
    mrs, sentences = zip(*(pair("Rose", h, t) for h in hardy for t in toxic), strict=True)
    assert model.generate(mrs) == list(sentences)
    (sentence,) = written(model, "plant[Rose], hardy[no]")
    assert "safe" not in sentence.text
    assert "every training row of this kind had toxic" in sentence.doubts


def test_an_mr_unlike_its_act_is_doubted_and_never_starts_with_a_mark(ferries):
    (sentence,) = written(ferries, "ask(pier=X)")
    assert sentence.doubts == ("training never had this act with anything like pier=X",)
    assert written(ferries, "offer(wifi=no)")[0].text[0].isupper()


def test_a_value_brings_its_own_stop_and_article():
    pairs = [(f"go(to=T{n})", f"Go to the T{n}. It is open.") for n in range(3)]
    assert train(corpus_of(pairs)).generate(["go(to='The Ho!')"]) == ["Go to The Ho! It is open."]


def test_capitals_and_quotation_marks_follow_the_corpus():
    pairs = [(f"go(to=t{n})", f"GO TO „t{n}“. IT IS OPEN.") for n in range(3)]
    assert train(corpus_of(pairs)).generate(["go(to=x)"]) == ["GO TO „x“. IT IS OPEN."]


def test_a_value_brings_its_own_noun():
    pairs = [(f"eat(food=f{n})", f"It has f{n} food today.") for n in range(3)]
    assert train(corpus_of(pairs)).generate(["eat(food='soul food')"]) == [
        "It has soul food today."
    ]


def test_a_sentence_may_end_as_the_writers_end_it():
    texts = 5 * ["Anything else I can help with?"] + 2 * ["Can I help with anything else?"]
    assert train(corpus_of([("more()", text) for text in texts])).generate(["more()"])[0] in texts


def test_a_rare_act_keeps_the_words_that_mostly_come_with_dont_care():
    pairs = [(f"offer(pier='{p}')", f"A ferry leaves {p}.") for p in 20 * PIERS]
    pairs += [
        (f"all(pier='{p}';cafe=dont_care)", f"There are boats at {p}, cafe or not.")
        for p in 2 * PIERS
    ]
    pairs += [(f"none(pier='{p}')", f"There are no boats at {p}.") for p in PIERS[:5]]
    model = train(corpus_of(pairs), WHOLE)
    assert model.generate(["none(pier='Far Key')"]) == ["There are no boats at Far Key."]


def test_unknown_values_are_said_in_a_pair_that_training_lacked():
    names = ["pier", "time", "fare", "deck"]
    pairs = [(f"offer({n}='{p}')", f"The {n} is {p} or so.") for n in names for p in PIERS]
    for a, b in 3 * [("pier", "time"), ("pier", "fare"), ("pier", "deck"), ("time", "fare")]:
        pairs.append((f"sorry({a}=none;{b}=none)", f"We know nothing of {a} or {b}."))
    model = train(corpus_of(pairs), WHOLE)
    assert model.generate(["sorry(deck=none;time=none)"]) == ["We know nothing of time or deck."]
    # Neither of these ever came first, so the words for not knowing are out of their reach.
    sentence = written(model, "sorry(deck=none;fare=none)")[0]
    assert sentence.doubts or "nothing" in sentence.text


@pytest.mark.parametrize(
    ("mr", "doubt"),
    [
        ("offer(pier=A;pier=B)", "training never had this act with more than one pier"),
        ("bye(cafe=no)", "training never had this act with cafe"),
    ],
)
def test_an_attribute_that_is_new_to_its_act_is_doubted(ferries, mr, doubt):
    assert doubt in written(ferries, mr)[0].doubts


def test_a_question_mark_is_no_value(ferries):
    assert ferries.generate(["ask(pier=?)", "ask(pier[?])"]) == 2 * ["Which pier suits you?"]


@pytest.mark.parametrize(
    ("pin", "said"),
    [
        ("An 8:10 boat leaves Gate A Old Quay.", "A 9:15 boat leaves Gate A East End."),
        ("Take an 8:10 boat, an Old Quay one.", "Take a 9:15 boat, an East End one."),
    ],
)
def test_a_pinned_article_suits_the_new_value(ferries, pin, said):
    shape = parse_mr("offer(pier=Old Quay;time=8:10)")
    ferries.system.pin(shape, pin)
    try:
        assert ferries.generate(["offer(pier=East End;time=9:15)"]) == [said]
    finally:
        ferries.system.unpin(shape)


def test_an_unknown_value_without_words_of_its_own_is_doubted():
    noisy = 2 * [("offer(pier='Old Quay';wifi=none)", "A ferry leaves Old Quay. It has wifi.")]
    model = train(corpus_of([*ferry_pairs(), *noisy]), {**WHOLE, "epochs": 0})
    assert any("wifi=none" in one for one in written(model, "offer(pier=A;wifi=none)")[0].doubts)
