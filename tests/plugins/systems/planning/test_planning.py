"""The planner with its expert, loss, search and perceptron, on synthetic texts and trees."""

import random
from collections import Counter

import numpy as np
import pytest
import sacrebleu

from il_nlg.core import (
    Batch,
    InputError,
    Scorer,
    Training,
    advance,
    begin,
    combine,
    configure,
    finish,
    get_registry,
    load,
    train,
    uniform,
)
from il_nlg.experiments import run
from il_nlg.plugins.kit import checks_for
from il_nlg.plugins.systems.planning import STOP, Edge, Tree
from tests.ferries import WHOLE, corpus_of, ferry_pairs

SYNTHETIC = {"system.treebank": "demo-parsing"}
PLANNER = {"preset": "planner", **SYNTHETIC, **WHOLE}
PAIRS = list(ferry_pairs())[:54]
FERRIES = corpus_of(PAIRS, test=PAIRS)


def learned(corpus):
    (corpus,), settings = configure(corpus, PLANNER)
    system = settings.build("system")
    return Training(
        system, instances := system.learn(corpus.splits["train"], None, 0), settings, 0
    ), instances


@pytest.fixture(scope="module")
def ferries():
    return learned(FERRIES)


def decoder(**options):
    return get_registry().find("decoder", "best-first").load()(**options)


def test_a_tree_knows_its_edges_and_how_it_grows():
    tree = Tree().with_leaf(0, 5).with_leaf(1, 3).with_leaf(5, 7).with_leaf(7, 9)
    assert tree.kinds() == [3, 5, 7, 9]
    assert tree.edges() == [Edge(0, 1, 5), Edge(5, 0, 3), Edge(5, 1, 7), Edge(7, 1, 9)]
    other = Tree().with_leaf(0, 5).with_leaf(2, 7).with_leaf(3, 9)
    shared = tree.shared_with(other)
    assert [kind for _, kind in tree.derivation(shared)] == [5, 7, 3, 9]
    grown = Tree()
    for gap, kind in tree.derivation(shared):
        grown = grown.with_leaf(gap, kind)
    assert grown == tree


def test_the_expert_builds_each_reference_and_the_realiser_says_its_values(ferries):
    training, instances = ferries
    system = training.system
    finish(system, states := begin(system, Batch(instances)), training.expert)
    assert system.outputs(states) == [one.reference for one in instances]
    assert not training.losses(states).any()
    outputs = system.written([one.source for one in instances], states)
    assert not any(output.doubts for output in outputs)
    texts = [output.text for output in outputs]
    assert sacrebleu.corpus_bleu(texts, [[text for _, text in PAIRS]]).score > 70


def test_the_edges_of_additions_are_those_of_the_trees_that_they_give(ferries):
    training, instances = ferries
    system = training.system
    states = training.roll_in(begin(system, Batch(instances[::9])), training.expert)
    for tree, additions in zip(system.outputs(states), system.new_edges(states), strict=True):
        for gap, edge in additions:
            grown = tree.with_leaf(gap, edge.child)
            assert Counter(grown.edges()) - Counter(tree.edges()) == {edge: 1}


class RandomWeights(Scorer):
    """A linear score of the whole tree, by the plain definition of joint features."""

    log_probabilities = False

    def __init__(self, seed):
        self.seed = seed

    def scores(self, system, states, actions):
        found, totals = system.features(states), Counter()
        weights = (uniform(combine(found.joint.values, self.seed)) - 0.5) * found.joint_values
        for key in zip(found.joint.owners, found.joint_actions, weights, strict=True):
            totals[key[:2]] += key[2]
        return np.array([totals[key] for key in zip(actions.owners, actions.values, strict=True)])

    def completion_keys(self, system, states):
        return system.keys(states)


def every_path(system, policy, states, score=0.0):
    """The tree and score at the end of each path, with nothing pruned or merged."""
    legal = system.actions(states)
    for action, gain in zip(legal.values, policy.scores(system, states, legal), strict=True):
        advance(system, after := states.copy(), np.array([action]))
        if action == STOP:
            yield system.outputs(after)[0], score + gain
        else:
            yield from every_path(system, policy, after, score + gain)


