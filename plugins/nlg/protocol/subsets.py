"""The three subsets of section 4.2 of Lampouras and Vlachos (2016)."""

import functools
from collections.abc import Iterable, Mapping

import numpy as np

from il_nlg.core import Array, Corpus, Row
from il_nlg.plugins.nlg.protocol.pools import Placeholders, pool_keys, protocol_of


def mr_shapes(corpus: Corpus, rows: Iterable[Row]) -> list[str]:
    """Each row's delexicalised MR, as scoring defines it."""
    shape = functools.cache(Placeholders.of(corpus).shape)
    return [shape(row.input) for row in rows]


def subsets(corpus: Corpus, split: str) -> Mapping[str, Array]:
    """`full`, one row for each delexicalised MR, and those of them that training never saw."""
    if ("subsets", split) not in corpus.cache:
        shapes = mr_shapes(corpus, corpus.splits[split])
        earlier = {"train": (), "valid": ("train",)}.get(split, ("train", "valid"))
        seen_rows = (row for name in earlier for row in corpus.splits.get(name, ()))
        seen = set(mr_shapes(corpus, seen_rows))
        exact = protocol_of(corpus).name == "exact"
        unique = _first_of_each(shapes)
        unseen = [row for row in unique if seen and shapes[row] not in seen]
        corpus.cache["subsets", split] = {
            "full": _first_of_each(pool_keys(corpus, split)) if exact else np.arange(len(shapes)),
            "unique": unique,
            "non-overlapping": np.array(unseen, np.intp),
        }
    return corpus.cache["subsets", split]


def clusters(corpus: Corpus, split: str) -> Array:
    """Rows of one delexicalised MR get much the same output, so they are resampled together."""
    return np.unique(mr_shapes(corpus, corpus.splits[split]), return_inverse=True)[1]


def _first_of_each(keys: list[str]) -> Array:
    return np.sort(np.unique(keys, return_index=True)[1])
