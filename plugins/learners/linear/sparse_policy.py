"""A linear policy with sparse weights: each feature has weights for a few actions only."""

from collections.abc import Sequence

import numpy as np

from il_nlg.core import Array, Features, KeyIndex, Ragged, Saved, Scorer, States, System, kernel

SPAN = np.dtype([("start", np.int32), ("size", np.int32)])
WEIGHT = np.dtype([("action", np.int32), ("weight", np.float32)])


@kernel
def _score(
    spans: Array, weights: Array, features: Features, actions: Ragged, sums: Array, scores: Array
) -> None:
    """The features are given by their rows in `spans`, and unknown ones by the last, -1."""
    state, joint = features.state, features.joint
    for row in range(len(actions.offsets) - 1):
        first, last = np.uint64(actions.offsets[row]), np.uint64(actions.offsets[row + 1])
        # Touching each feature's weights first, with no branch between, lets cache misses overlap.
        touched = np.float32(0)
        for feature in state.values[state.offsets[row] : state.offsets[row + 1]]:
            touched += weights[np.uint32(spans[feature]["start"])]["weight"]
        sums[-1] = touched
        # Indices are unsigned in the inner loops, which spares numba's check for negative ones.
        for position in range(first, last):
            sums[np.uint32(actions.values[position])] = 0
        for feature in state.values[state.offsets[row] : state.offsets[row + 1]]:
            start = np.uint64(spans[feature]["start"])
            for entry in range(start, start + np.uint64(spans[feature]["size"])):
                sums[np.uint32(weights[entry]["action"])] += weights[entry]["weight"]
        for place in range(joint.offsets[row], joint.offsets[row + 1]):
            span = spans[joint.values[place]]
            if span["size"]:
                weight = weights[span["start"]]["weight"]
                sums[features.joint_actions[place]] += weight * features.joint_values[place]
        for position in range(first, last):
            scores[position] = sums[np.uint32(actions.values[position])]


def linear_scores(
    index: KeyIndex, spans: Array, weights: Array, system: System, states: States, actions: Ragged
) -> Array:
    """`spans` says where the weights of each key are. It and `weights` end in a spare item."""
    found = system.features(states)
    state, joint = (Ragged(k.offsets, index.find(k.values)) for k in (found.state, found.joint))
    scores = np.empty(len(actions.values), np.float32)
    # The spare sum takes what was touched, or the compiler would drop those reads.
    sums = np.zeros(system.action_count + 1, np.float32)
    _score(spans, weights, found._replace(state=state, joint=joint), actions, sums, scores)
    return scores


class LinearPolicy(Scorer):
    """Row `i` of `actions` and `values` holds the weights of the feature `keys[i]`.

    A joint feature has a single weight, filed under action 0.
    """

    def __init__(
        self, keys: Array, actions: Ragged, values: Array, variances: Array | None = None
    ) -> None:
        used = np.flatnonzero(actions.sizes)
        self._weights = np.zeros(len(values) + 1, WEIGHT)
        self._weights["action"][:-1], self._weights["weight"][:-1] = actions.values, values
        self.feature_keys, self.values = keys[used], self._weights["weight"][:-1]
        self.actions = Ragged.sized(actions.sizes[used], self._weights["action"][:-1])
        self.variances = variances
        """What AROW needs in order to continue. It is not saved."""
        self._index, self._spans = KeyIndex(), np.zeros(len(used) + 1, SPAN)
        rows = self._index.add(self.feature_keys)
        self._spans["start"][rows] = self.actions.offsets[:-1]
        self._spans["size"][rows] = self.actions.sizes

    def scores(self, system: System, states: States, actions: Ragged) -> Array:
        self.check_fit(system, states)
        return linear_scores(self._index, self._spans, self._weights, system, states, actions)

    def completion_keys(self, system: System, states: States) -> Array | None:
        return system.keys(states)

    @staticmethod
    def mean(policies: Sequence["LinearPolicy"]) -> "LinearPolicy":
        """The mean of the weights, which gives the mean of the scores."""
        index, pairs = KeyIndex(), KeyIndex()
        rows = np.concatenate([index.add(one.feature_keys)[one.actions.owners] for one in policies])
        actions = np.concatenate([one.actions.values for one in policies])
        places = pairs.add(rows.astype(np.int64) << 32 | actions)
        total = np.zeros(pairs.size, np.float32)
        np.add.at(total, places, np.concatenate([one.values for one in policies]))
        order = np.argsort(found := pairs.keys(), kind="stable")
        sizes = np.bincount(found >> 32, minlength=index.size)
        merged = Ragged.sized(sizes, found[order].astype(np.int32))
        return LinearPolicy(index.keys(), merged, total[order] / len(policies))

    def save(self) -> Saved:
        whole = {"sizes": self.actions.sizes, "actions": self.actions.values}
        small = {name: v.astype(np.min_scalar_type(v.max(initial=0))) for name, v in whole.items()}
        return Saved({}, {"keys": self.feature_keys, "values": self.values, **small})

    @staticmethod
    def load(system: System, saved: Saved) -> "LinearPolicy":
        keys, sizes, actions, values = (
            saved.arrays[name] for name in ("keys", "sizes", "actions", "values")
        )
        # Kernels check no bounds, so whatever they index with is checked here.
        if not (
            (keys.dtype.name, values.dtype.name) == ("int64", "float32")
            and sizes.dtype.kind == actions.dtype.kind == "u"
            and keys.shape == sizes.shape == (len(keys),)
            and sizes.max(initial=0) <= len(values)
            and actions.shape == values.shape == (sizes.sum(),)
            and actions.max(initial=0) < system.action_count
            and np.abs(values).max(initial=0) < 1e20
        ):
            raise ValueError("the weights are unsound")
        return LinearPolicy(keys, Ragged.sized(sizes, actions.astype(np.int32)), values)
