"""Finds the keys that a user has set, and that have no effect as the other settings are."""

from collections.abc import Sequence

from il_nlg.core.layers import Layer
from il_nlg.core.options import as_part
from il_nlg.core.settings import Settings

COSTING_KEYS = ("rollout.top_k", "rollout.min_probability", "rollout.depth", "rollout.sample")


def idle_keys(settings: Settings, layers: Sequence[Layer], decoder: str | None) -> dict[str, str]:
    """A warning for each such key. `decoder` is the system's default one."""
    reasons = _given_by_components(settings) | _between_components(settings, decoder)
    setters = {key: layer for layer in layers for key in layer.values}
    return {
        key: f"{layer.place(key)}: {key} has no effect: {reason}"
        for key, layer in setters.items()
        if (reason := reasons.get(key) or reasons.get(key.partition(".")[0]))
    }


def _given_by_components(settings: Settings) -> dict[str, str]:
    """A component's `idle_options` gives a reason for each option, key or table that it ignores."""
    return {
        f"{kind}.{name}" if name in choice.options else name: reason
        for kind, choice in settings.choices.items()
        for name, reason in as_part(choice.build()).idle_options().items()
    }


def _between_components(settings: Settings, decoder: str | None) -> dict[str, str]:
    system, reasons = settings.build("system"), {}
    textless = ["rollout.inputs", *(f"system.{name}" for name in system.textless_options)]
    if not (settings.rollout.top_k and settings.build("learner").log_probabilities):
        reasons["rollout.min_probability"] = "it needs top_k, and a learner with log probabilities"
    if not settings.rollout.textless:
        reasons |= dict.fromkeys(textless, "rollout.textless is false")
    if settings.build("loss").needs_reference:
        advice = "set loss.name to one that needs none, such as a reward FILE.py:FUNCTION"
        reason = f"{settings.label('loss')} needs references; {advice}"
        reasons |= dict.fromkeys([*textless, "rollout.textless"], reason)
    if not settings.build("strategy").uses_loss:
        unused = [*COSTING_KEYS, "loss", *textless, "rollout.textless"]
        reasons |= dict.fromkeys(unused, f"{settings.label('strategy')} makes no roll-outs")
    if decoder and settings.choices["decoder"].name != decoder:
        for name in system.decoding_options:
            reasons[f"system.{name}"] = f"{settings.label('decoder')} has options of its own"
    return reasons
