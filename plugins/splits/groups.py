"""Seeded draws of whole groups of rows, which all splits are made of."""

import random
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import TypeVar

import attrs

from il_nlg.core import Corpus, InputError, Row, Split, option, warn
from il_nlg.plugins.nlg import AnyMR, parts_of

Key = TypeVar("Key")

MIN_GROUPS = 60
"""With fewer distinct inputs, training needs them all, and a tenth of them would tell nothing."""


@attrs.frozen
class GroupSplit(Split):
    seed: int = option(0, "Decides which rows go where, whatever the seed of training", minimum=0)
    valid_share: float = option(
        0.1, "The share of MRs held out to validate on, if there are none", minimum=0, maximum=0.45
    )
    train_rows: int = option(
        0, "Train on this many random rows, which any larger number includes; 0 for all", minimum=0
    )
    scored_inputs: int = option(
        0, "Validate and test on this many random inputs each; 0 for all", minimum=0
    )
    first_folds: int = option(0, "Use only this many of the folds; 0 for all", minimum=0)

    def cross_validate(self, corpus: Corpus, rows: Sequence[Row], folds: int) -> list[Corpus]:
        """Folds in which each row is tested once, with validation held out of the others."""
        keys = [_key(row) for row in rows]
        groups = self._shuffled(keys, "folds")
        if len(groups) < folds:
            raise InputError(f"{corpus.name}: {len(groups)} MRs are too few for {folds} folds")
        fold_of = {group: index % folds for index, group in enumerate(groups)}
        corpora = []
        for fold in range(min(self.first_folds or folds, folds)):
            splits: dict[str, list[Row]] = {"train": [], "test": []}
            for row, key in zip(rows, keys, strict=True):
                splits["test" if fold_of[key] == fold else "train"].append(row)
            held = self.hold_out(corpus.name, splits["train"], {"valid": self.valid_share})
            corpora.append(self.finish(corpus, {**held, "test": splits["test"]}))
        return corpora

    def hold_out(
        self, name: str, rows: Sequence[Row], shares: Mapping[str, float]
    ) -> dict[str, list[Row]]:
        """Take these shares of the groups out of train, but never the last that has a feature."""
        keys = [_key(row) for row in rows]
        features = {key: _features(row) for key, row in zip(keys, rows, strict=True)}
        groups = self._shuffled(keys, "held out")
        if len(groups) < MIN_GROUPS and any(shares.values()):
            warn(
                f"{name}: {len(groups)} distinct inputs are too little to validate on "
                f"({MIN_GROUPS} are needed), so none is held out of training"
            )
            return {"train": list(rows)}
        groups_with = Counter(feature for group in groups for feature in features[group])
        wanted = [
            split for split, share in shares.items() for _ in range(round(share * len(groups)))
        ]
        split_of = {}
        for group in groups:
            if wanted and all(groups_with[feature] > 1 for feature in features[group]):
                groups_with.subtract(features[group])
                split_of[group] = wanted.pop()
        splits: dict[str, list[Row]] = {}
        for row, key in zip(rows, keys, strict=True):
            splits.setdefault(split_of.get(key, "train"), []).append(row)
        return splits

    def finish(self, corpus: Corpus, splits: Mapping[str, Sequence[Row]]) -> Corpus:
        """The corpus with these splits, and no more rows than were asked for."""
        train = splits["train"]
        if self.train_rows > len(train):
            warn(f"{corpus.name} has fewer than {self.train_rows} training rows, so all are used")
        elif self.train_rows:
            chosen = self._shuffled(range(len(train)), "train rows")[: self.train_rows]
            train = [train[index] for index in sorted(chosen)]
        held = {name: self._scored(splits[name]) for name in ("valid", "test") if name in splits}
        return attrs.evolve(corpus, splits={"train": train, **held}, folds=1)

    def _scored(self, rows: Sequence[Row]) -> Sequence[Row]:
        if not self.scored_inputs:
            return rows
        keys = [_key(row) for row in rows]
        chosen = set(self._shuffled(keys, "scored inputs")[: self.scored_inputs])
        return [row for row, key in zip(rows, keys, strict=True) if key in chosen]

    def _shuffled(self, keys: Sequence[Key], purpose: str) -> list[Key]:
        """Distinct keys. Only their order of appearance counts, so respelling moves no row."""
        distinct = list(dict.fromkeys(keys))
        random.Random(f"{purpose} {self.seed}").shuffle(distinct)
        return distinct


def _key(row: Row) -> str:
    return row.group or repr(row.input)


def _features(row: Row) -> set[Hashable]:
    """The act, attributes and yes/no values that a model can only say if it has seen them."""
    parts = parts_of(row.input) if isinstance(row.input, AnyMR) else ()
    items = {(item.attribute, item.special) for part in parts for item in part.items}
    return {*(part.act for part in parts), *items}