@pytest.mark.parametrize("seed", range(6))
def test_scores_add_up_and_uncapped_search_finds_what_exhaustive_search_does(seed):
    draws = random.Random(seed)
    words = ["dogs", "see", "old", "cats", "likes"]
    texts = [" ".join(draws.sample(words, draws.randint(2, 4))) for _ in range(12)]
    training, instances = learned(corpus_of([("say()", text) for text in texts]))
    system, policy = training.system, RandomWeights(seed)
    start, scores = begin(system, Batch(instances[:1])), {}
    for tree, score in every_path(system, policy, start):
        assert scores.setdefault(tree, score) == pytest.approx(score, abs=1e-4)
    assert len(scores) > 5
    for promise in (0, 2):
        search = decoder(patience=0, most_expansions=0, promise=promise)
        found, totals = search.search(system, policy, start, 3)
        assert system.outputs(found) == sorted(scores, key=scores.get, reverse=True)[:3]
        assert totals[0] == pytest.approx(max(scores.values()), abs=1e-4)


def test_a_capped_search_still_finishes_every_input(ferries):
    training, instances = ferries
    start = begin(training.system, Batch(instances[:5]))
    found, _ = decoder(most_expansions=1).search(training.system, RandomWeights(0), start, 1)
    assert found.instances.tolist() == [0, 1, 2, 3, 4]
    assert training.system.finished(found).all()


def test_promise_is_the_children_that_nodes_still_lack_for_each_node(ferries):
    training, instances = ferries
    system, mean = training.system, training.system.candidates.mean_children
    states = training.roll_in(begin(system, Batch(instances[::20])), training.expert)
    legal = system.actions(states)
    advance(system, after := states[legal.owners].copy(), legal.values)
    expected = []
    for tree, action in zip(system.outputs(after), legal.values, strict=True):
        nodes = tree.nodes()
        children = Counter(node.address[:-1] for node in nodes)
        lacking = sum(max(0, mean[n.edge.child] - children[n.address]) for n in nodes)
        expected.append(0 if action == STOP else lacking / len(nodes))
    assert system.promise(states) == pytest.approx(expected)


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"strategy.differing_subtrees": False},
        {"strategy.name": "dagger", "learner.name": "softmax", "epochs": 1},
    ],
    ids=str,
)
def test_it_learns_to_say_what_the_round_trip_does(changes, ferries, tmp_path):
    training, instances = ferries
    ceiling = [training.system.realise(one.input, one.reference).text for one in instances]
    train(FERRIES, PLANNER | changes, jobs=1).save(tmp_path / "model")
    said = load(tmp_path / "model").generate([mr for mr, _ in PAIRS])
    assert np.mean([a == b for a, b in zip(said, ceiling, strict=True)]) > 0.6


def test_an_untrained_planner_has_doubts_about_the_values_that_it_leaves_out():
    model = train(FERRIES, PLANNER | {"epochs": 0}, jobs=1)
    ((output,),) = model.write(["offer(pier='Far End';time='9:15')"])
    lost = {value for value in ("Far End", "9:15") if value not in output.text}
    assert lost
    assert all(any(value in doubt for doubt in output.doubts) for value in lost)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["planning", "missing-node", "tree", "perceptron"])
def test_the_checks(name):
    small = {"system.name": "planning", "rollout.sample": 0.05}
    corpus = corpus_of(PAIRS[::2], valid=PAIRS[1:9:2])
    for check in checks_for(name, data=corpus, settings=SYNTHETIC | small):
        check()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"system.treebank": "none.conllu"}, "needs a treebank"),
        ({"system.treebank": "demo"}, "holds no dependency trees"),
        ({"learner.name": "softmax"}, "learner.name=ranker"),
    ],
)
def test_its_needs_are_named(changes, cause):
    with pytest.raises(InputError, match=cause):
        train(FERRIES, PLANNER | changes, jobs=1)


@pytest.mark.slow
def test_arms_that_search_differently_share_no_training(tmp_path):
    def scores(promises):
        experiment = {
            "title": "Promise",
            "preset": "planner",
            "epochs": 1,
            "seeds": [0],
            "split": {"name": "given", "train_rows": 40, "scored_inputs": 10},
            "grid": {"decoder.promise": promises},
        }
        out = tmp_path / str(len(promises))
        rows = run(experiment, out, data="demo", settings=SYNTHETIC, jobs=1).rows
        return [row["bleu"] for row in rows if row["arm"].endswith("=3")]

    assert scores([0, 3]) == scores([3]) != []
