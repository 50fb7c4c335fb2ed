"""How the E2E, BAGEL and RNNLG corpora word their constants. For scoring only.

Patterns match whole words of lower-case text, in which hyphens have become spaces.
"""

import re
from collections.abc import Iterable, Mapping

Keywords = Mapping[tuple[str, str], str]

EVERYDAY = frozenset({("eattype", "restaurant")})
"""Any place to eat may be called this, so it is never invented or repeated."""

_PRICE = r"(?:pric\w+|costs?|costing)"
_RATING = r"(?:rat(?:ings?|ed|es?)|review\w*|scor\w+|rank\w*|satisfaction|regarded|recommended)"
_LINK = (
    r"(?: (?:range|ranges|point|is|are|of|as|at|in|on|the|a|an|it|being|which|that|very|quite"
    r"|rather|fairly|pretty|only|just|about|bit|little|slightly|somewhat|this|to|be|by"
    r"|customers?)){0,4}"
)


def _price(degree: str) -> str:
    before = rf"(?:{degree})(?: (?:end|range|ranged|in|level|to \w+))? {_PRICE}"
    shared = rf"(?:{degree}) (?:customer )?ratings? and {_PRICE}(?! (?:range )?(?:of|is|are)\b)"
    return rf"{before}|{shared}|{_PRICE}{_LINK} (?:{degree})(?! (?:customer|{_RATING}))"


def _rating(degree: str, stars: str) -> str:
    before = (
        rf"(?:{degree})(?: (?:customers?|consumer|service|star|overall|in|user)){{0,2}} {_RATING}"
    )
    shared = rf"(?:{degree}) {_PRICE}(?: range)? and (?:customer )?ratings?(?! (?:of|is|are)\b)"
    after = rf"{_RATING}{_LINK} (?:{degree})(?! (?:{_PRICE}|customer rating))"
    counted = rf"(?<!of )(?:{stars}) (?:(?:stars? )?(?:out )?of (?:5|five)|stars?)"
    return rf"(?:{before})(?! of (?:\d|one|three|five))|{shared}|{after}|{counted}|{_RATING}{_LINK} (?:{stars})"


_NOT_VERY = r"not (?:\w+ ){0,2}"
_CHEAP = (
    r"cheap\w*|inexpensive\w*|budget|bargain|low cost|"
    rf"(?:less than|under|below|lower than) (?:£ )?(?:20|twenty)|20 (?:pounds )?or less|"
    rf"{_NOT_VERY}expensive|{_price('low|lower|lowly')}"
)
_MODERATE = (
    r"moderate(?:ly)?(?! (?:customer|rat))|mid range|(?:£ )?(?:20|twenty) (?:(?:to|and) )?(?:£ )?(?:25|twenty five)|"
    + _price(r"(?<!above )(?<!below )(?<!than )average(?:ly)?|mid|medium|middle|intermediate")
)
_DEAR = (
    r"(?<!less )expensive\w*|pric[e]?y|pricier|costly|up ?scale|upmarket|high end|"
    rf"(?:more than|over|above|upwards of) (?:£ )?(?:30|thirty)|30 (?:pounds )?(?:or more|plus|and up)|"
    rf"{_NOT_VERY}cheap|{_price('high|higher|highly|above average|higher than average')}"
)
_PLACES = {
    ("area", "riverside"): r"river\w*|water(?:front|side)|(?:by|on|near) the water",
    ("eattype", "restaurant"): r"restaurants?",
    ("food", "english"): r"english|british",
    **{("food", food): food for food in ("chinese", "french", "indian", "italian", "japanese")},
}
_CENTRE = r"(?:(?:city|town) ?)?cent(?:re|er)|central(?:ly)?|downtown|(?:heart|middle) of (?:the )?(?:city|town)"
_COFFEE = r"coffee(?: ?(?:shop|house)s?)?|caf[eé]"

_E2E = {
    **_PLACES,
    ("area", "city centre"): _CENTRE,
    ("eattype", "coffee shop"): _COFFEE,
    ("eattype", "pub"): r"pubs?",
    ("food", "fast food"): r"fast ?foods?",
    **{("pricerange", value): _CHEAP for value in ("cheap", "less than £20")},
    **{("pricerange", value): _MODERATE for value in ("moderate", "£20-25")},
    **{("pricerange", value): _DEAR for value in ("high", "more than £30")},
    **dict.fromkeys(
        [("customerrating", "low"), ("customerrating", "1 out of 5")],
        _rating(
            rf"low|lowly|lower|poor|poorly|bad|badly|below average|{_NOT_VERY}(?:high|highly|well|good|great)",
            "1|one",
        ),
    ),
    **dict.fromkeys(
        [("customerrating", "average"), ("customerrating", "3 out of 5")],
        _rating(
            r"(?<!above )(?<!below )average(?:ly)?|moderate(?:ly)?|medium|mid|decent|mediocre",
            "3|three",
        ),
    ),
    **dict.fromkeys(
        [("customerrating", "high"), ("customerrating", "5 out of 5")],
        _rating(
            r"high|highly|higher|highest|excellent|great|top|well|good|perfect|outstanding",
            "5|five",
        ),
    ),
    ("familyfriendly", "yes"): r"famil(?:y|ies)(?! (?:run|owned))|child(?:ren|s)?|kids?|all ages",
    (
        "familyfriendly",
        "no",
    ): r"adults?(?! and)|(?:child|children|kids?|family) (?:free|unfriendly)",
}
_BAGEL = {
    **_PLACES,
    ("area", "citycentre"): _CENTRE,
    ("eattype", "coffeeshop"): _COFFEE,
    ("food", "fastfood"): r"fast ?foods?",
    ("food", "seafood"): r"sea ?food",
    ("food", "cafe food"): r"caf[eé]",
    ("food", "takeaway"): r"take ?(?:away|out)s?",
    ("food", "takeaway pizza"): r"pizzas?",
    ("food", "chinese takeaway"): r"chinese",
    ("food", "indian takeaway"): r"indian",
    ("pricerange", "cheap"): _CHEAP,
    ("pricerange", "moderate"): _MODERATE,
    ("pricerange", "expensive"): _DEAR,
}
_LAPTOP = {
    ("isforbusinesscomputing", "yes"): r"business(?:es)?",
    ("isforbusinesscomputing", "no"): r"nonbusiness|home|personal|general",
}


def keywords_for(attributes: Iterable[str], protocol: str) -> tuple[str, Keywords]:
    """The name and keywords of the corpus that has these attributes, if it is one we know."""
    spelt = {re.sub(r"[\W_]", "", attribute): attribute for attribute in attributes}
    if protocol == "bagel":
        name, table = "bagel", _BAGEL
    elif {"customerrating", "familyfriendly"} <= spelt.keys():
        name, table = "e2e", _E2E
    elif "isforbusinesscomputing" in spelt:
        name, table = "laptop", _LAPTOP
    else:
        return "", {}
    return name, {(spelt[a], value): one for (a, value), one in table.items() if a in spelt}
