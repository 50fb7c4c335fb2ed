"""The two built-in presets. A component's own defaults are the paper's."""

from il_nlg.core import Preset

PAPER = Preset(
    "Lampouras and Vlachos (2016), with averaged AROW and only the top five actions rolled out",
    {
        "strategy.name": "lols",
        "learner.name": "arow",
        "split.name": "given",
        "epochs": 3,
        "rollout.top_k": 5,
    },
)

BEST = Preset("Our strongest recipe", PAPER.values)
