"""Different facts never share a shape."""

import itertools
import random
from collections import defaultdict

import pytest

from il_nlg.core import Corpus, Row, train
from il_nlg.plugins.nlg import MR, Acts, Item, Triple, Triples, parts_of
from il_nlg.plugins.nlg.shapes import joint, shape_of
from tests.ferries import WHOLE

NAMES = ["".join(letters) for letters in itertools.product("BDFGKLMN", "aiou", "rst", "ey")]


def random_acts(draws, names):
    acts = [
        MR(draws.choice(["cut", "keep"]), tuple(Item(name, next(names)) for name in attributes))
        for attributes in (draws.sample(["day", "pier"], draws.randint(1, 2)) for _ in range(3))
    ]
    return Acts(tuple(acts[: draws.randint(2, 3)]))


def random_triples(draws, names):
    """Three facts, of which each has a subject that came before, and perhaps such an object."""
    things, facts = [next(names)], []
    while len(facts) < 3 or len({fact.subject for fact in facts}) == 1:
        subject = draws.choice(things)
        old = [thing for thing in things[1:] if thing != subject and draws.random() < 0.1]
        things += [] if old else [next(names)]
        facts.append(Triple(subject, draws.choice(["head", "site"]), (old or things)[-1]))
        if len(facts) > 3:
            return random_triples(draws, names)
    return Triples(tuple(draws.sample(facts, 3)))


def renamed(input, names):
    if isinstance(input, Triples):
        return Triples(tuple(Triple(names[s], name, names[o]) for s, name, o in input.triples))
    parts = (MR(act, tuple(Item(n, names[v]) for n, v in items)) for act, items in input.acts)
    return Acts(tuple(parts))


def facts_of(input):
    return sorted((act, sorted(items)) for act, items in parts_of(input))


def values_of(input):
    return [item.value for item in joint(input).items]


def inputs_by_shape(make, seed, count):
    draws, found = random.Random(seed), defaultdict(list)
    for _ in range(count):
        input = make(draws, iter(draws.sample(NAMES, 50)))
        found[shape_of(input)].append(input)
    return found


@pytest.mark.parametrize("make", [random_acts, random_triples])
def test_inputs_of_one_shape_differ_in_their_values_alone(make):
    found = inputs_by_shape(make, 0, 1500)
    assert 20 < len(found) < 300
    for first, *others in found.values():
        for other in others:
            names = dict(zip(values_of(first), values_of(other), strict=True))
            assert facts_of(renamed(first, names)) == facts_of(other)


def test_the_order_of_acts_and_items_is_no_part_of_a_shape():
    for shape, (input, *_) in inputs_by_shape(random_acts, 1, 100).items():
        turned = Acts(tuple(MR(act, items[::-1]) for act, items in input.acts[::-1]))
        assert shape_of(turned) == shape


def rivals(make, seed):
    """Inputs of two shapes that have the same joint acts and attributes, and distinct values."""
    alike = defaultdict(list)
    for input, *_ in inputs_by_shape(make, seed, 300).values():
        act, items = joint(input)
        if len(set(values_of(input))) == len(items):
            alike[act, *sorted(item.attribute for item in items)].append(input)
    return random.Random(seed).choice([own[:2] for own in alike.values() if own[1:]])


def example(input, number, round):
    """The input with fresh values, and a text that blends them in words of its own."""
    values = values_of(input)
    names = dict(zip(values, NAMES[10 * round :], strict=False))
    first, *others = (names[value] for value in (values[::-1] if number else values))
    words = [["with", "and", "near", "past", "by"], ["not", "or", "from", "up", "to"]][number]
    rest = " ".join(f"{word} {value}" for word, value in zip(words, others, strict=False))
    return renamed(input, names), f"Try {first} {rest}."


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("make", [random_acts, random_triples])
def test_training_and_pins_tell_shapes_apart(make, seed):
    inputs = rivals(make, seed)
    rows = [Row(*example(input, n, round)) for n, input in enumerate(inputs) for round in range(3)]
    settings = {**WHOLE, "checker.name": "none", "epochs": 0}
    model = train(Corpus("rivals", "generation", {"train": rows}), settings, jobs=1)
    mrs, texts = zip(*(example(input, n, 5) for n, input in enumerate(inputs)), strict=True)
    assert model.generate(mrs) == list(texts)

    pinned, text = example(inputs[0], 0, 6)
    model.system.pin(pinned, text.replace("Try", "Pinned:"))
    assert model.generate(mrs) == [texts[0].replace("Try", "Pinned:"), texts[1]]
