"""The presets that need no torch. A component's own defaults are the paper's."""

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
    # Two passes keep generation from fitting the noise in its costs; tagging's costs have none.
    {("learner", "arow", "tagging"): {"passes": 5}, ("learner", "arow", "parsing"): {"r": 10.0}},
)

BEST = Preset(
    "Our strongest recipe: a softmax learner, shared features and a faithful beam search",
    {**PAPER.values, "learner.name": "softmax"},
    {
        ("strategy", "lols"): {
            "schedule": "fixed",
            "expert_probability": 0.0,
            "correction": "off",
            "keep": "best",
        },
        ("system", "generation"): {
            "shared_features": True,
            "prune": True,
            "traits": True,
            "renderings": True,
            "beam": 20,
            "consensus": 2.0,
            "fluency": 0.5,
            "faithful": True,
            "checked": True,
        },
        ("aligner", "naive"): {"correlated": True, "threshold": 0.5},
        ("loss", "bleu"): {"penalties": "none"},
        # The parser's oracle is exact, so DAgger needs no roll-outs. Under-fitted early policies
        # make the mistakes that it learns from.
        ("strategy", "dagger", "parsing"): {"decay": 1.0, "continues": True, "keep": "last"},
        ("learner", "arow", "parsing"): {"r": 10.0, "passes": 1},
    },
    {"generation": {"loss": "bleu"}, "parsing": {"strategy": "dagger", "learner": "arow"}},
)

PLANNER = Preset(
    "Dušek and Jurčíček (2015): a sentence planner, best-first search and the perceptron",
    {
        "system.name": "planning",
        "strategy.name": "perceptron",
        "learner.name": "ranker",
        "split.name": "given",
        "epochs": 4,
        "rollout.top_k": 3,
    },
    {
        ("decoder", "best-first"): {"promise": 1.0},
        ("strategy", "lols"): BEST.options["strategy", "lols"],
    },
)
