"""Chooses the inputs whose answers would get the most of the traffic approved."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from il_nlg.core import Array
from il_nlg.plugins.nlg.approved.facts import Facts, Name, facts_of, fine_form_of
from il_nlg.plugins.nlg.approved.features import grammatical_class, magnitude
from il_nlg.plugins.nlg.approved.traits import sound
from il_nlg.plugins.nlg.approved.wording import Wording, shown
from il_nlg.plugins.nlg.mr.types import AnyMR

SAMPLE = 3000
"""The inputs that are looked at. Others get their turn once all of these are approved."""
CHECKING = 0.3
"""The worth of testing an approved input on a value unlike any so far, against approving one."""
COMMON_VALUE = 0.005
"""A value with this share of its attribute's traffic is worth a test of its own."""
QUANTILES = (0.01, 0.03, 0.1, 0.3, 0.7, 0.9, 0.97, 0.99)
"""Numbers are tested in each range between these, since a threshold may lie anywhere."""


class Choice(NamedTuple):
    position: int
    """Among the inputs."""
    serves: int
    """About how many unapproved inputs need something that its answer shows. If none do, it is
    asked to test the approved wording."""


class Chooser:
    def __init__(self, mrs: Sequence[AnyMR], seed: int = 0) -> None:
        self._mrs = mrs
        self._order = np.random.default_rng(seed).permutation(len(mrs)).tolist()
        self._samples: dict[int, _Sample] = {}

    def _sample(self, start: int) -> "_Sample":
        if start not in self._samples:
            indexes = sorted(self._order[start : start + SAMPLE])
            self._samples[start] = _Sample({i: facts_of(self._mrs[i]) for i in indexes})
        return self._samples[start]

    def coverage(self, wording: Wording) -> float:
        """The share of the inputs that is approved, or an estimate if they are many."""
        inputs = self._sample(0).inputs.values()
        return sum(wording.approved_text(one) is not None for one in inputs) / max(len(inputs), 1)

    def serves(self, wording: Wording) -> Counter[str]:
        """By template, about how many inputs need each sentence, be it approved or guessed."""
        inputs = self._sample(0).inputs.values()
        plans = map(wording.plan, inputs)
        counts = Counter(one.template for plan in plans for one in plan.sentences)
        scale = len(self._mrs) / max(len(inputs), 1)
        return Counter({shown(template): round(n * scale) for template, n in counts.items()})

    def choose(
        self,
        wording: Wording,
        count: int = 1,
        skip: Collection[int] = (),
        pending: Collection[int] = (),
    ) -> list[Choice]:
        """The best inputs to ask about, as if the `pending` ones were answered already.

        There may be fewer than `count`. There are none if no answer would add or test anything.
        """
        awaited = [facts_of(self._mrs[index]) for index in pending]
        barred = {facts_of(self._mrs[index]).key for index in skip} | {f.key for f in awaited}
        chosen: list[Choice] = []
        for start in range(0, len(self._mrs), SAMPLE):
            sample = self._sample(start)
            picks = sample.picks(wording, awaited, barred, checking=not start)
            new = list(itertools.islice(picks, count - len(chosen)))
            scale = len(self._mrs) / len(sample.inputs)
            chosen += [Choice(index, round(serves * scale)) for index, serves in new]
            awaited += [sample.inputs[index] for index, _ in new]
            # Going through all the rest for a rare input is slow, so it waits for a later call.
            if len(chosen) == count or (chosen and not new):
                break
        return chosen


class _Sample:
    def __init__(self, inputs: dict[int, Facts]) -> None:
        self.inputs = inputs
        self._uses = Counter[Hashable]()
        sizes: dict[Name, list[float]] = defaultdict(list)
        for name, value in (one for facts in inputs.values() for one in facts.values.items()):
            self._uses.update((name, *((name, element) for element in value)))
            if (size := magnitude(value)) is not None:
                sizes[name].append(size)
        self._ranges = {name: np.quantile(own, QUANTILES) for name, own in sizes.items()}
        self._tests: dict[Hashable, list[Hashable]] = {}

    def tests(self, facts: Facts) -> list[Hashable]:
        """The traits of its values that might have wording of their own."""
        if facts.key not in self._tests:
            self._tests[facts.key] = list(dict.fromkeys(self._traits(facts)))
        return self._tests[facts.key]

    def _traits(self, facts: Facts) -> Iterator[Hashable]:
        for name, value in facts.values.items():
            yield "length", name, len(value)
            if name in self._ranges and (size := magnitude(value)) is not None:
                yield "range", name, int(self._ranges[name].searchsorted(size))
            for element in filter(None, value):
                yield "form", name.attribute, fine_form_of(element), sound(element)
                yield "class", name, grammatical_class(element)
                if self._uses[name, element] >= max(3, COMMON_VALUE * self._uses[name]):
                    yield "value", name.attribute, element, len(value) > 1

    def picks(
        self, wording: Wording, awaited: Sequence[Facts], barred: set[Hashable], checking: bool
    ) -> Iterator[tuple[int, int]]:
        """Greedy set cover. An input's weight is shared out among all that it lacks."""
        inputs = list(self.inputs.items())
        answered = [facts_of(mr) for mr, _ in wording.rows]
        met = {test for facts in (*answered, *awaited) for test in self.tests(facts)}
        met.update(need for facts in awaited for need in wording.unproven(facts))
        numbers: dict[Hashable, int] = {}

        def table(wants: Iterator[Sequence[Hashable]]) -> tuple[Array, Array]:
            """For each want of each input, the input's number and the want's."""
            pairs = [
                (row, numbers.setdefault(want, len(numbers)))
                for row, own in enumerate(wants)
                for want in own
                if want not in met
            ]
            rows, wanted = np.array(pairs, int).reshape(-1, 2).T
            return rows, wanted

        needing, needs = table(wording.unproven(facts) for _, facts in inputs)
        testing, tests = table(self.tests(facts) if checking else () for _, facts in inputs)
        is_open = np.ones(len(numbers), bool)
        is_free = np.array([facts.key not in barred for _, facts in inputs])
        while True:
            left = np.bincount(needing, is_open[needs], len(inputs))
            gain = np.bincount(needs, 1 / np.maximum(left[needing], 1), len(numbers))
            worth = is_open * (gain + CHECKING * np.sqrt(np.bincount(tests, None, len(numbers))))
            scores = np.bincount(needing, worth[needs], len(inputs))
            scores = is_free * (scores + np.bincount(testing, worth[tests], len(inputs)))
            if not scores[best := int(scores.argmax())]:
                return
            helped = np.isin(needs, needs[needing == best]) & is_open[needs]
            is_open[needs[needing == best]] = is_open[tests[testing == best]] = False
            barred.add(inputs[best][1].key)
            yield inputs[best][0], len(np.unique(needing[helped]))
