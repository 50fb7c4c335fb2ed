"""The retrieval baseline."""

import functools
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import ClassVar

import attrs
import numpy as np

from il_nlg.core import Baseline, Corpus
from il_nlg.plugins.nlg import AnyMR, Placeholders, Template, parts_of
from il_nlg.plugins.nlg.words import fold, tokens


@attrs.frozen
class Retrieval(Baseline):
    """Refill the most typical training text of the nearest delexicalised MR."""

    systems: ClassVar[Sequence[str]] = ("generation", "subword")

    def outputs(self, corpus: Corpus, split: str) -> Sequence[str]:
        train = corpus.splits["train"]
        placeholders = Placeholders.learn(train)

        def shape(mr: AnyMR) -> tuple[str, frozenset[tuple[str, int]]]:
            # Acts are parts too, so that a new combination gets a text with some of them.
            acts = sorted(part.act for part in parts_of(mr))
            counts = Counter([*placeholders.parts(mr), *(f"{act}()" for act in acts)])
            return " ".join(acts), frozenset(
                (part, n) for part in counts for n in range(counts[part])
            )

        rows_of = defaultdict(list)
        for row in train:
            rows_of[shape(row.input)].append(row)
        # The commonest first, as ties go to it.
        shapes = sorted(rows_of, key=lambda one: -len(rows_of[one]))
        acts = np.array([act for act, _ in shapes])
        sizes = np.array([len(parts) for _, parts in shapes])
        holders = defaultdict(list)
        for number, (_, parts) in enumerate(shapes):
            for part in parts:
                holders[part].append(number)
        holding = {part: np.array(numbers) for part, numbers in holders.items()}

        @functools.cache
        def nearest(act: str, parts: frozenset[tuple[str, int]]) -> int:
            """Of the same acts if there is one, with the fewest items to add or drop."""
            distances = sizes + len(parts) + np.where(acts == act, 0, sizes.max() + len(parts))
            for part in parts & holding.keys():
                distances[holding[part]] -= 2
            return int(distances.argmin())

        @functools.cache
        def template(number: int) -> Template:
            rows = rows_of[shapes[number]]
            return _typical([Template.of(r.reference, placeholders.values(r.input)) for r in rows])

        return [
            " ".join(template(nearest(*shape(mr))).fill(placeholders.values(mr)).split())
            for mr in (row.input for row in corpus.splits[split])
        ]


def _ngrams(template: Template) -> set[tuple[object, ...]]:
    words: list[object] = []
    for piece in template.pieces:
        if isinstance(piece, str):
            words += [fold(piece[start:stop]) for start, stop in tokens(piece)]
        else:
            words.append(piece)
    return {tuple(words[i : i + n]) for n in range(1, 5) for i in range(len(words) - n + 1)}


def _typical(templates: Sequence[Template]) -> Template:
    """Of those with the most blanks, the one whose n-grams overlap most with all the others'."""
    grams = {template: _ngrams(template) for template in templates}
    counts = Counter(gram for template in templates for gram in grams[template])
    mean_size = counts.total() / len(templates)

    def merit(template: Template) -> tuple[int, float]:
        shared = sum(counts[gram] - 1 for gram in grams[template])
        return len(template.pieces), shared / (len(grams[template]) + mean_size or 1)

    return max(grams, key=merit)
