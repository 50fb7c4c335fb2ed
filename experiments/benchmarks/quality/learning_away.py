"""Whether a policy learns its faults away, trained against the detector in place of BLEU alone.

Policies are decoded greedily, with no rules and no reranking. Readers judge them, and never the
detector that they were trained against.
"""

import functools
from collections.abc import Iterator, Sequence
from typing import Any

import attrs

from il_nlg.core import Groundwork, configure, prepare, run_epochs
from il_nlg.experiments.benchmarks.quality import reading
from il_nlg.experiments.benchmarks.quality.generators import detector, kept, scores_of, texts_of
from il_nlg.plugins.nlg import format_mr

DATA = "tv"
GREEDY = {"decoder.name": "greedy", "checker.name": "none"}
POLICIES: dict[str, dict[str, Any]] = {
    "Linear": {"preset": "best"},
    "LSTM, no anchor": {"preset": "neural", "learner.anchor": 0},
}
LOSSES: dict[str, dict[str, Any]] = {
    "Cloned": {"epochs": 0},
    "On BLEU": {},
    "Against the detector": {
        "loss.name": "check",
        "epochs": 1,
        "rollout.instances": 300,
        "rollout.min_probability": 0.05,
        "strategy.update_every": 8,
        "strategy.keep": "last",
    },
}


def measure() -> Iterator[Sequence[str]]:
    yield "Faulty of 100 (BLEU)", *LOSSES
    for policy in POLICIES:
        cells = []
        for loss in LOSSES:
            texts = kept(f"{policy}, {loss}", functools.partial(_texts, policy, loss))
            cells.append(f"{reading.faulty(DATA, texts)} ({scores_of(DATA, texts)['bleu']:.1f})")
        yield policy, *cells


@functools.lru_cache(1)
def _clone(policy: str) -> Groundwork:
    (corpus,), settings = configure(DATA, GREEDY | POLICIES[policy])
    groundwork = prepare(corpus, settings, 0)
    groundwork.system.checker = detector(DATA)
    return groundwork


def _texts(policy: str, loss: str) -> list[str]:
    (corpus,), _ = configure(DATA)
    chosen = GREEDY | POLICIES[policy] | LOSSES[loss]
    if "loss.name" in chosen:
        chosen["rollout.inputs"] = [format_mr(row.input) for row in corpus.splits["valid"]]
    *_, final = run_epochs(_clone(policy), corpus, configure(DATA, chosen)[1], 0)
    return texts_of(attrs.evolve(final.model, checker=None), DATA)
