"""What adding a leaf changes in the features of the whole tree, so that scores add up on a path."""

import functools
from collections.abc import Iterator

import numpy as np

from il_nlg.core import Array, Features, Ragged, stable_hash
from il_nlg.plugins.systems.planning.candidates import Additions, Candidates

GAINED, LOST = 1.0, -1.0


def features_of(
    additions: Additions, actions: Array, sizes: Array, items: Ragged, candidates: Candidates
) -> Features:
    """`sizes` has each state's number of nodes, and `items` the keys of its goal's items."""
    state = additions.at.state
    changes = _changes(additions, sizes[state], items.sizes[state], candidates)
    own, signs = zip(*changes, strict=True)
    crossed = np.stack(list(_crossed(additions, candidates)), 1)

    # A table with a row for each addition: its own features, then the crossed ones, item by item.
    has_item = np.arange(items.sizes.max(initial=0)) < items.sizes[:, None]
    padded = np.zeros(has_item.shape, np.int64)
    padded[has_item] = items.values
    width = has_item.shape[1] * crossed.shape[1]
    products = (padded[state, :, None] + crossed[:, None, :]).reshape(len(state), width)
    keys = np.hstack([np.stack(own, 1), products])
    counts = len(own) + items.sizes[state] * crossed.shape[1]
    used = np.arange(keys.shape[1]) < counts[:, None]
    values = np.broadcast_to(np.array([*signs, *[GAINED] * width], np.float32), keys.shape)

    joint = Ragged.sized(np.bincount(state, counts, len(sizes)).astype(np.int64), keys[used])
    nothing = Ragged(np.zeros(len(sizes) + 1, np.int64), np.empty(0, np.int64))
    return Features(nothing, joint, np.repeat(actions.astype(np.int32), counts), values[used])


def _changes(
    additions: Additions, size: Array, item_count: Array, candidates: Candidates
) -> Iterator[tuple[Array, float]]:
    at, kind, lemma, formeme = additions.at, additions.kind, candidates.lemmas, candidates.formemes
    yield _key("size", size, item_count), GAINED
    yield _key("depth", at.depth), GAINED
    yield _key("repeats", additions.repeats), GAINED
    yield _key("node", kind), GAINED
    yield _key("children", at.parent, at.children), GAINED
    yield _key("edge", at.parent, at.side, kind), GAINED
    yield _key("edge of formemes", formeme[at.parent], at.side, formeme[kind]), GAINED
    for left, right, sign in _pairs(at.left_sibling, kind, at.right_sibling):
        yield _key("siblings", formeme[at.parent], at.side, formeme[left], formeme[right]), sign
    for left, right, sign in _pairs(at.previous, kind, at.following):
        yield _key("neighbours", left, right), sign
    for left, right, sign in _pairs(at.previous, kind, at.following):
        yield _key("neighbouring lemmas", lemma[left], lemma[right]), sign


def _crossed(additions: Additions, candidates: Candidates) -> Iterator[Array]:
    """The features that are paired with each item of the MR."""
    yield _key("lemma", candidates.lemmas[additions.kind], additions.repeats)
    yield _key("kind", additions.kind)


def _pairs(left: Array, new: Array, right: Array) -> list[tuple[Array, Array, float]]:
    """A new node parts the two that stood side by side."""
    return [(left, new, GAINED), (new, right, GAINED), (left, right, LOST)]


def _key(name: str, *columns: Array) -> Array:
    salt, *factors = _factors(name, len(columns))
    return sum((column * factor for column, factor in zip(columns, factors, strict=True)), salt)


@functools.cache
def _factors(name: str, count: int) -> Array:
    return np.array([stable_hash((name, number)) | 1 for number in range(count + 1)])
