"""What plain Python costs: a strategy and a loss from outside, against built-in ones.

This is also a plugin file: `--plugin plain_plugins.py --set strategy.name=coaching`.
"""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import attrs
import numpy as np

from il_nlg.core import (
    Epochs,
    Examples,
    Ragged,
    Registry,
    Scorer,
    States,
    Strategy,
    Training,
    hookimpl,
    open_corpus,
    option,
    train,
)
from il_nlg.plugins.kit import plain_loss

DATA, REPEATS = "sf-hotel", 2
ARMS = {
    "lols": {},
    "aggrevate": {"strategy.name": "aggrevate"},
    "coaching": {"strategy.name": "coaching"},
    "token-f1": {"loss.name": "token-f1"},
}


@attrs.frozen
class Coaching(Strategy):
    """DAgger with coaching (He, Daumé III and Eisner 2012): imitate good actions within reach."""

    reach: float = option(
        0.1, "How much the policy's score counts against the cost, divided by the epoch", minimum=0
    )

    def train(self, training: Training) -> Epochs:
        def visit(start: States, policy: Scorer, reach: float) -> Examples:
            states = training.roll_in(start, policy)
            costed = training.roll_out(states, training.expert)
            hopes = reach * policy.scores(training.system, states, costed.actions) - costed.costs
            rows = zip(
                costed.actions.lists(), Ragged(costed.actions.offsets, hopes).lists(), strict=True
            )
            coached = [actions[hope.index(max(hope))] for actions, hope in rows]
            return Examples.labelled(states, np.array(coached))

        policies, data = [training.initial], training.demonstrations()
        for epoch in training.epochs:
            data = data + training.collect(visit, policies[-1], self.reach / epoch)
            policies.append(training.fit(data))
            yield policies[-1]
        return training.best(policies)


def token_f1(output: Sequence[Any], reference: Sequence[Any]) -> float:
    """One minus the F1 of the tokens."""
    shared = (Counter(output) & Counter(reference)).total()
    return 1 - 2 * shared / max(len(output) + len(reference), 1)


@hookimpl
def register_components(registry: Registry) -> None:
    registry.add("strategy", "coaching", Coaching)
    registry.add("loss", "token-f1", plain_loss(token_f1))


def measure() -> Iterator[Sequence[str]]:
    yield "Plain Python", "Against the built-in", "Times the CPU time"
    corpus = open_corpus(DATA)

    def seconds(changes: dict[str, Any]) -> float:
        started = time.process_time()
        train(corpus, {"preset": "paper", "plugins": [__file__], **changes}, jobs=1)
        return time.process_time() - started

    for arm in ARMS.values():  # Loads the compiled kernels.
        seconds({**arm, "split.train_rows": 20})
    rounds = [{name: seconds(arm) for name, arm in ARMS.items()} for _ in range(REPEATS)]
    least = {name: min(times[name] for times in rounds) for name in ARMS}
    for plain, built_in in (("coaching", "aggrevate"), ("coaching", "lols"), ("token-f1", "lols")):
        yield plain, built_in, f"{least[plain] / least[built_in]:.2f}"
