"""Every built-in passes the checks, and each check fails on a planted fault."""

import itertools
import random

import numpy as np
import pytest

from il_nlg.core import (
    Checker,
    Corpus,
    Decoder,
    Fault,
    InputError,
    Loss,
    PluginError,
    Source,
    Strategy,
    Teacher,
    advance,
    finish,
    get_registry,
)
from il_nlg.plugins.kit import checks_for, plain_loss
from il_nlg.plugins.nlg import Aligner
from tests.toys import PARITY, Copy, Exact, Sequence, Table

BUILT_IN = [found for found in get_registry().components() if found.distribution == "il-nlg"]
NEED_A_TREEBANK = ("planning", "missing-node", "tree", "perceptron")
NEED_A_TRANSFORMER = ("pretrained", "subword", "pieces", "check", "checked")


@pytest.mark.slow
@pytest.mark.parametrize("component", BUILT_IN, ids=lambda found: f"{found.kind}-{found.name}")
def test_a_built_in_passes(component):
    if (component.kind, component.name) == ("learner", "sc-lstm"):
        pytest.skip("takes minutes, and shares all but its cell with lstm")
    if component.kind != "preset" and component.name in NEED_A_TRANSFORMER:
        pytest.skip("needs a pretrained model; test_pretrained.py checks it with a tiny one")
    if component.name == "detector":
        pytest.skip("needs a pretrained model; test_detector.py tries it with a tiny one")
    if component.name in NEED_A_TREEBANK:
        pytest.skip("needs a treebank; test_planning.py checks it with a synthetic one")
    if (component.kind, component.name) == ("learner", "lstm"):
        pytest.importorskip("torch")
    checks = checks_for(component.name, component.kind)
    if component.kind == "teacher":  # Each needs a source, which its own tests give it.
        checks = [check for check in checks if "answers_with" not in str(check)]
    for check in checks:
        check()


class OutOfRange(Aligner):
    def align(self, pairs, seed):
        return [[len(pair.frame.slots)] * len(pair.words) for pair in pairs]


class Mutable(Sequence):
    def first_state(self, input):
        return [input, ""]

    def next_state(self, state, action):
        state[1] += action
        return state

    def start(self, batch):
        return np.fromiter((self.first_state(one.input) for one in batch.instances), object)


class Peeking(Sequence):
    def start(self, batch):
        return np.fromiter(((one.reference or one.input, "") for one in batch.instances), object)


class SloppyKeys(Sequence):
    def keys(self, states):
        return states.steps + 100 * np.array([len(state[0]) for state in states.data[states.rows]])


class Forgetful(Sequence):
    def save(self):
        vars(self)["known_actions"] = self.known_actions[::-1]
        saved = super().save()
        vars(self)["known_actions"] = self.known_actions[::-1]
        return saved


class OnlyOnItsOwnPath(Copy):
    def act(self, task, state, reference):
        return reference.removeprefix(state[1])[0] if reference.startswith(state[1]) else None


class Contrary(Copy):
    def act(self, task, state, reference):
        return "10"[int(reference[len(state[1])])]


class Ranks(Loss):
    def losses(self, system, states):
        return np.arange(len(states))


class Lazy(Table):
    def score(self, model, example):
        return [0] * len(example.actions)


class DeafToLosses(Table):
    def train(self, examples, model):
        return super().train([one._replace(costs=one.costs[::-1]) for one in examples], model)


class InPlace(Table):
    def fit(self, system, data, start, seed, jobs):
        policy = super().fit(system, data, start, seed, jobs)
        if start:
            start.model = policy.model
        return policy


class Moody(Table):
    calls = itertools.count()

    def score(self, model, example):
        return np.roll(super().score(model, example), next(self.calls) % 7 == 0)


class Endless(Strategy):
    def train(self, training):
        while True:
            yield training.initial


class ReturnsTheExpert(Strategy):
    def train(self, training):
        yield training.initial
        return training.expert


class Slippery(Sequence):
    def next_state(self, state, action):
        return state if random.random() < 0.1 else super().next_state(state, action)


class SeesPastItsKeys(Table):
    """Its features hold the last letter said, but it claims that only their number matters."""

    def load(self, system, saved):
        policy = super().load(system, saved)
        policy.completion_keys = lambda system, states: states.steps + 100 * states.instances
        return policy


class FirstAction(Decoder):
    def search(self, system, policy, start, count):
        while len(live := start[~system.finished(start)]):
            advance(system, live, np.zeros(len(live), int))
        return start, np.zeros(len(start))


