"""Draws a job's rows. Each job has `draw` for an input, and `say` as its hidden house style."""

import json
from collections.abc import Sequence
from random import Random
from types import ModuleType
from typing import NamedTuple

from il_nlg.core import Corpus, Model, Row
from il_nlg.experiments.benchmarks.approving import bank, gite, shop
from il_nlg.plugins.nlg import AnyMR, parse_mr

JOBS = {"shop": shop, "gite": gite, "bank": bank}
FIRST_ROWS, ANSWERS, TRAFFIC, NEW_INPUTS = 50, 250, 5000, 2000


class Example(NamedTuple):
    line: str
    mr: AnyMR
    text: str


def examples(job: ModuleType, count: int, random: Random) -> list[Example]:
    drawn = [job.draw(random) for _ in range(count)]
    lines = [json.dumps(one, ensure_ascii=False) for one in drawn]
    return list(map(Example, lines, map(parse_mr, lines), map(job.say, drawn)))


def corpus_of(rows: Sequence[Example]) -> Corpus:
    numbered = enumerate(rows, 1)
    train = [Row(row.mr, row.text, f"job:{number}") for number, row in numbered]
    return Corpus("job", "generation", {"train": train})


class Tally(NamedTuple):
    """Of new inputs. A text is faulty if it differs from the house style in any character."""

    inputs: int
    approved: int
    approved_faulty: int
    faulty: int


def tally(model: Model, new: Sequence[Example]) -> Tally:
    results = model.say([one.mr for one in new])
    faulty = [result for result, one in zip(results, new, strict=True) if result.text != one.text]
    approved = sum(result.approved for result in results)
    return Tally(len(new), approved, sum(result.approved for result in faulty), len(faulty))
