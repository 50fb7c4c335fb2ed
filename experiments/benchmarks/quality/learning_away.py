"""Whether a policy learns its faults away, trained against the detector in place of BLEU alone.

Policies are decoded greedily, with no rules and no reranking. Readers judge them, and never the
detector that they were trained against.
"""

import functools
from collections.abc import Iterator, Sequence
from typing import Any

import attrs

from il_nlg.core import Groundwork, Scorer, configure, prepare, run_epochs
from il_nlg.experiments.benchmarks.quality import reading
from il_nlg.experiments.benchmarks.quality.generators import detector, kept, scores_of, texts_of
from il_nlg.plugins.nlg import format_mr

DATA = "tv"
GREEDY = {"decoder.name": "greedy", "checker.name": "none"}
POLICIES: dict[str, dict[str, Any]] = {
    "Linear": {"preset": "best"},
    "LSTM, no anchor": {"preset": "neural", "learner.anchor": 0},
    "LSTM": {"preset": "neural"},
}
AGAINST = {
    "loss.name": "check",
    "epochs": 1,
    "rollout.instances": 300,
    "rollout.min_probability": 0.05,
    "strategy.update_every": 8,
    "strategy.keep": "last",
}
LOSSES: dict[str, list[dict[str, Any]]] = {
    "Cloned": [{"epochs": 0}],
    "On BLEU": [{}],
    "Against the detector": [AGAINST],
    "Both in turn": [{}, AGAINST],
}
"""The settings of each stage after cloning."""
TRIED = {"Linear": [*LOSSES], "LSTM, no anchor": [*LOSSES], "LSTM": ["On BLEU"]}


def measure() -> Iterator[Sequence[str]]:
    yield "Faulty of 100 (BLEU)", *LOSSES
    for policy in POLICIES:
        yield policy, *(_cell(policy, loss) for loss in LOSSES)


def _cell(policy: str, loss: str) -> str:
    if loss not in TRIED[policy]:
        return ""
    texts = kept(f"{policy}, {loss}", functools.partial(_texts, policy, loss))
    return f"{reading.faulty(DATA, texts)} ({scores_of(DATA, texts)['bleu']:.1f})"


@functools.lru_cache(1)
def _clone(policy: str) -> Groundwork:
    (corpus,), settings = configure(DATA, GREEDY | POLICIES[policy])
    groundwork = prepare(corpus, settings, 0)
    groundwork.system.checker = detector(DATA)
    return groundwork


def _texts(policy: str, loss: str) -> list[str]:
    (corpus,), _ = configure(DATA)
    textless = [format_mr(row.input) for row in corpus.splits["valid"]]
    groundwork = _clone(policy)
    for stage in LOSSES[loss]:
        inputs = {"rollout.inputs": textless} if stage is AGAINST else {}
        _, settings = configure(DATA, GREEDY | POLICIES[policy] | stage | inputs)
        *_, final = run_epochs(groundwork, corpus, settings, 0)
        assert isinstance(final.model.policy, Scorer)
        groundwork = attrs.evolve(groundwork, initial=final.model.policy)
    return texts_of(attrs.evolve(final.model, checker=None), DATA)
