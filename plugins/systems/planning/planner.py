"""The transition system: a state is a tree, and an action adds a leaf or stops."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import attrs
import cattrs.preconf.json
import numpy as np

from il_nlg.core import (
    Array,
    Batch,
    Features,
    InputError,
    Instance,
    Output,
    Ragged,
    Row,
    Saved,
    States,
    combine,
    option,
    stable_hash,
    unknown,
    warn,
)
from il_nlg.plugins.nlg import MR, AnyMR, Copying, MrSystem, is_placeholder, parse_mr, parts_of
from il_nlg.plugins.systems.planning.analysis import analyse
from il_nlg.plugins.systems.planning.candidates import Additions, Candidates, Goal
from il_nlg.plugins.systems.planning.features import features_of
from il_nlg.plugins.systems.planning.gaps import FIRST_SYMBOL, LENGTH, STOPPED, add_leaves
from il_nlg.plugins.systems.planning.realiser import Realiser
from il_nlg.plugins.systems.planning.trees import Edge, Tree

STOP = 0
_JSON = cattrs.preconf.json.make_converter(unstruct_collection_overrides={set: sorted})


@attrs.define(eq=False, slots=False)
class Planning(MrSystem):
    """Dušek and Jurčíček's (2015) sentence planner: grows a tree of content words."""

    parts: ClassVar[Mapping[str, str]] = {"expert": "missing-node", "loss": "tree"}

    treebank: str = option("ud-ewt", "Trains the tagger and parser that turn texts into trees")

    copying: Copying = attrs.field(init=False, repr=False)
    realiser: Realiser = attrs.field(init=False, repr=False)
    candidates: Candidates = attrs.field(init=False, repr=False)
    _acts: set[str] = attrs.field(init=False, repr=False)
    _attributes: set[str] = attrs.field(init=False, repr=False, factory=set)

    def learn(self, rows: Sequence[Row], aligner: Any, seed: int) -> Sequence[Instance]:
        self.copying, drafts = Copying.learn(rows, (), ())
        self.pins = self.copying.pins
        parts = [part for draft in drafts for part in draft.parts]
        self._acts = {part.act for part in parts}
        self._attributes = {item.attribute for part in parts for item in part.items}
        goals = [self._goal(draft.parts) for draft in drafts]
        sentences = [_delexicalised(d.words, goal) for d, goal in zip(drafts, goals, strict=True)]
        usable = [number for number, words in enumerate(sentences) if words]
        if not usable:
            raise InputError("the planner needs texts that say each copied value at most once")
        if left_out := len(rows) - len(usable):
            warn(f"the planner leaves out the rows whose text says a value twice: {left_out:,}")
        tops = analyse([sentences[number] for number in usable], _stand_ins(goals), self.treebank)
        self.realiser = Realiser.learn(tops)
        trees = self.realiser.trees_of(tops)
        self.candidates = Candidates.learn(self.realiser.kinds, [goals[n] for n in usable], trees)
        return [
            Instance(goals[number], tree, stable_hash(number), source=rows[number].input)
            for number, tree in zip(usable, trees, strict=True)
        ]

    @property
    def action_count(self) -> int:
        return self.action(3 * self.candidates.most_nodes + 1, 0)

    def action(self, gap: Any, kind: Any) -> Any:
        """The action that adds a leaf of this kind in this gap. Takes numbers or arrays."""
        return gap * len(self.realiser.kinds) + kind

    def action_names(self) -> Sequence[Any]:
        return self.realiser.kinds

    def start(self, batch: Batch) -> Array:
        width = FIRST_SYMBOL + 3 * self.candidates.most_nodes
        return np.zeros((len(batch.instances), width), np.int32)

    def actions(self, states: States) -> Ragged:
        additions = self._additions(states)
        actions = self.action(additions.at.position, additions.kind).astype(np.int32)
        return self._after_stop(states, additions, actions)

    def advance(self, states: States, actions: Array) -> None:
        adding = actions != STOP
        positions, kinds = np.divmod(actions[adding], len(self.realiser.kinds))
        add_leaves(states.data, states.rows[adding], positions, kinds)
        states.data[states.rows[~adding], STOPPED] = True

    def finished(self, states: States) -> Array:
        return states.data[states.rows, STOPPED] > 0

    def features(self, states: States) -> Features:
        def item_keys() -> Ragged:
            goals = (instance.input for instance in states.batch.instances)
            return Ragged.of([list(map(stable_hash, goal.items)) for goal in goals], np.int64)

        additions, sizes = self._additions(states), states.data[states.rows, LENGTH] // 3
        actions = self.action(additions.at.position, additions.kind)
        items = states.batch.cached("item keys", item_keys).take(states.instances)
        return features_of(additions, actions, sizes, items, self.candidates)

    def keys(self, states: States) -> Array:
        rows = states.data[states.rows]
        return combine(rows @ combine(np.arange(rows.shape[1]), 1), states.instances)

    def promise(self, states: States) -> Array:
        """The children that the tree's nodes are still expected to get, for each node."""
        rows, additions = states.data[states.rows], self._additions(states)
        sizes = rows[additions.at.state, LENGTH] // 3 + 1
        to_come = self.candidates.children_to_come(rows, additions) / sizes
        return self._after_stop(states, additions, to_come).values

    def new_edges(self, states: States) -> list[list[tuple[int, Edge]]]:
        """For each state, the gap and the edge of each leaf that it can add."""
        at, kinds, _ = self._additions(states)
        edges = map(Edge, at.parent.tolist(), at.side.tolist(), kinds.tolist())
        found: list[list[tuple[int, Edge]]] = [[] for _ in range(len(states))]
        for state, gap, edge in zip(at.state.tolist(), at.position.tolist(), edges, strict=True):
            found[state].append((gap, edge))
        return found

    def outputs(self, states: States) -> list[Tree]:
        rows = states.data[states.rows].tolist()
        return [Tree(row[FIRST_SYMBOL : FIRST_SYMBOL + row[LENGTH]]) for row in rows]

    def instance_for(self, input: AnyMR) -> Instance:
        return Instance(self._goal(self.copying.parts(input)), key=stable_hash(input), source=input)

    def written(self, inputs: Sequence[AnyMR], states: States) -> list[Output]:
        goals = (states.batch.instances[index].input for index in states.instances)
        return list(map(self.realise, goals, self.outputs(states)))

    def realise(self, goal: Goal, tree: Tree) -> Output:
        """The tree's text, with the goal's values."""
        unsaid, words = list(goal.values), self.realiser.words(tree)
        for position, word in enumerate(words):
            if is_placeholder(word):
                pair = next(pair for pair in unsaid if pair[0] == word)
                unsaid.remove(pair)
                words[position] = f"<{pair[1]}>"
        doubts = (f"{placeholder[1:-1]}={value} is not said" for placeholder, value in unsaid)
        return Output(*self.copying.write(words), 0.0, tuple(doubts))

    def default_decoder(self) -> Mapping[str, Any]:
        return {"name": "best-first"}

    def parse(self, line: str) -> AnyMR:
        return parse_mr(line, self.known_attributes())

    def check(self, input: AnyMR) -> None:
        if not isinstance(input, AnyMR):
            raise InputError(f"expected an MR or its text, not {type(input).__name__}")
        for part in (part for rest in self.left_to_policy(input) for part in parts_of(rest)):
            if part.act not in self._acts:
                raise InputError(unknown("act", part.act, self._acts))
            for name in sorted({item.attribute for item in part.items} - self._attributes):
                raise InputError(unknown("attribute", name, self._attributes))

    def attributes(self) -> set[str]:
        return self._attributes

    def save(self) -> Saved:
        values = {
            "copying": self.copying.save(),
            "realiser": _JSON.unstructure(self.realiser),
            "candidates": _JSON.unstructure(self.candidates),
            "acts": sorted(self._acts),
            "attributes": sorted(self._attributes),
            **self.saved_wording(),
        }
        return Saved(values, {})

    def load(self, saved: Saved) -> None:
        self.copying = Copying.load(saved.values["copying"])
        self.realiser = _JSON.structure(saved.values["realiser"], Realiser)
        self.candidates = _JSON.structure(saved.values["candidates"], Candidates)
        self._acts, self._attributes = set(saved.values["acts"]), set(saved.values["attributes"])
        self.pins = self.copying.pins
        self.load_wording(saved.values)
        if not 0 < self.action_count < 2**31 or self.candidates.kinds != self.realiser.kinds:
            raise ValueError("the planner's kinds of node are unsound")

    def _additions(self, states: States) -> Additions:
        def limits() -> Array:
            return np.array([self.candidates.limits(one.input) for one in states.batch.instances])

        # The same states are asked in turn for their actions, features and promise.
        rows, instances, cache = states.data[states.rows], states.instances, states.batch.cache
        key = rows.tobytes(), instances.tobytes()
        if cache.get("last states") != key:
            own = states.batch.cached("lemma limits", limits)[instances]
            cache["last states"], cache["additions"] = key, self.candidates.additions(rows, own)
        return cache["additions"]

    def _after_stop(self, states: States, additions: Additions, parallel: Array) -> Ragged:
        """Each state's entries, after a 0 for stopping. An empty tree stops only if it must."""
        counts = np.bincount(additions.at.state, minlength=len(states))
        may_stop = (states.data[states.rows, LENGTH] > 0) | (counts == 0)
        firsts = (np.cumsum(counts) - counts)[may_stop]
        return Ragged.sized(counts + may_stop, np.insert(parallel, firsts, STOP))

    def _goal(self, parts: Sequence[MR]) -> Goal:
        names, values = [f"{part.act}()" for part in parts], []
        for part in parts:
            for item in part.items:
                if copied := self.copying.is_copied(item):
                    values.append((f"<{item.attribute}>", item.value))
                said = "<>" if copied else item.special or item.value.lower()
                names.append(f"{part.act}({item.attribute}={said})")
        items = [f"{name} {n}" for name, count in Counter(names).items() for n in range(count)]
        return Goal(tuple(items), tuple(values))


def _stand_ins(goals: Sequence[Goal]) -> dict[str, str]:
    """For each placeholder, the last word of its commonest value."""
    counts = Counter(pair for goal in goals for pair in goal.values)
    return {
        placeholder: value.split()[-1]
        for placeholder, value in sorted(counts, key=counts.__getitem__)
    }


def _delexicalised(words: Sequence[str], goal: Goal) -> list[str]:
    """A draft's words with a placeholder for each value; none if a value is said twice."""
    unsaid, found = list(goal.values), []
    for word in words:
        if not is_placeholder(word):
            found.append(word)
        elif pair := next((pair for pair in unsaid if f"<{pair[1]}>" == word), None):
            unsaid.remove(pair)
            found.append(pair[0])
        else:
            return []
    return found
