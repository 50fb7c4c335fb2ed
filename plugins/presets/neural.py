"""The presets that need torch."""

from il_nlg.core import Preset
from il_nlg.plugins.presets.recipes import BEST

NEURAL = Preset(
    "An LSTM, cloned and then trained on its own outputs. Needs the `neural` extra",
    {
        "strategy.name": "lols",
        "learner.name": "lstm",
        "split.name": "given",
        "epochs": 2,
        "rollout.top_k": 5,
        "rollout.min_probability": 0.05,
    },
    {
        **BEST.options,
        # A mean of networks would have to run each of them.
        ("strategy", "lols"): {
            **BEST.options["strategy", "lols"],
            "keep": "last",
            "update_every": 64,
        },
        # Without the anchor, BLEU pays the policy to drop the "and" between two verbs.
        ("learner", "lstm", "generation"): {"hidden": 192, "embedding": 96, "anchor": 0.1},
        ("system", "generation"): {**BEST.options["system", "generation"], "beam": 12},
    },
    {"generation": {"loss": "bleu"}},
)

PRETRAINED = Preset(
    "A pretrained transformer, trained against a learned check. Needs the `neural` extra",
    {
        **NEURAL.values,
        "strategy.name": "min-risk",
        "learner.name": "pretrained",
        "epochs": 1,
        "rollout.instances": 400,
    },
    {
        **NEURAL.options,
        ("loss", "check"): {"impartial": True},
        ("strategy", "min-risk"): {"samples": 4, "batch": 8, "keep": "last"},
        ("strategy", "lols"): {**NEURAL.options["strategy", "lols"], "update_every": 8},
        # Fine-tuning anew for each epoch would take many times as long.
        ("strategy", "dagger"): {"continues": True, "keep": "last"},
    },
    NEURAL.parts,
)

SC_LSTM = Preset(
    "Wen et al. (2015): the SC-LSTM, cloned, and reranked by ERR. Needs the `neural` extra",
    {
        **NEURAL.values,
        "strategy.name": "cloning",
        "learner.name": "sc-lstm",
        "system.name": "tokenwise",
    },
    {("system", "tokenwise"): {"prune": True}},
)
