"""A split that measures generalisation."""

import functools
from typing import ClassVar

import attrs

from il_nlg.core import Corpus, option
from il_nlg.plugins.nlg import Placeholders, Protocol
from il_nlg.plugins.splits.groups import GroupSplit


@attrs.frozen
class Unseen(GroupSplit):
    """Pool all rows and cross-validate, holding out whole delexicalised MRs.

    The `unique` subset then scores one row for each of them, against all of its texts.
    """

    systems: ClassVar[tuple[str, ...]] = ("generation", "subword")

    folds: int = option(5, "The number of folds", minimum=2, maximum=100)

    def apply(self, corpus: Corpus) -> list[Corpus]:
        rows = [row for split in corpus.splits.values() for row in split]
        # Even where scoring tells orders of attributes apart, the generator does not.
        shape = functools.cache(Placeholders.of(corpus)._replace(ordered=False).shape)
        rows = [attrs.evolve(row, group=shape(row.input)) for row in rows]
        if (protocol := corpus.protocol or Protocol()).name == "exact":
            corpus = attrs.evolve(corpus, protocol=attrs.evolve(protocol, name="delexicalised"))
        return self.cross_validate(corpus, rows, self.folds)
