"""How often the best preset's sentence follows a flipped yes/no value or a changed constant.

Each test MR is changed in one value at a time. The sentence must change, and ERR's detector,
which shares nothing with the decoder, must find no fault with that attribute in it.
"""

from collections import defaultdict
from collections.abc import Iterator

import attrs

from il_nlg.core import Row, configure, get_registry, train
from il_nlg.plugins.nlg import MR
from il_nlg.plugins.systems.generation import Generation

CORPORA = ("sf-restaurant", "sf-hotel", "laptop", "tv", "bagel", "e2e")


def measure() -> Iterator[tuple[str, str]]:
    for data in CORPORA:
        corpus, model = configure(data)[0][0], train(data, {"epochs": 1})
        assert isinstance(model.system, Generation)
        kinds = model.system.describe()
        spellings = {
            (i.attribute, i.special or i.value.lower()): i
            for row in corpus.splits["train"]
            for i in row.input.items
        }
        changes = defaultdict(list)
        for mr in dict.fromkeys(row.input for row in corpus.splits["test"]):
            attributes = [item.attribute for item in mr.items]
            for place, item in enumerate(mr.items):
                known, value = kinds.get(item.attribute, {}), item.special or item.value.lower()
                if (
                    known.get(value) in ("yes/no", "constant")
                    and attributes.count(item.attribute) == 1
                ):
                    for other in (
                        v for v, kind in known.items() if kind == known[value] and v != value
                    ):
                        items = (
                            *mr.items[:place],
                            spellings[item.attribute, other],
                            *mr.items[place + 1 :],
                        )
                        changes[known[value]].append((mr, MR(mr.act, items), item.attribute))
        for kind, cases in changes.items():
            before, after = (model.predict([case[side] for case in cases]) for side in (0, 1))
            rows = [Row(case[1], text) for case, text in zip(cases, after, strict=True)]
            probe = attrs.evolve(corpus, splits={**corpus.splits, "probe": rows})
            faults = get_registry().find("metric", "err").load()().faults(probe, "probe", after)
            followed = sum(
                old != new and not any(case[2] in fault for fault in found)
                for case, old, new, found in zip(cases, before, after, faults, strict=True)
            )
            yield f"{data}, {kind}", f"{100 * followed / len(cases):.1f}% of {len(cases):,}"
