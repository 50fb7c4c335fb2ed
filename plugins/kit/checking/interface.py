"""Checks of a component's class, which need no training."""

import pkgutil

from rapidfuzz.distance import OSA

from il_nlg.core import Preset, Teacher, options_of
from il_nlg.plugins.kit.trial import Trial, require

BASES = {"aligner": "il_nlg.plugins.nlg:Aligner", "corpus": "il_nlg.core:Source"}
"""The base of any other kind is the core's class of the kind's name."""
LEAST_SIMILARITY = 0.8
"""From which a name is taken for a misspelt hook: one edit in five letters."""


def has_its_interface(trial: Trial) -> None:
    kind, loaded = trial.component.kind, trial.component.load()
    if kind == "command":
        require(callable(loaded), "it must be a function or a typer.Typer")
    elif kind == "preset":
        require(isinstance(loaded, Preset), "it must be a Preset")
    else:
        base = BASES.get(kind, f"il_nlg.core:{kind.title()}")
        subclass = isinstance(loaded, type) and issubclass(loaded, pkgutil.resolve_name(base))
        require(subclass, f"it must be a subclass of {base.replace(':', '.')}")
        missing = ", ".join(sorted(getattr(loaded, "__abstractmethods__", ())))
        require(not missing, f"it must define {missing}")
        if kind == "teacher":
            defined = loaded.answer is not Teacher.answer or loaded.teach is not Teacher.teach
            require(defined, "it must define answer or teach")


def spells_its_hooks_right(trial: Trial) -> None:
    """A misspelt hook is never called, and the default serves in silence."""
    loaded = trial.component.load()
    if not isinstance(loaded, type):
        return
    hooks, own = set[str](), set[str]()
    for base in loaded.__mro__:
        names = hooks if base.__module__.startswith("il_nlg.") else own
        names.update(name for name in vars(base) if not name.startswith("_"))
    for name in sorted(own - hooks - options_of(loaded).keys()):
        for hook in sorted(hooks - own):
            alike = OSA.normalized_similarity(name.lower(), hook.lower()) >= LEAST_SIMILARITY
            require(not alike, f"{name} is no hook: write {hook}, or _{name} if it is a helper")
