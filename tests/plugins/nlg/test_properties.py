"""Wording comes back as it was written, values are never changed, and training always ends."""

import datetime
import random
import re
from decimal import Decimal

import pytest
from babel.numbers import parse_decimal
from hypothesis import given, settings
from hypothesis import strategies as st

from il_nlg.core import Corpus, Row, configure, train
from il_nlg.plugins.nlg import MR, Item
from il_nlg.plugins.nlg.mentions import DIGIT_LANGUAGES, DIGITS, TIMES, find_mentions
from il_nlg.plugins.nlg.renderings import Rendering
from il_nlg.plugins.nlg.words import sentences, tokens
from tests.ferries import WHOLE

WORDS = """the The you You it It WiFi I near NEAR don't o’clock kid-friendly Straße été İzmir
    www.shop.example help@shop.example https://shop.example/a?b=1#c notes.txt
    e.g. Dr. a.m. U.S. z.B. हिन्दी 船は 3.5 1,200 9:15 50% #1 C++ snake_case 👍🏽 👨‍👩‍👧""".split()  # noqa: SIM905
MARKS = [*',.!?;:()[]"“”«»–—-/*_`€$&<>…。', "**", "...", "--", "##"]
GAPS = [" ", " ", " ", " ", "", "", "  ", "\n", "\n\n", "\r\n", "\t", "\u00a0"]
AROUND_VALUES = [(" ", " "), (" **", "** "), (" (", ") "), ("\n", "\n"), (" €", ", "), (" _", "_ ")]


def wording(draws):
    """Any words and marks, with blanks for two values."""
    pieces = [draws.choice(draws.choice([WORDS, WORDS, MARKS])) for _ in range(draws.randrange(14))]
    pieces = [piece + draws.choice(GAPS) for piece in pieces]
    for blank in ("{0}", "{1}"):
        pieces.insert(draws.randint(0, len(pieces)), blank.join(draws.choice(AROUND_VALUES)))
    # Without stops that cling, the corpus would be taken for a tokenised one, and joined up.
    pieces.insert(draws.randint(0, len(pieces)), " yes, yes, yes, yes, yes, yes, yes ")
    return "".join(pieces).strip()


def mr_of(act, first, second):
    return MR(act, (Item("first", first), Item("second", second)))


@pytest.mark.parametrize("seed", range(10))
def test_taking_the_values_out_and_putting_others_in_keeps_all_else(seed):
    draws = random.Random(seed)
    for _ in range(15):
        wordings = {f"act{n}": wording(draws) for n in range(draws.randint(1, 4))}
        rows = [
            Row(mr_of(act, "Oak Inn", "407"), w.format("Oak Inn", "407"))
            for act, w in wordings.items()
        ]
        corpus = Corpus("any", "generation", {"train": rows})
        resolved = configure(corpus, WHOLE)[1]
        system = resolved.build("system")
        for instance in system.learn(rows, resolved.build("aligner"), 0):
            if len(instance.input.slots) == 2:
                request = system.realiser.request(mr_of(instance.input.act, "Ely", "62"))
                output = system.realiser.sentence(request, instance.reference.words, 0, None)
                assert output.text == wordings[instance.input.act].format("Ely", "62")


@given(st.text())
def test_only_spaces_lie_between_tokens_and_between_sentences(text):
    for spans in (tokens(text), sentences(text)):
        assert "".join("".join(text[start:stop] for start, stop in spans).split()) == "".join(
            text.split()
        )


@given(
    st.decimals(-(10**9), 10**9, places=4).map(lambda number: f"{number.normalize():f}"),
    st.sampled_from(DIGITS),
    st.sampled_from(DIGIT_LANGUAGES),
)
def test_a_number_reads_back_as_itself_and_its_rendering_is_found(value, pattern, language):
    rendering = Rendering("digits", pattern, language)
    if written := rendering.of(value):
        assert parse_decimal(written.replace(" ", ""), language) == Decimal(value)
        (mention,) = find_mentions(value, f"Pay {written} now")
        assert rendering in mention.renderings
    else:
        assert -Decimal(value).as_tuple().exponent > len(pattern.partition(".")[2])


@pytest.mark.parametrize("pattern", TIMES)
def test_no_two_times_are_written_alike(pattern):
    times = [f"{hour}:{minute:02}" for hour in range(24) for minute in (0, 5, 50)]
    written = list(filter(None, map(Rendering("time", pattern, "en").of, times)))
    assert len(set(written)) == len(written) >= 24


ODD_VALUES = st.one_of(
    st.integers(-(10**30), 10**30).map(str),
    st.integers(10**6, 10**15).map(str),
    st.floats().map(str),
    st.dates().map(str),
    st.datetimes(timezones=st.sampled_from([None, datetime.UTC])).map(datetime.datetime.isoformat),
    st.from_regex(
        r"[0-9]{4}-[0-9]{2}-[0-9]{2}|[0-9]{1,2}:[0-9]{2}|[A-Z0-9]{2,5}(-[0-9]{1,4}){2}",
        fullmatch=True,
    ),
    st.text("aZ9٣९東กßİΩя _-.", min_size=1, max_size=30).map(lambda text: f"x{text}x"),
)


@pytest.mark.usefixtures("must_end")
@settings(max_examples=20)
@given(st.lists(ODD_VALUES, min_size=3, max_size=8), st.booleans())
def test_training_ends_on_odd_values_whether_or_not_the_texts_have_them(values, garbled):
    def text(value):
        return f"Your code is {'/'.join(re.findall('..?', value[::-1])) if garbled else value} now."

    rows = [Row(MR("tell", (Item("code", value),)), text(value)) for value in values]
    model = train(Corpus("odd", "generation", {"train": rows}), {"epochs": 0, **WHOLE}, jobs=1)
    texts = model.generate([row.input for row in rows])
    assert all(texts) if garbled else texts == [row.reference for row in rows]
