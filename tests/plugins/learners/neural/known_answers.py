"""A task on which training after the clone has a known outcome, whatever the learner."""

import attrs
from rapidfuzz.distance import Prefix

from il_nlg.core import Training, configure, get_registry, prepare, run_epochs
from tests.ferries import PIERS, WHOLE, corpus_of

STRATEGIES = [one.name for one in get_registry().components("strategy")]
ROLLING_OUT = [name for name in STRATEGIES if name not in ("cloning", "dagger", "perceptron")]
CORPUS = corpus_of(
    [
        (f"offer(pier='{pier}')", f"A {size} ferry leaves {pier}.")
        for pier in PIERS[:8]
        for size in ("small", "small", "roomy")
    ]
)
COMMON, REWARDED = (f"A {size} ferry leaves North Dock." for size in ("small", "roomy"))
BY_STRATEGY = {
    "lols": {"strategy.update_every": 1},
    "min-risk": {"strategy.batch": 1, "strategy.samples": 8},
    "dagger": {"strategy.continues": False, "epochs": 1},
}


def reward(mr, text):
    """The share of the wanted words that the text starts with."""
    wanted = f"A roomy ferry leaves {mr.items[0].value}."
    return Prefix.normalized_similarity(text.split(), wanted.split())


class Task:
    """Two texts in three have the common wording, and the reward is for the other."""

    def __init__(self, settings):
        plain = {"decoder.name": "greedy", "checker.name": "none", "rollout.textless": False}
        self._settings = {**WHOLE, **settings, **plain, "loss.name": reward}
        self._cloned = prepare(CORPUS, configure(CORPUS, self._settings)[1], 0)

    def texts(self, strategy, untrained=False):
        """What the initial policy says, and what that of the last epoch does."""
        changes = BY_STRATEGY.get(strategy, {"strategy.continues": True})
        settings = configure(CORPUS, {**self._settings, "strategy.name": strategy, **changes})[1]
        start = self._cloned
        if untrained:
            training = Training(start.system, start.instances, settings, 0)
            start = attrs.evolve(start, initial=training.fit([]))
        first, *_, last, _ = run_epochs(start, CORPUS, settings, 0)
        return [one.model.generate(["offer(pier='North Dock')"])[0] for one in (first, last)]
