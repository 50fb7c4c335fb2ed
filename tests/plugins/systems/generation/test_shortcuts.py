"""Merged instances and remembered completions change no cost, and the beam's parts are exact."""

from collections import Counter

import numpy as np
import pytest

from il_nlg.core import Batch, Mixture, Ragged, Training, advance, begin, configure, prepare
from il_nlg.plugins.systems.generation import consensus
from il_nlg.plugins.systems.generation.fluency import Fluency
from tests.ferries import ferry_pairs, groundwork_for


@pytest.mark.parametrize("preset", ["paper", "best"])
@pytest.mark.parametrize("order", ["plan-first", "alternate"])
def test_costs_equal_those_of_a_plain_roll_out(preset, order):
    options = {
        "preset": preset,
        "system.order": order,
        "rollout.top_k": 0,
        "loss.penalties": "none",
        "split.train_rows": 60,
    }
    (corpus,), settings = configure("demo", options)
    groundwork = prepare(corpus, settings, 0)
    system, policy, loss = groundwork.system, groundwork.initial, settings.build("loss")
    training = Training(system, groundwork.instances, settings, 0)
    states = training.roll_in(begin(system, Batch(groundwork.instances)), policy)
    fast = training.roll_out(states, policy)

    branches = states[fast.actions.owners].copy()
    advance(system, branches, system.actions(states).values)
    while len(live := branches[~system.finished(branches)]):
        advance(system, live, policy.choose(system, live))
    losses = Ragged(fast.actions.offsets, loss.losses(system, branches)).lists()
    assert fast.costs.tolist() == [one - min(row) for row in losses for one in row]


def test_merged_rows_get_the_costs_that_they_would_get_apart():
    def costs(merge, policy=None):
        groundwork, settings = groundwork_for(
            ferry_pairs(), {"system.merge": merge, "rollout.top_k": 0}
        )
        system, policy = groundwork.system, policy or groundwork.initial
        training = Training(system, groundwork.instances, settings, 0)
        mix = Mixture([training.expert, policy], [1, 1])
        examples = training.roll_out(
            training.roll_in(begin(system, Batch(groundwork.instances)), mix), mix
        )
        rows = map(tuple, Ragged(examples.actions.offsets, examples.costs).lists())
        counts = Counter(
            row for row, weight in zip(rows, examples.weights, strict=True) for _ in range(weight)
        )
        return counts, len(groundwork.instances), policy

    merged, few, policy = costs(True)
    apart, many, _ = costs(False, policy)
    assert few < many / 3
    assert merged == apart


def test_agreement_equals_its_definition():
    texts = {"a b a b c": 3, "b c": 1}
    pairs = [("hi()", text) for text, count in texts.items() for _ in range(count)]
    groundwork, _ = groundwork_for([*pairs, ("bye()", "c c a")], {"system.consensus": 1})
    system, candidates = groundwork.system, ["a b c", "a b a b a b", "c"]
    weights = {**texts, "c c a": np.exp(-5)}
    shares = {text: weight / sum(weights.values()) for text, weight in weights.items()}

    def ngrams(text, n):
        return Counter(zip(*(text.split()[k:] for k in range(n)), strict=False))

    def plain(text):
        logs = []
        for n in (1, 2, 3, 4):
            counts = ngrams(text, n)
            chances = [
                sum(s for other, s in shares.items() if ngrams(other, n)[g] > k)
                for g in counts
                for k in range(counts[g])
            ]
            logs.append(
                np.log((sum(1 - (1 - p) ** 2 for p in chances) + 0.2) / (counts.total() + 0.2))
            )
        length = sum(share * len(other.split()) for other, share in shares.items())
        return np.mean(logs) + 0.8 * min(0, 1 - length / len(text.split()))

    frame = next(one.input for one in groundwork.instances if one.input.act == "hi")
    encoded = Ragged.of([system.codebook.encode(text.split()) for text in candidates])
    other = next(one.input for one in groundwork.instances if one.input.act == "bye")
    near = consensus.Neighbourhoods(system.precedents, system.codebook, [other, frame])
    for _ in range(2):
        found = near.agreement(np.ones(len(candidates), int), encoded)
        assert found == pytest.approx([plain(text) for text in candidates], rel=1e-5)


def test_oddness_equals_its_definition():
    draws = np.random.default_rng(0)
    texts = [draws.integers(1, 6, draws.integers(1, 7)).tolist() for _ in range(30)]
    events = []
    for text in texts:
        opening, padded = 0, [0, 0, 0, *text, 0]
        for third, second, last, word in zip(*(padded[n:] for n in range(4)), strict=False):
            events.append((last, opening, second, third, word))
            opening = opening or word * (word < 4 <= last)

    def plain(event):
        share = chance = (sum(one[-1] == event[-1] for one in events) + 0.5) / len(events)
        for size in (1, 2, 3, 4):
            after = Counter(one[-1] for one in events if one[:size] == event[:size])
            if after:
                mass = max(after[event[-1]] - 0.9, 0) + 0.9 * len(after) * chance
                chance = mass / after.total()
        return max(1 - np.log(chance / share), 0)

    probes = np.concatenate([events, draws.integers(0, 7, (60, 5))])
    found = Fluency(Ragged.of(texts), 7, first_placeholder=4).oddness(probes[:, :4], probes[:, 4])
    assert found == pytest.approx([plain(tuple(event)) for event in probes.tolist()])
