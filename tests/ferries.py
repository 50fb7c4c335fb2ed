"""A small corpus whose right sentences are easy to state."""

import itertools
import random

from il_nlg.core import Corpus, Row, configure, prepare
from il_nlg.plugins.nlg import parse_mr

PIERS = [
    f"{a} {b}" for a in ("North", "Old", "East", "Mill") for b in ("Dock", "Quay", "Wharf", "Steps")
]
SIZES = {"s": "small", "xl": "roomy"}
FACILITIES = {"cafe": "a cafe", "wifi": "wifi"}


def corpus_of(pairs, **splits):
    def rows(some):
        return [Row(parse_mr(mr), text, f"pairs:{line}") for line, (mr, text) in enumerate(some, 1)]

    return Corpus(
        "pairs",
        "generation",
        {name: rows(some) for name, some in {"train": pairs, **splits}.items()},
    )


def ferry_pairs():
    draws = random.Random(0)
    options = [(None, *SIZES), (None, "yes", "no"), (None, "yes", "no"), (False, True)]
    for size, cafe, wifi, timed in 4 * list(itertools.product(*options)):
        pier, time = draws.choice(PIERS), f"{draws.randrange(5, 23)}:{draws.randrange(10, 60)}"
        items = {"pier": pier, "size": size, "cafe": cafe, "wifi": wifi, "time": timed and time}
        text = f"A {SIZES[size] + ' ' if size else ''}ferry leaves {pier}"
        text += f" at {time}." if timed else "."
        has = [FACILITIES[name] for name in FACILITIES if items[name] == "yes"]
        lacks = [name for name in FACILITIES if items[name] == "no"]
        text += f" It has {' and '.join(has)}." if has else ""
        text += f" There is no {' or '.join(lacks)}." if lacks else ""
        yield (
            f"offer({';'.join(f'{name}={value!r}' for name, value in items.items() if value)})",
            text,
        )
    yield from 3 * [("ask(pier)", "Which pier suits you?"), ("bye()", "Bye now")]


WHOLE = {"split": {"valid_share": 0, "test_share": 0}}


def groundwork_for(pairs, settings=()):
    (corpus,), resolved = configure(
        corpus_of(list(pairs)), {"preset": "paper", **WHOLE, **dict(settings)}
    )
    return prepare(corpus, resolved, 0), resolved
