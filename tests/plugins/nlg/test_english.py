"""The rules for English."""

import re

import pytest

from il_nlg.plugins.nlg.english import article_before, looks_english

PHRASES = """
    an hourly, an honest, an heir, an honorary, a Honda, a hotel, a historic, an HR, an HDMI,
    a European, a euro, a ewe, an EU, an élite, a one-off, a once, an onerous, a ouija,
    an yttrium, a unicorn, a union, a user, a utility, a ukulele, a Ukrainian, a unanimous,
    an uninformed, an unimportant, an unannounced, an usher, an umbrella, an utter, an urban,
    an Uber, a UK, a UFO, a UX, a UNESCO, an URGENT, an MBA, an NHS, an FBI, an SQL, an mp3,
    an SUV, a NASA, a SIM, a FIFA, an X-ray, an Xbox, a xylophone, a Nkomo, a small, a rhino,
    an 8, an 80s, an 11, an 18-hour, an 11,000, a 110, a 1,800, a 9:15, an $8, a "big"
"""


def test_the_article_suits_the_first_sound():
    phrases = re.split(r",\s+", PHRASES.strip())
    assert [f"{article_before(one.split()[1])} {one.split()[1]}" for one in phrases] == phrases


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["<name> needs a <role>"], True),
        (["hiring a <role>", "hiring an <role>"], True),
        (["voy a <town>", "va a <town>"], False),
        (["wir senden es an <name>", "was ist in <town>"], False),
        (["het is in <town> of <town>"], False),
    ],
)
def test_english_is_told_from_its_neighbours(texts, expected):
    assert looks_english([text.split() for text in texts]) == expected
