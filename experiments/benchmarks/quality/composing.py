"""Whole combinations of acts are held out of dstc8-restaurants, and must still be said.

One combination at a time leaves the training rows. All its rows of any split are then generated,
and ERR's detector, which shares nothing with the decoder, looks for every act and value.
"""

from collections.abc import Iterator

import attrs

from il_nlg.core import Row, get_registry, open_corpus, train
from il_nlg.plugins.nlg import parts_of

# offer with inform_count is not among them: no other row has inform_count.
HELD_OUT = (
    {"inform", "notify_success"},
    {"notify_failure", "req_more"},
    {"offer", "notify_failure"},
    {"inform", "offer", "notify_failure"},
)


def measure() -> Iterator[tuple[str, str]]:
    corpus = open_corpus("dstc8-restaurants")
    detector = get_registry().find("metric", "err").load()()
    for acts in HELD_OUT:
        kept = {name: [r for r in rows if _acts(r) != acts] for name, rows in corpus.splits.items()}
        rows = [row for split in corpus.splits.values() for row in split if _acts(row) == acts]
        model = train(attrs.evolve(corpus, splits=kept), {"epochs": 1})
        outputs = [found[0] for found in model.write([model.read(row.input) for row in rows])]
        probe = attrs.evolve(corpus, splits={**corpus.splits, "probe": rows})
        faults = detector.faults(probe, "probe", [one.text for one in outputs])
        doubted = sum(bool(one.doubts) for one in outputs)
        figures = f"{len(rows)} rows, {sum(map(bool, faults))} with a fault, {doubted} with a doubt"
        yield " + ".join(sorted(acts)), figures


def _acts(row: Row) -> set[str]:
    return {part.act for part in parts_of(row.input)}
