"""Deals sentences out to judges, blind and shuffled, with control items among them."""

import hashlib
import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from il_nlg.core import Corpus, InputError, Row
from il_nlg.experiments.judging.study import QUESTIONS, SheetItem, Study
from il_nlg.plugins.nlg import format_mr, parts_of

CONTROL_PAIRS = 4
"""For each judge and criterion."""


def design(
    corpus: Corpus,
    sentences: Mapping[Row, Mapping[str, str]],
    judges: int,
    ratings: int,
    draws: random.Random,
) -> Study:
    """`sentences` has each system's output for each row to be judged."""
    if judges < len(QUESTIONS) * ratings:
        raise InputError(
            f"--judges must be at least {len(QUESTIONS) * ratings}: a sentence gets {ratings} "
            "ratings for each of two criteria, and no judge rates it for both"
        )
    items, load = [], {(judge, one): 0 for judge in range(1, judges + 1) for one in QUESTIONS}
    for row, outputs in sentences.items():
        writers = defaultdict(list)
        for system, sentence in outputs.items():
            writers[sentence].append(system)
        # One judge rates every system on an MR, so that harsh judges weigh on all alike.
        free = draws.sample(range(1, judges + 1), judges)
        for criterion in QUESTIONS:
            free.sort(key={judge: load[judge, criterion] for judge in free}.__getitem__)
            for judge in free[:ratings]:
                load[judge, criterion] += len(writers)
                items += [
                    SheetItem(judge, criterion, format_mr(row.input), sentence, tuple(systems))
                    for sentence, systems in writers.items()
                ]
            del free[:ratings]
    sources = _control_sources(corpus, list(sentences))
    for judge in sorted({item.judge for item in items}):
        items += _controls(judge, sources, draws)
    draws.shuffle(items)
    items.sort(key=lambda item: item.judge)
    # The codes differ between studies, so that a sheet from another one is noticed.
    tag = hashlib.sha256(repr(items).encode()).hexdigest()[:4]
    coded = {f"j{item.judge}-{tag}-{number}": item for number, item in enumerate(items, 1)}
    return Study(tuple(next(iter(sentences.values()))), ratings, coded, corpus.notice)


def _values(row: Row) -> set[str]:
    items = (item for part in parts_of(row.input) for item in part.items)
    return {item.value.lower() for item in items if item.special is None}


def _control_sources(corpus: Corpus, judged: Sequence[Row]) -> list[Row]:
    """People's texts that are long enough to spoil; if possible whole ones, of other MRs."""
    rows = [row for split in corpus.splits.values() for row in split]
    usable = [row for row in rows if len(set(row.reference.split())) >= 5 and _values(row)]
    inputs = {row.input for row in judged}
    whole = [
        row
        for row in usable
        if row.input not in inputs and all(one in row.reference.lower() for one in _values(row))
    ]
    for sources in (whole, usable):
        if len({frozenset(_values(row)) for row in sources}) >= len(QUESTIONS) * CONTROL_PAIRS:
            return sources
    raise InputError(
        f"{corpus.name}: control items need {len(QUESTIONS) * CONTROL_PAIRS} rows with different "
        "values and texts of five words or more"
    )


def _controls(judge: int, sources: Sequence[Row], draws: random.Random) -> Iterator[SheetItem]:
    criteria = [*QUESTIONS] * CONTROL_PAIRS
    for number, row in enumerate(draws.sample(sources, len(criteria))):
        if (criterion := criteria[number]) == "fluency":
            words = row.reference.split()
            spoilt = " ".join(words[::-2] + words[-2::-2])  # no word keeps its neighbour
        else:
            others = draws.sample(sources, min(len(sources), 50))
            spoilt = max(others, key=lambda other: len(_values(row) - _values(other))).reference
        meaning = format_mr(row.input)
        yield SheetItem(judge, criterion, meaning, row.reference, control=number)
        yield SheetItem(judge, criterion, meaning, spoilt, control=number, spoilt=True)
