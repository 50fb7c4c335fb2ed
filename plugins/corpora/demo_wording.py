"""The acts, values and wordings of the demo corpus. `{}` is a verbatim value."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

Wordings = Mapping[tuple[str, str], Sequence[str]]


def _split(choices: str) -> list[str]:
    return choices.split("|")


def _wordings(table: Mapping[str, str]) -> Wordings:
    keys = (key.partition("=") for key in table)
    return {(name, value): _split(table[name + sign + value]) for name, sign, value in keys}


VALUES = {
    "name": [
        f"{first} {second}"
        for first in _split("Lantern|Blue Door|Slow|Open|Magpie|Corner|Second Wind|Copper|Attic")
        for second in _split("Club|Circle|Sessions|Workshop|Hour|Studio|Guild|Evenings")
    ],
    "subject": _split(
        "pottery|Spanish|life drawing|yoga|woodwork|origami|first aid|salsa|astronomy|baking|"
        "chess|embroidery|sign language|bike repair|guitar|creative writing"
    ),
    "day": _split("Monday|Tuesday|Wednesday|Thursday|Friday|Saturday|Sunday"),
    "time": [f"{hour}{minutes} pm" for hour in (5, 6, 7, 8) for minutes in ("", ":15", ":30")],
    "venue": _split(
        "Mill Hall|St Anne's School|Dock Library|Café Lumière|Northgate Centre|Tanner's Yard|"
        "Fern House|Old Fire Station|Weir Pavilion|Orchard Rooms"
    ),
    "price": _split("£4|£5|£6.50|£8|£9.50|£10|£12|£15|£18|£22"),
    "count": [str(count) for count in range(2, 30)],
}

PHRASES = _wordings(
    {
        "subject={}": "in {}|that teaches {}|about {}",
        "level=entry": "for beginners|for complete beginners|aimed at newcomers",
        "level=mid": "for improvers|at intermediate level",
        "level=top": "for advanced learners|for experienced people|at advanced level",
        "day={}": "on {}|every {}|that meets on {}",
        "time={}": "at {}|starting at {}|from {}",
        "venue={}": "at {}|in {}|held at {}",
        "price={}": "for {}|at {} a session|costing {}",
        "size=small": "in a small group|with only a few people",
        "size=large": "in a large group|in a big group|with plenty of people",
        "materials=yes": "with materials included|with materials provided|with all equipment",
        "materials=no": "with no materials included|without materials|with no equipment provided",
        "parking=yes": "with parking|with parking on site|with a car park",
        "parking=no": "without parking|with no parking|with no car park",
    }
)
"""What may follow "a class"."""

CLAUSES = _wordings(
    {
        "subject={}": "teaches {}|covers {}|is all about {}",
        "level=entry": "is for beginners|suits beginners|welcomes newcomers",
        "level=mid": "is for improvers|is at intermediate level",
        "level=top": "is for advanced learners|suits experienced people",
        "day={}": "meets on {}|runs every {}|is on {}|takes place on {}",
        "time={}": "starts at {}|begins at {}|gets going at {}",
        "venue={}": "is held at {}|meets at {}|takes place in {}",
        "price={}": "costs {}|costs {} a session|is {} each time|will set you back {}",
        "size=small": "has a small group|takes only a few people",
        "size=large": "has a large group|is taught in a big group|draws plenty of people",
        "materials=yes": "includes materials|provides all materials|supplies the equipment",
        "materials=no": "does not include materials|provides no materials|has no equipment",
        "parking=yes": "has parking|offers parking on site|has a car park",
        "parking=no": "has no parking|does not have parking|does not have a car park",
        "parking=none": "has unknown parking arrangements|has yet to tell us about parking",
    }
)
"""What may follow "the class"."""

_INDIFFERENT = _wordings(
    {
        "level=dont_care": "at any level|whatever the level",
        "day=dont_care": "on any day|whatever the day|on any day of the week",
        "parking=dont_care": "with or without parking|if parking does not matter",
    }
)
_QUESTIONS = _wordings(
    {
        "subject": "what subject would you like|what do you want to learn",
        "level": "what level are you at|how much have you done before",
        "day": "which day suits you|what day would you like|when in the week are you free",
        "time": "what time suits you|how early can you start",
        "price": "what price did you have in mind|how much would you like to pay",
        "parking": "do you need parking|will you need a car park",
    }
)

SIGNALS = {"materials": ("materials", "equipment"), "parking": ("parking", "park")}
KEYWORDS = {
    ("level", "entry"): ("beginners", "newcomers"),
    ("level", "mid"): ("improvers", "intermediate"),
    ("level", "top"): ("advanced", "experienced"),
    ("size", "small"): ("small", "few people"),
    ("size", "large"): ("large", "big", "plenty of people"),
}


class Act(NamedTuple):
    weight: int
    frames: Sequence[str]
    """Words, names of attributes for their values, and PHRASES or CLAUSES for all the rest."""
    attributes: Sequence[str]
    sizes: Sequence[int]
    """How many of those attributes an MR may have."""
    subject: Sequence[str] = ()
    """The attributes that it always has."""
    phrases: Wordings = PHRASES
    spills: bool = False


_ALL = _split("subject|level|day|time|venue|price|size|materials|parking")
_SEARCHED = _split("subject|level|day|venue|size|materials|parking")
_SEARCHES = {**PHRASES, **_INDIFFERENT}

ACTS = {
    "inform": Act(
        36,
        _split(
            "name is a subject class PHRASES .|name CLAUSES .|name is a class PHRASES .|"
            "there is a subject class called name PHRASES .|the subject class name CLAUSES ."
        ),
        _ALL,
        (2, 2, 3, 3, 4, 5),
        subject=("name",),
        phrases={**PHRASES, ("parking", "none"): ["with unknown parking arrangements"]},
        spills=True,
    ),
    "recommend": Act(
        16,
        _split(
            "I recommend name , a subject class PHRASES .|you might enjoy name , which CLAUSES .|"
            "try name , a friendly subject class PHRASES .|name is a good choice , as it CLAUSES ."
        ),
        _ALL,
        (2, 3, 3, 4),
        subject=("name",),
        spills=True,
    ),
    "inform_count": Act(
        13,
        _split(
            "there are count subject classes PHRASES .|I found count subject classes PHRASES .|"
            "we have count classes PHRASES .|you can choose from count subject courses PHRASES ."
        ),
        _SEARCHED,
        (1, 2, 2, 3),
        subject=("count",),
        phrases=_SEARCHES,
    ),
    "no_match": Act(
        10,
        _split(
            "sorry , we are out of subject classes PHRASES .|"
            "I am afraid I failed to find a subject class PHRASES .|"
            "unfortunately , the programme lacks a class PHRASES ."
        ),
        _SEARCHED,
        (1, 2, 2, 3),
    ),
    "confirm": Act(
        11,
        _split(
            "do you want a subject class PHRASES ?|so you are after a subject class PHRASES ?|"
            "just to check , you would like a class PHRASES , right ?"
        ),
        _SEARCHED,
        (1, 2, 2),
        phrases=_SEARCHES,
    ),
    "select": Act(
        4,
        _split("would you prefer a class PHRASES ?|shall I look for something PHRASES ?"),
        _split("subject|day|time|venue"),
        (1,),
    ),
    "request": Act(
        7,
        _split("PHRASES ?|and PHRASES ?|may I ask , PHRASES ?"),
        [attribute for attribute, _ in _QUESTIONS],
        (1,),
        phrases=_QUESTIONS,
    ),
    "goodbye": Act(
        3,
        _split("goodbye , and enjoy your class .|thanks for asking , goodbye .|bye for now !"),
        (),
        (0,),
    ),
}