class Nosy(Decoder):
    def search(self, system, policy, start, count):
        advance(system, start[1::2], np.zeros(len(start) // 2, int))
        finish(system, start, policy)
        return start, np.zeros(len(start))


class UpsideDown(Exact):
    lower_is_better = True


class Misspelt(Table):
    def fitwith(self, system, data, start, fitting):
        return self.fit(system, data, start, fitting.seed, fitting.jobs)


class MisspeltFlag(Endless):
    use_loss = False


class RunsNoEpoch(Strategy):
    def train(self, training):
        yield from ()
        return training.initial


class Discards(Strategy):
    def train(self, training):
        for _ in training.epochs:
            yield training.fit(training.demonstrations())
        return training.initial


class Trusting(Checker):
    def faults(self, input, text):
        return []


class GivesStrings(Checker):
    def faults(self, input, text):
        return ["too short"]


class SavesNothing(Checker):
    texts = ()

    def learn(self, rows, descriptions, seed):
        self.texts = {row.reference for row in rows}

    def faults(self, input, text):
        return [] if text in self.texts else [Fault("new", "no training row has this text")]


class Counting(Teacher):
    def answer(self, question):
        return len(question.mr)


PLANTED = [
    ("learner", Misspelt, "spells_its_hooks_right", "fitwith is no hook: write fit_with"),
    ("strategy", MisspeltFlag, "spells_its_hooks_right", "write uses_loss"),
    ("strategy", RunsNoEpoch, "improves_on_a_poor_clone", "runs no epoch"),
    ("strategy", Discards, "improves_on_a_poor_clone", "must fall below"),
    ("checker", Trusting, "doubts_babble_more_than_references", "and 0 in babble"),
    ("checker", GivesStrings, "doubts_babble_more_than_references", "a list of Fault"),
    ("checker", SavesNothing, "judges_alike_once_loaded", "other faults"),
    ("teacher", Teacher, "has_its_interface", "must define answer or teach"),
    ("teacher", Counting, "answers_with_a_text_or_passes", "it answers"),
    ("loss", lambda output, reference: 0, "has_its_interface", "subclass of il_nlg.core.Loss"),
    ("loss", Loss, "has_its_interface", "must define losses"),
    ("preset", {}, "has_its_interface", "must be a Preset"),
    ("command", 3, "has_its_interface", "must be a function"),
    ("aligner", OutOfRange, "labels_each_word_with_a_slot", "not all indices"),
    ("system", Mutable, "copies_of_states_are_independent", "changed the original"),
    ("system", Peeking, "features_are_blind_to_the_reference", "without the reference"),
    ("system", SloppyKeys, "remembered_roll_outs_equal_plain_ones", "the same key"),
    ("learner", SeesPastItsKeys, "remembered_roll_outs_equal_plain_ones", "the same key"),
    ("system", Slippery, "draws_from_the_states", "randomness"),
    ("decoder", FirstAction, "rivals_greedy_decoding", "must reach"),
    ("decoder", Nosy, "decodes_each_input_alone", "depends on the others"),
    ("system", Forgetful, "survives_saving", "other outputs"),
    ("expert", OnlyOnItsOwnPath, "expert_acts_after_any_mistake", "illegal action None"),
    ("expert", Contrary, "expert_beats_chance", "the expert's loss is"),
    ("loss", plain_loss(lambda output, reference: 1), "expert_beats_chance", "loss is 1"),
    ("loss", Ranks, "judges_each_state_alone", "depends on the others"),
    ("learner", Lazy, "learns", "must be below"),
    ("learner", DeafToLosses, "follows_costs", "misses the cheapest"),
    ("learner", InPlace, "leaves_the_earlier_policy_unchanged", "scores changed"),
    ("learner", Moody, "repeats_whatever_the_batches_and_threads", "other outputs"),
    ("strategy", Endless, "stops_after_its_epochs", "more than"),
    ("strategy", ReturnsTheExpert, "survives_saving", "can't be saved"),
    ("metric", UpsideDown, "prefers_references_to_babble", "lower_is_better"),
]


ON_THE_DEMO = ("aligner", "checker", "teacher")


class Parity(Source):
    def load(self):
        return Corpus("parity", "sequence", PARITY.splits)


@pytest.mark.parametrize(("kind", "component", "name", "cause"), PLANTED)
def test_a_check_fails_on_its_fault(plug, kind, component, name, cause):
    plug("corpus", "parity", Parity)
    plug(kind, "planted", component)
    checks = checks_for("planted", data=None if kind in ON_THE_DEMO else "parity")
    (check,) = (check for check in checks if str(check).endswith(f": {name}"))
    with pytest.raises(PluginError, match=f"^{kind} planted: {name}: .*{cause}"):
        check()


@pytest.mark.parametrize("name", ["sequence", "copy", "mistakes", "table", "exact"])
def test_the_toys_pass_without_their_faults(plug, name):
    plug("corpus", "sequence", Parity)
    for check in checks_for(name, data="sequence" if name == "table" else None):
        check()


def test_every_check_has_a_planted_fault():
    checks = (check for found in BUILT_IN for check in checks_for(found.name, found.kind))
    assert {str(check).split(": ")[1] for check in checks} == {row[2] for row in PLANTED}


def test_a_system_without_a_corpus_asks_for_one(plug):
    with pytest.raises(PluginError, match="--data"):
        checks_for("sequence")[-1]()


def test_an_unknown_name_lists_the_nearest():
    with pytest.raises(InputError, match="did you mean 'lols'"):
        checks_for("lolz")
